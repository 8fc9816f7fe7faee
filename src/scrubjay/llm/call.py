"""What any provider is asked, and how that can end."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from scrubjay.errors import ScrubjayError


@dataclass(frozen=True)
class Request:
    instructions: str
    """Ours. They spell out the schema too, since not every server enforces it."""
    text: str
    """The data. It has passed the privacy door."""
    schema: dict[str, Any]
    """Of objects, arrays, strings and enums only, with every property required."""
    max_tokens: int
    project: int = 0
    usual: str | None = None
    is_awaited: bool = False
    """Someone is waiting for the answer."""


class Usage(NamedTuple):
    tokens_in: int = 0
    tokens_out: int = 0


class Answer(NamedTuple):
    text: str
    usage: Usage | None = None


class Provider(Protocol):
    def ask(self, request: Request, seconds: float) -> Answer: ...


class CallFailed(ScrubjayError):
    """Its message is ours. A provider's own may repeat the text or the key, and is never quoted."""

    code = "call_failed"

    def __init__(self, reason: str, usage: Usage | None = Usage(), wait: float | None = None) -> None:  # noqa: B008
        super().__init__(reason)
        self.usage = usage
        """None if it may have been charged for, and we cannot tell."""
        self.wait = wait
        """The seconds that the provider asked for."""


class Busy(CallFailed):
    """The provider's passing trouble. Every job waits, and none is to blame."""


class Paused(CallFailed):
    """The key, the quota or the model. Nothing will work soon unless the user acts."""


class BadReply(CallFailed):
    """Late, empty, cut off or malformed. This item may be tried again, a few times."""


class Refused(CallFailed):
    """This item will never be taken."""
