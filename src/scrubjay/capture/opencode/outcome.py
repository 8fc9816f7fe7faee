"""What became of the latest turn."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter

from scrubjay.record import now
from scrubjay.store import Project, Store


@dataclass(frozen=True)
class Capture:
    outcome: Literal["stored", "skipped", "failed"]
    reason: str | None = None
    happened_at: datetime = field(default_factory=now)


FORM = TypeAdapter(Capture)


class Outcomes:
    def __init__(self, store: Store) -> None:
        self._marks = store.marks
        self.failure: Capture | None = None
        """Held in memory, since the store may be what failed."""

    def mark(self, project: Project | None, capture: Capture) -> dict[str, str]:
        return {f"capture/{project.id if project else ''}": FORM.dump_json(capture).decode()}

    def last(self, project: Project | None) -> Capture | None:
        marks = self._marks.under("capture").items()
        found = [FORM.validate_json(mark) for id, mark in marks if project is None or id in ("", str(project.id))]
        return self.failure or max(found, key=lambda capture: capture.happened_at, default=None)
