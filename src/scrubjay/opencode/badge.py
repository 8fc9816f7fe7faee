"""OpenCode 1 loads the badge only from a line in tui.json. The file is the user's, so all else in it stays as it is."""

import json
import shutil
from pathlib import Path

import json5

from scrubjay.errors import BadSettings
from scrubjay.home import rewrite
from scrubjay.opencode import Site
from scrubjay.settings.editing import tokens, values_of, with_key

SCRIPT = "./plugins/scrubjay/tui.js"
LINE = json.dumps(SCRIPT)
NEW_FILE = with_key("", "plugin", [SCRIPT])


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
            rewrite(path, NEW_FILE)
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


def with_line(text: str) -> str:
    values = json5.loads(text.lstrip("\ufeff")) if tokens(text) else {}
    if not isinstance(values, dict) or not isinstance(values.get("plugin", []), list):
        raise ValueError('"plugin" is not a list')
    if "plugin" not in values:
        changed = with_key(text, "plugin", [SCRIPT])
    else:
        # Of two, OpenCode reads the later.
        *_, opening = values_of(text, lambda key: key == "plugin")
        changed = text[: opening.end()] + LINE + ", " * bool(values["plugin"]) + text[opening.end() :]
    if json5.loads(changed.lstrip("\ufeff")) != {**values, "plugin": [SCRIPT, *values.get("plugin", [])]}:
        raise ValueError("it is in a form that cannot be edited safely")
    return changed


def without_line(text: str) -> str:
    found = tokens(text)
    for before, token, after in zip(found, found[1:], found[2:], strict=False):
        if token[0] == LINE and after[0] == ",":
            return text[: token.start()] + text[token.end() : after.start()] + text[after.end() :].lstrip(" ")
        if token[0] == LINE:
            return text[: before.end() - (before[0] == ",")] + text[before.end() : token.start()] + text[token.end() :]
    return text
