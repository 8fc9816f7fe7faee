"""Which of two versions is the later, and which one is installed now."""

import re
from contextlib import suppress
from pathlib import Path

from scrubjay import version

FORM = re.compile(r"(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:\.?(dev|a|b|rc|post)(\d*))?")
STAGES = ("dev", "a", "b", "rc", None, "post")


def rank(name: str) -> tuple[int, ...]:
    if not (found := FORM.match(name)):
        return ()
    *numbers, stage, step = found.groups()
    return *(int(number or 0) for number in numbers), STAGES.index(stage), int(step or 0)


def is_older(name: str) -> bool:
    """Than the code that is running."""
    return rank(name) < rank(version.__version__)


def is_newer(name: str) -> bool:
    return rank(name) > rank(version.__version__)


def on_disk() -> str | None:
    """The version that a new process would run. In the middle of an upgrade there may be none."""
    with suppress(OSError, ValueError):
        if found := re.search(r'__version__ = "(.+)"', Path(version.__file__).read_text("utf-8")):
            return found[1]
    return None
