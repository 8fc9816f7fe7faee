"""What memory did in each session's latest turn, for the badge and for whoever listens. Ids and counts, never text."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from scrubjay.capture.opencode.outcome import Capture
from scrubjay.capture.verdict import Verdict

MAX_SESSIONS = 1000
Look = Literal["quiet", "no hits", "searched"]
Listener = Callable[[str, dict[str, Any]], None]


@dataclass(frozen=True)
class Turn:
    message: str | None = None
    look: Look = "quiet"
    found: frozenset[str] = frozenset()
    cited: int = 0
    verdict: Verdict | None = None

    @property
    def state(self) -> str:
        if not self.found:
            return self.look
        if self.verdict in ("no help", "unknown"):
            return self.verdict
        if self.verdict == "helps":
            return f"helps {self.cited or len(self.found)}"
        return f"cited {self.cited}" if self.cited else f"found {len(self.found)}"


@dataclass
class Session:
    turn: Turn = field(default_factory=Turn)
    skipped: int = 0
    proposed: int = 0


class Activity:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._sessions: dict[str, Session] = {}
        self._listeners: list[tuple[str, Listener]] = []
        self._stuck: list[str | None] = []

    @contextmanager
    def listening(self, session: str, listener: Listener) -> Iterator[None]:
        """It is told the badge at once. It is called from any thread, and must not wait."""
        with self._lock:
            self._listeners.append((session, listener))
            listener("badge", {"sessionId": session, **self._badge(session)})
        try:
            yield
        finally:
            with self._lock:
                self._listeners.remove((session, listener))

    def begin(self, session: str, message: str | None) -> None:
        with self._changing(session) as state:
            state.turn = Turn(message)

    def looked(self, session: str, purpose: str, ids: Iterable[str], otherwise: Look = "no hits") -> None:
        with self._changing(session) as state:
            look = state.turn.look if otherwise == "quiet" else otherwise
            state.turn = replace(state.turn, look=look, found=state.turn.found.union(ids := list(ids)))
            self._tell(session, "lookup", {"purpose": purpose, "ids": ids})

    def ended(
        self,
        session: str,
        message: str | None,
        capture: Capture,
        found: Iterable[str],
        cited: int,
        verdict: Verdict | None,
    ) -> None:
        """`found` is what really reached the model, so a recall that missed its deadline no longer counts."""
        with self._changing(session) as state:
            state.skipped += capture.outcome == "skipped"
            # The next turn may have begun.
            if state.turn.message in (None, message):
                state.turn = replace(state.turn, found=frozenset(found), cited=cited, verdict=verdict)
            self._tell(session, "capture", {"outcome": capture.outcome, "reason": capture.reason})

    def set_proposed(self, session: str, count: int) -> None:
        if count or session in self._sessions:
            with self._changing(session) as state:
                state.proposed = count

    def set_stuck(self, sessions: list[str | None]) -> None:
        with self._lock:
            before, self._stuck = self._stuck, sessions
            for session in {session for session, _ in self._listeners if before != sessions}:
                self._tell(session, "badge", self._badge(session))

    @contextmanager
    def _changing(self, session: str) -> Iterator[Session]:
        with self._lock:
            before = self._badge(session)
            state = self._sessions[session] = self._sessions.pop(session, Session())
            if len(self._sessions) > MAX_SESSIONS:
                del self._sessions[next(iter(self._sessions))]
            yield state
            if (badge := self._badge(session)) != before:
                self._tell(session, "badge", badge)

    def _badge(self, session: str) -> dict[str, Any]:
        state = self._sessions.get(session) or Session()
        trouble = {"fail": sum(each in (session, None) for each in self._stuck), "skip": state.skipped}
        trouble["review"] = state.proposed
        label = " · ".join(
            [f"MEM {state.turn.state}", *(f"{name} {count}" for name, count in trouble.items() if count)]
        )
        return {"label": label, "found": len(state.turn.found), "cited": state.turn.cited, **trouble}

    def _tell(self, session: str, event: str, data: dict[str, Any]) -> None:
        for listener in [listener for its, listener in self._listeners if its == session]:
            listener(event, {"sessionId": session, **data})
