"""A loopback server that speaks each provider's format. Standard library only.

with StandIn("gemini") as server:
    server.answer = lambda instructions, text: '{"title": "x"}'
    server.next("overloaded", "empty")
    connect("gemini", None, server.url, key_file)
"""

import json
import re
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from llm.failures import FAILURES, SAID, USAGE, Failure, error, reply

__all__ = ["FAILURES", "SAID", "USAGE", "Failure", "StandIn"]

BASES = {"openai": "/v1", "openrouter": "/api/v1"}
PATHS = {
    "gemini": r"/v1beta/models/[\w.-]+:generateContent",
    "anthropic": "/v1/messages",
    "openai": "/v1/chat/completions",
    "openrouter": "/api/v1/chat/completions",
    "ollama": "/api/chat",
}


class Seen(NamedTuple):
    instructions: str
    text: str
    key: str | None
    path: str
    body: dict


class Invalid(Exception):
    pass


def need(condition, complaint):
    if not condition:
        raise Invalid(complaint)


def fields(value, required, optional=""):
    need(not (missing := set(required.split()) - set(value)), f"missing {missing}")
    need(not (unknown := set(value) - {*required.split(), *optional.split()}), f"unknown {unknown}")


def positive(number):
    need(type(number) is int and number > 0, "the token limit must be a positive integer")


def strict(schema):
    need(not {"maxItems", "maxLength", "minLength"} & set(schema), "unsupported keyword in the schema")
    if schema.get("type") == "object":
        need(schema.get("additionalProperties") is False, "json_schema: additionalProperties must be false")
        need(set(schema["required"]) == set(schema["properties"]), "json_schema: every property must be required")
    for part in [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), schema.get("items")]:
        if part:
            strict(part)


def turns(messages, *roles):
    need([each["role"] for each in messages] == list(roles), f"roles must be {roles}")
    need(all(each["content"].strip() for each in messages), "a message is empty")
    return [each["content"] for each in messages]


def gemini(body, headers):
    fields(body, "contents systemInstruction generationConfig")
    config, (content,) = body["generationConfig"], body["contents"]
    fields(config, "maxOutputTokens responseMimeType", "responseJsonSchema thinkingConfig")
    positive(config["maxOutputTokens"])
    need(config["responseMimeType"] == "application/json" and content["role"] == "user", "bad value")
    need(config.get("thinkingConfig", {}).get("thinkingLevel", "LOW") in ("LOW", "MEDIUM", "HIGH"), "bad level")
    return body["systemInstruction"]["parts"][0]["text"], content["parts"][0]["text"]


def anthropic(body, headers):
    need(headers["anthropic-version"] in ("2023-06-01", "2026-10-21"), "anthropic-version is required")
    fields(body, "model max_tokens messages system", "output_config")
    positive(body["max_tokens"])
    fields(config := body.get("output_config", {}), "", "format effort")
    need("effort" not in config or "haiku-4" not in body["model"], "this model has no effort parameter")
    if "format" in config:
        fields(config["format"], "type schema")
        need(config["format"]["type"] == "json_schema", "bad type")
        strict(config["format"]["schema"])
    return body["system"], *turns(body["messages"], "user")


def chat(body, extras):
    fields(body, "model messages", f"stream max_tokens max_completion_tokens response_format {extras}")
    need(not body.get("stream") and ("max_tokens" in body) != ("max_completion_tokens" in body), "bad value")
    positive(body.get("max_tokens", body.get("max_completion_tokens")))
    said, form = turns(body["messages"], "system", "user"), body.get("response_format", {"type": "text"})
    fields(form, "type json_schema" if form["type"] == "json_schema" else "type")
    if form["type"] == "json_schema":
        fields(form["json_schema"], "name schema strict")
        strict(form["json_schema"]["schema"])
    need(form["type"] != "json_object" or "json" in "".join(said).lower(), "a message must say JSON")
    return said


def ollama(body, headers):
    fields(body, "model messages stream format options", "think truncate shift keep_alive")
    need(body["stream"] is False and isinstance(body["format"], dict), "bad value")
    positive(body["options"]["num_predict"])
    said = turns(body["messages"], "system", "user")
    # A digit is a token, as in many vocabularies.
    tokens = sum(1 if char.isdigit() else 0.25 for char in "".join(said))
    if tokens > (window := body["options"].get("num_ctx", 4096)):
        need(body.get("truncate", True), "the input length exceeds the context length")
        return "", said[1][-window:]
    return said


CHECKS = {
    "gemini": gemini,
    "anthropic": anthropic,
    "openai": lambda body, headers: chat(body, "reasoning_effort"),
    "openrouter": lambda body, headers: chat(body, "reasoning provider"),
    "ollama": ollama,
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        outcome = self.server.standin.respond(
            self.path, self.headers, self.rfile.read(int(self.headers["content-length"]))
        )
        with suppress(OSError):
            self.send(outcome, self.server.standin.closing)

    def send(self, outcome, closing):
        if outcome.act == "hang":
            closing.wait()
            return
        if outcome.act == "drip_headers":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nx-padding: ")
        else:
            data = outcome.body if isinstance(outcome.body, bytes) else json.dumps(outcome.body).encode()
            self.send_response(outcome.status)
            for name, value in {"content-type": "application/json", **outcome.headers}.items():
                self.send_header(name, value() if callable(value) else value)
            if outcome.act in (None, "drop"):
                self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[:-1] if outcome.act == "drop" else data)
        while outcome.act == "flood" and not closing.is_set():
            self.wfile.write(b" " * 65536)
        while outcome.act in ("drip", "drip_headers") and not closing.wait(0.02):
            self.wfile.write(b" ")


class StandIn:
    def __init__(self, provider):
        self.provider = provider
        self.answer = lambda instructions, text: "{}"
        self.requests = []
        """Those that were well-formed, whatever they were answered with."""
        self.invalid = []
        """Why each of the others got a 400."""
        self.key = None
        """If set, no other is accepted. Otherwise any is, but the hosted providers need one."""
        self.lacks = set()
        """Any of "json_schema", "json_object" and "max_tokens", for openai and openrouter."""
        self.closing, self._script = threading.Event(), deque()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{BASES.get(self.provider, '')}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *failure):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def next(self, *failures):
        """One for each coming request: a name in FAILURES, a Failure, or "ok" for the usual answer."""
        table = FAILURES[self.provider] | {"ok": None}
        self._script.extend(table[each] if isinstance(each, str) else each for each in failures)

    def respond(self, path, headers, raw):
        provider = self.provider
        if not re.fullmatch(PATHS[provider], path):
            return Failure("Paused", 404, b"404 page not found")
        try:
            need(headers["content-type"] == "application/json", "the content type must be JSON")
            instructions, text = CHECKS[provider](body := json.loads(raw), headers)
        except (Invalid, ValueError, LookupError, TypeError, AttributeError) as complaint:
            self.invalid.append(repr(complaint))
            return Failure("BadReply", 400, error(provider, 400, repr(complaint)))
        self.requests.append(Seen(instructions, text, key := self._key(headers), path, body))
        if key != self.key if self.key else not key and provider not in ("openai", "ollama"):
            return FAILURES[provider]["bad_key"]
        scripted = self._lack(body) or (self._script.popleft() if self._script else None)
        return scripted or Failure("Answer", 200, reply(provider, self.answer(instructions, text)))

    def _key(self, headers):
        if name := {"gemini": "x-goog-api-key", "anthropic": "x-api-key"}.get(self.provider):
            return headers[name]
        scheme, _, key = headers.get("authorization", "").partition(" ")
        return key if scheme == "Bearer" else None

    def _lack(self, body):
        if "max_tokens" in self.lacks and "max_tokens" in body:
            status, words = 400, "This model takes 'max_completion_tokens', not 'max_tokens'."
        elif body.get("response_format", {}).get("type") not in self.lacks:
            return None
        elif self.provider == "openrouter":
            status, words = 404, "No endpoints found that can handle the requested parameters."
        else:
            status, words = 400, "This model does not support that 'response_format'."
        return Failure("BadReply", status, error(self.provider, status, words))
