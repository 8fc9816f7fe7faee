"""The plugin writes a marker for each turn, whether or not a worker is there. It holds no text."""

from contextlib import suppress
from pathlib import Path

import psutil
from pydantic import PositiveInt, ValidationError

from scrubjay.capture.opencode.database import Address
from scrubjay.errors import Unreadable

# A process's start time is only known roughly, and moves when the clock is set.
CLOCK_SLACK_SECONDS = 60


class Marker(Address):
    message: str | None
    """Any message of the turn. With none, there is only an undo or a redo to follow."""
    pid: PositiveInt
    time: int
    ended: bool
    command: bool = False
    """The prompt came from a slash command's template, so its words are not the user's."""
    model: str | None = None
    """As `provider/model`."""
    verdict: str = ""
    """The tag that the plugin took out of the reply."""
    overrides: dict[str, str]

    def is_over(self) -> bool:
        return self.ended or is_gone(self.pid, self.time)


def is_gone(pid: int, seen_at: int) -> bool:
    try:
        process = psutil.Process(pid)
        reused = process.create_time() > seen_at / 1000 + CLOCK_SLACK_SECONDS
        return reused or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True


def marker_files(folder: Path) -> list[Path]:
    """Oldest first: their names begin with the time."""
    return sorted(folder.glob("*.json"))


def marked_messages(folder: Path) -> set[str | None]:
    found: set[str | None] = set()
    for path in marker_files(folder):
        with suppress(Unreadable):
            found.add(marker.message if (marker := read_marker(path)) else None)
    return found


def read_marker(path: Path) -> Marker | None:
    try:
        return Marker.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except (ValidationError, OSError) as error:
        raise Unreadable(f"{path} is damaged, or from a newer scrubjay. Upgrade scrubjay, or delete it.") from error
