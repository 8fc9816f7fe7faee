import copy
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Self

from scrubjay import fence
from scrubjay.capture.opencode.database import Address, open_session
from scrubjay.capture.opencode.ledger import lineage_of
from scrubjay.errors import BadInput
from scrubjay.memory import Caller, Memory
from scrubjay.recall.context import Context
from scrubjay.recall.sight import Sight, last_recall, look
from scrubjay.repository import Place
from scrubjay.settings import WINDOW_VARIABLES, Settings, pick
from scrubjay.upkeep import chores
from scrubjay.upkeep.runner import Periodic, Runner

STOP_SECONDS, HOUR = 2, 3600


class Service(Memory):
    """The memory as the worker serves it: to many windows at once, with its upkeep in the background."""

    _runners: tuple[Runner, ...] = ()
    _chores: tuple[Periodic, ...] = ()

    def start(self) -> None:
        store = self._store
        self._chores = (
            Periodic("commits", self._follow_commits, 1),
            Periodic("sweep", partial(chores.sweep, store), 5),
            Periodic("backup", partial(chores.back_up, store), HOUR, lambda: store.whole.last() > 0),
            Periodic("expiry", self._expire, HOUR, lambda: self._settings().retention_days),
        )
        # Each on its own thread, so that neither a backlog of embedding nor a backup holds up capture.
        self._runners = Runner("capture", self._capture), Runner("upkeep", self._keep_up), Runner("chores", self._tidy)
        for runner in self._runners:
            runner.start()

    def close(self) -> None:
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
    def settings(self) -> Settings:
        return self._settings()

    def warnings(self) -> list[str]:
        return self._warnings()

    @property
    def trouble(self) -> str | None:
        """Why turns are not being stored."""
        return next(filter(None, [*self._sync.problems, *(runner.problem for runner in self._runners[:1])]), None)

    def in_window(self, overrides: Mapping[str, str]) -> Self:
        """The same memory under one window's environment, for one request."""
        other = copy.copy(self)
        other._environ = {**self._environ, **pick(overrides, WINDOW_VARIABLES)}
        return other

    def in_session(self, session: str) -> Self:
        return self._as(Caller(session=session))

    def for_model(self, address: Address) -> Self:
        """What a model saves is its own word, and may echo what the user told it in private."""
        door, session, turn, private = self._sync.present(address, self._settings())
        if self._is_off(place := self._place(None, address.directory), session):
            raise BadInput("The user has switched memory off here. Go on without it.")
        return self._as(Caller("agent", session, turn, door, place.project.name, may_save=not private))

    def prepare(self, directory: Path) -> None:
        """Load a project's index before its first prompt has to wait for it."""
        with self._searcher.corpus(self._place(None, directory).project):
            pass

    def for_prompt(self, address: Address, prompt: str, carried: Mapping[str, str]) -> Context:
        if not self._settings().injects:
            return Context()
        place = self._place(None, address.directory)
        with open_session(address) as (reader, session):
            if self._is_off(place, lineage_of(reader, session)[0].id):
                return Context()
            sight = look(reader, session, carried)
        briefing = self._briefing_due(place, sight)
        # A prompt leaves the machine only for an endpoint. Only then are the session's echoes worth the wait.
        memory = self.for_model(address) if self._settings().embedding_url else self
        return briefing + memory._recall(place, prompt, sight.view.showing(briefing.text))

    def after_compaction(self, address: Address, summarised_to: str | None) -> Context:
        """The briefing, and what the turn under way had been given."""
        if not self._settings().injects:
            return Context()
        place = self._place(None, address.directory)
        with open_session(address) as (reader, session):
            if self._is_off(place, lineage_of(reader, session)[0].id):
                return Context()
            sight, entries = look(reader, session, {}, summarised_to), last_recall(reader, session)
        briefing = self._briefing_due(place, sight)
        shown = sight.view.showing(briefing.text).ids
        ids = tuple(record.id for record in self.get(list(entries)) if record.id not in shown and record.is_in_sight)
        return briefing + Context(fence.wrap("recall", [entries[id] for id in ids]), ids) if ids else briefing

    def _briefing_due(self, place: Place, sight: Sight) -> Context:
        if sight.view.briefed or sight.is_subagent:
            return Context()
        return self._briefing(place, sight.view, sight.compacted)

    def _as(self, caller: Caller) -> Self:
        other = copy.copy(self)
        other._caller = caller
        return other

    def _problems(self) -> list[str | None]:
        return [
            *super()._problems(),
            *(each.problem for each in self._runners),
            *(each.problem for each in self._chores),
        ]

    def _capture(self) -> None:
        self._sync.run()
        self._store.traces.flush()
        self._runners[1].wake()

    def _keep_up(self) -> bool:
        return any([self._embed_some(), self._notice_some()])

    def _tidy(self) -> bool:
        for chore in self._chores:
            chore()
        return self._scrub_some()
