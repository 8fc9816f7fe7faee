import time
from typing import Any
from urllib.parse import quote

from scrubjay import remote
from scrubjay.llm.call import Paused, Request, Usage
from scrubjay.llm.wire import http
from scrubjay.llm.wire.http import Json, Reading, Reply, Verdict, count, dig, items, string
from scrubjay.llm.wire.models import thinks

DAY_SPENT = Paused, "has no quota left today for {model}. Wait for midnight Pacific time, or turn on billing."
# Midnight Pacific in winter. In summer it is an hour late, which does no harm.
QUOTA_RESET = 8 * 3600
FILTERS = ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION", "MODEL_ARMOR")
ENDINGS: dict[str, Verdict | None] = {
    "": None,
    "STOP": None,
    "MAX_TOKENS": http.CUT_OFF,
    "CONTINUATION": http.CUT_OFF,
    "PUP_LIMITED_DISABLED": http.BARRED,
    **dict.fromkeys(FILTERS, http.DECLINED),
}


def details(reply: Reply, name: str) -> list[Any]:
    return [found for each in items(reply.error, "details") if (found := dig(each, name))]


def is_day_spent(reply: Reply) -> bool:
    """A minute's limit has the same message, and a day's comes with a retryDelay of seconds too."""
    return any("PerDay" in string(each, "quotaId") for group in details(reply, "violations") for each in items(group))


class Gemini(http.Wire):
    name = "Gemini"
    default_url = "https://generativelanguage.googleapis.com"
    variable = "GEMINI_API_KEY"
    optional = {"effort": "thinking", "schema": "schema"}

    def route(self) -> str:
        return f"/v1beta/models/{quote(self.model.removeprefix('models/'), safe='')}:generateContent"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def body(self, request: Request, without: frozenset[str]) -> Json:
        config: Json = {"maxOutputTokens": request.max_tokens, "responseMimeType": "application/json"}
        if "schema" not in without:
            config["responseJsonSchema"] = request.schema
        if thinks(self.model) and "effort" not in without:
            config["thinkingConfig"] = {"thinkingLevel": "LOW"}
        return {
            "systemInstruction": {"parts": [{"text": request.instructions}]},
            "contents": [{"role": "user", "parts": [{"text": request.text}]}],
            "generationConfig": config,
        }

    def usage(self, body: Any) -> Usage:
        used = dig(body, "usageMetadata")
        return Usage(count(used, "promptTokenCount"), count(used, "candidatesTokenCount", "thoughtsTokenCount"))

    def read(self, body: Any) -> Reading | None:
        if dig(body, "promptFeedback", "blockReason"):
            return Reading("", http.DECLINED)
        if dig(body, "candidates") is None and dig(body, "usageMetadata") is None:
            return None
        first = dig(body, "candidates", 0)
        text = "".join(string(part, "text") for part in items(first, "content", "parts") if not dig(part, "thought"))
        return Reading(text, ENDINGS.get(string(first, "finishReason"), http.MALFORMED))

    def judge(self, reply: Reply) -> Verdict:
        if is_day_spent(reply):
            return DAY_SPENT
        if any(string(each).startswith("API_KEY") for each in details(reply, "reason")) or (
            reply.status == 400 and reply.says("API key")
        ):
            return http.BAD_KEY
        return http.BARRED if dig(reply.error, "status") == "FAILED_PRECONDITION" else super().judge(reply)

    def wait(self, reply: Reply) -> float | None:
        if is_day_spent(reply):
            return (QUOTA_RESET - time.time()) % remote.DAY
        return remote.delay(string(details(reply, "retryDelay"), 0).removesuffix("s")) or super().wait(reply)
