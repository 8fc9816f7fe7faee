"""Finds a branch's work under another hash. A squash or a rebase leaves no link, only the same changes."""

from collections import Counter
from functools import lru_cache
from pathlib import Path

from scrubjay.errors import Unreadable
from scrubjay.repository.ancestry import DIFF, LOG, Ancestry, Commit, logged, written_by
from scrubjay.repository.git import git

# Mending a conflict, or a last review, changes a few of its lines.
ENOUGH = 0.8
MAX_PATHS, MAX_BRANCH = 100, 1000
# Clocks differ, so a squash may seem to come before its work.
SKEW_SECONDS = 86_400
PATCH = ("-p", "-U0", "--no-renames", "--no-prefix", *DIFF)
Change = tuple[str, str]


def landing(ancestry: Ancestry, commit: str, tip: str | None) -> str | None:
    """The commit here that carries this one's work. `tip` is where its branch went on to."""
    if commit in ancestry.commits:
        return commit
    top, tip = ancestry.top, tip or commit
    if twin := ancestry.by_signature.get(described(top, commit).signature):
        return twin
    fork = next((each for each in latest(top, tip) if each in ancestry.commits), None)
    return fork and same_changes(top, ancestry.head, commit, fork, tip)


@lru_cache(maxsize=256)
def latest(top: Path, tip: str) -> list[str]:
    """`merge-base` would walk all that has happened here since the branch began."""
    return (git(top, "rev-list", f"--max-count={MAX_BRANCH}", tip, "--") or "").split()


@lru_cache(maxsize=4096)
def described(top: Path, commit: str) -> Commit:
    return logged(top, "--max-count=1", commit)[commit]


@lru_cache(maxsize=4096)
def first_after(top: Path, commit: str, tip: str) -> str | None:
    """On a branch that went on from this commit. A name may have been used again for other work."""
    later = logged(top, "--first-parent", tip, f"^{commit}")
    return next((each.hash for each in later.values() if each.parents[:1] == [commit]), None)


@lru_cache(maxsize=4096)
def same_changes(top: Path, head: str, commit: str, fork: str, tip: str) -> str | None:
    own = set(changes(top, *LOG, "--format=", "-1", *PATCH, commit, "--"))
    whole = set(changes(top, "diff", "--no-color", *PATCH, fork, tip, "--"))
    # A squash holds only what the branch's later commits left of this one, which may be nothing.
    lasting = own & whole or whole
    if not (paths := sorted({*written_by(top, commit), *([] if own & whole else differing(top, fork, tip))})):
        return None
    since = max(int(described(top, commit).signature[0].rpartition(" ")[2] or 0) - SKEW_SECONDS, 0)
    log = ("--literal-pathspecs", *LOG, *PATCH, "--format=commit %H", "--full-history", f"--max-age={since}")
    landed = changes(top, *log, head, f"^{commit}", "--", *(paths if len(paths) <= MAX_PATHS else ()))
    for wanted in filter(None, (own, lasting)):
        carriers = Counter(landed[change] for change in wanted if change in landed)
        if carriers.total() >= ENOUGH * len(wanted):
            return carriers.most_common(1)[0][0]
    return None


def differing(top: Path, fork: str, tip: str) -> list[str]:
    listed = git(top, "diff", "--no-renames", "--name-only", "-z", fork, tip, "--")
    return list(filter(None, (listed or "").split("\0")))


def changes(top: Path, *arguments: str) -> dict[Change, str]:
    """Each file's added and removed lines, and the newest commit that made each. A file with no lines counts as one."""
    found: dict[Change, str] = {}
    commit = file = blob = ""
    if (patch := git(top, *arguments)) is None:
        raise Unreadable(f"git cannot show those changes in {top}, which may be a partial clone.")
    for line in [*patch.split("\n"), "diff "]:
        if line.startswith(("commit ", "diff ")):
            if blob:
                found.setdefault((file, blob), commit)
            commit, file, blob = line[7:] if line[0] == "c" else commit, line, ""
        elif line.startswith("index "):
            blob = line.partition("..")[2].partition(" ")[0]
        elif line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- ")) and line[1:].strip():
            found.setdefault((file, line[0] + line[1:].strip()), commit)
            blob = ""
    return found
