from contextlib import suppress
from pathlib import Path
from typing import Any

from scrubjay import remote
from scrubjay.llm.call import Request, Usage
from scrubjay.llm.wire import http
from scrubjay.llm.wire.http import Json, Reading, Reply, Verdict, count, dig, items, string
from scrubjay.llm.wire.models import thinks

FORMAT = r"response.format|json.(schema|object|mode)|structured.output"
ENDINGS = {"length": http.CUT_OFF, "content_filter": http.DECLINED, "error": http.BUSY}


class Chat(http.Wire):
    """The chat completions API."""

    low_effort: Json = {"reasoning_effort": "low"}

    def route(self) -> str:
        return "/chat/completions"

    def body(self, request: Request, without: frozenset[str]) -> Json:
        instructions, body = request.instructions, dict[str, Any](model=self.model, stream=False)
        # The older name goes first: a server that does not know the newer would ignore it, and write without limit.
        body["max_completion_tokens" if "max_tokens" in without else "max_tokens"] = request.max_tokens
        if "json_schema" not in without:
            schema = {"name": "answer", "strict": True, "schema": http.closed(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif "json_object" not in without:
            body["response_format"] = {"type": "json_object"}
            # This mode is refused unless a message has the word.
            instructions += "" if "json" in instructions.lower() else "\nAnswer in JSON."
        if thinks(self.model) and "effort" not in without:
            body |= self.low_effort
        return body | {"messages": http.messages(instructions, request.text)}

    def usage(self, body: Any) -> Usage:
        used = dig(body, "usage")
        tokens_in = count(used, "prompt_tokens")
        # Some servers count thinking in the total alone.
        return Usage(tokens_in, max(count(used, "completion_tokens"), count(used, "total_tokens") - tokens_in))

    def read(self, body: Any) -> Reading | None:
        if not isinstance(choices := dig(body, "choices"), list):
            return None
        message = dig(choices, 0, "message")
        text = string(message, "content") or http.text_blocks(items(message, "content"))
        fault = http.DECLINED if dig(message, "refusal") else ENDINGS.get(string(choices, 0, "finish_reason"))
        return Reading(text, fault)

    def judge(self, reply: Reply) -> Verdict:
        return http.DECLINED if reply.says("content_filter|content_policy|invalid_prompt") else super().judge(reply)


class OpenAI(Chat):
    name = "The OpenAI-compatible server"
    default_url = "https://api.openai.com/v1"
    optional = {
        "max_tokens": "max_completion_tokens",
        "effort": "reasoning.effort",
        "json_schema": FORMAT,
        "json_object": FORMAT,
    }

    def __init__(self, model: str, base_url: str | None, key_file: Path) -> None:
        super().__init__(model, base_url, key_file)
        self.needs_key = not base_url
        # `ask` reports an address that cannot be parsed.
        with suppress(ValueError):
            self.variable = remote.key_variable(self._base_url)
