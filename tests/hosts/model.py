"""A scripted OpenAI-compatible chat server on loopback that keeps every request."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

from scrubjay.llm.forms import AS_DATA

SUMMARY = "## Objective\n- MOCK-SUMMARY\n\n## Work State\n### Completed\n- none\n\n## Next Move\n1. none"
SUMMARY_ASKS = ("You MUST summarize", "Update the existing checkpoint")
TOO_LONG = {"error": {"code": "context_length_exceeded", "message": "Your input exceeds the context window."}}


@dataclass(frozen=True)
class Step:
    """One answer of the model's."""

    text: str = ""
    tool: str | None = None
    arguments: dict | None = None
    fills_context: bool = False
    """Reports so many tokens that the host compacts."""
    overflows: bool = False
    """Refuses the request as too long."""
    status: int = 200
    held_until: threading.Event | None = None


def say(text):
    return Step(text)


def use(tool, **arguments):
    return Step(tool=tool, arguments=arguments)


class Request:
    def __init__(self, body):
        self.at, self.body = time.perf_counter(), body
        self.tools = body.get("tools", [])
        self.messages = [(message["role"], text_of(message)) for message in body["messages"]]
        self.seen = "\n".join(text for _, text in self.messages)

    @property
    def kind(self):
        if self.messages[-1][1].startswith(SUMMARY_ASKS):
            return "compaction"
        if AS_DATA in self.seen:
            return "borrowed"
        if self.tools:
            return "agent"
        return "compaction" if "summariz" in self.messages[0][1][:200].lower() else "title"

    @property
    def new(self):
        """All since the model last spoke: a prompt with what rides on it, or a tool's result."""
        spoke = max(at for at, (role, _) in enumerate(self.messages) if role in ("system", "assistant"))
        return "\n".join(text for _, text in self.messages[spoke + 1 :])


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def assert_each_extends_the_last(requests):
    for earlier, later in pairwise(requests):
        assert later.tools == earlier.tools
        assert later.messages[: len(earlier.messages)] == earlier.messages


class Model(ThreadingHTTPServer):
    """It answers as a proxy too, and `paths` shows what came that way."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.steps, self.requests, self.paths = [], [], []
        self.borrowed, self.lent = [], say("{}")
        """The requests that memory made through the host, and what each is answered with."""
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def script(self, steps):
        """Each of an agent's requests takes the next step. Returns the list that they will be added to."""
        self.steps, self.requests = list(steps), []
        return self.requests

    def answer(self, request):
        if request.kind == "borrowed":
            self.borrowed.append(request)
            return self.lent
        if request.kind != "agent":
            return say(SUMMARY if request.kind == "compaction" else "Mock title")
        self.requests.append(request)
        return self.steps.pop(0) if self.steps else say("done")


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.server.paths.append(self.path)
        if not self.path.endswith("/chat/completions"):
            self.send_error(404)
            return
        step = self.server.answer(Request(json.loads(self.rfile.read(int(self.headers["content-length"])))))
        if step.held_until:
            step.held_until.wait()
        status = 400 if step.overflows else step.status
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if status == 200 else "application/json")
        self.end_headers()
        error = TOO_LONG if step.overflows else {"error": {"message": step.text}}
        self.wfile.write(("".join(events(step)) if status == 200 else json.dumps(error)).encode())


def events(step):
    yield chunk({"role": "assistant", "content": step.text})
    if step.tool:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        # Every call has the same id, as with some real providers.
        yield chunk({"tool_calls": [{"index": 0, "id": "call_0", "type": "function", "function": function}]})
    used = 99_000 if step.fills_context else 100
    usage = {"prompt_tokens": used, "completion_tokens": 5, "total_tokens": used + 5}
    yield chunk({}, "tool_calls" if step.tool else "stop", usage=usage)
    yield "data: [DONE]\n\n"


def chunk(delta, finish=None, **more):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    data = {"id": "mock", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice], **more}
    return f"data: {json.dumps(data)}\n\n"
