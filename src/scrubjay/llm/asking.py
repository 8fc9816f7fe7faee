"""The model, as one project's work has it."""

import time
from dataclasses import dataclass, replace

from scrubjay.llm.call import Busy
from scrubjay.llm.forms import Form, request_for
from scrubjay.llm.gateway import Gateway
from scrubjay.settings import Settings


@dataclass(frozen=True)
class Asker:
    gateway: Gateway
    settings: Settings
    project: int
    usual: str | None = None
    """Which of OpenCode's models to borrow, unless the settings say."""
    deadline: float | None = None
    """By the monotonic clock, if someone is waiting."""

    def ask(self, form: type[Form], task: str, data: object, max_tokens: int) -> Form:
        """`data` has passed the privacy door. Raises a `CallFailed`."""
        request = replace(request_for(form, task, data, max_tokens, self.project), usual=self.usual)
        if self.deadline is None:
            return self.gateway.ask(self.settings, request, form)
        if (left := self.deadline - time.monotonic()) < 1:
            raise Busy("The model took too long.")
        return self.gateway.ask(self.settings, replace(request, is_awaited=True), form, left)
