import os
from functools import cached_property
from pathlib import Path
from typing import Self

from scrubjay.capture import commits
from scrubjay.errors import BadSettings
from scrubjay.home import Home
from scrubjay.memory.auditing import Auditing
from scrubjay.memory.base import Caller, StrPath
from scrubjay.memory.browsing import Browsing
from scrubjay.memory.compressing import Compressing
from scrubjay.memory.facts import Facts
from scrubjay.memory.history import History
from scrubjay.memory.projects import Projects
from scrubjay.memory.reflecting import Reflecting
from scrubjay.memory.reviewing import Reviewing
from scrubjay.memory.sandboxing import Sandboxing
from scrubjay.memory.servers import Servers
from scrubjay.memory.sharing import Sharing
from scrubjay.memory.skills import Skills
from scrubjay.memory.standing import Standing
from scrubjay.memory.threads import Threads
from scrubjay.memory.working import Working
from scrubjay.upkeep import chores
from scrubjay.upkeep.embed import embed_some

__all__ = ["Caller", "Memory"]


class Memory(
    Auditing,
    Browsing,
    Compressing,
    Facts,
    History,
    Projects,
    Reflecting,
    Reviewing,
    Sandboxing,
    Servers,
    Sharing,
    Skills,
    Standing,
    Threads,
    Working,
):
    """All that one user's scrubjay remembers. Threads may share it, and a worker may be running beside it.

    Where a method takes `project` (a name) or `directory` (any folder of a checkout), give one or neither. With
    neither, the project is the current folder's.
    """

    @classmethod
    def open(cls, home: StrPath | None = None) -> Self:
        """The memory in this folder, by default the user's own. It is created if need be."""
        memory = cls(Home(home), os.environ)
        try:
            memory._load_model()
        except BadSettings:
            memory.close()
            raise
        return memory

    def close(self) -> None:
        self._sandboxes.close()
        self._worktrees.threads.shutdown(cancel_futures=True)
        self._keeper.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def catch_up(self) -> None:
        """Capture, expire, embed and compress all that is due. A running worker does this by itself."""
        self._sync.run()
        self._follow_commits()
        self._expire()
        self._end_sessions()
        self._sandboxes.save(0)
        steps = self._scrub_some, self._notice_some, self._embed_some, self._compare_some, self._consult_some
        while any(step() for step in steps):
            pass
        self._publish()

    def backup(self) -> Path:
        """Check the database, and copy it. A running worker does this once a day."""
        return self._store.backups.make("daily").path

    def _problems(self) -> list[str | None]:
        return [*super()._problems(), *self._watcher.problems.copy().values()]

    def _load_model(self) -> None:
        self._keeper.follow(self._settings())
        if embedder := self._keeper.embedder:
            self._store.index.adopt(embedder.model.name)

    def _embed_some(self) -> bool:
        # Each time: the model may have been downloaded, changed or switched off since the last.
        self._load_model()
        return embed_some(self._store, self._keeper, self._searcher.give_way)

    def _scrub_some(self) -> bool:
        self._searcher.give_way()
        if has_scrubbed := self._scrubber.step(self._settings()):
            self._publish()
        return has_scrubbed

    def _expire(self) -> None:
        chores.expire(self._store, self._settings())
        chores.drop_old_warnings(self._home.warned)

    @cached_property
    def _watcher(self) -> commits.Watcher:
        return commits.Watcher(self._store)

    def _follow_commits(self) -> None:
        self._watcher.follow(self._load_commits)

    def _load_commits(self, top: Path, known: commits.Followed) -> None:
        with self._loading(lambda _: None) as loader:
            commits.load_new(loader, self._locator.locate(top), top, known)
