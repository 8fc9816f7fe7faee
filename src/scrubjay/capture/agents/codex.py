from collections.abc import Iterator
from pathlib import Path

from scrubjay.capture.messages import Transcript


def default_folder() -> Path:
    raise NotImplementedError


def transcripts(path: Path, faults: list[str]) -> Iterator[Transcript]:
    raise NotImplementedError
