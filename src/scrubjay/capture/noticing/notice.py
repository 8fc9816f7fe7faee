from dataclasses import dataclass
from typing import Literal

Kind = Literal["decision", "preference", "correction", "fix", "change", "discovery"]


@dataclass(frozen=True)
class Notice:
    kind: Kind
    text: str  # Each line of this and of the next two is verbatim
    reason: str | None = None
    rejected: str | None = None
    accepted: bool = False  # The text holds the agent's words, which the user only agreed to
