"""What each provider sends, when all is well and when it is not."""

import time
from email.utils import formatdate
from typing import Any, NamedTuple

SAID = "the-provider's-own-words"
USAGE = 100, 30
"""Of every reply. Ten of the thirty are thinking."""
GOOGLE = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}
ANTHROPIC = {401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error"}


class Failure(NamedTuple):
    raises: str
    status: int = 200
    body: Any = b""
    headers: dict = {}
    act: str | None = None
    wait: float | str | None = None
    usage: tuple | None = (0, 0)


def reply(provider, text, ending=None, **more):
    if provider == "gemini":
        parts = [{"text": "Hmm.", "thought": True}, {"text": text[:1]}, {"text": text[1:], "thoughtSignature": "c2ln"}]
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": ending or "STOP"}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20, "thoughtsTokenCount": 10},
        }
    if provider == "anthropic":
        return {
            "type": "message",
            "content": [{"type": "thinking", "thinking": "Hmm.", "signature": "c2ln"}, {"type": "text", "text": text}],
            "stop_reason": ending or "end_turn",
            "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 30},
        }
    message = {"role": "assistant", "content": text, **more}
    if provider == "ollama":
        counts = {"prompt_eval_count": 100, "eval_count": 30}
        return {"message": message | {"thinking": "Hmm."}, "done": True, "done_reason": ending or "stop", **counts}
    return {
        "choices": [{"index": 0, "message": message | {"reasoning": "Hmm."}, "finish_reason": ending or "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 30, "total_tokens": 130},
    }


def error(provider, http_status, words="", /, **more):
    message = f"{words} {SAID}"
    if provider == "ollama":
        return {"error": message}
    own = {
        "gemini": {"code": http_status, "status": GOOGLE.get(http_status, "UNKNOWN")},
        "anthropic": {"type": ANTHROPIC.get(http_status, "invalid_request_error")},
        "openrouter": {"code": http_status},
        "openai": {"type": "invalid_request_error", "param": None, "code": None},
    }[provider]
    return {"error": {"message": message, **own, **more}} | ({"type": "error"} if provider == "anthropic" else {})


def rpc(kind, **fields):
    return {"@type": f"type.googleapis.com/google.rpc.{kind}", **fields}


def quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    return [rpc("QuotaFailure", violations=[violation]), rpc("RetryInfo", retryDelay="45.8s")]


def failures(provider):
    def fail(raises, code_, words="", headers=None, wait=None, **more):
        return Failure(raises, code_, error(provider, code_, words, **more), headers or {}, wait=wait)

    def ends(raises, ending, text='{"title": "Ha', **more):
        return Failure(raises, 200, reply(provider, text, ending, **more), usage=USAGE)

    def inside(raises, body, usage=None):
        return Failure(raises, 200, body, usage=usage)

    def in_a_minute():
        return formatdate(time.time() + 60, usegmt=True)

    common = {
        "hang": Failure("BadReply", act="hang", usage=None),
        "drip": Failure("BadReply", act="drip", usage=None),
        "drip_headers": Failure("BadReply", act="drip_headers", usage=None),
        "huge": Failure("BadReply", act="flood", usage=None),
        "dropped": Failure("Busy", body=reply(provider, "{}"), act="drop", usage=None),
        "overloaded": fail("Busy", 529 if provider == "anthropic" else 503),
        "server_error": fail("Busy", 500),
        "bad_gateway": Failure("Busy", 502, f"<html>{SAID}</html>".encode()),
        "timed_out": fail("Busy", 408),
        "rate_limited": fail("Busy", 429, headers={"Retry-After": "7"}, wait=7),
        "retry_after_ms": fail("Busy", 429, headers={"Retry-After-Ms": "1500", "Retry-After": "2"}, wait=1.5),
        "retry_after_date": fail("Busy", 503, headers={"Retry-After": in_a_minute}, wait=60),
        "retry_after_nonsense": fail("Busy", 429, headers={"Retry-After": "nan"}),
        "notice": Failure("Busy", 200, f"Limit reached. {SAID}".encode(), {"content-type": "text/plain"}),
        "foreign_json": inside("Busy", {"message": f"Limit reached. {SAID}"}),
        "error_in_200": inside("Busy", error(provider, 502)),
        "redirect": Failure("Paused", 307, headers={"Location": "/elsewhere"}),
        "bad_key": fail("Paused", 401),
        "forbidden": fail("Paused", 403),
        "no_model": fail("Paused", 404),
        "bad_request": fail("BadReply", 400),
        "empty": ends("BadReply", None, " \n"),
        "cut_off": ends("BadReply", {"gemini": "MAX_TOKENS", "anthropic": "max_tokens"}.get(provider, "length")),
        "too_large": fail("Refused", 413),
    }
    chat = {
        "refused": ends("Refused", "stop", "", refusal=SAID),
        "filtered": ends("Refused", "content_filter"),
        "too_long": fail("Refused", 400, "Over the maximum context length."),
        "no_choices": inside("BadReply", {"choices": []}),
    }
    blocked = {"promptFeedback": {"blockReason": "OTHER"}, "usageMetadata": {"promptTokenCount": 100}}
    own = {
        "gemini": lambda: {
            "rate_limited": fail("Busy", 429, "Check your billing details.", wait=45.8, details=quota("Minute")),
            "quota": fail("Paused", 429, "Check your billing details.", wait="reset", details=quota("Day")),
            "bad_key": fail("Paused", 400, details=[rpc("ErrorInfo", reason="API_KEY_INVALID")]),
            "region": fail("Paused", 400, status="FAILED_PRECONDITION"),
            "too_long": fail("Refused", 400, "The input exceeds the maximum number of tokens allowed."),
            "all_thinking": ends("BadReply", "MAX_TOKENS", ""),
            "malformed": ends("BadReply", "MALFORMED_RESPONSE"),
            "blocked": inside("Refused", blocked, (100, 0)),
            "refused": ends("Refused", "SAFETY"),
            **{name.lower(): ends("Refused", name) for name in ("RECITATION", "SPII", "PROHIBITED_CONTENT")},
        },
        "anthropic": lambda: {
            "quota": fail("Paused", 429, details={"error_code": "enforced_spend_limit_reached"}),
            "own_limit": fail("Paused", 400, "You have reached your specified API usage limits."),
            "no_credit": fail("Paused", 400, "Your credit balance is too low."),
            "billing": fail("Paused", 402, type="billing_error"),
            "conflict": fail("Busy", 409),
            "should_retry": fail("Busy", 400, headers={"x-should-retry": "true"}),
            "should_not_retry": fail("Paused", 500, headers={"x-should-retry": "false"}),
            "too_long": fail("Refused", 400, "prompt is too long"),
            "window_full": ends("BadReply", "model_context_window_exceeded"),
            "malformed": ends("BadReply", "schema_enforcement_failed"),
            "refused": ends("Refused", "refusal"),
        },
        "openrouter": lambda: {
            **chat,
            "quota": fail("Paused", 402),
            "credit_in_flight": fail("Busy", 402, headers={"Retry-After": "7"}, wait=7),
            "key_limit": fail("Paused", 403, "Key limit exceeded."),
            "moderated": fail("Refused", 403, metadata={"reasons": ["violence"], "flagged_input": SAID}),
            "guardrail": fail("Refused", 403, "Request blocked.", metadata={"patterns": [SAID]}),
            "invalid_model": fail("Paused", 400, "x is not a valid model ID"),
            "quota_in_200": inside("Paused", error(provider, 402)),
            "error_in_choice": inside("Busy", {"choices": [{"message": {"content": "{"}, **error(provider, 502)}]}),
            "ends_in_error": ends("Busy", "error"),
        },
        "openai": lambda: {
            **chat,
            "quota": fail("Paused", 429, type="insufficient_quota", code="insufficient_quota"),
            "spend_limit": fail("Paused", 429, code="project_spend_limit_exceeded"),
            "moderated": fail("Refused", 400, code="content_filter"),
        },
        "ollama": lambda: {
            "too_long": fail("Refused", 400, "the input length exceeds the context length"),
            "no_memory": fail("Paused", 500, "model requires more system memory"),
            "input_cut": inside("BadReply", reply(provider, "{}") | {"prompt_eval_count": 2**20}, (2**20, 30)),
        },
    }
    return common | own[provider]()


FAILURES = {provider: failures(provider) for provider in ("gemini", "anthropic", "openrouter", "openai", "ollama")}
