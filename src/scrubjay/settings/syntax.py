"""JSON as people type it."""

import json
import re
from typing import Any

import json5

from scrubjay.errors import BadSettings

COMMENT = r"//.*|/\*(?s:.*?)\*/"
BLANK = re.compile(rf"(?:\s|{COMMENT})*+")
STRING = r""""(?:[^"\\]|\\(?s:.))*"|'(?:[^'\\]|\\(?s:.))*'"""
CURLY_STRING = r"""[“”„](?P<double>[^“”"\n]*+)[“”"]|‘(?P<single>[^’"\n]*+)’"""
PIECE = re.compile(rf"{COMMENT}|(?P<string>{STRING})|{CURLY_STRING}")


def parse(text: str, where: str) -> Any:
    if BLANK.fullmatch(text):
        return {}
    text = PIECE.sub(straightened, text)
    try:
        values = json5.loads(text, object_pairs_hook=without_conflicts)
    except (ValueError, RecursionError) as error:
        reason = str(error).replace("<string>:", "line ")
        raise BadSettings(f"{where} is not valid JSON: {reason}. Correct it and try again.") from error
    check_escapes(text, where)
    # json5 leaves the two halves of an escaped emoji apart.
    return json.loads(json.dumps(values))


def straightened(piece: re.Match[str]) -> str:
    """TextEdit and chat programs curl quotes. Those within a proper string are left alone."""
    return f'"{piece[piece.lastgroup]}"' if piece.lastgroup in ("double", "single") else piece[0]


def without_conflicts(pairs: Any) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values and values[key] != value and not is_remark(key):
            raise ValueError(f"{key!r} is given twice, with different values")
        values[key] = value
    return values


def is_remark(key: str) -> bool:
    """`$schema`, and the ways to comment in strict JSON."""
    return key.startswith(("$", "_", "/", "#"))


def check_escapes(text: str, where: str) -> None:
    """JSON5 reads a lone backslash and "d" as the letter, so a secret pattern would silently match nothing."""
    for found in PIECE.finditer(text):
        if lost := re.search(r"""\\[^"'/nrtux\r\n]""", (found["string"] or "").replace("\\\\", "")):
            line = text.count("\n", 0, found.start()) + 1
            raise BadSettings(f"{where}: line {line} has {lost[0]}, which loses its backslash. Write \\{lost[0]}.")
