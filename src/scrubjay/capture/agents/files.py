"""Finds and reads the files that other agents keep their sessions in."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from io import BufferedIOBase
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from scrubjay.capture.lines import MAX_LINE_CHARS, Tally, parse_line
from scrubjay.errors import BadInput

Parsed = TypeVar("Parsed")

OBJECT = TypeAdapter(dict[str, Any])
CHUNK_BYTES = 1 << 20
# The start of a run stays, since its first characters may belong to an escape.
BASE64 = re.compile(rb"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{8})[A-Za-z0-9+/]{4096,}")


def existing(path: Path, default: Path) -> Path:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises when a folder above cannot be entered)
        raise BadInput(f"Cannot find {path}. Give a transcript or a folder of them, such as {default}.")
    return path.resolve()


def files_in(folder: Path, patterns: Iterable[str], faults: list[str]) -> Iterator[Path]:
    def report(error: OSError) -> None:
        faults.append(f"{error.filename}: cannot be read ({error.strerror})")

    for parent, _, names in os.walk(folder, onerror=report):
        yield from (Path(parent, name) for name in sorted(names) if any(fnmatch(name, each) for each in patterns))


def stamp(file: Path) -> tuple[int, int]:
    """When it was last written, and its size. The agent may move or delete a file at any moment."""
    with suppress(OSError):
        status = file.stat()
        return status.st_mtime_ns, status.st_size
    return 0, 0


def mark_of(files: Iterable[Path]) -> str:
    return hashlib.sha256(repr(sorted(map(stamp, files))).encode()).hexdigest()[:32]


def entries(
    file: Path,
    shape: Callable[[dict[str, Any]], Parsed | None],
    faults: list[str],
    holding: re.Pattern[bytes] | None = None,
) -> Iterator[tuple[int, Parsed]]:
    """Each line that `shape` knows, with its number. With `holding`, no other line is even parsed."""
    tally = Tally(file, faults)
    for number, line in enumerate(lines_of(file, faults), 1):
        if holding and not holding.search(line or b""):
            continue
        try:
            if (entry := parse(line, shape)) is not None:
                yield number, entry
            tally.has_good |= bool(line and line.strip())
        except BadInput as error:
            # A line with no end is still being written.
            if line is None or line.endswith(b"\n"):
                tally.bad(number, str(error))
        if tally.gives_up(number, "a transcript"):
            return
    tally.close()


def parse(line: bytes | None, shape: Callable[[dict[str, Any]], Parsed | None]) -> Parsed | None:
    if line is None:
        raise BadInput(f"left out, as it is over the limit of {MAX_LINE_CHARS:,} bytes")
    # A crash can leave zeros where a line should have been, with the next line right after them.
    text = line.decode(errors="surrogateescape").strip("\ufeff\0 \t\r\n")
    return parse_line(text, lambda text: shape(OBJECT.validate_json(text))) if text else None


def lines_of(file: Path, faults: list[str]) -> Iterator[bytes | None]:
    try:
        with unpacked(file) if file.suffix == ".zst" else file.open("rb") as stream:
            while line := stream.readline(CHUNK_BYTES):
                yield line if line.endswith(b"\n") else long_line(line, stream)
    except (OSError, EOFError) as error:
        faults.append(f"{file}: cannot be read ({getattr(error, 'strerror', None) or 'it is damaged or cut short'})")


@contextmanager
def unpacked(file: Path) -> Iterator[BufferedIOBase]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(file) as stream:
            yield stream
    except zstd.ZstdError as error:
        raise EOFError from error


def long_line(chunk: bytes, stream: BufferedIOBase) -> bytes | None:
    """Without its images, which share a line with the prompt that they were pasted into. None if still too long."""
    kept = bytearray()
    while True:
        if len(kept) <= MAX_LINE_CHARS:
            kept += BASE64.sub(rb"\1", chunk)
        if chunk.endswith(b"\n") or not (chunk := stream.readline(CHUNK_BYTES)):
            return bytes(kept) if len(kept) <= MAX_LINE_CHARS else None
