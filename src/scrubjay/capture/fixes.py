"""Notices that a command failed and that another form of it then worked."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile

from scrubjay import fence
from scrubjay.capture.runs import EDITING, RunData
from scrubjay.record import Draft, new_id

LOOK_BACK = 12
MAX_COMMAND_CHARS = 500
# These look around or tidy up. When they fail they have found nothing, which teaches nothing.
LOOKING_TEXT = """
[ awk bat cat cd chmod cmp command cp diff echo egrep fd file find grep head jq less ls mkdir mv pgrep printf ps rg rm
sed stat tail test touch tree type wc whereis which
"""
LOOKING = frozenset(LOOKING_TEXT.split())
PROBES = {"--help", "-h", "help", "--version", "--dry-run", "--collect-only", "--list"}
# These make a command do less, or say less. If it then passes, the fault is still there.
NARROWING = {"-k", "-t", "-m", "-run", "--grep", "--filter", "--deselect", "--ignore", "--lf", "--no-verify"}
NOISE = {"-v", "-vv", "-q", "-x", "-s", "--verbose", "--quiet", "--silent"}
REDIRECTION = re.compile(r"\s(?:\d?>&\d|[\d&]?>>?\s*\S+)")
MASKING = re.compile(r"\||;|\n|&\s*$")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
COMPLAINT = re.compile(
    r"error|fail|fatal|cannot|can't|denied|not found|no such|unknown|unrecognized|invalid|missing|refused",
    re.IGNORECASE,
)


def find_fix(run: Draft, earlier: Sequence[Draft]) -> Draft | None:
    """`earlier` is the session's runs before this one, oldest first."""
    worked = RunData.model_validate(run.data)
    if worked.exit != 0 or not worked.command:
        return None
    for attempt in reversed(earlier[-LOOK_BACK:]):
        if not attempt.data:
            continue
        tried = RunData.model_validate(attempt.data)
        # After an edit, or once this very command has been run, the credit is not the command's.
        if tried.tool in EDITING or tried.command == worked.command:
            return None
        if tried.command and mends(tried.command, worked.command, error_in(attempt, tried.command)):
            return fix(run, tried.command, worked.command, error_in(attempt, tried.command)) if tried.exit else None
    return None


def fix(run: Draft, failed: str, worked: str, error: str) -> Draft:
    title = f"`{worked}` worked where `{failed}` had failed"
    return replace(
        run,
        id=new_id(),
        parent=run.id,
        kind="fix",
        area="setup",
        origin="inferred",
        text=f"{title}.\nThe error was: {error}" if error else f"{title}.",
        data={"failed": failed, "worked": worked},
    )


def error_in(run: Draft, command: str) -> str:
    lines = [line.strip() for line in run.text.removeprefix(f"$ {command}").splitlines()[:-1] if line.strip()]
    return fence.shorten(next(filter(COMPLAINT.search, lines), lines[-1] if lines else ""), 200)


def mends(failed: str, worked: str, error: str) -> bool:
    if max(len(failed), len(worked)) > MAX_COMMAND_CHARS or len(MASKING.findall(worked)) > len(MASKING.findall(failed)):
        return False
    before, after = words_of(failed), words_of(worked)
    if program(before) in LOOKING or program(after) in LOOKING or PROBES.intersection(after):
        return False
    edits = [edit for edit in SequenceMatcher(None, before, after).get_opcodes() if edit[0] != "equal"]
    changes = [(before[:i], before[i:j], after[k:m]) for _, i, j, k, m in edits]
    if len(before) == len(after) == 1:
        return before != after and resembles(before[0], after[0])
    return 0 < len(changes) <= 2 and bool(set(before) & set(after)) and all(is_repair(*c, error) for c in changes)


def is_repair(lead: list[str], old: list[str], new: list[str], error: str) -> bool:
    """Whether this change is to how a thing is run, as against what is run."""
    if NARROWING.intersection(new) and lead and not lead[-1].startswith("python"):
        return False
    if all(map(ASSIGNMENT.match, lead)) and len(old) <= 2:
        return True
    if all(not words or words[0].startswith("-") for words in (old, new)):
        return True
    if old and new and lead[-1:] and lead[-1].startswith("-") and lead[-1] not in NARROWING:
        return True
    if not old:
        return bool(ASSIGNMENT.match(new[0])) or new == ["run"]
    return len(old) == 1 and bool(new) and old[0] in error and resembles(old[0], " ".join(new))


def resembles(old: str, new: str) -> bool:
    return SequenceMatcher(None, old, new).ratio() >= 0.55


def words_of(command: str) -> list[str]:
    command = REDIRECTION.sub("", command)
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    return [word for word in words if word not in NOISE]


def program(words: list[str]) -> str:
    """Of the last command in a chain, which is the one that the others prepare for."""
    last = list(takewhile(lambda word: word != "&&", reversed(words)))[::-1]
    return next((word for word in last if not ASSIGNMENT.match(word)), "")
