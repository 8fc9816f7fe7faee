"""The commits behind a worktree's HEAD. Kept in memory, since git would walk them all again for each question."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from scrubjay.errors import Unreadable
from scrubjay.repository.git import git

MAX_COMMITS = 200_000
LOG = ("-c", "log.follow=false", "log", "--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8")
DIFF = ("--no-ext-diff", "--no-textconv", "--no-abbrev", "--full-index", "--root")
REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,64})", re.MULTILINE)
NAMED_REVERT = re.compile(r'Revert "(.+)"(?: \(#\d+\))?')


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    signature: tuple[str, str]
    """Its author's address and time, and its subject. A rebase keeps them."""
    reverts: list[str]

    @property
    def subject(self) -> str:
        return self.signature[1]


@dataclass(frozen=True)
class Ancestry:
    top: Path
    head: str
    commits: dict[str, Commit]
    """Parents before their children."""

    @classmethod
    def of(cls, top: Path, head: str, known: "Ancestry | None") -> "Ancestry":
        """Only the difference from what is known is read."""
        if known and known.head == head:
            return known
        left = git(top, "rev-list", known.head, f"^{head}", "--") if known and known.is_whole else None
        if known is None or left is None:
            return cls(top, head, logged(top, head))
        gone = set(left.split())
        kept = {hash: commit for hash, commit in known.commits.items() if hash not in gone}
        return cls(top, head, kept | logged(top, head, f"^{known.head}"))

    @property
    def is_whole(self) -> bool:
        return len(self.commits) < MAX_COMMITS

    @cached_property
    def by_signature(self) -> dict[tuple[str, str], str]:
        return {commit.signature: hash for hash, commit in self.commits.items()}

    @cached_property
    def reverted(self) -> dict[str, Commit]:
        """To revert a merge is to revert all that it brought, and to revert a revert is to bring its work back."""
        undone: dict[str, Commit] = {}
        for commit in reversed(self.commits.values()):
            if commit.hash not in undone:
                for target in self._targets(commit):
                    undone |= {each: self.commits[each] for each in self._brought_by(target) if each in self.commits}
        return undone

    def _targets(self, commit: Commit) -> list[Commit]:
        """A rebase leaves a revert naming a hash that is no longer here, and a forge's button names none."""
        if named := [self.commits[hash] for hash in commit.reverts if hash in self.commits]:
            return named
        quoted = NAMED_REVERT.fullmatch(commit.subject)
        alike = self._by_subject.get(quoted[1], []) if quoted else []
        return alike if len(alike) == 1 else []

    @cached_property
    def _by_subject(self) -> dict[str, list[Commit]]:
        found = defaultdict(list)
        for commit in self.commits.values():
            found[commit.subject.rpartition(" (#")[0] or commit.subject].append(commit)
        return found

    def _brought_by(self, commit: Commit) -> list[str]:
        return merged_by(self.top, commit.hash) if len(commit.parents) > 1 else [commit.hash]


def logged(top: Path, *revisions: str) -> dict[str, Commit]:
    form = "--format=%H%x00%P%x00%ae %at%x00%s%x00%b"
    listed = git(top, *LOG, "-z", "--topo-order", "--reverse", f"--max-count={MAX_COMMITS}", form, *revisions, "--")
    if listed is None:
        raise Unreadable(f"git cannot read the history of {top}.")
    fields = iter(listed.split("\0"))
    return {
        hash: Commit(hash, parents.split(), (author, subject), REVERTS.findall(body))
        for hash, parents, author, subject, body in zip(*[fields] * 5, strict=False)
    }


@lru_cache(maxsize=4096)
def merged_by(top: Path, merge: str) -> list[str]:
    return (git(top, "rev-list", merge, f"^{merge}^", "--") or "").split()


@lru_cache(maxsize=4096)
def written_by(top: Path, commit: str) -> dict[str, str]:
    """Each file that it touched, and the digest that it left it with."""
    return dict(contents(top, [commit]))


@lru_cache(maxsize=16)
def left_by(top: Path, commits: tuple[str, ...]) -> frozenset[tuple[str, str]]:
    return frozenset(contents(top, commits))


def contents(top: Path, commits: Sequence[str]) -> list[tuple[str, str]]:
    asked = ("--no-walk", "--stdin", "-z", "--raw", "--no-renames", "--format=", "--")
    fields = (git(top, *LOG, *DIFF, *asked, input="".join(f"{each}\n" for each in commits)) or "").split("\0")
    return [(path, change.split()[3]) for change, path in zip(fields[::2], fields[1::2], strict=False)]
