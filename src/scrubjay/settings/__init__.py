from scrubjay.settings.environment import (
    PROJECT_VARIABLE,
    SESSION_VARIABLE,
    VARIABLES,
    WINDOW_VARIABLES,
    WORKER_VARIABLES,
    pick,
    usable,
)
from scrubjay.settings.explanation import explain
from scrubjay.settings.file import MAX_BYTES, SettingsFile
from scrubjay.settings.model import DEFAULT_MODEL, KEYS, SecretPattern, Settings

__all__ = [
    "DEFAULT_MODEL",
    "KEYS",
    "MAX_BYTES",
    "PROJECT_VARIABLE",
    "SESSION_VARIABLE",
    "VARIABLES",
    "WINDOW_VARIABLES",
    "WORKER_VARIABLES",
    "SecretPattern",
    "Settings",
    "SettingsFile",
    "explain",
    "pick",
    "usable",
]
