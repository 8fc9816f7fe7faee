"""Which setting each key in a file means."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from scrubjay.errors import BadSettings
from scrubjay.settings.aliases import ALIASES
from scrubjay.settings.entries import FIELDS, MORE_CAREFUL, Entry, entry
from scrubjay.settings.syntax import is_remark

MAX_KEYS = 500
SLIP = 0.85


def folded(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower()).removeprefix("scrubjay")


def gist(key: str) -> str:
    return re.sub("^enable|enab[led]{0,4}$", "", folded(key.rpartition(".")[2]))


KNOWN = {folded(key): key for key in (*FIELDS, *ALIASES)}
WORKING = [folded(key) for key in FIELDS]
GISTS = {gist(key): key for key in reversed(KNOWN.values())}
SECTIONS = {key.partition(".")[0] for key in ALIASES if "." in key}


@dataclass
class Contents:
    entries: dict[str, Entry] = field(default_factory=dict)
    guesses: list[Entry] = field(default_factory=list)
    """What mistyped keys seem to ask for."""
    warnings: list[str] = field(default_factory=list)


def read_keys(values: dict[str, Any], where: str) -> Contents:
    if len(given := list(flattened(values, where))) > MAX_KEYS:
        raise BadSettings(f"{where} has over {MAX_KEYS} keys. Is it the right file?")
    contents, unused = Contents(), dict[str, list[str]]()
    for name, value in given:
        if (key := KNOWN.get(folded(name))) is None:
            add_unknown(contents, name, value, where)
        elif key in FIELDS:
            add(contents, key, value, f"{where}: {name}")
        elif value not in (None, []):
            unused.setdefault(ALIASES[key].note, []).append(name)
    contents.warnings += [f"{where}: {', '.join(names)}: no effect. {note}." for note, names in unused.items()]
    return contents


def flattened(values: dict[str, Any], where: str) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if is_remark(name):
            continue
        if isinstance(value, dict) and folded(name) not in KNOWN:
            yield from ((f"{name}.{inner}", each) for inner, each in value.items() if not is_remark(inner))
        elif folded(name) not in SECTIONS:
            yield name, value
        elif value is not None:
            raise BadSettings(f"{where}: {name}: should be an object. Correct or remove it.")


def add(contents: Contents, key: str, value: object, label: str) -> None:
    if value is None and key == "retentionDays":
        # It may mean "never", and the default would then erase what was to be kept.
        raise BadSettings(f"{label}: should be a number of days, or 0 to keep records for good.")
    if value is not None and contents.entries.setdefault(key, new := entry(key, value, label)) != new:
        raise BadSettings(f"{label}: {key} is given twice, with different values. Remove one.")


def add_unknown(contents: Contents, name: str, value: object, where: str) -> None:
    """A warning is easily missed, so a slip in a key that limits what is stored or recalled still limits it."""
    close = difflib.get_close_matches(gist(name), GISTS, n=1, cutoff=SLIP)
    key = GISTS[close[0]] if close else KNOWN[difflib.get_close_matches(folded(name), WORKING, n=1, cutoff=0)[0]]
    effect = "It has no effect."
    if close and value is not None and FIELDS.get(key) in MORE_CAREFUL:
        contents.guesses.append(entry(key, value, f"{where}: {name} (taken for {key})"))
        effect = "It is read as that, where that is the more careful."
    contents.warnings.append(f"{where}: {name!r} is not a setting. The nearest is {key!r}. {effect}")
