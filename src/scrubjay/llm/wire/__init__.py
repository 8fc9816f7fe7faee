"""Each provider's own HTTP API."""

from pathlib import Path

from scrubjay.errors import BadSettings
from scrubjay.llm.wire.anthropic import Anthropic
from scrubjay.llm.wire.gemini import Gemini
from scrubjay.llm.wire.http import Wire
from scrubjay.llm.wire.models import DEFAULT_MODELS
from scrubjay.llm.wire.ollama import Ollama
from scrubjay.llm.wire.openai import OpenAI
from scrubjay.llm.wire.openrouter import OpenRouter

WIRES: dict[str, type[Wire]] = {
    "gemini": Gemini,
    "anthropic": Anthropic,
    "openrouter": OpenRouter,
    "openai": OpenAI,
    "ollama": Ollama,
}


def connect(provider: str, model: str | None, base_url: str | None, key_file: Path) -> Wire:
    """Nothing is read or sent until `ask`."""
    if provider not in WIRES:
        raise BadSettings(f"There is no provider called {provider!r}. Set aiProvider to one of {', '.join(WIRES)}.")
    return WIRES[provider](model or DEFAULT_MODELS[provider], base_url, key_file)
