"""OpenCode 1 loads the badge only from a line in tui.json. The file is the user's, so all else in it stays as it is."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import json5

from scrubjay.errors import BadSettings
from scrubjay.home import write_atomically
from scrubjay.opencode import Site
from scrubjay.settings.syntax import COMMENT, STRING

LINE = json.dumps("./plugins/scrubjay/tui.js")
NEW_FILE = f'{{\n  "plugin": [{LINE}]\n}}\n'
TOKEN = re.compile(rf"(?P<comment>{COMMENT})|{STRING}|[^\s\ufeff]")


def config_of(site: Site) -> Path:
    """Of the two, the one that lists plugins: a list in the other might replace it."""
    present = [path for path in (site.folder / "tui.jsonc", site.folder / "tui.json") if path.is_file()]
    listing = [path for path in present if b'"plugin"' in path.read_bytes()]
    return (listing or present or [site.folder / "tui.json"])[0]


def backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.scrubjay-backup")


def has_badge(site: Site) -> bool:
    return (path := config_of(site)).is_file() and LINE.encode() in path.read_bytes()


def add_badge(site: Site) -> None:
    path = config_of(site)
    try:
        if not path.exists():
            write_atomically(path.resolve(), NEW_FILE)
        elif not has_badge(site):
            text = with_line(path.read_bytes().decode())
            shutil.copy(path, backup_of(path))
            rewrite(path, text)
    except (OSError, ValueError, RecursionError) as error:
        why = error.strerror if isinstance(error, OSError) else str(error).replace("<string>:", "line ")
        raise BadSettings(f'{path} is left as it is ({why}). For the badge, add {LINE} to "plugin" there.') from error


def remove_badge(site: Site) -> None:
    # OpenCode 2 makes this file from tui.json, with our line.
    if (copy := site.folder / "cli.json").is_file() and LINE.encode() in (raw := copy.read_bytes()):
        rewrite(copy, without_line(raw.decode()))
    if not has_badge(site):
        return
    path = config_of(site)
    text, backup = path.read_bytes().decode(), backup_of(path)
    if backup.is_file() and with_line(before := backup.read_bytes().decode()) == text:
        rewrite(path, before)
        backup.unlink()
    elif text == NEW_FILE and not backup.exists():
        path.resolve().unlink()
    else:
        rewrite(path, without_line(text))


def rewrite(path: Path, text: str) -> None:
    """Through a link, and with the mode that it had."""
    target = path.resolve()
    mode = target.stat().st_mode
    write_atomically(target, text)
    target.chmod(mode)


def tokens(text: str) -> list[re.Match[str]]:
    return [token for token in TOKEN.finditer(text) if not token["comment"]]


def with_line(text: str) -> str:
    if not (found := tokens(text)):
        return text + "\n" * (text[-1:] not in ("", "\n", "\ufeff")) + NEW_FILE
    values = json5.loads(text.lstrip("\ufeff"))
    if not isinstance(values, dict) or not isinstance(values.get("plugin", []), list):
        raise ValueError('"plugin" is not a list')
    if "plugin" not in values:
        newline = "\r\n" if "\r\n" in text else "\n"
        at, added = found[0].end(), f'{newline}  "plugin": [{LINE}]' + "," * bool(values)
    else:
        at, added = next(lists_of_plugins(found), -1), LINE + ", " * bool(values["plugin"])
    changed = text[:at] + added + text[at:]
    if at < 0 or json5.loads(changed.lstrip("\ufeff")) != {
        **values,
        "plugin": [json.loads(LINE), *values.get("plugin", [])],
    }:
        raise ValueError("its list of plugins is in an unusual form")
    return changed


def lists_of_plugins(found: list[re.Match[str]]) -> Iterator[int]:
    """Where each begins, of those at the top level."""
    depth = 0
    for at, token in enumerate(found):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if depth == 1 and [each[0] for each in found[at : at + 3]] == ['"plugin"', ":", "["]:
            yield found[at + 2].end()


def without_line(text: str) -> str:
    found = tokens(text)
    for before, token, after in zip(found, found[1:], found[2:], strict=False):
        if token[0] == LINE and after[0] == ",":
            return text[: token.start()] + text[token.end() : after.start()] + text[after.end() :].lstrip(" ")
        if token[0] == LINE:
            return text[: before.end() - (before[0] == ",")] + text[before.end() : token.start()] + text[token.end() :]
    return text
