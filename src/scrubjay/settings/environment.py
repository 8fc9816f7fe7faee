"""Variables that override the file."""

from collections.abc import Iterator, Mapping

from pydantic.alias_generators import to_snake

from scrubjay.errors import BadSettings
from scrubjay.settings.aliases import ALIASES, FOREIGN_VARIABLES
from scrubjay.settings.entries import FIELDS, Entry, entry, settle, tighten
from scrubjay.settings.model import Settings
from scrubjay.settings.syntax import parse

OWN_VARIABLES = {f"SCRUBJAY_{to_snake(key).replace('.', '_').upper()}": key for key in FIELDS}
VARIABLES = OWN_VARIABLES | FOREIGN_VARIABLES
PROJECT_VARIABLE = "SCRUBJAY_PROJECT"
# The plugin sets it in an agent's shell. A command that is run there has a model's rights.
SESSION_VARIABLE = "SCRUBJAY_SESSION_ID"
# One worker serves every window, so only these can come from the environment that happened to start it.
WORKER_FIELDS = (
    "worker_port",
    "worker_bind",
    "semantic_search_enabled",
    "embedding_model",
    "embedding_url",
    "retention_days",
    "ai_provider",
    "ai_model",
    "ai_base_url",
    "ai_compression_timeout_ms",
    "ai_compression_max_retries",
    "ai_daily_token_limit",
    "server_url",
    "auth_header_env",
    "server_allow_http",
)
WORKER_VARIABLES = tuple(name for name, key in VARIABLES.items() if FIELDS[key] in WORKER_FIELDS)
WINDOW_VARIABLES = (PROJECT_VARIABLE, *(name for name in VARIABLES if name not in WORKER_VARIABLES))
IN_PLACE_OF_BAD = {
    "autosave_enabled": {"SCRUBJAY_AUTOSAVE_ENABLED": "false"},
    "secret_patterns": {"SCRUBJAY_AUTOSAVE_ENABLED": "false"},
    "secret_detection_enabled": {"SCRUBJAY_SECRET_DETECTION_ENABLED": "true"},
    "keyword_save_enabled": {"SCRUBJAY_KEYWORD_SAVE_ENABLED": "false"},
    "tool_capture": {"SCRUBJAY_TOOL_CAPTURE": "off"},
    "ai_skip_tools": {"SCRUBJAY_TOOL_CAPTURE": "off"},
    "only_tools": {"SCRUBJAY_TOOL_CAPTURE": "off"},
    "max_run_chars": {"SCRUBJAY_TOOL_CAPTURE": "off"},
}


def pick(environ: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: environ[name] for name in names if environ.get(name)}


def usable(overrides: Mapping[str, str]) -> dict[str, str]:
    """A turn's overrides cannot be corrected afterwards, so a bad one is read in the most careful way."""
    good, careful = {}, {}
    for name, text in overrides.items():
        try:
            entries_in({name: text}, VARIABLES)
            good[name] = text
        except BadSettings:
            careful.update(IN_PLACE_OF_BAD.get(FIELDS[VARIABLES[name]], {}))
    return good | careful


def overridden(entries: Mapping[str, Entry], environ: Mapping[str, str]) -> Settings:
    """A variable replaces its own key in the file, but not another that overlaps with it."""
    overrides = entries_in(environ, OWN_VARIABLES)
    given = {**entries, **overrides}
    # Where neither of two is the more careful, our own key comes before another tool's.
    changed = settle(given[key] for key in sorted(given, key=ALIASES.__contains__))
    # Expiry cannot be undone, so a variable may only put it off.
    days = max(settle(entries.values()).retention_days, changed.retention_days, key=lambda days: days or float("inf"))
    return tighten(changed.model_copy(update={"retention_days": days}), entries_in(environ, FOREIGN_VARIABLES).values())


def foreign_warnings(environ: Mapping[str, str]) -> Iterator[str]:
    """One that was set to silence the other tool would silence us too, with nobody the wiser."""
    for name, key in FOREIGN_VARIABLES.items():
        if tighten(Settings(), entries_in(environ, {name: key}).values()) != Settings():
            yield f"{name} turns {key} off for scrubjay too. If that is not meant, unset it."


def entries_in(environ: Mapping[str, str], variables: Mapping[str, str]) -> dict[str, Entry]:
    return {
        variables[name]: entry(variables[name], parse(text, name) if text.lstrip()[:1] in ("[", "{") else text, name)
        for name, text in pick(environ, tuple(variables)).items()
    }
