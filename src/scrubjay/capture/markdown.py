from pathlib import Path

from scrubjay.capture.loader import Loader
from scrubjay.repository import Place


def import_markdown(loader: Loader, place: Place, path: Path) -> None:
    raise NotImplementedError
