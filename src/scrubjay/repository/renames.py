"""Where a file has gone."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath

from scrubjay.repository.ancestry import LOG, written_by
from scrubjay.repository.digests import content_of
from scrubjay.repository.git import git

MAX_HOPS, MAX_UNTRACKED, MAX_WRITTEN, MAX_COMMITS = 10, 200, 20, 2000
# Lower than git's own half, since a short file may change much as it is renamed.
RENAMES = ("-M40%", "--diff-filter=R", "--name-status", "-z")


class Renames:
    def __init__(self, top: Path, head: str) -> None:
        self._top, self._head = top, head

    def follow(self, path: str, digest: str | None) -> str | None:
        """Its name now, or None if it is gone."""
        for _ in range(MAX_HOPS):
            if os.path.lexists(self._top / path):
                return path
            commit, is_held = last_touch(self._top, self._head, path)
            if is_held and self._is_sparse:
                return path
            if commit is None or is_held:
                return moved(self._staged, path) or self._unstaged(path, digest)
            if (path := moved(renamed_by(self._top, commit), path) or "") == "":
                break
        return None

    @cached_property
    def _staged(self) -> dict[str, str]:
        return staged(self._top)

    @cached_property
    def _is_sparse(self) -> bool:
        return git(self._top, "config", "--type=bool", "core.sparseCheckout") == "true"

    @cached_property
    def _untracked(self) -> list[str]:
        return (git(self._top, "ls-files", "-z", "--others", "--exclude-standard") or "").split("\0")

    def _unstaged(self, path: str, digest: str | None) -> str | None:
        """Git knows nothing of such a move, so only a file that is unchanged can be found."""
        wanted = digest, git(self._top, "rev-parse", "--verify", "--quiet", f"{self._head}:{path}")
        alike = [each for each in self._untracked if PurePosixPath(each).suffix == PurePosixPath(path).suffix]
        contents = ((each, content_of(self._top, each)) for each in alike[:MAX_UNTRACKED])
        return next((each for each, content in contents if content and content.data and content.digest in wanted), None)


class RenameLog:
    """For many files at once, where `Renames` would walk the history for each. Only new commits are read."""

    def __init__(self) -> None:
        self._head: str | None = None
        self._committed: dict[str, str] = {}

    def names_now(self, top: Path, missing: Sequence[str]) -> dict[str, str]:
        if (head := git(top, "rev-parse", "--verify", "--quiet", "HEAD")) and head != self._head:
            asked = ("--ignore-missing", "--reverse", f"--max-count={MAX_COMMITS}", "--format=", head)
            self._committed |= pairs(
                git(top, *LOG, *RENAMES, *asked, *([f"^{self._head}"] if self._head else []), "--")
            )
            self._head = head
        renames = self._committed | staged(top)
        return {path: name for path in missing if (name := last_name(top, renames, path))}


def last_name(top: Path, renames: dict[str, str], path: str) -> str | None:
    for _ in range(MAX_HOPS):
        if not (path := moved(renames, path) or "") or os.path.lexists(top / path):
            return path or None
    return None


def staged(top: Path) -> dict[str, str]:
    return pairs(git(top, "diff", "--no-relative", "--cached", *RENAMES, "--"))


@lru_cache(maxsize=1024)
def written_on_removing(top: Path, head: str, path: str, symbol: str) -> list[str]:
    """The files of the last commit that changed how often this one has the name."""
    asked = ("-1", "--format=%H", "--no-renames", "--no-textconv", f"-S{symbol}", head, "--", path)
    commit = git(top, "--literal-pathspecs", *LOG, *asked)
    return list(written_by(top, commit))[:MAX_WRITTEN] if commit else []


@lru_cache(maxsize=4096)
def last_touch(top: Path, head: str, path: str) -> tuple[str | None, bool]:
    """The last commit that changed it, and whether that left it there."""
    commit = git(top, "--literal-pathspecs", *LOG, "-1", "--format=%H", head, "--", path) or None
    return commit, bool(commit) and git(top, "cat-file", "-e", f"{head}:{path}") is not None


@lru_cache(maxsize=256)
def renamed_by(top: Path, commit: str) -> dict[str, str]:
    return pairs(git(top, "diff", "--no-relative", *RENAMES, f"{commit}^", commit, "--"))


def pairs(listed: str | None) -> dict[str, str]:
    fields = (listed or "").split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=False))


def moved(renames: dict[str, str], path: str) -> str | None:
    return renames.get(path) or next(moved_folder(renames, path), None)


def moved_folder(renames: dict[str, str], folder: str) -> Iterator[str]:
    for old, new in renames.items():
        if old.startswith(f"{folder}/") and new.endswith(old[len(folder) :]):
            yield new.removesuffix(old[len(folder) :])
