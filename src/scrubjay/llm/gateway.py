"""Every call to a language model goes through here, and so past the pause and the ledger."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import lru_cache

from scrubjay import remote
from scrubjay.home import Home
from scrubjay.llm import forms
from scrubjay.llm.borrowed import ABSENT, BARRED, Barred, Lenders
from scrubjay.llm.call import Busy, CallFailed, Provider, Refused, Request, Usage
from scrubjay.llm.forms import Form
from scrubjay.llm.pause import Pause, Stamp
from scrubjay.llm.wire import connect
from scrubjay.llm.wire.models import DEFAULT_MODELS, successor
from scrubjay.settings import Settings
from scrubjay.store import Store
from scrubjay.store.spending import Account

# On the high side for prose and code, so that the limit is rather met early than passed.
BYTES_PER_TOKEN = 3
# A local model may first have to be loaded, and the user's own may be a large one.
SLOW_SECONDS = 120
# Each holds one of the worker's threads, which saves and recalls need too.
AT_ONCE = 4
SPENT = "Today's aiDailyTokenLimit of {:,} is used up. Work goes on tomorrow, or when you raise it."

# A provider learns which options its server refuses.
connected = lru_cache(maxsize=4)(connect)


@dataclass(frozen=True)
class ModelStatus:
    provider: str
    model: str
    calls_today: int
    tokens_today: int
    daily_limit: int
    pending: int
    """Turns that are still to be compressed."""
    given_up: int
    given_up_because: str | None
    paused: str | None
    """Why no call is being made."""
    paused_until: datetime | None


class Gateway:
    def __init__(self, store: Store, home: Home) -> None:
        self._store, self._home = store, home
        self._slots = threading.BoundedSemaphore(AT_ONCE)
        self.lenders = Lenders()

    def ask(self, settings: Settings, request: Request, form: type[Form], seconds: float | None = None) -> Form:
        """`seconds` is for a caller who is waiting. Raises a `CallFailed`."""
        if (pause := self.pause(settings)).holds:
            raise Busy(pause.reason)
        if settings.ai_provider == "opencode" and not self.lenders.await_window(request.project):
            raise Busy(ABSENT)
        if not self._slots.acquire(blocking=False):
            raise Busy("The model is busy with other questions. Try again.")
        try:
            return self._ask(settings, request, form, min(seconds or float("inf"), timeout_of(settings)))
        finally:
            self._slots.release()

    def pause(self, settings: Settings) -> Pause:
        return Pause.of(self._store, self._stamp(settings))

    def resume(self, settings: Settings) -> None:
        """The user may have added credit. A wait that the provider asked for is still kept."""
        if not (pause := self.pause(settings)).was_asked_for:
            Pause(stamp=pause.stamp).keep(self._store)

    def open_to(self, settings: Settings) -> list[int] | None:
        """The projects whose jobs can be done now. None is all of them."""
        if not settings.ai_provider or self.pause(settings).holds:
            return []
        return self.lenders.projects(settings.ai_model) if settings.ai_provider == "opencode" else None

    def trouble(self, settings: Settings) -> str | None:
        """What only the user can mend."""
        if settings.ai_provider == "opencode" and self.lenders.barred(settings.ai_model):
            return BARRED
        return pause.reason if (pause := self.pause(settings)).holds and pause.needs_user else None

    def status(self, settings: Settings) -> ModelStatus | None:
        if not settings.ai_provider:
            return None
        pause, account = self.pause(settings), account_of(settings)
        absent = ABSENT if self.open_to(settings) == [] else None
        paused = (pause.reason, pause.until) if pause.holds else (self.trouble(settings) or absent, None)
        spent = *self._store.spending.on(account.day), settings.ai_daily_token_limit
        return ModelStatus(account.provider, account.model, *spent, *self._store.errands.backlog(), *paused)

    def _ask(self, settings: Settings, request: Request, form: type[Form], seconds: float) -> Form:
        account, reserved = account_of(settings), Usage(tokens_of(request), request.max_tokens)
        stamp, used = self._stamp(settings), None
        self._reserve(settings, account, reserved)
        try:
            try:
                answer = self._provider(settings).ask(request, seconds)
            except CallFailed as failure:
                used = failure.usage
                raise
            used = answer.usage or Usage(reserved.tokens_in, len(answer.text.encode()) // BYTES_PER_TOKEN)
            result = forms.read(form, answer.text)
        except CallFailed as failure:
            if not isinstance(failure, Refused | Barred):
                Pause.of(self._store, stamp).after(failure).keep(self._store)
            raise
        finally:
            if used is not None:
                self._store.spending.adjust(account, used[0] - reserved[0], used[1] - reserved[1])
        if not ((pause := Pause.of(self._store, stamp)).has_answered or pause.holds):
            Pause(stamp=stamp, has_answered=True).keep(self._store)
        return result

    def _reserve(self, settings: Settings, account: Account, tokens: Usage) -> None:
        if not self._store.spending.reserve(account, *tokens, limit := settings.ai_daily_token_limit):
            midnight = datetime.combine(datetime.now().astimezone().date() + timedelta(1), time()).astimezone()
            Pause(stamp=self._stamp(settings), until=midnight, reason=SPENT.format(limit)).keep(self._store)
            raise Busy(SPENT.format(limit))

    def _provider(self, settings: Settings) -> Provider:
        if (name := settings.ai_provider or "") == "opencode":
            return self.lenders.of_model(settings.ai_model)
        return connected(name, settings.ai_model, settings.ai_base_url, self._home.key_of(name))

    def _stamp(self, settings: Settings) -> Stamp:
        name = settings.ai_provider or ""
        server: list[object] = [
            name,
            settings.ai_model,
            settings.ai_base_url,
            os.environ.get(f"{name.upper()}_API_KEY"),
        ]
        with suppress(OSError):
            server.append(self._home.key_of(name).read_bytes())
        # A server with OpenAI's API may take another provider's key.
        key = os.environ.get(remote.key_variable(settings.ai_base_url or ""))
        rest = [timeout_of(settings), settings.ai_daily_token_limit, key]
        return Stamp(*(hashlib.blake2b(repr(each).encode(), digest_size=4).hexdigest() for each in (server, rest)))


def tokens_of(request: Request) -> int:
    return len((request.instructions + request.text).encode()) // BYTES_PER_TOKEN


def model_of(settings: Settings) -> str:
    return settings.ai_model or DEFAULT_MODELS.get(settings.ai_provider or "", "OpenCode's own")


def account_of(settings: Settings) -> Account:
    return Account(datetime.now().astimezone().date().isoformat(), settings.ai_provider or "", model_of(settings))


def timeout_of(settings: Settings) -> float:
    is_slow = settings.ai_provider in ("ollama", "opencode") or remote.is_local(settings.ai_base_url or "")
    is_set = "ai_compression_timeout_ms" in settings.model_fields_set
    return SLOW_SECONDS if is_slow and not is_set else settings.ai_compression_timeout_ms / 1000


def model_warnings(settings: Settings) -> Iterator[str]:
    provider, model = settings.ai_provider, settings.ai_model
    if provider and model and (new := successor(provider, model)):
        yield f"aiModel {model!r} has been retired, or is about to be. Its successor is {new!r}."
    if provider == "opencode" and model and "/" not in model:
        yield f"aiModel {model!r} is ignored. Write it as `opencode models` does: provider/model."
