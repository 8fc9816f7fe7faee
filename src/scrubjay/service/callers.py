"""The same memory, as each of the worker's doors has it for one request."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Self

from scrubjay.capture.opencode.database import Address, open_session
from scrubjay.memory import Caller, Memory
from scrubjay.memory.base import StrPath
from scrubjay.privacy import Door
from scrubjay.recall.sight import look
from scrubjay.repository import Place
from scrubjay.settings import SESSION_VARIABLE, WINDOW_VARIABLES, pick


class Callers(Memory):
    is_abandoned: Callable[[], bool] = bool
    """By its client. A worker that has fallen behind skips such recalls, or it would be too late with every one."""

    def in_window(self, overrides: Mapping[str, str]) -> Self:
        """Under one window's environment."""
        other = copy.copy(self)
        other._environ = {**self._environ, **pick(overrides, (*WINDOW_VARIABLES, SESSION_VARIABLE))}
        return other

    def in_session(self, session: str) -> Self:
        return self._as(Caller(session=session))

    def for_api(self) -> Self:
        """A person, unless it is our command in an agent's shell."""
        session = self._environ.get(SESSION_VARIABLE)
        return self._as(self._agent(session, None)) if session else self

    def for_model(self, address: Address, carried: Mapping[str, str] | None = None) -> Self:
        """What a model saves is its own word, and may echo what the user told it in private."""
        door, session, turn, private = self._sync.present(address, self._settings())
        with open_session(address) as (reader, own):
            view = look(reader, own, carried or {}).view
        return self._within(Caller("agent", session, turn, door, None, not private, view), None, address.directory)

    def for_command(self, address: Address) -> Self:
        """The person who typed a slash command. It belongs to no turn."""
        door, session, _, _ = self._sync.present(address, self._settings())
        return self._as(Caller(session=session, door=door))

    def for_client(self, session: str | None, project: str | None, directory: StrPath | None) -> Self:
        """A model that comes through MCP."""
        return self._within(self._agent(session, self._place(project, directory)), project, directory)

    def is_off_for(self, directory: StrPath) -> bool:
        return self._is_off(self._place(None, directory), self._caller.session)

    def _agent(self, session: str | None, place: Place | None) -> Caller:
        """Unless it names its turn, it may be any that is under way in the project, so what holds for each holds."""
        markers, settings = self._sync.under_way(), self._settings()
        own = [marker for marker in markers if marker.session == session][-1:]
        near = (each for each in markers if place and self._locator.locate(each.directory).project == place.project)
        door, may_save, caller = Door(settings), True, Caller("agent")
        for marker in own or near:
            turn = self._sync.present(marker, settings)
            door.echoes.add_all(turn.door.echoes)
            may_save &= not (turn.private or self._is_off(self._locator.locate(marker.directory), turn.session))
            caller = Caller("agent", turn.session, turn.turn) if own else caller
        return replace(caller, door=door, may_save=may_save)

    def _within(self, agent: Caller, project: str | None, directory: StrPath | None) -> Self:
        """Where memory is off, finding the place fails."""
        return self._as(replace(agent, project=self._as(agent)._place(project, directory).project.name))
