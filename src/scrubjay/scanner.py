"""Kingfisher's scanner. Loading it is the slowest part of a start, so it stands alone and can begin first."""

import threading
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_lock = threading.Lock()


def scanner() -> "Scanner":
    """The first call takes a second, or several until Kingfisher has cached its compiled rules."""
    with _lock:
        return _build()


@cache
def _build() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    # No DetectionPolicy: with one, an "ignore" comment in the text would switch the scan off.
    return Scanner(Rules())
