"""Keys that people bring from other tools. One that limits what is stored or recalled takes effect."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Alias:
    note: str
    setting: str | None = None
    """With none, the key is accepted and its note is shown."""
    values: Mapping[str, object] | None = None
    """The setting's value for each of the key's, where they differ."""


def same_as(setting: str) -> Alias:
    return Alias(f"The same as `{setting}`", setting)


def unused(note: str, *keys: str) -> dict[str, Alias]:
    return dict.fromkeys(keys, Alias(note))


# A dot stands for an object within the file's own.
ALIASES: dict[str, Alias] = {
    "chromaDbEnabled": same_as("semanticSearchEnabled"),
    "privacyRedactionEnabled": same_as("secretDetectionEnabled"),
    "gatewayUrl": same_as("serverUrl"),
    "retrievalQueryLimit": same_as("maxInjectedItems"),
    "capture.skipTools": same_as("aiSkipTools"),
    "redactionMode": Alias('`"strict"` keeps `secretDetectionEnabled` on', "secretDetectionEnabled", {"strict": True}),
    "captureToolMetadata": Alias(
        'Sets `toolCapture`: `"metadata"` if true, `"off"` if false',
        "toolCapture",
        {"true": "metadata", "false": "off"},
    ),
    "retrieval.autoInject": Alias(
        'If false, `injectionMode` is `"manual"`', "injectionMode", {"true": "auto", "false": "manual"}
    ),
    "capture.tools": Alias("Only these tools are recorded", "onlyTools"),
    "capture.maxContentLength": Alias("The most characters kept of a tool run, if under 8,000", "maxRunChars"),
    "retrieval.maxMemories": Alias("The most records in a briefing, and passages in one recall", "maxMemories"),
    "retrieval.recentDays": Alias(
        "But for rules, the briefing goes back this many days. 0 is no limit", "briefingDays"
    ),
    "retrieval.includeGlobal": Alias("If false, the briefing and recall leave out user scope", "givesUserScope"),
    "injectRuleReminders": Alias("If false, the briefing and recall leave out rules and preferences", "givesRules"),
    **unused("Vectors are kept in scrubjay.db. To have a server compute them, set `embeddingUrl`", "chromaDbUrl"),
    **unused(
        "A project is a repository. To choose another, run `git config scrubjay.project NAME`", "projectScopeMode"
    ),
    **unused("There is no telemetry", "telemetryMode"),
    **unused("Automatic recall is always deterministic. `search` and `context` take a `strategy`", "strategy"),
    **unused(
        "This belongs in OpenCode's own opencode.json. `scrubjay init` installs the plugin without it",
        "plugin",
        "plugins",
        "mcp",
        "model",
        "provider",
        "agent",
        "permission",
    ),
}

# These may be meant for the other tool, so they only ever make a setting more careful.
FOREIGN_VARIABLES = {
    "MEMPALACE_AUTOSAVE_ENABLED": "autosaveEnabled",
    "MEMPALACE_RETRIEVAL_ENABLED": "retrievalEnabled",
    "MEMPALACE_KEYWORD_SAVE_ENABLED": "keywordSaveEnabled",
    "MEMPALACE_PRIVACY_REDACTION_ENABLED": "secretDetectionEnabled",
}
