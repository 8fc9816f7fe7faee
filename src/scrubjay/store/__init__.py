from contextlib import suppress
from pathlib import Path

from scrubjay.errors import StoreFailed
from scrubjay.store.backups import Backups
from scrubjay.store.database import Database
from scrubjay.store.erasure import Erasure
from scrubjay.store.errands import Errands
from scrubjay.store.filter import Filter
from scrubjay.store.graph import Graph
from scrubjay.store.inbox import Inbox
from scrubjay.store.index import Index
from scrubjay.store.jobs import Job, Jobs
from scrubjay.store.journal import Journal
from scrubjay.store.marks import Marks
from scrubjay.store.outbox import Outbox
from scrubjay.store.overview import Overview
from scrubjay.store.projects import Alias, Project, Projects
from scrubjay.store.proposals import Proposals
from scrubjay.store.records import Records
from scrubjay.store.registry import Registry
from scrubjay.store.revision import Revision
from scrubjay.store.sessions import Sessions
from scrubjay.store.sharing import Sharing
from scrubjay.store.spending import Spending
from scrubjay.store.traces import Traces
from scrubjay.store.versions import Versions
from scrubjay.store.whole import Whole
from scrubjay.store.working import Working

__all__ = ["Alias", "Filter", "Job", "Project", "Store"]


class Store:
    """One SQLite file. Safe to share between threads, and between processes."""

    def __init__(self, path: Path) -> None:
        self.backups = Backups(path)
        self._database = Database(path, self.backups)
        self.state, self.set_state = self._database.state, self._database.set_state
        self.empty_log, self.is_replaced = self._database.empty_log, self._database.is_replaced
        self.projects = Projects(self._database)
        self.records = Records(self._database)
        self.index = Index(self._database)
        self.jobs = Jobs(self._database)
        self.errands = Errands(self._database)
        self.spending = Spending(self._database)
        self.marks = Marks(self._database)
        self.erasure = Erasure(self._database, self.backups)
        self.revision = Revision(self._database)
        self.proposals = Proposals(self._database)
        self.versions = Versions(self._database)
        self.sessions = Sessions(self._database)
        self.graph = Graph(self._database)
        self.journal = Journal(self._database)
        self.registry = Registry(self._database)
        self.working = Working(self._database)
        self.overview = Overview(self._database)
        self.whole = Whole(self._database)
        self.sharing = Sharing(self._database)
        self.outbox = Outbox(self._database)
        self.inbox = Inbox(self._database, self.records, self.erasure)
        self.traces = Traces(self._database)
        if not self.state("indexed"):
            self.revision.index_anew()

    def size(self) -> int:
        """In bytes, as the file will be once its log is merged."""
        return int(self._database.value("select page_count * page_size from pragma_page_count, pragma_page_size"))

    def close(self) -> None:
        with suppress(StoreFailed):
            self.traces.flush()
        self._database.close()
