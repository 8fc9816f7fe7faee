from contextlib import suppress
from pathlib import Path

from scrubjay.errors import StoreFailed
from scrubjay.store.database import Database
from scrubjay.store.filter import Filter
from scrubjay.store.index import Index
from scrubjay.store.jobs import Job, Jobs
from scrubjay.store.projects import Alias, Project, Projects
from scrubjay.store.records import Records
from scrubjay.store.traces import Traces

__all__ = ["Alias", "Filter", "Job", "Project", "Store"]


class Store:
    """One SQLite file. Safe to share between threads, and between processes."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path)
        self.projects = Projects(self._database)
        self.records = Records(self._database)
        self.index = Index(self._database)
        self.jobs = Jobs(self._database)
        self.traces = Traces(self._database)

    def close(self) -> None:
        with suppress(StoreFailed):
            self.traces.flush()
        self._database.close()
