"""One bounded exchange, and what its failures mean for any provider."""

import json
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple
from urllib.parse import urlsplit

from scrubjay import remote
from scrubjay.llm.call import Answer, BadReply, Busy, CallFailed, Paused, Refused, Request, Usage

if TYPE_CHECKING:
    from ssl import SSLContext

MAX_BYTES = 2**21

Json = dict[str, Any]
Verdict = tuple[type[CallFailed], str]

BUSY = Busy, "is overloaded or down. The work waits; if this lasts, change aiModel."
LIMITED = Busy, "is limiting requests. The work waits; if this lasts, raise your plan's limits."
FOREIGN = Busy, "sent something other than its API's reply, perhaps a notice. Check your quota and aiBaseUrl."
UNREACHABLE = Busy, "cannot be reached. Check that it is up, and your network, proxy and aiBaseUrl."
DROPPED = Busy, "broke off its reply. The work waits; if this lasts, check your network and proxy."
BAD_URL = Paused, "cannot be called at that address. Check that aiBaseUrl and any proxy are whole http(s) URLs."
MOVED = Paused, "redirects, and a key never follows a redirect. Set aiBaseUrl to the final address."
NO_KEY = Paused, "needs a key. {key} Over plain http to another machine, only the file is used."
ODD_KEY = Paused, "needs a key that is one line of plain ASCII, in a file that you can read. {key}"
BAD_KEY = Paused, "refused the key, or does not let it use {model}. {key}"
NO_CREDIT = Paused, "says that the credit or the spending limit is used up. Add credit, or raise the limit."
NO_MODEL = Paused, "does not offer {model}. Check aiModel and aiBaseUrl."
BARRED = Paused, "will not serve this account for now. Check its standing, billing and region with the provider."
LATE = BadReply, "did not answer in time. If this repeats, set aiModel to a faster model."
HUGE = BadReply, "sent a reply that is too large to read. If this repeats, change aiModel."
EMPTY = BadReply, "gave an empty answer. If this repeats, change aiModel."
CUT_OFF = BadReply, "cut its answer off. If this repeats, set aiModel to a model that thinks less."
MALFORMED = BadReply, "did not finish a well-formed answer. If this repeats, change aiModel."
REJECTED = BadReply, "rejected the request. If this repeats, check aiModel and aiBaseUrl."
TOO_LONG = Refused, "found the text too long for {model}. Use a model or a server with a larger context."
DECLINED = Refused, "declined this text under its content rules. Another aiModel may take it."

OVERFLOW = r"context.(length|size|window|limit)|prompt is too long|exceeds the maximum number of tokens"
SPENT = r"insufficient_quota|credit.balance|spend_limit|usage.limit|key limit"
UNKNOWN_MODEL = r"model_not_found|not a valid model|invalid model"


def dig(value: Any, *path: str | int) -> Any:
    """None wherever the JSON is not of the shape that was expected."""
    for step in path:
        try:
            value = None if isinstance(value, str) else value[step]
        except (LookupError, TypeError):
            return None
    return value


def string(value: Any, *path: str | int) -> str:
    return found if isinstance(found := dig(value, *path), str) else ""


def items(value: Any, *path: str | int) -> list[Any]:
    return found if isinstance(found := dig(value, *path), list) else []


def count(value: Any, *names: str) -> int:
    return sum(each for name in names if type(each := dig(value, name)) is int and 0 < each < 2**31)


def text_blocks(blocks: list[Any]) -> str:
    return "".join(string(block, "text") for block in blocks if dig(block, "type") == "text")


def messages(instructions: str, text: str) -> list[Json]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": text}]


def closed(schema: Any) -> Any:
    """Strict modes reject an object that allows further properties."""
    if not isinstance(schema, dict):
        return schema
    shut = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return {name: closed(part) for name, part in schema.items()} | shut


@cache
def certificates(trust_env: bool) -> "SSLContext":
    import httpx2

    return httpx2.create_ssl_context(trust_env=trust_env)


class Reply:
    def __init__(self, status: int, headers: Mapping[str, str], raw: bytes) -> None:
        self.headers, self.raw, self.is_ok = headers, raw, 200 <= status < 300
        try:
            self.body = json.loads(raw.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            self.body = None
        self.error = dig(self.body, "error") or dig(self.body, 0, "error") or dig(self.body, "choices", 0, "error")
        inner = count(self.error, "code")
        self.status = inner if self.is_ok and 400 <= inner < 600 else status

    def says(self, pattern: str) -> bool:
        error = self.error or self.body
        paths = [(), ("message",), ("code",), ("type",), ("param",), ("details", "error_code"), ("metadata", "raw")]
        return any(re.search(pattern, string(error, *path), re.IGNORECASE) for path in paths)


class Reading(NamedTuple):
    text: str
    fault: Verdict | None = None


class Exchange:
    """It runs in a thread, as httpx2's time-outs cover neither a name look-up nor a server that drips bytes."""

    def __init__(self, url: str, headers: dict[str, str], body: Json, deadline: float) -> None:
        self._url, self._deadline = url, deadline
        self._headers = {"content-type": "application/json", **headers}
        self._content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        self.is_sent = False

    def run(self) -> Reply | Verdict:
        outcome: SimpleQueue[Reply | Verdict] = SimpleQueue()
        with suppress(Empty, TimeoutError):
            threading.Thread(target=lambda: outcome.put(self._attempt()), name="model-call", daemon=True).start()
            return outcome.get(timeout=self._left())
        return LATE if self.is_sent else UNREACHABLE

    def _left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def _trace(self, event: str, info: Json) -> None:
        if event.endswith("send_request_headers.started") and info["request"].method == b"POST":
            # Once the caller has given up, nothing that costs money may go out.
            self._left()
            self.is_sent = True

    def _attempt(self) -> Reply | Verdict:
        import httpx2

        trust_env = not remote.is_local(self._url)
        # These errors may quote the server, so none is passed on, even as a cause.
        try:
            with (
                httpx2.Client(verify=certificates(trust_env), trust_env=trust_env, timeout=self._left()) as client,
                client.stream(
                    "POST",
                    self._url,
                    headers=self._headers,
                    content=self._content,
                    follow_redirects=False,
                    extensions={"trace": self._trace},
                ) as response,
            ):
                raw = bytearray()
                for chunk in response.iter_bytes():
                    self._left()
                    raw += chunk
                    if len(raw) > MAX_BYTES:
                        return HUGE
                return Reply(response.status_code, response.headers, bytes(raw))
        except (TimeoutError, httpx2.TimeoutException):
            return LATE if self.is_sent else UNREACHABLE
        # ImportError is a SOCKS proxy, which needs a further package.
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, ValueError, ImportError):
            return BAD_URL
        except (httpx2.HTTPError, OSError):
            return DROPPED if self.is_sent else UNREACHABLE


class Wire(ABC):
    name: ClassVar[str]
    default_url: ClassVar[str]
    optional: ClassVar[dict[str, str]] = {}
    """What a request can do without, in order, and the complaint that drops each."""
    variable: str | None = None
    needs_key = True

    def __init__(self, model: str, base_url: str | None, key_file: Path) -> None:
        self.model, self._base_url, self._key_file = model, base_url or self.default_url, key_file
        self._dropped: frozenset[str] = frozenset()

    @abstractmethod
    def route(self) -> str: ...

    @abstractmethod
    def body(self, request: Request, without: frozenset[str]) -> Json: ...

    @abstractmethod
    def usage(self, body: Any) -> Usage: ...

    @abstractmethod
    def read(self, body: Any) -> Reading | None:
        """None if this is not the provider's JSON."""

    def headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def wait(self, reply: Reply) -> float | None:
        return remote.retry_after(reply.headers)

    def ask(self, request: Request, seconds: float) -> Answer:
        deadline, url, without = time.monotonic() + seconds, self._url(), self._dropped
        headers = self.headers(self._key(url))
        while True:
            exchange = Exchange(url, headers, self.body(request, without), deadline)
            if not isinstance(reply := exchange.run(), Reply):
                raise self._failure(reply, None if exchange.is_sent else Usage())
            if not (part := self._unwanted(reply, without)):
                break
            without |= {part}
        # Only what helped is remembered: a complaint may just be quoting the text.
        if reply.status == 200:
            self._dropped = without
        return self.answer(reply)

    def answer(self, reply: Reply) -> Answer:
        usage = told if any(told := self.usage(reply.body)) else None
        if reply.error or not reply.is_ok:
            may_cost = reply.is_ok or reply.status in (504, 524)
            raise self._failure(self._verdict(reply), usage if usage or may_cost else Usage(), reply)
        if (reading := self.read(reply.body)) is None:
            may_cost = reply.raw.lstrip().startswith((b"{", b"data:", b"event:"))
            raise self._failure(FOREIGN, usage if may_cost else Usage(), reply)
        if reading.fault or not reading.text.strip():
            raise self._failure(reading.fault or EMPTY, usage, reply)
        return Answer(reading.text.encode(errors="replace").decode(), usage)

    def judge(self, reply: Reply) -> Verdict:
        status = reply.status
        if 300 <= status < 400:
            return MOVED
        if status == 402 or (status < 500 and reply.says(SPENT)):
            return LIMITED if status == 402 and self.wait(reply) is not None else NO_CREDIT
        if status == 429:
            return LIMITED
        if status == 413 or reply.says(OVERFLOW):
            return TOO_LONG
        if status in (401, 403):
            return BAD_KEY
        if status in (404, 405, 410) or reply.says(UNKNOWN_MODEL):
            return NO_MODEL
        if status in (400, 422):
            return REJECTED
        return BARRED if 400 < status < 499 and status not in (408, 409, 424, 425) else BUSY

    def _verdict(self, reply: Reply) -> Verdict:
        verdict, hint = self.judge(reply), reply.headers.get("x-should-retry")
        if verdict[0] is Busy:
            return BARRED if hint == "false" else verdict
        return BUSY if hint == "true" and verdict != NO_CREDIT else verdict

    def _unwanted(self, reply: Reply, without: frozenset[str]) -> str | None:
        # After a 200 the first try may have been charged for, and the caller counts only one.
        if reply.is_ok or reply.status not in (400, 404, 413, 422, 500, 501):
            return None
        return next((part for part, words in self.optional.items() if part not in without and reply.says(words)), None)

    def _url(self) -> str:
        """The base URL may already hold the start of the route, or all of it."""
        with suppress(ValueError):
            parts, route = urlsplit(self._base_url.strip()), self.route()
            if parts.scheme in ("http", "https") and parts.hostname:
                path = parts.path.rstrip("/")
                starts = (route[: step.end()] for step in re.finditer("/[^/]+", route))
                path = path.removesuffix(max(filter(path.endswith, starts), key=len, default=""))
                return parts._replace(path=path + route).geturl()
        raise self._failure(BAD_URL, Usage())

    def _key(self, url: str) -> str:
        key = remote.read_key(self._key_file, self.variable, url)
        if key is None or (self.needs_key and not key):
            raise self._failure(ODD_KEY if key is None else NO_KEY, Usage())
        return key

    def _failure(self, verdict: Verdict, usage: Usage | None, reply: Reply | None = None) -> CallFailed:
        kind, words = verdict
        key = f"Put the key in {self._key_file}" + (f", or in {self.variable}." if self.variable else ".")
        status = f" (HTTP {reply.status})" if reply and reply.status != 200 else ""
        reason = f"{self.name}{status} {words.format(model=self.model, key=key)}"
        return kind(reason, usage, self.wait(reply) if reply else None)
