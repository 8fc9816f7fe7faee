"""How a worktree has moved on from what a record knew."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import PurePosixPath

from scrubjay.record import Anchor, Drift, Record
from scrubjay.repository.ancestry import Ancestry, Commit, left_by, written_by
from scrubjay.repository.digests import PRESENT, content_of
from scrubjay.repository.git import git
from scrubjay.repository.head import HASH, Head
from scrubjay.repository.landing import first_after, landing
from scrubjay.repository.renames import Renames
from scrubjay.store.terms import query_terms

TRUNKS = ("main", "master", "trunk")
# Any commit's subject may have these.
UNTELLING = frozenset(query_terms("add change feat fix make merge new remove revert src test update use work"))


class Comparison:
    """With the worktree as it is now, so it lasts for one request."""

    def __init__(self, head: Head, ancestry: Ancestry, noted_tip: Callable[[str], str | None]) -> None:
        self._head, self._ancestry, self._noted_tip = head, ancestry, noted_tip
        self._renames = Renames(head.top, head.commit)
        self._content = cache(lambda path: content_of(head.top / path))
        self._made_on, self._last_tip = cache(head.made_on), cache(head.last_tip)
        self._resolved: dict[str, str | None] = {}

    def look_up(self, records: Sequence[Record]) -> None:
        """All at once: to start git takes longer than all else here."""
        names = [each.revision for each in records if each.revision not in self._ancestry.commits]
        branches = {each.branch for each in records if each.branch and self._is_from_elsewhere(each)}
        names += [name for branch in branches for name in self._names_for(branch)]
        names += map(self._next, records)
        if asked := list({name for name in names if name and name.isprintable()} - set(self._resolved)):
            lines = "".join(f"{name}^{{commit}}\n" for name in asked)
            found = (git(self._head.top, "cat-file", "--batch-check=%(objectname)", input=lines) or "").split("\n")
            self._resolved |= {name: hash for name, hash in zip(asked, found, strict=False) if HASH.fullmatch(hash)}

    def drift(self, record: Record) -> Drift | None:
        """Call `look_up` first."""
        if not (revision := record.revision):
            return self._of_anchors(record.anchors)
        if revision not in self._ancestry.commits and not (
            self._resolved.get(revision) == revision and self._ancestry.is_whole
        ):
            return None
        difference, tip = self._of_anchors(record.anchors), self._tip(record)
        work = self._work(record, revision, tip)
        if (landed := landing(self._ancestry, work, tip)) is None:
            # What was said on the trunk holds on a branch that left it earlier, unless its code differs here.
            if record.kind == "commit" or self._is_from_elsewhere(record) or (difference and self._is_behind(record)):
                return "unmerged"
        elif self._is_reverted(record, landed, difference):
            return "reverted"
        elif difference and work == tip and self._was_uncommitted(record):
            return "unmerged"
        return difference

    def _is_from_elsewhere(self, record: Record) -> bool:
        return record.branch not in (None, self._head.branch, *self._trunks)

    def _is_behind(self, record: Record) -> bool:
        return record.branch is None or record.branch != self._head.branch

    @cached_property
    def _trunks(self) -> tuple[str, ...]:
        default = content_of(self._head.common_dir / "refs/remotes/origin/HEAD")
        return *TRUNKS, default.lines[0].partition("refs/remotes/origin/")[2] if default else ""

    def _names_for(self, branch: str) -> list[str | None]:
        """Where a branch is, or was before it was deleted."""
        return [f"refs/heads/{branch}", self._last_tip(branch), self._noted_tip(branch)]

    def _tip(self, record: Record) -> str | None:
        names = self._names_for(record.branch) if record.branch and self._is_from_elsewhere(record) else []
        return next(filter(None, (self._resolved.get(name or "") for name in names)), None)

    def _work(self, record: Record, revision: str, tip: str | None) -> str:
        """A thing is decided on a new branch before it is committed. The record then goes with the next commit."""
        if not (tip and record.branch) or tip == revision or revision in self._made_on(record.branch):
            return revision
        return self._resolved.get(self._next(record) or "") or first_after(self._head.top, revision, tip) or revision

    def _next(self, record: Record) -> str | None:
        made = self._made_on(record.branch) if record.branch and self._is_from_elsewhere(record) else {}
        return next((commit for commit, before in made.items() if before == record.revision), None)

    def _was_uncommitted(self, record: Record) -> bool:
        """Then, with no commit on its branch since, the work is in another worktree or a stash."""
        files = [each for each in record.anchors if each.symbol is None and each.digest != PRESENT]
        lines = "".join(f"{record.revision}:{each.path}\n" for each in files)
        held = git(self._head.top, "cat-file", "--batch-check=%(objectname)", input=lines) or ""
        return any(each.digest not in held.split() for each in files)

    def _is_reverted(self, record: Record, landed: str, difference: Drift | None) -> bool:
        reverted = self._ancestry.reverted
        if record.kind == "commit" or not reverted:
            return landed in reverted
        if not record.anchors:
            # Work is committed just before it is spoken of, or just after.
            near = (each for each in reverted.values() if landed == each.hash or each.parents[:1] == [landed])
            return any(self._is_about(record, each) for each in near)
        if not difference:
            return False
        undone = left_by(self._head.top, tuple(reverted))
        touched = written_by(self._head.top, landed) if landed in reverted else {}
        return any((each.path, each.digest) in undone or each.path in touched for each in record.anchors)

    def _is_about(self, record: Record, commit: Commit) -> bool:
        names = [PurePosixPath(path).stem for path in written_by(self._head.top, commit.hash)]
        return bool(
            set(query_terms(" ".join([commit.subject, *names]))).intersection(query_terms(record.text)) - UNTELLING
        )

    def _of_anchors(self, anchors: Sequence[Anchor]) -> Drift | None:
        """Where a file's symbols are known, only they count."""
        files = {each.path: each.digest for each in anchors if each.symbol is None}
        narrowed = {each.path for each in anchors if each.symbol}
        found = {
            self._of_anchor(each, files.get(each.path)) for each in anchors if each.symbol or each.path not in narrowed
        }
        return "gone" if found == {"gone"} else "changed" if any(found) else None

    def _of_anchor(self, anchor: Anchor, file_digest: str | None) -> Drift | None:
        if (path := self._renames.follow(anchor.path, file_digest)) is None:
            return "gone"
        if anchor.digest == PRESENT or (content := self._content(path)) is None or content.digest == file_digest:
            return None
        if anchor.symbol is None:
            return "changed"
        digest = content.digest_of(anchor.symbol)
        return "gone" if digest is None else "changed" if digest != anchor.digest else None
