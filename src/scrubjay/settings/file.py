import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pydantic.alias_generators import to_camel
from pydantic_core import to_jsonable_python

from scrubjay.errors import BadSettings
from scrubjay.settings.entries import tighten
from scrubjay.settings.environment import VARIABLES, entries_in, foreign_warnings, overridden
from scrubjay.settings.keys import Contents, read_keys
from scrubjay.settings.model import Settings
from scrubjay.settings.syntax import parse

MAX_BYTES = 200_000


@dataclass(frozen=True)
class Explained:
    key: str
    value: object
    source: str


def shown(key: str, value: object) -> object:
    """An address may hold a password or a key."""
    if key.endswith("Url") and isinstance(value, str):
        return re.sub(r"(?<=//)[^/]*(?=@)|(?<=\?).+", "***", value)
    return to_jsonable_python(value, by_alias=True)


class SettingsFile:
    """`settings.json` as it is now, under the overrides of an environment."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._last = b"", Contents()
        self._loaded: tuple[Contents, dict[str, str], Settings] | None = None

    def load(self, environ: Mapping[str, str]) -> Settings:
        """Called several times in each request, so the last result is kept."""
        contents, last = self._contents(), self._loaded
        if last is None or last[0] is not contents or last[1] != environ:
            settings = tighten(overridden(contents.entries, environ), contents.guesses)
            last = self._loaded = contents, dict(environ), settings
        return last[2]

    def warnings(self, environ: Mapping[str, str] | None = None) -> list[str]:
        return [*self._contents().warnings, *self.load(environ or {}).rule_faults, *foreign_warnings(environ or {})]

    def explained(self, environ: Mapping[str, str]) -> list[Explained]:
        """Where several say the same, a variable is named before the file."""
        settings, contents, found = self.load(environ), self._contents(), []
        variables = [entries_in(environ, {name: key}).values() for name, key in VARIABLES.items()]
        given = [*chain(*variables), *contents.entries.values(), *contents.guesses]
        for name, field in Settings.model_fields.items():
            value, key = getattr(settings, name), to_camel(name)
            setters = [each for each in given if each.field == name]
            # A list may be made of several.
            setters = [each for each in setters if each.value == value][:1] or setters * (value != field.default)
            labels = [each.label.replace(f"{self.path}: ", f"{self.path.name}: ") for each in setters]
            if setters or not field.exclude:
                source = ", ".join(label.removesuffix(f": {key}") for label in labels) or "default"
                found.append(Explained(key, shown(key, value), source))
        return found

    def _contents(self) -> Contents:
        raw = self._read()
        if raw != self._last[0]:
            self._last = raw, self._parse(raw)
        return self._last[1]

    def _read(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise BadSettings(f"Cannot read {self.path}: {error.strerror}. Make it a readable file.") from error

    def _parse(self, raw: bytes) -> Contents:
        if len(raw) > MAX_BYTES:
            raise BadSettings(f"{self.path} is over the limit of {MAX_BYTES:,} bytes. Is it the right file?")
        try:
            text = raw.decode(json.detect_encoding(raw))
        except UnicodeDecodeError as error:
            raise BadSettings(f"{self.path} is not Unicode text ({error.reason}). Save it as UTF-8.") from error
        if not isinstance(values := parse(text, str(self.path)), dict):
            raise BadSettings(f'{self.path} should hold one object, such as {{"workerPort": 41777}}.')
        return read_keys(values, str(self.path))
