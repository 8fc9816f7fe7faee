"""Changes to JSON that a person wrote. Their comments and their layout stay."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from scrubjay.errors import BadSettings
from scrubjay.settings.keys import folded, read_keys
from scrubjay.settings.syntax import COMMENT, PIECE, STRING, is_remark, parse, straightened

TOKEN = re.compile(rf"(?P<comment>{COMMENT})|{STRING}|[\w$]+|[^\s\ufeff]")


def tokens(text: str) -> list[re.Match[str]]:
    return [token for token in TOKEN.finditer(text) if not token["comment"]]


def values_of(text: str, is_wanted: Callable[[str], bool]) -> Iterator[re.Match[str]]:
    """For each key at the top level that is wanted, the first token of its value."""
    found, depth = tokens(text), 0
    for key, colon, value in zip(found, found[1:], found[2:], strict=False):
        depth += (key[0] in ("{", "[")) - (key[0] in ("}", "]"))
        if depth == 1 and colon[0] == ":" and is_wanted(key[0].strip("\"'")):
            yield value


def with_key(text: str, key: str, value: object) -> str:
    """First in the object, which is begun if there is none."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not tokens(text):
        text += newline * (text[-1:] not in ("", "\n", "\ufeff")) + f"{{{newline}}}{newline}"
    opening, following, *_ = tokens(text)
    # After any comment on the opening line, which would otherwise seem to be about our key.
    line = re.match(r"[^\r\n]*", text[opening.end() : following.start()])
    at = opening.end() + (len(line[0].rstrip()) if line and "/*" not in line[0] else 0)
    added = f"{newline}  {json.dumps(key)}: {json.dumps(value)}" + "," * (following[0] != "}")
    is_one_line = "\n" not in text[at : following.start()]
    return text[:at] + added + (newline + "  " * (following[0] != "}")) * is_one_line + text[at:]


def with_settings(path: Path, words: Mapping[str, str]) -> str:
    """The text of a settings file, with each of these keys set to its word."""
    raw = path.read_bytes() if path.exists() else b""
    text = PIECE.sub(straightened, raw.decode(json.detect_encoding(raw)))
    for key, word in reversed(list(words.items())):
        text = with_word(text, key, word)
    try:
        read_keys(parse(text, str(path)), str(path))
    except BadSettings as error:
        raise BadSettings(
            f"{path} is in a form that cannot be edited safely. Set {json.dumps(words)} there."
        ) from error
    return text


def with_word(text: str, key: str, word: str) -> str:
    found = list(values_of(text, lambda name: folded(name) == folded(key) and not is_remark(name)))
    for value in reversed(found):
        text = text[: value.start()] + json.dumps(word) + text[value.end() :]
    return text if found else with_key(text, key, word)
