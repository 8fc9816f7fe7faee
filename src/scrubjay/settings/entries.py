"""Values from the file and the environment, each checked by itself, and the settings that they come to."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

from pydantic import ValidationError
from pydantic.alias_generators import to_snake

from scrubjay.errors import BadSettings
from scrubjay.settings.aliases import ALIASES
from scrubjay.settings.explanation import explain
from scrubjay.settings.model import KEYS, Settings

FIELDS = {key: to_snake(key) for key in KEYS} | {
    key: to_snake(alias.setting) for key, alias in ALIASES.items() if alias.setting
}
SWITCHES = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}


def first_of(*order: object) -> Callable[[Any, Any], Any]:
    return lambda one, other: min(one, other, key=order.index)


def both(one: tuple[Any, ...], other: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys([*one, *other]))


def least(one: int | None, other: int) -> int:
    return other if one is None else min(one, other)


MORE_CAREFUL: dict[str, Callable[[Any, Any], Any]] = {
    "semantic_search_enabled": min,
    "secret_detection_enabled": max,
    "secret_patterns": both,
    "autosave_enabled": min,
    "keyword_save_enabled": min,
    "tool_capture": first_of("off", "metadata", "full"),
    "ai_skip_tools": both,
    "only_tools": lambda one, other: other if one is None else tuple(name for name in one if name in other),
    "max_run_chars": least,
    "retrieval_enabled": min,
    "injection_mode": first_of("manual", "auto-readonly", "auto"),
    "save_mode": first_of("review-queue", "auto"),
    "max_injected_items": min,
    "ai_daily_token_limit": min,
    "server_url": lambda one, _: one,
    "server_allow_http": min,
    "tool_redirect_rules": both,
    "gives_rules": min,
    "gives_user_scope": min,
}


@dataclasses.dataclass(frozen=True)
class Entry:
    field: str
    value: Any
    label: str = dataclasses.field(default="", compare=False)


def entry(key: str, value: object, label: str) -> Entry:
    """`key` is one of `FIELDS`. `label` says where the value was written, for the error."""
    alias, value = ALIASES.get(key), value.strip() if isinstance(value, str) else value
    if alias and alias.values:
        said = str(value).lower()
        if (value := alias.values.get(SWITCHES.get(said, said))) is None:
            raise BadSettings(f"{label}: should be {' or '.join(alias.values)}. Correct or remove it.")
    setting = alias.setting if alias and alias.setting else key
    try:
        return Entry(FIELDS[key], getattr(Settings.model_validate({setting: value}), FIELDS[key]), label)
    except ValidationError as error:
        faults = explain(error).removeprefix(setting).replace(f"; {setting}.", "; item ")
        raise BadSettings(f"{label}{faults}. Correct or remove it.") from error


def settle(entries: Iterable[Entry]) -> Settings:
    values: dict[str, Any] = {}
    for each in entries:
        known = each.field in values
        values[each.field] = MORE_CAREFUL[each.field](values[each.field], each.value) if known else each.value
    return Settings().model_copy(update=values)


def tighten(settings: Settings, entries: Iterable[Entry]) -> Settings:
    """For what may not have been meant. It takes effect only where that is the more careful."""
    for each in entries:
        value = MORE_CAREFUL[each.field](getattr(settings, each.field), each.value)
        settings = settings.model_copy(update={each.field: value})
    return settings
