import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from scrubjay.capture import commits
from scrubjay.errors import BadSettings
from scrubjay.home import Home
from scrubjay.memory.base import Caller, Folder
from scrubjay.memory.finding import Finding
from scrubjay.memory.history import History
from scrubjay.memory.keeping import Keeping
from scrubjay.memory.projects import Projects
from scrubjay.upkeep import chores
from scrubjay.upkeep.embed import embed_some
from scrubjay.upkeep.scrub import too_wide

__all__ = ["Caller", "Memory", "Status"]


@dataclass(frozen=True)
class Status:
    records: int
    pending: int
    """Finished turns and jobs that are waiting."""
    semantic: bool
    """False while search goes by keyword alone."""
    problems: list[str]


class Memory(Keeping, Finding, History, Projects):
    """All that one user's scrubjay remembers. Threads may share it, and a worker may be running beside it.

    Where a method takes `project` (a name) or `directory` (any folder of a checkout), give one or neither. With
    neither, the project is the current folder's.
    """

    @classmethod
    def open(cls, home: Folder | None = None) -> Self:
        """The memory in this folder, by default the user's own. It is created if need be."""
        memory = cls(Home(home), os.environ)
        try:
            memory._load_model()
        except BadSettings:
            memory.close()
            raise
        return memory

    def close(self) -> None:
        self._keeper.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def catch_up(self) -> None:
        """Capture, expire and embed all that is waiting. A running worker does this by itself."""
        self._sync.run()
        self._follow_commits()
        self._expire()
        while self._scrub_some() or self._notice_some() or self._embed_some():
            pass

    def backup(self) -> Path:
        """Check the database, and copy it. A running worker does this once a day."""
        return self._store.backups.make("daily").path

    def status(self) -> Status:
        # Work moves from markers, through noticing, to embedding, so it is counted in that order.
        semantic, turns = self._is_semantic(), self._sync.pending()
        jobs = self._store.jobs.count_due("notice") + (self._store.jobs.count_due("embed") if semantic else 0)
        with suppress(BadSettings):
            jobs += self._scrubber.is_due(self._settings())
        problems = list(dict.fromkeys(filter(None, self._problems())))
        return Status(self._store.records.count(), turns + jobs, semantic, problems)

    def _is_semantic(self) -> bool:
        """Not until the model that the settings name is loaded, and its work is queued."""
        embedder = self._keeper.embedder
        with suppress(BadSettings):
            if not self._keeper.serves(self._settings()):
                return False
        return embedder is not None and embedder.model.name == self._store.index.model()

    def _problems(self) -> list[str | None]:
        failed = self._store.jobs.count_failed()
        unembedded = f"{failed:,} records could not be embedded. They are found by keyword, and will be tried again."
        return [
            *self._settings_problems(),
            self._keeper.problem,
            *self._sync.problems,
            *self._watcher.problems.copy().values(),
            unembedded if failed else None,
        ]

    def _settings_problems(self) -> list[str]:
        try:
            return self._warnings()
        except BadSettings as error:
            return [str(error)]

    def _warnings(self) -> list[str]:
        return [
            *too_wide(self._settings()),
            *self._file.warnings(self._environ),
            *filter(None, [self._home.remoteness()]),
        ]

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
        return self._scrubber.step(self._settings())

    def _expire(self) -> None:
        chores.expire(self._store, self._settings())

    @cached_property
    def _watcher(self) -> commits.Watcher:
        return commits.Watcher(self._store)

    def _follow_commits(self) -> None:
        self._watcher.follow(self._load_commits)

    def _load_commits(self, top: Path, known: commits.Followed) -> None:
        with self._loading(lambda _: None) as loader:
            commits.load_new(loader, self._locator.locate(top), top, known)
