from pathlib import Path
from typing import Any

from scrubjay.llm.call import Paused, Request, Usage
from scrubjay.llm.wire import http
from scrubjay.llm.wire.http import Json, Reading, Reply, Verdict, count, dig, string

NOT_PULLED = Paused, "does not have {model}. Run `ollama pull {model}`, or check aiModel and aiBaseUrl."
NO_MEMORY = Paused, "has too little memory for {model}. Set aiModel to a smaller model."
TEMPLATE_TOKENS = 256


class Ollama(http.Wire):
    """Its own API, since the one under /v1 ignores num_ctx and cuts long input silently."""

    name = "Ollama"
    default_url = "http://127.0.0.1:11434"
    needs_key = False
    optional = {"guess": http.OVERFLOW}

    def __init__(self, model: str, base_url: str | None, key_file: Path) -> None:
        super().__init__(model, base_url and base_url.rstrip("/").removesuffix("/v1"), key_file)
        self._window = 8192

    def route(self) -> str:
        return "/api/chat"

    def body(self, request: Request, without: frozenset[str]) -> Json:
        size = len((request.instructions + request.text).encode(errors="replace"))
        # Two bytes a token is enough for all but the likes of hashes, and one for anything.
        needed = (size if "guess" in without else size // 2) + request.max_tokens + TEMPLATE_TOKENS
        # Each change reloads the model, so it only ever doubles.
        while self._window < needed:
            self._window *= 2
        return {
            "model": self.model,
            "messages": http.messages(request.instructions, request.text),
            "format": request.schema,
            "options": {"num_ctx": self._window, "num_predict": request.max_tokens},
            **dict.fromkeys(("stream", "truncate", "shift"), False),
            # It cannot be kept from thinking, and takes only a level.
            "think": "low" if "gpt-oss" in self.model else False,
        }

    def usage(self, body: Any) -> Usage:
        return Usage(count(body, "prompt_eval_count"), count(body, "eval_count"))

    def read(self, body: Any) -> Reading | None:
        if not isinstance(message := dig(body, "message"), dict):
            return None
        # Older versions ignore `truncate`, and then a full window is the only sign of lost input.
        if sum(self.usage(body)) >= self._window:
            self._dropped |= {"guess"}
            return Reading("", http.CUT_OFF)
        is_cut = dig(body, "done_reason") == "length" or dig(body, "done") is False
        return Reading(string(message, "content"), http.CUT_OFF if is_cut else None)

    def judge(self, reply: Reply) -> Verdict:
        if reply.says("more system memory"):
            return NO_MEMORY
        if reply.says("does not support chat"):
            return http.NO_MODEL
        return NOT_PULLED if reply.status == 404 else super().judge(reply)
