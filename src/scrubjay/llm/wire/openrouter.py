from scrubjay.llm.call import Request
from scrubjay.llm.wire import http
from scrubjay.llm.wire.http import Json, Reply, Verdict, dig
from scrubjay.llm.wire.openai import FORMAT, Chat

NO_ROUTE = f"{FORMAT}|requested parameters"


class OpenRouter(Chat):
    name = "OpenRouter"
    default_url = "https://openrouter.ai/api/v1"
    variable = "OPENROUTER_API_KEY"
    optional = {"effort": "reasoning", "json_schema": NO_ROUTE, "json_object": NO_ROUTE}
    low_effort = {"reasoning": {"effort": "low"}}

    def body(self, request: Request, without: frozenset[str]) -> Json:
        body = super().body(request, without)
        return body | {"provider": {"require_parameters": True}} if "response_format" in body else body

    def judge(self, reply: Reply) -> Verdict:
        # A 403 is also a key that is over its limit or not allowed, which is no fault of this text.
        is_flagged = any(dig(reply.error, "metadata", name) for name in ("reasons", "flagged_input", "patterns"))
        if reply.status == 403 and (is_flagged or reply.says("moderation|flagged|request blocked")):
            return http.DECLINED
        return super().judge(reply)
