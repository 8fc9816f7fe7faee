"""The user's own model. The plugin asks for work, puts it to OpenCode, and brings the answer back.

A window serves its own project alone, since another's may be set up with a provider that this one must not reach.
"""

import threading
import time
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt

from scrubjay.llm.call import Answer, BadReply, Busy, Paused, Refused, Request, Usage
from scrubjay.record import new_id

# A window asks each second, even while it is busy with a call.
GONE_SECONDS, CHECK_SECONDS, FIRST_SECONDS, BARRED_SECONDS = 5, 0.2, 2.5, 3600
ABSENT = "No OpenCode window is free to lend its model. A project's work waits until one of its own is open and idle."
CLOSED = "OpenCode was closed before its model had answered. The work waits."
BARRED = "OpenCode cannot use that model. Check that you are signed in and have credit, and check aiModel."
Takes = Literal["all", "awaited", "none"]


class Barred(Paused):
    """It holds for one project, since another may have other models."""


FAULTS = {
    "busy": (Busy, "OpenCode's model is overloaded, limited or down. The work waits."),
    "stalled": (Busy, "OpenCode's model is slow, or is being limited. The work waits."),
    "barred": (Barred, BARRED),
    "refused": (Refused, "OpenCode's model declined this text, or found it too long. Another aiModel may take it."),
    "bad": (BadReply, "OpenCode's model gave no whole answer. If this repeats, change aiModel."),
    "late": (BadReply, "OpenCode's model did not answer in time. If this repeats, set aiModel to a faster model."),
}


class Returned(BaseModel):
    id: str
    text: str = ""
    fault: Literal["busy", "stalled", "barred", "refused", "bad", "late"] | None = None
    wait: NonNegativeInt | None = None
    usage: tuple[NonNegativeInt, NonNegativeInt] | None = None


@dataclass(frozen=True)
class Window:
    project: int
    work: Takes
    seen_at: float = field(default_factory=time.monotonic)

    @property
    def is_open(self) -> bool:
        return time.monotonic() - self.seen_at < GONE_SECONDS

    def takes(self, awaited: bool) -> bool:
        return self.is_open and (self.work == "all" or (awaited and self.work == "awaited"))


@dataclass
class Loan:
    request: Request
    model: str | None
    deadline: float
    holder: str | None = None
    returned: Returned | None = None


class Lenders:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._windows: dict[str, Window] = {}
        self._loans: dict[str, Loan] = {}
        self._barred: dict[int, tuple[float, str | None]] = {}
        """For each project, until when, and with which aiModel."""

    def projects(self, model: str | None) -> list[int]:
        """Those whose background work can be done now."""
        with self._changed:
            idle = {window.project for window in self._windows.values() if window.takes(awaited=False)}
            return list(idle.difference(self.barred(model)))

    def barred(self, model: str | None) -> list[int]:
        bars = self._barred.copy().items()
        return [project for project, (until, which) in bars if which == model and time.monotonic() < until]

    def unbar(self, project: int) -> None:
        """A turn or a call has just worked there."""
        self._barred.pop(project, None)

    def await_window(self, project: int | None) -> int | None:
        """Its project. One may be about to ask, if the worker has just started or the settings have changed."""

        def found() -> int | None:
            taking = (each.project for each in self._windows.values() if each.takes(awaited=True))
            return next((each for each in taking if project in (None, each)), None)

        with self._changed:
            return self._changed.wait_for(found, FIRST_SECONDS)

    def offer(self, name: str, window: Window, returned: list[Returned]) -> list[dict[str, Any]]:
        """What this window is to ask its model."""
        with self._changed:
            self._windows = {key: each for key, each in self._windows.items() if each.is_open} | {name: window}
            for each in returned:
                if loan := self._loans.get(each.id):
                    loan.returned = each
            self._changed.notify_all()
            free = {id: loan for id, loan in self._loans.items() if loan.holder is None}
            return [hand(id, loan, name) for id, loan in free.items() if suits(window, loan.request)]

    def of_model(self, model: str | None) -> "Borrowed":
        return Borrowed(self, model)

    def wait_for(self, loan: Loan) -> Returned:
        with self._changed:
            self._loans[id := new_id()] = loan
            try:
                while not loan.returned and time.monotonic() < loan.deadline and self._is_served(loan):
                    self._changed.wait(CHECK_SECONDS)
            finally:
                del self._loans[id]
            if loan.holder is None:
                raise Busy(ABSENT)
            if not (loan.returned or self._is_served(loan)):
                raise Busy(CLOSED, None)
        if loan.returned and loan.returned.fault == "barred":
            self._barred[loan.request.project] = time.monotonic() + BARRED_SECONDS, loan.model
        elif loan.returned and not loan.returned.fault:
            self.unbar(loan.request.project)
        return loan.returned or Returned(id=id, fault="late")

    def _is_served(self, loan: Loan) -> bool:
        if loan.holder:
            return loan.holder in self._windows and self._windows[loan.holder].is_open
        return any(suits(window, loan.request) for window in self._windows.values())


@dataclass(frozen=True)
class Borrowed:
    lenders: Lenders
    model: str | None

    def ask(self, request: Request, seconds: float) -> Answer:
        returned = self.lenders.wait_for(Loan(request, self.model, time.monotonic() + seconds))
        usage = Usage(*returned.usage) if returned.usage and any(returned.usage) else None
        if fault := returned.fault or (None if returned.text.strip() else "bad"):
            kind, reason = FAULTS[fault]
            raise kind(reason, usage or (Usage() if fault in ("busy", "barred") else None), returned.wait)
        return Answer(returned.text, usage)


def suits(window: Window, request: Request) -> bool:
    return window.project == request.project and window.takes(request.is_awaited)


def hand(id: str, loan: Loan, holder: str) -> dict[str, Any]:
    loan.holder, request = holder, loan.request
    asked = {"instructions": request.instructions, "text": request.text, "maxTokens": request.max_tokens}
    models = {"model": loan.model if "/" in (loan.model or "") else None, "usual": request.usual}
    return {"id": id, "ms": int(1000 * (loan.deadline - time.monotonic())), **models, **asked}
