"""Finds Markdown files, and reads them."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from scrubjay.errors import BadInput
from scrubjay.repository.git import git

SUFFIXES = (".md", ".markdown", ".mdx", ".mdown", ".mkd")
# The parser's memory goes by lines.
MAX_BYTES, MAX_LINES = 5_000_000, 200_000
LINE_END = re.compile(r"\r{0,2}\n|\r")


def files_in(folder: Path, faults: list[str]) -> Iterator[Path]:
    """Links are not followed: they may loop, repeat a file, or lead out of what was asked for."""
    ignored: set[Path] = set()
    for name, folders, files in os.walk(folder, onerror=lambda error: faults.append(fault_of(error.filename, error))):
        here = Path(name)
        if here == folder or ".git" in (*folders, *files):
            ignored |= ignored_in(here)
        folders[:] = sorted(each for each in folders if is_wanted(here / each, ignored))
        paths = (here / each for each in sorted(files) if each.lower().endswith(SUFFIXES))
        yield from (path for path in paths if is_wanted(path, ignored) and not os.path.islink(path))  # noqa: PTH114


def is_wanted(path: Path, ignored: set[Path]) -> bool:
    return not path.name.startswith(".") and path.name != "node_modules" and path not in ignored


def ignored_in(folder: Path) -> set[Path]:
    """Nothing in a folder that is itself ignored, since that one was asked for by name."""
    if git(folder, "check-ignore", ".") is not None:
        return set()
    listed = git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") or ""
    return {folder / name for name in listed.split("\0") if name}


def fault_of(path: object, error: OSError) -> str:
    return f"{path}: cannot be read ({error.strerror})."


def read(file: Path) -> str:
    """With line ends, and the spaces before them, in one form: they differ between two checkouts of one file."""
    if not file.is_file():
        raise BadInput(f"{file}: not a regular file.")
    with file.open("rb") as opened:
        raw = opened.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise BadInput(f"{file}: over the limit of {MAX_BYTES:,} bytes. Split it.")
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{file}:{line}: not UTF-8 text. Save the file as UTF-8.") from error
    if "\0" in text:
        raise BadInput(f"{file}: not text. Give Markdown files.")
    # A no-break space, which is easily typed after "#", would undo a heading.
    text = text.replace("\xa0", " ")
    # Joining two files leaves the second one's byte order mark on a line, and old editors end with Ctrl-Z.
    lines = [line.rstrip().lstrip("\ufeff") for line in LINE_END.split(text.rstrip("\x1a"))]
    if len(lines) > MAX_LINES:
        raise BadInput(f"{file}: over the limit of {MAX_LINES:,} lines. Split it.")
    return "\n".join(lines)
