from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from typing import Any

from scrubjay import fence
from scrubjay.errors import BadInput
from scrubjay.llm.call import CallFailed
from scrubjay.memory.base import Base, StrPath, check, listed
from scrubjay.privacy import well_formed
from scrubjay.recall.agentic import Hits, Seeker
from scrubjay.recall.briefing import briefing
from scrubjay.recall.context import Context, InView
from scrubjay.recall.currency import Currency, first
from scrubjay.recall.packing import pack
from scrubjay.recall.passage import Passage
from scrubjay.recall.prompt import Recaller, is_allowed
from scrubjay.recall.why import Explanation, explain
from scrubjay.record import Area, Kind, Record, Scope, Strategy
from scrubjay.repository import Place
from scrubjay.search import Hit, Query
from scrubjay.search.dates import span_of
from scrubjay.search.timeline import around_record, around_time
from scrubjay.store import Filter
from scrubjay.store.traces import Trace

MAX_QUERY_CHARS, MIN_RANKED, SUMMARY_HITS, SPARE = 6_000, 10, 5, 10
PLAIN = "This is the deterministic result."


class Finding(Base):
    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        kind: Kind | None = None,
        area: Area | None = None,
        scope: Scope | None = None,
        tags: Sequence[str] = (),
        file: str | None = None,
        source: str | None = None,
        session: str | None = None,
        since: date | None = None,
        until: date | None = None,
        strategy: Strategy = "deterministic",
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Hits:
        """Best first. A record must pass every filter. `since` and `until` are days or moments, and both count.

        With a `kind` and an empty query, the newest that pass. With `agentic`, a language model searches further, and
        what it picks comes first.
        """
        check(kind=(kind, Kind), scope=(scope, Scope), area=(area, Area), strategy=(strategy, Strategy))
        if limit < 1:
            raise BadInput("`limit` should be 1 or more.")
        currency = self._currency(place := self._place(project, directory))
        narrowing: dict[str, Any] = {"scope": scope, "area": area, "tags": tags, "file": file, "source": source}
        filter = self._filter(place, currency, [kind] if kind else (), session, since, until, **narrowing)
        if kind and not query.strip():
            return Hits(map(Hit.of, currency.marked(self._store.records.newest(filter, limit))))
        search = partial(self._search, filter, currency)
        if strategy == "deterministic":
            return Hits(search(query, limit))
        try:
            picked = Seeker(search, self._asker(place), self._door()).seek(self._query(query).text)
        except CallFailed as failure:
            return Hits(search(query, limit), f"{failure} {PLAIN}")
        ids = {hit.record.id for hit in picked}
        return Hits(
            [*picked, *(hit for hit in search(query, limit) if hit.record.id not in ids)][:limit], picked.warning
        )

    def _filter(
        self,
        place: Place,
        currency: Currency,
        kinds: Sequence[Kind],
        session: str | None = None,
        since: date | None = None,
        until: date | None = None,
        *,
        scope: Scope | None = None,
        area: Area | None = None,
        tags: Sequence[str] = (),
        file: str | None = None,
        source: str | None = None,
    ) -> Filter:
        return Filter(
            place.project,
            kinds,
            session and well_formed(session),
            area=area,
            scope=scope,
            tags=tuple(listed(tags)),
            file=file and place.relative(well_formed(file)),
            source=source and self._source(source),
            since=span_of(since)[0] if since else None,
            before=span_of(until)[1] if until else None,
            names_now=currency.inquiry.names_now() if file else {},
        )

    def _search(self, filter: Filter, currency: Currency, query: str, limit: int) -> list[Hit]:
        if fence.is_id(id := query.strip()) and self._store.records.passes(filter, id):
            return list(map(Hit.of, currency.marked(self.get([id]))))
        # A few more, which a flagged hit may fall behind.
        search = partial(self._searcher.search, self._query(query), recency_days=self._settings().recency_window_days)
        hits = search(filter, max(limit, MIN_RANKED))
        if "summary" in filter.kinds:
            hits += self._summaries(filter, search(replace(filter, kinds=()), SUMMARY_HITS * limit))
        return first(currency.ranked(hits, lambda record: self._store.records.passes(filter, record.id)), limit)

    def _summaries(self, filter: Filter, hits: list[Hit]) -> list[Hit]:
        """A session's summary is found by anything in that session."""
        best = {hit.record.session: hit.score for hit in reversed(hits) if hit.record.session}
        found = (self._store.sessions.summary(filter.project, session) for session in best)
        summaries = [Hit(each, best[each.session or ""], each.text) for each in found if each and each.is_in_sight]
        return sorted(summaries, key=lambda hit: -hit.score)

    def flagged(self, records: Sequence[Record], *, directory: StrPath | None = None) -> list[Record]:
        """The same, with `flags` that say how this checkout has moved on from each."""
        return self._currency(self._place(None, directory)).marked(records)

    def timeline(
        self,
        id: str | None = None,
        *,
        session: str | None = None,
        time: datetime | None = None,
        query: str | None = None,
        depth_before: int = 5,
        depth_after: int = 5,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Record]:
        """A record with those around it, oldest first: this one, a query's best hit, or the nearest to a time."""
        depths = max(depth_before, 0), max(depth_after, 0)
        if not (id or query or session or time):
            raise BadInput("Say where to look: give `id`, `session`, `time` or `query`.")
        if id:
            [anchor] = self._whole([id])
            if not (anchor.is_in_sight or self.is_for_a_person):
                return []
            project, directory = self._caller.project or anchor.project, None
        elif query:
            if not (hits := self.search(query, limit=1, session=session, project=project, directory=directory)):
                return []
            id = hits[0].record.id
        with self._searcher.corpus(self._place(project, directory).project) as corpus:
            if id:
                return around_record(corpus, self._store.records.number(id), *depths)
            return around_time(corpus, time and span_of(time)[0], session, *depths)

    def briefing(self, *, project: str | None = None, directory: StrPath | None = None) -> Context:
        """What a new session is told."""
        return self._briefing(self._place(project, directory), InView(self._caller.session))

    def recall(self, prompt: str, *, project: str | None = None, directory: StrPath | None = None) -> Context:
        """What would be added to this prompt. Most often, nothing."""
        return self._recall(self._place(project, directory), prompt, InView(self._caller.session))

    def context(
        self,
        query: str = "",
        *,
        strategy: Strategy = "deterministic",
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Context:
        """The briefing, and what would be recalled for this task. A session is not given what it can see already."""
        check(strategy=(strategy, Strategy))
        place, view = self._place(project, directory), self._caller.view or InView(self._caller.session)
        told = Context() if view.briefed else self._briefing(place, view)
        recall = self._recall if strategy == "deterministic" else self._seek
        return told + recall(place, query, view.showing(told.text)) if query.strip() else told

    def why(
        self,
        prompt: str | None = None,
        *,
        session: str | None = None,
        id: str | None = None,
        limit: int = 5,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Explanation]:
        """For a prompt, what would happen. Else what did, newest first: in a session, with an id, or in the project."""
        if prompt is not None:
            traces = [self._consider(self._place(project, directory), prompt, InView(session))[1]]
        else:
            anywhere = (id or session) and project is None and directory is None
            within = None if anywhere else self._place(project, directory).project
            traces = self._store.traces.newest(limit, project=within, session=session, id=id)
        return [explain(self._store, trace) for trace in traces]

    def _note_trace(self, place: Place, trace: Trace) -> None:
        self._store.traces.add(place.project, trace)

    def _query(self, text: str) -> Query:
        return Query(self._door().scrub_ends(text, MAX_QUERY_CHARS))

    def _briefing(
        self, place: Place, view: InView, compacted: bool = False, currency: Currency | None = None
    ) -> Context:
        if self._is_off(place, view.session):
            return Context()
        settings = self._settings()
        context = briefing(currency or self._currency(place), place.project, view, settings, compacted)
        if context.text:
            reason = "Spoke: the session had no briefing in view."
            self._note_trace(place, Trace(view.session, "briefing", reason, context.tokens, context.ids))
        return context

    def _recall(self, place: Place, prompt: str, view: InView, currency: Currency | None = None) -> Context:
        context, trace = self._consider(place, prompt, view, currency)
        if not self._is_off(place, view.session):
            self._note_trace(place, trace)
        return context

    def _seek(self, place: Place, task: str, view: InView) -> Context:
        """The model's pick takes the place of the gate. The settings that limit recall still hold."""
        if not (settings := self._settings()).retrieval_enabled:
            return self._recall(place, task, view)
        currency, query = self._currency(place), self._query(task)

        def may_give(record: Record) -> bool:
            return is_allowed(record, settings) and not view.holds(record)

        def search(words: str, limit: int) -> list[Hit]:
            # The session's own talk matches best, and is of no use to it.
            hits = self._search(Filter(place.project), currency, words, SPARE * limit)
            return [hit for hit in hits if may_give(hit.record)][:limit]

        try:
            picked = Seeker(search, self._asker(place), self._door()).seek(query.text)
        except CallFailed as failure:
            return replace(self._recall(place, task, view), warning=f"{failure} {PLAIN}")
        records = currency.current([hit.record for hit in picked], may_give)[: settings.max_memories]
        passages = [Passage([each], [], [each.id]) for each in records]
        context = pack(passages, query, settings.max_context_chars, settings.max_injected_items)
        reason = "Spoke: a language model picked these." if context.ids else "Silent: a language model picked nothing."
        self._note_trace(place, Trace(view.session, "recall", reason, context.tokens, context.ids))
        return replace(context, warning=picked.warning)

    def _consider(
        self, place: Place, prompt: str, view: InView, currency: Currency | None = None
    ) -> tuple[Context, Trace]:
        if self._is_off(place, view.session):
            return Context(), Trace(view.session, "recall", "Silent: memory is off here. Run `scrubjay on`.", 0, ())
        return self._recaller(place, view, currency or self._currency(place)).recall(self._query(prompt))

    def _recaller(self, place: Place, view: InView, currency: Currency) -> Recaller:
        return Recaller(self._store, self._searcher, place.project, view, self._settings(), currency)
