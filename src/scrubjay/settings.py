import difflib
import ipaddress
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin
from urllib.parse import urlsplit

import json5
import re2
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from scrubjay.errors import BadSettings

MAX_BYTES = 200_000
IN_JSON_TERMS = {"tuple_type": "Input should be a list", "model_type": "Input should be an object"}
COMMENT = r"//.*|/\*(?s:.*?)\*/"
BLANK = re.compile(rf"(?:\s|{COMMENT})*+")
COMMENT_OR_STRING = re.compile(rf"""{COMMENT}|(?P<string>"(?:[^"\\]|\\(?s:.))*"|'(?:[^'\\]|\\(?s:.))*')""")
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


def valid_pattern(pattern: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise ValueError(f"should be an RE2 regular expression, with no look-around ({reason})") from error
    return pattern


def valid_address(address: str) -> str:
    return "127.0.0.1" if address == "localhost" else str(ipaddress.ip_address(address))


def valid_model(model: str) -> str:
    if not re.match(r"[\w~/\\@]", model):
        raise ValueError("should be a model's name, or the full path of its folder")
    return model


def valid_url(url: str) -> str:
    if (parts := urlsplit(url)).scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("should be an address such as http://localhost:11434/v1")
    return url


class SecretPattern(BaseModel, frozen=True):
    name: str
    pattern: Annotated[str, Field(min_length=1), AfterValidator(valid_pattern)]


class Settings(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)

    worker_port: int = Field(41777, ge=0, le=65535)
    worker_bind: Annotated[str, AfterValidator(valid_address)] = "127.0.0.1"
    semantic_search_enabled: bool = True
    chroma_db_enabled: bool = True
    embedding_model: Annotated[str, AfterValidator(valid_model)] = DEFAULT_MODEL
    embedding_url: Annotated[str, AfterValidator(valid_url)] | None = None

    secret_detection_enabled: bool = True
    secret_patterns: tuple[SecretPattern, ...] = ()
    autosave_enabled: bool = True
    keyword_save_enabled: bool = True
    tool_capture: Literal["full", "metadata", "off"] = "full"
    ai_skip_tools: tuple[str, ...] = ()
    retrieval_enabled: bool = True
    injection_mode: Literal["auto", "auto-readonly", "manual"] = "auto"
    context_token_budget: int = Field(2000, ge=0)
    max_context_chars: int = Field(4000, ge=0)
    max_injected_items: int = Field(6, ge=0)
    recency_window_days: int = Field(90, ge=0, le=36_500)
    retention_days: int = Field(365, ge=0, le=36_500)

    @property
    def semantic(self) -> bool:
        return self.semantic_search_enabled and self.chroma_db_enabled

    @property
    def injects(self) -> bool:
        return self.retrieval_enabled and self.injection_mode != "manual"


KEYS = [to_camel(name) for name in Settings.model_fields]
VARIABLES = {f"SCRUBJAY_{name.upper()}": name for name in Settings.model_fields}
PROJECT_VARIABLE = "SCRUBJAY_PROJECT"
# One worker serves every window, so only these can come from the environment that happened to start it.
WORKER_VARIABLES = (
    "SCRUBJAY_WORKER_PORT",
    "SCRUBJAY_WORKER_BIND",
    "SCRUBJAY_SEMANTIC_SEARCH_ENABLED",
    "SCRUBJAY_CHROMA_DB_ENABLED",
    "SCRUBJAY_EMBEDDING_MODEL",
    "SCRUBJAY_EMBEDDING_URL",
    "SCRUBJAY_RETENTION_DAYS",
)
WINDOW_VARIABLES = (PROJECT_VARIABLE, *(name for name in VARIABLES if name not in WORKER_VARIABLES))
CAREFUL = {
    "SCRUBJAY_AUTOSAVE_ENABLED": {"SCRUBJAY_AUTOSAVE_ENABLED": "false"},
    "SCRUBJAY_SECRET_PATTERNS": {"SCRUBJAY_AUTOSAVE_ENABLED": "false"},
    "SCRUBJAY_SECRET_DETECTION_ENABLED": {"SCRUBJAY_SECRET_DETECTION_ENABLED": "true"},
    "SCRUBJAY_KEYWORD_SAVE_ENABLED": {"SCRUBJAY_KEYWORD_SAVE_ENABLED": "false"},
    "SCRUBJAY_TOOL_CAPTURE": {"SCRUBJAY_TOOL_CAPTURE": "off"},
    "SCRUBJAY_AI_SKIP_TOOLS": {"SCRUBJAY_TOOL_CAPTURE": "off"},
}


def pick(environ: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: environ[name] for name in names if environ.get(name)}


def usable(overrides: Mapping[str, str]) -> dict[str, str]:
    """A turn's overrides cannot be corrected afterwards, so a bad one is read in the most careful way."""
    good, careful = {}, {}
    for name, text in overrides.items():
        try:
            overridden({}, {name: text})
            good[name] = text
        except BadSettings:
            careful.update(CAREFUL.get(name, {}))
    return good | careful


def overridden(values: dict[str, Any], environ: Mapping[str, str]) -> dict[str, Any]:
    for variable, text in pick(environ, tuple(VARIABLES)).items():
        name = VARIABLES[variable]
        is_list = get_origin(Settings.model_fields[name].annotation) is tuple
        changed = {**values, to_camel(name): parse(text, variable) if is_list else text.strip()}
        # Expiry cannot be undone, so a variable may only put it off.
        if days_kept(validate(changed, variable)) >= days_kept(validate(values, variable)):
            values = changed
    return values


def days_kept(settings: Settings) -> float:
    return settings.retention_days or float("inf")


def explain(error: ValidationError) -> str:
    """Each wrong field with what is allowed. Never the value, which may be a secret."""
    lines = []
    for fault in error.errors(include_input=False, include_url=False)[:5]:
        message = IN_JSON_TERMS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        lines.append(": ".join(filter(None, [".".join(map(str, fault["loc"])), message])))
    return "; ".join(lines)


class SettingsFile:
    """`settings.json` as it is now, under the overrides of an environment."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._last: tuple[bytes, dict[str, Any]] = (b"", {})
        self._loaded: tuple[dict[str, Any], dict[str, str], Settings] | None = None

    def load(self, environ: Mapping[str, str]) -> Settings:
        """Called several times in each request, so the last result is kept."""
        values, last = self._values(), self._loaded
        if last is None or last[0] is not values or last[1] != environ:
            validate(values, str(self.path))
            last = self._loaded = values, dict(environ), validate(overridden(values, environ), "The environment")
        return last[2]

    def warnings(self) -> list[str]:
        return [self._unknown(key) for key in self._values() if key not in (*KEYS, "$schema")]

    def _unknown(self, key: str) -> str:
        nearest = difflib.get_close_matches(key, KEYS, n=1, cutoff=0)[0]
        return f"{self.path}: {key!r} is not a setting and has no effect. The nearest is {nearest!r}."

    def _values(self) -> dict[str, Any]:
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

    def _parse(self, raw: bytes) -> dict[str, Any]:
        if len(raw) > MAX_BYTES:
            raise BadSettings(f"{self.path} is over the limit of {MAX_BYTES:,} bytes. Is it the right file?")
        try:
            text = raw.decode(json.detect_encoding(raw))
        except UnicodeDecodeError as error:
            raise BadSettings(f"{self.path} is not Unicode text ({error.reason}). Save it as UTF-8.") from error
        values = {} if BLANK.fullmatch(text) else parse(text, str(self.path))
        if not isinstance(values, dict):
            raise BadSettings(f'{self.path} should hold one object, such as {{"workerPort": 41777}}.')
        return values


def parse(text: str, where: str) -> Any:
    try:
        values = json5.loads(text, allow_duplicate_keys=False)
    except (ValueError, RecursionError) as error:
        reason = str(error).replace("<string>:", "line ")
        raise BadSettings(f"{where} is not valid JSON: {reason}. Correct it and try again.") from error
    check_escapes(text, where)
    # json5 leaves the two halves of an escaped emoji apart.
    return json.loads(json.dumps(values))


def check_escapes(text: str, where: str) -> None:
    """JSON5 reads a lone backslash and "d" as the letter, so a secret pattern would silently match nothing."""
    for found in COMMENT_OR_STRING.finditer(text):
        if lost := re.search(r"""\\[^"'/nrtux\r\n]""", (found["string"] or "").replace("\\\\", "")):
            line = text.count("\n", 0, found.start()) + 1
            raise BadSettings(f"{where}: line {line} has {lost[0]}, which loses its backslash. Write \\{lost[0]}.")


def validate(values: dict[str, Any], where: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise BadSettings(f"{where}: {explain(error)}. Correct or remove it.") from error
