"""What rides on a tool's result: the notes on a file, and what mended this failure before."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from scrubjay import fence
from scrubjay.capture.commands import only_looks, steps_of
from scrubjay.capture.fixes import COMPLAINT, family_of
from scrubjay.recall.choice import ERROR_REPORT
from scrubjay.recall.context import Context, InView, Page
from scrubjay.recall.prompt import Recaller, is_allowed
from scrubjay.record import KNOWLEDGE_KINDS, Record
from scrubjay.search import Query
from scrubjay.search.filler import FILLER
from scrubjay.search.query import ends
from scrubjay.search.sameness import without_repeats
from scrubjay.settings import Settings
from scrubjay.store import Filter, Project, Store
from scrubjay.store.terms import query_terms

NOTES_TRIED, MAX_NOTES, NOTE_CHARS, MAX_NAMES = 30, 3, 1200, 1000
MAX_LINES, LINE_CHARS, MIN_TELLING = 4, 300, 2
SUSPECTS, FIXES_TRIED, RUNS_TRIED = 30, 300, 300
# Two lines tell of one error if they have this share of their words in common.
SAME_LINE = 0.7
# Any failure may say these.
GENERIC = FILLER | set(query_terms("exit status err fatal command traceback recent call process passed total npm log"))
ON_FILES, ON_FAILURE = "Earlier notes on this file:", "This failure has been met before:"


def attached(
    store: Store, project: Project, files: Sequence[str], settings: Settings, names_now: Mapping[str, str] | None = None
) -> list[Record]:
    """A note on a folder is about all that is in it."""
    paths = {str(path) for file in map(PurePosixPath, files) for path in (file, *file.parents[:-1])}
    paths |= {old for old, new in (names_now or {}).items() if new in paths}
    found = store.records.attached(project, paths, NOTES_TRIED) if paths else []
    return [record for record in without_repeats(found) if is_allowed(record, settings)]


def noted_names(store: Store, project: Project, names_now: Mapping[str, str] | None = None) -> list[str] | None:
    """The last part of each path that has a note, so that the plugin need not ask about any other. None if too many."""
    paths = [*store.records.noted_paths(project, MAX_NAMES + 1), *(names_now or {}).values()]
    return sorted({PurePosixPath(path).name for path in paths}) if len(paths) <= MAX_NAMES else None


def notes(records: Sequence[Record], heading: str, view: InView, settings: Settings) -> Context:
    """The newest few, and those that are flagged last. Once those are in view, no older ones take their place."""
    records = sorted((each for each in records if "superseded" not in each.flags), key=lambda each: bool(each.flags))
    page = Page("recall", settings.max_context_chars)
    for record in records[: min(MAX_NOTES, settings.max_injected_items)][: settings.max_memories]:
        if not view.holds(record):
            page.add(record, fence.shorten(record.text, min(NOTE_CHARS, settings.max_context_chars // 2)), heading)
    return page.context()


def for_failure(recaller: Recaller, command: str, output: str) -> Context:
    """Any two failures of one program look alike, so the error's own lines must have been seen before."""
    if only_looks(command):
        return Context()
    lines = error_lines(output)
    fixes = recaller.store.records.newest(Filter(recaller.project, ["fix"]), FIXES_TRIED)
    if mended := [
        fix for fix in fixes if is_allowed(fix, recaller.settings) and not fix.flags and mends(fix, command, output)
    ]:
        return notes(mended[:1], ON_FAILURE, recaller.view, recaller.settings)
    if not (numbers := precedents(recaller, lines)):
        return Context()
    found = recaller.recall_among(Query("\n".join([command[:LINE_CHARS], "error:", *lines])), numbers)[0]
    return replace(found, text=found.text.replace("\n", f"\n{ON_FAILURE}\n", 1))


def telling(line: str) -> frozenset[str]:
    """Without counts, times and addresses, which differ from run to run."""
    return frozenset(term for term in query_terms(line) if term not in GENERIC and not re.match(r"\d", term))


def complaints(output: str) -> list[str]:
    lines = dict.fromkeys(line.strip()[:LINE_CHARS] for line in output.splitlines())
    return [line for line in lines if COMPLAINT.search(line) or ERROR_REPORT.search(line)]


def error_lines(output: str) -> list[str]:
    return ends([line for line in complaints(output) if len(telling(line)) >= MIN_TELLING], MAX_LINES)


def is_among(line: str, others: Sequence[str]) -> bool:
    own = telling(line)
    return any(len(own & other) >= SAME_LINE * len(own | other) for other in map(telling, others))


def job_of(command: str) -> str | None:
    return family_of(steps[-1]) if (steps := steps_of(command)) else None


def mends(fix: Record, command: str, output: str) -> bool:
    """Whether a fix that was noticed is for this command and this error."""
    failed, error = fix.data.get("failed"), fix.text.partition("\nThe error was: ")[2]
    if not failed or job_of(failed) != job_of(command) or steps_of(fix.data["worked"]) == steps_of(command):
        return False
    is_same_command = steps_of(failed) == steps_of(command)
    if len(telling(error)) < MIN_TELLING and not is_same_command:
        return False
    return not error or is_among(error, complaints(output) or output.strip().splitlines()[-1:])


def precedents(recaller: Recaller, lines: list[str]) -> list[int]:
    """Earlier failures with these lines that were then mended, and notes that may speak of them."""
    if not (terms := sorted({term for line in lines for term in telling(line)})):
        return []
    with recaller.searcher.corpus(recaller.project) as corpus:
        shared = np.zeros(len(corpus), int)
        for holders, _ in corpus.occurrences(terms).values():
            shared[holders] += 1
        noted = corpus.n[corpus.of_kind(*KNOWLEDGE_KINDS) & (shared >= max(MIN_TELLING, len(terms) / 3))].tolist()
        like = corpus.of_kind("run", "prompt") & (shared >= max(MIN_TELLING, len(terms) / 2))
        # Or a session that keeps failing would push out the one that had the answer.
        if recaller.view.session in corpus.sessions and recaller.view.since:
            like &= (corpus.session != corpus.sessions[recaller.view.session]) | (
                corpus.time < recaller.view.since.timestamp() * 1000
            )
        suspects = corpus.n[like][-SUSPECTS:].tolist()
    found = recaller.store.records.numbered([*noted[-SUSPECTS:], *suspects])
    return [n for n, record in found.items() if is_precedent(recaller, record, lines)]


def is_precedent(recaller: Recaller, record: Record, lines: list[str]) -> bool:
    if record.kind in KNOWLEDGE_KINDS:
        return "failed" not in record.data
    earlier = complaints(record.text)
    if 2 * sum(is_among(line, earlier) for line in lines) <= len(lines):
        return False
    # Of a prompt, or an imported run, only its thread can tell how it ended.
    if not record.data:
        return True
    if not (record.data.get("failed") and (command := record.data.get("command"))):
        return False
    later = Filter(recaller.project, ["run"], record.session, since=record.happened_at)
    passed = [
        run.data.get("command") for run in recaller.store.records.newest(later, RUNS_TRIED) if run.data.get("exit") == 0
    ]
    return any(each and not only_looks(each) and job_of(each) == job_of(command) for each in passed)
