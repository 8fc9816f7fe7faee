import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from scrubjay import fence, system
from scrubjay.capture.messages import Text
from scrubjay.capture.opencode.outcome import Capture
from scrubjay.capture.opencode.transcript import Reader
from scrubjay.capture.opencode.turns import Turn
from scrubjay.capture.verdict import verdict_in
from scrubjay.home import Home
from scrubjay.recall.choice import ALREADY_GIVEN
from scrubjay.recall.citing import cited
from scrubjay.recall.prompt import DISABLED, SMALL_TALK
from scrubjay.repository import Place
from scrubjay.service.activity import Activity, Look
from scrubjay.service.injection import Injection
from scrubjay.service.lending import Lending
from scrubjay.service.syncing import Syncing
from scrubjay.service.viewing import Viewing
from scrubjay.settings import Settings, usable
from scrubjay.store.traces import Trace
from scrubjay.upkeep import chores
from scrubjay.upkeep.runner import Periodic, Runner

STOP_SECONDS, UNSET_SECONDS, HOUR = 2, 60, 3600
SILENCES: dict[str, Look] = {DISABLED: "quiet", SMALL_TALK: "quiet", ALREADY_GIVEN: "searched"}


class Service(Injection, Lending, Syncing, Viewing):
    """The memory as the worker serves it: to many windows at once, with its upkeep in the background."""

    _runners: tuple[Runner, ...] = ()
    _chores: tuple[Periodic, ...] = ()

    def __init__(self, home: Home, environ: Mapping[str, str]) -> None:
        super().__init__(home, environ)
        self.activity = Activity()
        self._provider_seen_at = time.monotonic()
        self._sync.on_turn = self._note_turn

    def start(self) -> None:
        store = self._store
        self._chores = (
            Periodic("commits", self._follow_commits, 1),
            Periodic("publishing", self._publish, 1),
            Periodic("sessions", self._end_sessions, 1),
            Periodic("checkpoint", self._sandboxes.save, 1),
            Periodic("sweep", partial(chores.sweep, store), 5),
            Periodic("heap", system.give_back_memory, 5),
            Periodic("backup", partial(chores.back_up, store), HOUR, lambda: store.whole.last() > 0),
            Periodic("expiry", self._expire, HOUR, lambda: self._settings().retention_days),
        )
        # Each on its own thread, so that no backlog, backup or hung provider holds up another.
        steps: dict[str, Callable[[], bool | None]]
        steps = {"capture": self._capture, "upkeep": self._keep_up, "chores": self._tidy, "model": self._consult}
        steps["sync"] = self._sync_if_due
        self._runners = tuple(Runner(name, step) for name, step in steps.items())
        for runner in self._runners:
            runner.start()

    def close(self) -> None:
        self._sandboxes.close()
        if all([runner.stop(STOP_SECONDS) for runner in self._runners]):  # noqa: C419 - each must be told
            super().close()

    def wake(self) -> None:
        self._runners[0].wake()

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self._runners)

    @property
    def is_replaced(self) -> bool:
        return self._store.is_replaced()

    @property
    def home(self) -> Home:
        return self._home

    @property
    def settings(self) -> Settings:
        return self._settings()

    def warnings(self) -> list[str]:
        return self._warnings()

    @property
    def trouble(self) -> str | None:
        """Why turns are not being stored."""
        return next(filter(None, [*self._sync.problems, *(runner.problem for runner in self._runners[:1])]), None)

    def _follow(self, ids: Sequence[str]) -> None:
        super()._follow(ids)
        for session in {record.session for record in self._store.records.get(ids[:1000]) if record.session}:
            self.activity.set_proposed(session, self._store.proposals.count_in(session))

    def _note_trace(self, place: Place, trace: Trace) -> None:
        super()._note_trace(place, trace)
        if trace.session:
            self.activity.looked(trace.session, trace.purpose, trace.ids, SILENCES.get(trace.reason, "no hits"))

    def _note_turn(self, turn: Turn, reader: Reader, capture: Capture) -> None:
        marker, given = turn.marker, fence.entries("\n".join(reader.memory_in(turn.messages)))
        messages = list(filter(None, map(reader.message, turn.messages))) if given else []
        verdict = None
        if self._file.load(usable(marker.overrides)).verdict_tag:
            said = [
                part.text
                for each in messages
                if each.role == "assistant"
                for part in each.parts
                if isinstance(part, Text)
            ]
            verdict = verdict_in("\n".join([*said, marker.verdict])) or "unknown"
        self.activity.ended(marker.session, marker.message, capture, given, len(cited(given, messages)), verdict)
        self.activity.set_proposed(marker.session, self._store.proposals.count_in(marker.session))

    def _problems(self) -> list[str | None]:
        return [
            *super()._problems(),
            *(each.problem for each in self._runners),
            *(each.problem for each in self._chores),
        ]

    def _capture(self) -> None:
        self._sync.run()
        self.activity.set_stuck(self._sync.stuck_sessions())
        self._store.traces.flush()
        self._runners[1].wake()

    def _keep_up(self) -> bool:
        return any([self._embed_some(), self._notice_some(), self._compare_some()])

    def _consult(self) -> bool:
        # Or they would be sent, unasked, whenever a provider is next set. Not at once: the file may be half saved.
        if self._settings().ai_provider:
            self._provider_seen_at = time.monotonic()
        elif time.monotonic() - self._provider_seen_at > UNSET_SECONDS:
            self._store.errands.cancel()
        return self._consult_some()

    def _tidy(self) -> bool:
        for chore in self._chores:
            chore()
        return self._scrub_some()
