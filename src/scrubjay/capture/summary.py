"""One summary for each session, made of its own sentences and written anew after each turn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count

from scrubjay import fence
from scrubjay.capture.noticing import left_open
from scrubjay.capture.remember.sentences import sentences_in
from scrubjay.privacy import Clean, Door, key_of
from scrubjay.record import STANDING_KINDS, Draft, Record
from scrubjay.search.filler import has_subject
from scrubjay.search.sameness import without_repeats
from scrubjay.store import Project, Store
from scrubjay.store.terms import query_terms

RECORDS_READ, MAX_EACH, MAX_FILES, LINE_CHARS = 100, 3, 8, 240
ASKED, DONE, EDITED, DECIDED, OPEN = "Asked", "Done", "Edited", "Decided", "Open"


def summarise(store: Store, door: Door, sessions: Iterable[tuple[Project, str]], only_anew: bool = False) -> None:
    """`only_anew` is for after something was forgotten or corrected: a session that has none is given none."""
    changes: list[tuple[Project, Record | None, Clean | None]] = []
    for project, session in sessions:
        old = store.sessions.summary(project, session)
        if store.sessions.is_forgotten(old) if old else only_anew:
            continue
        identity, records = to_tell(store, project, session)
        standing = old if old and not old.trashed_at else None
        # A model's summary is kept for just as long as what it tells of is as it was.
        if standing and standing.data.get("basis") == basis_of(store, session, records):
            continue
        if ((draft := summary_of(records, {})) and draft.text) != (standing and standing.text):
            changes.append((project, old, door.admit(draft, *identity) if draft else None))
    store.sessions.put_summaries(changes)


def reword(
    store: Store, door: Door, project: Project, session: str, lines: Mapping[str, list[str]], model: str
) -> None:
    """A model's lines take the place of the rules', wherever it gave any."""
    old, (identity, records) = store.sessions.summary(project, session), to_tell(store, project, session)
    if old and not old.trashed_at and any(lines.values()) and (draft := summary_of(records, lines)):
        draft = replace(draft, data={"model": model, "basis": basis_of(store, session, records)})
        store.sessions.put_summaries([(project, old, door.admit(draft, *identity))])


def to_tell(store: Store, project: Project, session: str) -> tuple[tuple[str, ...], list[Record]]:
    identity, since = next_identity(store, project, session)
    return identity, store.sessions.told(project, session, since, RECORDS_READ)


def basis_of(store: Store, session: str, records: Sequence[Record]) -> str:
    """Short, or it could be taken for a secret."""
    return key_of(str(store.sessions.count_trashed(session)), *(each.id + each.status for each in records)).hex()[:8]


def sessions_of(store: Store, records: Iterable[Record]) -> set[tuple[Project, str]]:
    named = {(record.project, record.session) for record in records}
    return {(store.projects.named(name), session) for name, session in named if name and session}


def next_identity(store: Store, project: Project, session: str) -> tuple[tuple[str, ...], datetime | None]:
    """Erasing any of a session takes its summary along. The next one tells only of what came after."""
    since = None
    for generation in count():
        identity = "summary", store.projects.names(project.id)[-1], session, str(generation)
        if (erased_at := store.sessions.erased_at(key_of(*identity))) is None:
            break
        since = erased_at
    return identity, since


def summary_of(records: Sequence[Record], reworded: Mapping[str, list[str]]) -> Draft | None:
    # A rule is given with the rules, if at all, and the reply to it only repeats it.
    ruled = {each.parent for each in records if each.kind in STANDING_KINDS}
    talk = [each for each in records if each.kind in ("prompt", "reply")]
    holding = without_repeats(list(spoken_of([each for each in records if each.status == "active"], talk)))
    telling = [each for each in talk if has_subject(query_terms(each.text[:300]))]
    asked = [each for each in telling if each.origin == "user" and each.id not in ruled and each.status == "active"]
    replies = [each for each in telling if each.kind == "reply"]
    if not (asked and replies):
        return None
    done = [each.text for each in holding if each.kind in ("fix", "change", "discovery") and "failed" not in each.data]
    edited = [file for each in records if each.kind == "run" and not each.data.get("failed") for file in each.files]
    is_answered = any(each.kind == "reply" for each in talk[talk.index(asked[-1]) :])
    parts = {
        ASKED: [each.text for each in [asked[0], *asked[1:][1 - MAX_EACH :]]],
        DONE: done[-MAX_EACH:] or [opening(each.text) for each in replies[-1:] if each.status == "active"],
        EDITED: [", ".join(list(dict.fromkeys(edited))[-MAX_FILES:])],
        DECIDED: [each.text for each in holding if each.kind == "decision"][-MAX_EACH:],
        OPEN: still_open(records, replies[-1]) if is_answered else ["The last prompt got no answer."],
    }
    parts |= {label: lines[:MAX_EACH] for label, lines in reworded.items() if lines}
    first = asked[0]
    return Draft(
        kind="summary",
        origin="inferred",
        text="\n".join(lines_of(parts)),
        source=first.source,
        source_file=first.source_file,
        session=first.session,
        ref=first.ref,
        area="workflow",
        happened_at=records[-1].happened_at,
    )


def spoken_of(records: Sequence[Record], talk: Sequence[Record]) -> Iterator[Record]:
    """Of an observation, only the first line is known to rest on the talk, and only if its parent is talk."""
    said = {each.id for each in talk}
    for each in records:
        if not each.is_observation:
            yield each
        elif each.parent in said:
            yield replace(each, text=each.text.partition("\n")[0])


def still_open(records: Sequence[Record], last: Record) -> list[str]:
    """A question on the side, which is answered with no edit, closes nothing."""
    found = left_open(last.text)
    for each in reversed(records[: records.index(last)]):
        if each.kind == "run" or (each.kind == "prompt" and "?" not in each.text) or len(found) >= MAX_EACH:
            break
        if each.kind == "reply" and each.status == "active" and (each.turn is None or each.turn != last.turn):
            found = [line for line in left_open(each.text) if not line.endswith("?")] + found
    return found[-MAX_EACH:]


def lines_of(parts: dict[str, list[str]]) -> Iterator[str]:
    for label, texts in parts.items():
        yield from (f"{label}: {fence.preview(text, LINE_CHARS)}" for text in dict.fromkeys(texts) if text.strip())


def opening(reply: str) -> str:
    said = (reply[each.start : each.end] for each in sentences_in(reply[:2000]) if not each.shown)
    return next((sentence for sentence in said if has_subject(query_terms(sentence))), "")
