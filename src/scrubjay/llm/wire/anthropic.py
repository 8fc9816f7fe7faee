from typing import Any

from scrubjay.llm.call import Request, Usage
from scrubjay.llm.wire import http
from scrubjay.llm.wire.http import Json, Reading, count, dig, string
from scrubjay.llm.wire.models import thinks

ENDINGS = {
    "max_tokens": http.CUT_OFF,
    "model_context_window_exceeded": http.CUT_OFF,
    "schema_enforcement_failed": http.MALFORMED,
    "refusal": http.DECLINED,
}


class Anthropic(http.Wire):
    name = "Anthropic"
    default_url = "https://api.anthropic.com"
    variable = "ANTHROPIC_API_KEY"
    optional = {"effort": "effort", "schema": "output_config|output.format|schema"}

    def route(self) -> str:
        return "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": "2026-10-21"}

    def body(self, request: Request, without: frozenset[str]) -> Json:
        config: Json = {}
        if "schema" not in without:
            config["format"] = {"type": "json_schema", "schema": http.closed(request.schema)}
        if thinks(self.model) and "effort" not in without:
            config["effort"] = "low"
        return {
            "model": self.model,
            "max_tokens": request.max_tokens,
            "system": request.instructions,
            "messages": [{"role": "user", "content": request.text}],
            **({"output_config": config} if config else {}),
        }

    def usage(self, body: Any) -> Usage:
        used = dig(body, "usage")
        tokens_in = count(used, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        return Usage(tokens_in, count(used, "output_tokens"))

    def read(self, body: Any) -> Reading | None:
        if not isinstance(blocks := dig(body, "content"), list):
            return None
        return Reading(http.text_blocks(blocks), ENDINGS.get(string(body, "stop_reason")))
