from scrubjay.recall.context import Page
from scrubjay.search import ranking


def recall(store, searcher, project, prompt, view, settings):
    page = Page("recall", settings.max_context_chars)
    with searcher.evidence(project, prompt) as e:
        c = e.corpus
        ok = c.visible & ((e.cosine > 0.45) | (e.bm25 > 6)) & ~c.of_kind("run")
        ok[c.positions(store.records.numbers_shown(view.ids))] = False
        ok &= c.session != c.sessions.get(view.session, -2)
        ns = c.n[ranking.best_first(ranking.scores(e), ok, 2)].tolist()
    for r in store.records.numbered(ns).values():
        page.add(r, r.text)
    return page.context()
