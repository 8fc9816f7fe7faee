"""How a worktree has moved on from what a record knew."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import PurePosixPath

from scrubjay.errors import Unreadable
from scrubjay.record import Anchor, Drift, Record
from scrubjay.repository.ancestry import Ancestry, Commit, left_by, written_by
from scrubjay.repository.digests import PRESENT, content_of
from scrubjay.repository.git import git
from scrubjay.repository.head import HASH, Head, trunks_in
from scrubjay.repository.landing import described, first_after, landing
from scrubjay.repository.renames import Renames, written_on_removing
from scrubjay.store.terms import query_terms

# Any commit's subject may have these.
UNTELLING = frozenset(
    query_terms("add adopt change feat fix introduce make merge move new remove revert src switch test update use work")
)
# A note is about a commit if it has this share of its subject, and this many words with those of its files' names.
MOST, MIN_SHARED = 0.75, 2


class Comparison:
    """With the worktree as it is now, so it lasts for one request."""

    def __init__(
        self, head: Head, ancestry: Ancestry, noted_tip: Callable[[str], str | None], corrects: Callable[[str], bool]
    ) -> None:
        self._head, self._ancestry, self._noted_tip, self._corrects = head, ancestry, noted_tip, corrects
        self._renames, self._trunks = Renames(head.top, head.commit), trunks_in(head.git_dir)
        self._content = cache(lambda path: content_of(head.top, path))
        self._made_on, self._last_tip = cache(head.made_on), cache(head.last_tip)
        self._resolved: dict[str, str | None] = {}

    def look_up(self, records: Sequence[Record]) -> None:
        """All at once: to start git takes longer than all else here."""
        records = list(map(self._renamed, records))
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
        record = self._renamed(record)
        if not (revision := record.revision):
            return self._difference(record)
        if revision not in self._ancestry.commits and not (
            self._resolved.get(revision) == revision and self._ancestry.is_whole
        ):
            return None
        difference, tip = self._difference(record), self._tip(record)
        work = self._work(record, revision, tip)
        if record.kind == "rule" and not (difference or self._is_rule_of(record, work)):
            return None
        try:
            landed = landing(self._ancestry, work, tip)
        except Unreadable:
            return None
        if landed is None:
            # What was said on the trunk holds on a branch that left it earlier, unless its code differs here.
            if record.kind == "commit" or self._is_off_trunk(record) or (difference and self._is_behind(record)):
                return "unmerged"
        elif self._is_reverted(record, work, landed, difference):
            return "reverted"
        elif difference and work == tip and self._was_uncommitted(record):
            return "unmerged"
        return difference

    def _renamed(self, record: Record) -> Record:
        if not (record.branch and self._is_from_elsewhere(record)):
            return record
        name = self._head.name_now(record.branch, record.happened_at.timestamp())
        return record if name == record.branch else replace(record, branch=name)

    def _difference(self, record: Record) -> Drift | None:
        """To obey a rule is often to change the file that it names."""
        found = self._of_anchors(record.anchors)
        return None if record.kind == "rule" and found == "changed" else found

    def _is_rule_of(self, rule: Record, work: str) -> bool:
        """Most rules hold whatever was checked out when they were said."""
        commit = self._ancestry.commits.get(work) or described(self._head.top, work)
        return self._is_about(rule, commit) or self._corrects(rule.id)

    def _is_off_trunk(self, record: Record) -> bool:
        """A detached HEAD may only have been visiting a tag."""
        return self._is_from_elsewhere(record) if record.branch else record.revision in self._head.made_detached

    def _is_from_elsewhere(self, record: Record) -> bool:
        return record.branch not in (None, self._head.branch, *self._trunks)

    def _is_behind(self, record: Record) -> bool:
        return record.branch is None or record.branch != self._head.branch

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

    def _is_reverted(self, record: Record, work: str, landed: str, difference: Drift | None) -> bool:
        reverted = self._ancestry.reverted
        if record.kind == "commit" or not reverted:
            return landed in reverted
        if not record.anchors:
            # Work is committed just before it is spoken of, or just after.
            near = [each for each in reverted.values() if landed == each.hash or each.parents[:1] == [landed]]
            near += [described(self._head.top, work)] if landed in reverted and work != landed else []
            return any(self._is_about(record, each) for each in near)
        if not difference:
            return False
        undone = left_by(self._head.top, tuple(reverted))
        touched = written_by(self._head.top, landed) if landed in reverted else {}
        if not any((each.path, each.digest) in undone or each.path in touched for each in record.anchors):
            return False
        # Any commit may have been the last to touch a file before it was spoken of.
        is_plain = difference == "gone" or record.kind in ("fix", "change") or any(a.symbol for a in record.anchors)
        return is_plain or any(self._is_about(record, each) for each in reverted.values())

    def _is_about(self, record: Record, commit: Commit) -> bool:
        said, subject = telling(record.text), telling(commit.subject.partition(" (#")[0])
        if not subject or len(subject & said) < MOST * len(subject):
            return False
        names = " ".join(PurePosixPath(path).stem for path in written_by(self._head.top, commit.hash))
        return len(said & (subject | telling(names))) >= MIN_SHARED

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
            return self._of_missing(anchor, anchor.path)
        if anchor.digest == PRESENT or (content := self._content(path)) is None or content.digest == file_digest:
            return None
        if anchor.symbol is None:
            return "changed"
        digest = content.digest_of(anchor.symbol)
        return self._of_missing(anchor, path) if digest is None else "changed" if digest != anchor.digest else None

    def _of_missing(self, anchor: Anchor, path: str) -> Drift | None:
        """The commit that took a symbol out of one file may have put it in another."""
        if (symbol := anchor.symbol) is None:
            return "gone"
        contents = map(self._content, written_on_removing(self._head.top, self._head.commit, path, symbol))
        digests = {content.digest_of(symbol) for content in contents if content}
        return None if anchor.digest in digests else "changed" if any(digests) else "gone"


@lru_cache(maxsize=1024)
def telling(text: str) -> frozenset[str]:
    return frozenset(query_terms(text)) - UNTELLING
