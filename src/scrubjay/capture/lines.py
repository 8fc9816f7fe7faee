"""Reads a file of JSON Lines of any size."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TextIO, TypeVar

from pydantic import ValidationError

from scrubjay.errors import BadInput
from scrubjay.privacy import well_formed
from scrubjay.settings import explain

Parsed = TypeVar("Parsed")

MAX_LINE_CHARS = 32_000_000
MAX_FAULTS = 1000


def read_lines(path: Path, validate_json: Callable[[str], Parsed], faults: list[str]) -> Iterator[Parsed]:
    """`validate_json` is a pydantic model's. Each line that it refuses is added to `faults`, with the cause."""
    try:
        with path.open("rb") as raw:
            encoding = json.detect_encoding(raw.peek(4)[:4])
            # Bytes that are not text are kept as they are, so that only their own line fails.
            file = io.TextIOWrapper(raw, encoding, errors="surrogateescape")
            yield from parse_lines(file, path, validate_json, faults)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or "it is not UTF-8 text"
        raise BadInput(f"Cannot read {path}: {reason}. Give a file with one JSON object on each line.") from error


def parse_lines(file: TextIO, path: Path, validate: Callable[[str], Parsed], faults: list[str]) -> Iterator[Parsed]:
    bad = 0
    for number, text in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS + 1), ""), 1):
        if len(text) > MAX_LINE_CHARS:
            faults.append(f"{path}:{number}: over the limit of {MAX_LINE_CHARS:,} characters. Stopped here.")
            return
        # Joining two files leaves the second one's byte order mark on a line, and old editors end with Ctrl-Z.
        if text := text.strip().strip("\ufeff\x1a"):
            try:
                yield parse_line(text, validate)
            except BadInput as error:
                faults.append(f"{path}:{number}: {error}")
                bad += 1
        if bad >= MAX_FAULTS:
            faults.append(f"{path}:{number}: stopped here, after {MAX_FAULTS:,} bad lines. Is this JSON Lines?")
            return


def parse_line(text: str, validate: Callable[[str], Parsed]) -> Parsed:
    if not text.startswith("{"):
        raise BadInput("not a JSON object. Put one on each line, with no list or other text around them.")
    with suppress(ValidationError):
        return validate(text)
    try:
        # Text cut in the middle of an emoji is valid JSON, though not valid Unicode.
        return validate(well_formed(json.dumps(json.loads(text.encode()), ensure_ascii=False)))
    except UnicodeError as error:
        raise BadInput("not UTF-8 text. Save the file as UTF-8.") from error
    except ValidationError as error:
        raise BadInput(explain(error)) from error
    except (ValueError, RecursionError) as error:
        reason = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        raise BadInput(f"not a whole JSON object ({reason})") from error
