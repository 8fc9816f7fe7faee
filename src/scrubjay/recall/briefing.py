"""What a session is told at its start: the user's rules, where work stopped, and what was lately settled."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from scrubjay import fence
from scrubjay.recall.context import CHARS_PER_TOKEN, Context, InView, Page
from scrubjay.recall.currency import Currency
from scrubjay.recall.prompt import is_allowed
from scrubjay.record import KNOWLEDGE_KINDS, STANDING_KINDS, Record, Scope, now
from scrubjay.search.query import plain
from scrubjay.search.sameness import without_repeats
from scrubjay.settings import Settings
from scrubjay.store import Filter, Project, Store
from scrubjay.store.terms import query_terms

MAX_RULES, MAX_RECENT, MAX_COMMITS = 200, 8, 5
RULE_CHARS, PROMPT_CHARS, REPLY_CHARS, RECENT_CHARS, SUMMARY_CHARS = 1200, 300, 600, 400, 3500
MAX_SANDBOXES, SANDBOXES_TRIED = 3, 50
SESSIONS_TRIED, TURNS_TRIED, COMMITS_TRIED = 5, 20, 100
# "Thanks" and "You're welcome" are not where work stopped.
MIN_TERMS = 8

RULES = "Standing rules and preferences from the user, newest first. Of two that conflict, the newer holds:"
STOPPED = "Where the last session stopped:"
COMMITS = "The user's latest commits:"
PINNED = "Pinned by the user, as worth knowing in every session:"
PROFILE = "The user's notes for every project:"
SANDBOXES = "Sandboxes, and the variables that they still hold:"
RECENT = "Recent decisions and fixes:"


def briefing(currency: Currency, project: Project, view: InView, settings: Settings, compacted: bool) -> Context:
    """It covers what came before the view began, so one that was empty does not turn up in mid-session."""
    page = Page("briefing", settings.context_token_budget * CHARS_PER_TOKEN if settings.retrieval_enabled else 0)
    scope: Scope | None = None if settings.gives_user_scope else "project"
    earlier = Filter(project, before=view.since, scope=scope, by_user=settings.approved_only)
    for record, chars, heading in entries(currency, earlier, view, settings, compacted):
        text = unsaid(page, record, fence.shorten(record.text, chars))
        if text and len(page.ids) != settings.max_memories and record.id not in page.ids:
            page.add(record, text, heading)
    return page.context()


def unsaid(page: Page, record: Record, text: str) -> str:
    """What was drawn from talk repeats it."""
    if record.kind == "summary":
        lines = [line for line in text.splitlines() if not page.says(line.partition(": ")[2].removesuffix(fence.CUT))]
        return "\n".join(lines)
    is_repeat = (
        page.says(text) if record.origin == "inferred" else plain(text) in page.said and record.kind in KNOWLEDGE_KINDS
    )
    return "" if is_repeat else text


def entries(
    currency: Currency, earlier: Filter, view: InView, settings: Settings, compacted: bool
) -> Iterator[tuple[Record, int, str]]:
    """Each record, with the most characters to show of it and its heading."""
    store = currency.store

    def current(records: list[Record], standing: bool = False) -> list[Record]:
        def may_give(later: Record) -> bool:
            return is_allowed(later, settings) and (later.was_said_by_user or not standing)

        return currency.current(records, may_give)

    rules = store.records.newest(replace(earlier, kinds=STANDING_KINDS, by_user=True), MAX_RULES)
    # A guard repeats its rule, so it comes after.
    for rule in sorted(current(rules if settings.gives_rules else [], standing=True), key=is_of_less_weight):
        yield rule, RULE_CHARS, RULES
    pinned = store.overview.pinned(earlier.project, earlier.before, MAX_RULES)
    for record in current([each for each in pinned if earlier.scope in (None, each.scope)]):
        yield record, RULE_CHARS, PINNED
    profile = replace(earlier, kinds=["fact", "pattern", "decision"], scope="user", by_user=True)
    for record in current(
        store.records.newest(profile, MAX_RECENT) if settings.gives_user_scope else [], standing=True
    ):
        yield record, RECENT_CHARS, PROFILE
    for checkpoint in sandboxes(store, earlier, view, settings) if settings.sandbox_enabled else []:
        yield checkpoint, RULE_CHARS, SANDBOXES
    if settings.briefing_days:
        earlier = replace(earlier, since=now() - timedelta(days=settings.briefing_days))
    # After a compaction, the summary says where work stopped.
    if not compacted and not settings.approved_only:
        turn = last_turn(store, earlier, view.session, {rule.parent for rule in rules})
        for record in current(turn):
            yield record, PROMPT_CHARS if record.kind == "prompt" else REPLY_CHARS, STOPPED
        summary = store.sessions.summary(earlier.project, turn[0].session or "") if turn else None
        if summary and summary.is_in_sight:
            yield replace(summary, flags=currency.marked(turn)[-1].flags), SUMMARY_CHARS, STOPPED
        for commit in [] if turn else currency.marked(own_commits(store, earlier)):
            yield commit, min(len(commit.text.partition("\n")[0]) + 4, PROMPT_CHARS), COMMITS
    # Of this project only, or a model could put its words before every session everywhere.
    recent = store.records.newest(replace(earlier, kinds=["decision", "fix"], scope="project"), MAX_RECENT)
    for record in sorted(current(without_repeats(recent)), key=is_of_less_weight):
        # The later lines of these may quote a tool's output, which has no place in every session.
        quotes = "failed" in record.data or record.is_observation
        yield record, len(record.text.partition("\n")[0]) + 4 if quotes else RECENT_CHARS, RECENT


def sandboxes(store: Store, earlier: Filter, view: InView, settings: Settings) -> list[Record]:
    """The session's own first. Their names are a model's words, so a review queue keeps out those of others."""
    found = store.working.checkpoints(earlier.project, earlier.before, SANDBOXES_TRIED)
    found = [each for each in found if not each.text.endswith(" is empty.")]
    own = [each for each in found if view.session and view.session in (each.session, each.name)]
    others = [each for each in found if each not in own and (each.is_users_word or not settings.approved_only)]
    return [*own, *others][:MAX_SANDBOXES]


def is_of_less_weight(record: Record) -> bool:
    return bool(record.flags) or "guard" in record.data


def own_commits(store: Store, earlier: Filter) -> list[Record]:
    """With no session to tell of, they say where work stands. Other people's words are not put before every session."""
    latest = store.records.newest(replace(earlier, kinds=["commit"]), COMMITS_TRIED)
    return [commit for commit in latest if commit.data.get("own")][:MAX_COMMITS]


def last_turn(store: Store, earlier: Filter, own: str | None, ruled: set[str | None]) -> list[Record]:
    for session in store.records.last_sessions(earlier.project, earlier.before or now(), SESSIONS_TRIED):
        if session == own:
            continue
        reply = None
        for record in store.records.newest(
            replace(earlier, kinds=["prompt", "reply"], session=session), 5 * TURNS_TRIED
        ):
            if record.kind == "reply":
                reply = reply or record
            elif record.origin == "user":
                turn = [each for each in (record, reply) if each and each.id not in ruled]
                if len({term for each in turn for term in query_terms(each.text[:REPLY_CHARS])}) >= MIN_TERMS:
                    return turn
                reply = None
    return []
