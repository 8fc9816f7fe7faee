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
GONE_SECONDS, CHECK_SECONDS = 5, 0.2
ABSENT = "No OpenCode window is free to lend its model. A project's work waits until one of its own is open and idle."
CLOSED = "OpenCode was closed before its model had answered. The work waits."
FAULTS = {
    "busy": (Busy, "OpenCode's model is overloaded, limited or down. The work waits."),
    "barred": (Paused, "OpenCode cannot use that model. Check that you are signed in, have credit, and check aiModel."),
    "refused": (Refused, "OpenCode's model declined this text, or found it too long. Another aiModel may take it."),
    "bad": (BadReply, "OpenCode's model gave no whole answer. If this repeats, change aiModel."),
    "late": (BadReply, "OpenCode's model did not answer in time. If this repeats, set aiModel to a faster model."),
}


class Returned(BaseModel):
    id: str
    text: str = ""
    fault: Literal["busy", "barred", "refused", "bad", "late"] | None = None
    wait: NonNegativeInt | None = None
    usage: tuple[NonNegativeInt, NonNegativeInt] | None = None


@dataclass(frozen=True)
class Window:
    project: int
    idle: bool
    """If not, it takes only a question that someone is waiting for."""
    seen_at: float = field(default_factory=time.monotonic)

    def takes(self, awaited: bool) -> bool:
        return time.monotonic() - self.seen_at < GONE_SECONDS and (awaited or self.idle)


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

    def projects(self, awaited: bool) -> list[int]:
        with self._changed:
            return [window.project for window in self._windows.values() if window.takes(awaited)]

    def offer(self, name: str, window: Window, returned: list[Returned]) -> list[dict[str, Any]]:
        """What this window is to ask its model."""
        with self._changed:
            self._windows = {key: each for key, each in self._windows.items() if each.takes(awaited=True)} | {
                name: window
            }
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
        return loan.returned or Returned(id=id, fault="late")

    def _is_served(self, loan: Loan) -> bool:
        if loan.holder:
            return loan.holder in self._windows and self._windows[loan.holder].takes(awaited=True)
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
    return {"id": id, "model": loan.model, "ms": int(1000 * (loan.deadline - time.monotonic())), **asked}
