"""How memory is doing, and who is asking."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from scrubjay import fence
from scrubjay.capture.opencode.outcome import Capture
from scrubjay.errors import BadSettings
from scrubjay.llm.gateway import ModelStatus, model_warnings
from scrubjay.memory.base import Base, StrPath
from scrubjay.record import Origin
from scrubjay.store import Filter, Project
from scrubjay.upkeep.scrub import too_wide
from scrubjay.version import __version__

PREVIEWS, PREVIEW_CHARS = 5, 100


@dataclass(frozen=True)
class Preview:
    id: str
    kind: str
    event: str
    """`stored` or `injected`."""
    text: str


@dataclass(frozen=True)
class HubStatus:
    member: str | None
    synced_at: datetime | None
    pending: int
    """Shared records that may have a change to send."""


@dataclass(frozen=True)
class Status:
    records: int
    pending: int
    """Finished turns and jobs that are waiting."""
    proposed: int
    """Those that wait for `review`."""
    semantic: bool
    """False while search goes by keyword alone."""
    problems: list[str]
    database: Path
    database_bytes: int
    project: str | None
    """If one was named. The figures below are then its own."""
    project_records: int | None
    prompts: int
    recalls: int
    """The prompts at which memory spoke."""
    hit_rate: float | None
    tokens_injected: int
    last_capture: Capture | None
    previews: list[Preview]
    ai: ModelStatus | None
    """If aiProvider is set."""
    hub: HubStatus | None
    """If serverUrl is set."""


@dataclass(frozen=True)
class Identity:
    origin: Origin
    project: str | None
    session: str | None
    may_save: bool
    may_erase: bool
    injection_mode: str
    save_mode: str
    version: str = __version__


class Standing(Base):
    def status(self, *, verbose: bool = False, project: str | None = None, directory: StrPath | None = None) -> Status:
        """With no project named, of them all. `verbose` adds the start of the latest records, and of those given."""
        # Work is counted in the order that it moves: markers, noticing, comparing, the model, embedding.
        semantic, turns = self._is_semantic(), self._sync.pending()
        count = self._store.jobs.count_due
        jobs = count("notice") + count("compare") + self._errands_due() + (count("embed") if semantic else 0)
        ai = hub = None
        with suppress(BadSettings):
            jobs += self._scrubber.is_due(settings := self._settings())
            ai, hub = self._gateway.status(settings), self._hub_status() if settings.server_url else None
        within = self._named(project, directory)
        usage, database = self._store.traces.usage(within), self._home.database
        return Status(
            records=self._store.records.count(),
            pending=turns + jobs,
            proposed=len(self._store.proposals.ids("proposed", within)),
            semantic=semantic,
            problems=list(dict.fromkeys(filter(None, self._problems()))),
            database=database,
            database_bytes=self._store.size(),
            project=within.name if within else None,
            project_records=self._store.records.count(within) if within else None,
            prompts=usage.prompts,
            recalls=usage.hits,
            hit_rate=round(usage.hits / usage.prompts, 3) if usage.prompts else None,
            tokens_injected=usage.tokens,
            last_capture=self._sync.outcomes.last(within),
            previews=self._previews(within) if verbose else [],
            ai=ai,
            hub=hub,
        )

    def whoami(self, *, project: str | None = None, directory: StrPath | None = None) -> Identity:
        """Whose word a save would be, and where it would go."""
        caller, settings, within = self._caller, self._settings(), self._named(project, directory)
        rights = caller.may_save, self.is_for_a_person
        modes = settings.injection_mode, settings.save_mode
        return Identity(caller.origin, within.name if within else None, caller.session, *rights, *modes)

    def _hub_status(self) -> HubStatus:
        at = self._store.sharing.position()
        return HubStatus(at.member.name if at.member else None, at.synced_at, self._store.sharing.waiting())

    def _previews(self, within: Project | None) -> list[Preview]:
        records = self._store.records
        stored = records.newest(Filter(within), PREVIEWS) if within else records.last_stored(PREVIEWS)
        traces = self._store.traces.newest(20 * PREVIEWS, project=within, session=None, id=None)
        given = [each for each in self.get([id for trace in traces for id in trace.ids]) if each.is_in_sight]
        return [
            Preview(record.id, record.kind, event, fence.preview(record.text, PREVIEW_CHARS))
            for event, found in (("stored", stored), ("injected", given[:PREVIEWS]))
            for record in found
        ]

    def _errands_due(self) -> int:
        with suppress(BadSettings):
            if (projects := self._gateway.open_to(self._settings())) != []:
                return self._store.errands.count_due(projects)
        return 0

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
            unembedded if failed else None,
        ]

    def _settings_problems(self) -> list[str]:
        try:
            hub = self._store.sharing.problems() if self._settings().server_url else []
            return [*self._warnings(), *filter(None, [self._gateway.trouble(self._settings())]), *hub]
        except BadSettings as error:
            return [str(error)]

    def _warnings(self) -> list[str]:
        return [
            *too_wide(self._settings()),
            *model_warnings(self._settings()),
            *self._file.warnings(self._environ),
            *filter(None, [self._home.remoteness()]),
        ]
