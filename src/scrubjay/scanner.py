"""Kingfisher's scanner. Loading it is the slowest part of a start, so it stands alone and can begin first."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_lock = threading.Lock()


def scanner() -> "Scanner":
    """The first call takes a second, or several until Kingfisher has cached its compiled rules."""
    with _lock:
        return _build()


@contextmanager
def warming_up(scans: bool = True) -> Iterator[None]:
    """Around a process's heavy imports. The scanner loads without the GIL, so they go on meanwhile."""
    if scans:
        threading.Thread(target=scanner, daemon=True).start()
    # All that is imported lives for good, so looking for garbage among it is wasted time, now and later.
    gc.disable()
    yield
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


@cache
def _build() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    # No DetectionPolicy: with one, an "ignore" comment in the text would switch the scan off.
    return Scanner(Rules())
