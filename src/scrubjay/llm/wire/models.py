import re

DEFAULT_MODELS = {
    "gemini": "gemini-3.5-flash-lite",
    "anthropic": "claude-haiku-5-5",
    "openrouter": "anthropic/claude-haiku-5.5",
    "openai": "gpt-6-luna",
    "ollama": "gemma4",
}

RETIRED = {
    "gemini": {
        r"(models/)?gemini-([12]\.\d-flash.*|3\.1-flash-lite-preview)": DEFAULT_MODELS["gemini"],
        r"(models/)?gemini-(pro|[12]\.\d-pro.*)": "gemini-pro-latest",
    },
    "anthropic": {
        r"claude-3(-5)?-haiku.*": DEFAULT_MODELS["anthropic"],
        r"claude-(3(-[57])?-sonnet.*|sonnet-4-(0|20250514|5|5-20250929))": "claude-sonnet-5-5",
        r"claude-(3-opus.*|opus-4-(0|20250514|1|1-20250805))": "claude-opus-5-5",
    },
    "openrouter": {
        r"anthropic/claude-(haiku|haiku-latest|3(\.5)?-haiku)": DEFAULT_MODELS["openrouter"],
        r"google/gemini-(2\.0-flash|flash-1\.5).*": "google/gemini-3.5-flash-lite",
    },
    "openai": {
        r"gpt-(3\.5-turbo|4|4-turbo|4\.1-nano|5-mini|5-nano)(-\d{4}-\d\d-\d\d)?": DEFAULT_MODELS["openai"],
    },
}


def successor(provider: str, model: str) -> str | None:
    return next((new for old, new in RETIRED.get(provider, {}).items() if re.fullmatch(old, model)), None)


def thinks(model: str) -> bool:
    """Unasked, and out of the answer's tokens. Asking any other model for low effort may switch its thinking on."""
    return bool(re.search(r"claude-[a-z]+-[5-9]|gpt-[5-9]|gemini-([3-9]|flash-latest|pro-latest)(?!.*lite)", model))
