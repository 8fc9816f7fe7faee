"""What is printed. A terminal gets tables and colour, and a pipe gets plain lines."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, is_dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# Also the marks that turn the rest of a line round.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
MARKED, MIN_WIDTH = "bold yellow", 36


@dataclass(frozen=True)
class Cell:
    text: str
    style: str = ""
    marked: Sequence[str] = ()
    """Words that stand out."""


Row = Sequence[Cell | str]


def harmless(text: str) -> str:
    """Stored text may hold escape sequences that a terminal would obey."""
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def warn(message: str) -> None:
    print(f"scrubjay: {harmless(' '.join(message.splitlines()))}", file=sys.stderr)


def remark(message: str) -> None:
    """For a person, and so kept out of what a script reads."""
    print(harmless(message), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def local_time(time: str | datetime) -> str:
    return f"{(datetime.fromisoformat(time) if isinstance(time, str) else time).astimezone():%Y-%m-%d %H:%M}"


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=plain))


def plain(value: Any) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.isoformat() if isinstance(value, date) else str(value)


def table(headings: Sequence[str], rows: Iterable[Row]) -> None:
    """The last column takes the room that is left, or if that is too little, goes under the others."""
    cells = [[Cell(each) if isinstance(each, str) else each for each in row] for row in rows]
    if not sys.stdout.isatty():
        for row in cells:
            print("\t".join(harmless(" ".join(each.text.split())) for each in row).rstrip("\t"))
        return
    from rich.padding import Padding
    from rich.table import Column, Table

    screen, leads = console(), list(zip(*(row[:-1] for row in cells), strict=True))
    if screen.width - sum(2 + max(len(each.text) for each in column) for column in leads) < MIN_WIDTH and headings[-1]:
        for *lead, last in cells:
            screen.print(*map(styled, lead), sep="  ")
            screen.print(Padding(styled(last), (0, 0, 0, 2), expand=False))
        return

    columns = [Column(name, no_wrap=True) for name in headings[:-1]] + [Column(headings[-1], overflow="fold", ratio=1)]
    drawn = Table(*columns, box=None, pad_edge=False, header_style="dim", show_header=any(headings), expand=True)
    for row in cells:
        drawn.add_row(*map(styled, row))
    screen.print(drawn)


def line(text: str, style: str = "") -> None:
    if sys.stdout.isatty():
        console().print(styled(Cell(text, style)), soft_wrap=True)
    else:
        print(harmless(text))


def console() -> "Console":
    from rich.console import Console

    # Left to itself, rich would keep bold and dim under NO_COLOR.
    return Console(color_system=None if os.environ.get("NO_COLOR") else "auto")


def styled(cell: Cell) -> "Text":
    from rich.text import Text

    text = Text(harmless(cell.text), cell.style)
    for word in cell.marked:
        text.highlight_regex(rf"(?<![a-zA-Z0-9]){re.escape(word)}(?![a-zA-Z0-9])", MARKED)
    return text
