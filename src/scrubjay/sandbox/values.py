"""A variable as a checkpoint holds it: JSON, in which each text stands alone and so can be redacted.

A container or a date is a list that begins with its type's name.
"""

import math
import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from itertools import chain
from typing import Any

MAX_DEPTH, MAX_TEXT_CHARS = 40, 500_000
# The types whose values leave the interpreter whole. Those from `collections` come back as a plain dict or list.
MAPPINGS, LISTS = {"dict", "Counter", "defaultdict", "OrderedDict"}, {"list", "tuple", "set", "frozenset", "deque"}
KEPT = {"NoneType", "bool", "int", "float", "str", "date", "datetime", "timedelta", *MAPPINGS, *LISTS}
SECRET_NAME = re.compile("pass|pwd|secret|token|key|auth|cred", re.IGNORECASE)
BUILDERS: dict[str, Callable[[list[Any]], object]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": lambda parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    "float": lambda parts: float(*parts),
    "date": lambda parts: date.fromisoformat(*parts),
    "datetime": lambda parts: datetime.fromisoformat(*parts),
    "timedelta": lambda parts: timedelta(*parts),
}


def encoded(value: object, depth: int = MAX_DEPTH) -> object:
    """Raises ValueError for what cannot be kept."""
    match value:
        case float() if not math.isfinite(value):
            return ["float", str(value)]
        case None | float():
            return value
        case int() if value.bit_length() < 4096:
            return value
        case str() if len(value) <= MAX_TEXT_CHARS:
            return value
        case date():
            return [type(value).__name__, value.isoformat()]
        case timedelta():
            return ["timedelta", value.days, value.seconds, value.microseconds]
        case dict() | list() | tuple() | set() | frozenset() if depth:
            parts = chain.from_iterable(value.items()) if isinstance(value, dict) else value
            name = "tuple" if isinstance(value, tuple) else type(value).__name__
            return [name, *(encoded(each, depth - 1) for each in parts)]
    raise ValueError


def decoded(value: Any) -> object:
    """Raises ValueError, TypeError or LookupError for one that redaction or an import has broken."""
    return BUILDERS[value[0]](list(map(decoded, value[1:]))) if isinstance(value, list) else value


def assignments(name: object, value: object) -> Iterator[str]:
    """Some secrets are known only by the name or the key beside them."""
    if isinstance(value, dict | list | tuple):
        for pair in value.items() if isinstance(value, dict) else ((name, each) for each in value):
            yield from assignments(*pair)
    elif isinstance(value, str) and isinstance(name, str) and SECRET_NAME.search(name):
        yield f'{name} = "{value}"'
