"""Reads a file of JSON Lines of any size."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, TypeVar

from pydantic import ValidationError

from scrubjay.errors import BadInput
from scrubjay.privacy import well_formed
from scrubjay.settings import explain

Parsed = TypeVar("Parsed")

MAX_LINE_CHARS = 32_000_000
MAX_FAULTS, SAMPLES = 1000, 3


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
    tally = Tally(path, faults)
    for number, text in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS + 1), ""), 1):
        if len(text) > MAX_LINE_CHARS:
            tally.bad(number, f"over the limit of {MAX_LINE_CHARS:,} characters.")
            if not (tally.has_good or text.startswith("{")):
                break
            while text and not text.endswith("\n"):
                text = file.readline(MAX_LINE_CHARS)
        # Joining two files leaves the second one's byte order mark on a line, and old editors end with Ctrl-Z.
        elif text := text.strip().strip("\ufeff\x1a"):
            try:
                yield parse_line(text, validate)
                tally.has_good = True
            except BadInput as error:
                tally.bad(number, str(error))
        if tally.gives_up(number, "JSON Lines"):
            return
    tally.close()


@dataclass
class Tally:
    """A file's bad lines. However many there are, its good ones are read."""

    path: Path
    faults: list[str]
    count: int = 0
    has_good: bool = False

    def bad(self, number: int, cause: str) -> None:
        self.count += 1
        if self.count <= MAX_FAULTS:
            self.faults.append(f"{self.path}:{number}: {cause}")

    def gives_up(self, number: int, expected: str) -> bool:
        if self.has_good or self.count < MAX_FAULTS:
            return False
        self.faults[SAMPLES - MAX_FAULTS :] = [
            f"{self.path}:{number}: stopped here, as the first {MAX_FAULTS:,} lines are all bad. Is this {expected}?"
        ]
        return True

    def close(self) -> None:
        if self.count > MAX_FAULTS:
            self.faults.append(f"{self.path}: has {self.count - MAX_FAULTS:,} more bad lines.")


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
        reason = "too large"
        if isinstance(error, json.JSONDecodeError):
            reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise BadInput(f"not a whole JSON object ({reason})") from error
