import json
import logging
import subprocess
import sys
import time
import traceback
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llm.failures import error, reply
from llm.standin import FAILURES, SAID, USAGE, Failure, StandIn

from scrubjay import remote
from scrubjay.errors import BadSettings
from scrubjay.llm.call import Answer, BadReply, Busy, CallFailed, Paused, Request
from scrubjay.llm.wire import connect
from scrubjay.llm.wire.http import Reply
from scrubjay.llm.wire.models import DEFAULT_MODELS, successor
from scrubjay.remote import DAY, retry_after

KEY = "key-of-the-user"
NOTE = {"type": "object", "properties": {"type": {"type": "string", "enum": ["fix"]}}, "required": ["type"]}
SCHEMA = {"type": "object", "properties": {"notes": {"type": "array", "items": NOTE}}, "required": ["notes"]}
REQUEST = Request("Take notes.", "Größe → 大小", SCHEMA, 500)
HOSTED = ["gemini", "anthropic", "openrouter"]
every = pytest.mark.parametrize("provider", FAILURES)


def only(*providers):
    return pytest.mark.parametrize("provider", providers)


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for provider in FAILURES:
        monkeypatch.delenv(f"{provider.upper()}_API_KEY", raising=False)


@pytest.fixture
def key_file(tmp_path):
    (file := tmp_path / "ai.key").write_text(KEY)
    return file


@pytest.fixture
def server(provider):
    with StandIn(provider) as server:
        yield server


@pytest.fixture
def wire(provider, server, key_file):
    return connect(provider, None, server.url, key_file)


@every
def test_an_answer_comes_without_its_thinking_but_with_the_cost_of_it(provider, server, wire):
    server.key, server.answer = KEY, lambda instructions, text: f"{instructions}|{text}"
    assert wire.ask(REQUEST, 10) == Answer("Take notes.|Größe → 大小", USAGE)
    (seen,) = server.requests
    assert wire.model == DEFAULT_MODELS[provider] and wire.model in seen.path + str(seen.body)
    assert "'enum': ['fix']" in str(seen.body) and KEY not in seen.path + str(seen.body)
    assert not server.invalid


@every
def test_each_failure_has_its_outcome_and_quotes_nothing(provider, server, key_file, caplog):
    caplog.set_level(logging.DEBUG)
    connect(provider, None, server.url, key_file).ask(REQUEST, 10)
    for name, failure in FAILURES[provider].items():
        seconds = 0.3 if name in ("hang", "drip", "drip_headers") else 10
        server.requests.clear()
        # Ollama is asked once more, with a larger window.
        server.next(*[name] * (calls := 2 if (provider, name) == ("ollama", "too_long") else 1))
        start = time.monotonic()
        with pytest.raises(CallFailed) as caught:
            connect(provider, None, server.url, key_file).ask(REQUEST, seconds)
        raised = caught.value
        assert time.monotonic() - start < seconds + 0.5, name
        assert (type(raised).__name__, raised.usage, len(server.requests)) == (failure.raises, failure.usage, calls), (
            name
        )
        if failure.wait == "reset":
            assert (time.time() + raised.wait) % DAY == pytest.approx(8 * 3600, abs=5)
        else:
            assert raised.wait == (failure.wait and pytest.approx(failure.wait, rel=0.05)), name
        shown = "".join(traceback.format_exception(raised)) + caplog.text
        assert SAID not in shown and KEY not in shown and REQUEST.text not in shown, name
        assert ". " in str(raised), name


@pytest.mark.parametrize(
    ("value", "wait"),
    [("0", 0), ("2.5", 2.5), ("-3", 0), ("1e12", DAY), ("inf", None), ("soon", None), ("Sun Nov  6 08:49:37 1994", 0)],
)
def test_odd_waits(value, wait):
    assert retry_after({"retry-after": value}) == wait


@only("openai")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_key_is_read_at_each_call_from_its_file_or_else_the_environment(
    server, wire, key_file, monkeypatch, encoding
):
    monkeypatch.setenv("OPENAI_API_KEY", " inherited\n")
    for saved in (" saved \r\n", "\n"):
        key_file.write_text(saved, encoding)
        wire.ask(REQUEST, 10)
    assert [each.key for each in server.requests] == ["saved", "inherited"]


@only(*HOSTED)
def test_a_missing_key_pauses_before_anything_is_sent(provider, server, wire, key_file, monkeypatch):
    key_file.unlink()
    with pytest.raises(Paused, match=(variable := f"{provider.upper()}_API_KEY")):
        wire.ask(REQUEST, 10)
    monkeypatch.setenv(variable, "inherited")
    wire.ask(REQUEST, 10)
    assert [each.key for each in server.requests] == ["inherited"]


@only("openai", "ollama")
def test_a_server_of_ones_own_needs_no_key(server, wire, key_file):
    key_file.unlink()
    wire.ask(REQUEST, 10)
    assert server.requests[0].key is None


def test_openai_itself_needs_a_key(key_file):
    assert connect("openai", None, None, key_file).needs_key


@only("gemini")
@pytest.mark.parametrize("saved", ["two\nlines", "“curly”"])
def test_a_key_that_cannot_go_in_a_header_pauses(server, wire, key_file, saved):
    key_file.write_text(saved, "utf-8")
    with pytest.raises(Paused, match="one line"):
        wire.ask(REQUEST, 10)


def test_an_inherited_key_is_not_for_plain_http(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    keys = [remote.read_key(tmp_path / "none", "OPENAI_API_KEY", f"{each}://box.invalid") for each in ("http", "https")]
    assert keys == ["", KEY]


@only("openai")
def test_neither_a_redirect_nor_a_proxy_gets_the_key(server, wire, monkeypatch):
    with StandIn("openai") as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.next(Failure("Paused", 307, headers={"Location": f"{other.url}/chat/completions"}))
        with pytest.raises(Paused, match="redirect"):
            wire.ask(REQUEST, 10)
    assert not other.requests


def test_a_server_that_is_down_costs_nothing(key_file):
    with StandIn("ollama") as server:
        pass
    with pytest.raises(Busy, match="cannot be reached") as caught:
        connect("ollama", None, server.url, key_file).ask(REQUEST, 10)
    assert caught.value.usage == (0, 0)


@only("ollama")
def test_nothing_is_sent_once_the_time_is_up(server, wire):
    with pytest.raises(Busy):
        wire.ask(REQUEST, 0)
    wire.ask(REQUEST, 10)
    assert len(server.requests) == 1


@pytest.mark.parametrize("url", ["no-scheme/v1", "http://[", "http://", "http://127.0.0.1:port"])
def test_a_malformed_address_pauses(key_file, url):
    with pytest.raises(Paused, match="aiBaseUrl"):
        connect("openai", None, url, key_file).ask(REQUEST, 10)


@pytest.mark.parametrize(
    ("provider", "tail"),
    [
        ("gemini", "/v1beta/"),
        ("anthropic", "/v1"),
        ("openai", "/chat/completions"),
        ("ollama", "/v1/"),
        ("ollama", "/api"),
    ],
)
def test_a_base_url_may_hold_part_of_the_route(provider, server, key_file, tail):
    assert connect(provider, None, server.url + tail, key_file).ask(REQUEST, 10).text == "{}"


@pytest.mark.parametrize(
    ("provider", "lacks", "form"),
    [
        ("openai", {"max_tokens"}, "json_schema"),
        ("openai", {"max_tokens", "json_schema"}, "json_object"),
        ("openai", {"json_schema", "json_object"}, None),
        ("openrouter", {"json_schema"}, "json_object"),
    ],
)
def test_fall_backs_are_remembered(server, wire, lacks, form):
    server.lacks = lacks
    assert wire.ask(REQUEST, 10) == wire.ask(REQUEST, 10)
    assert len(server.requests) == len(lacks) + 2 and not server.invalid
    assert server.requests[-1].body.get("response_format", {}).get("type") == form


@only("openai")
def test_a_fall_back_that_did_not_help_is_forgotten(server, wire):
    server.next(*[Failure("BadReply", 400, error("openai", 400, "Your text says response_format."))] * 3)
    with pytest.raises(BadReply):
        wire.ask(REQUEST, 10)
    wire.ask(REQUEST, 10)
    assert server.requests[-1].body == server.requests[0].body


@pytest.mark.parametrize(
    ("provider", "model", "is_low"),
    [
        ("anthropic", None, True),
        ("anthropic", "claude-haiku-4-5-20251001", False),
        ("gemini", None, False),
        ("gemini", "models/gemini-3.8-flash", True),
        ("openrouter", None, True),
        ("openai", "qwen3", False),
    ],
)
def test_only_a_model_that_thinks_unasked_is_told_to_think_less(provider, server, key_file, model, is_low):
    connect(provider, model, server.url, key_file).ask(REQUEST, 10)
    assert ("'low'" in str(server.requests[0].body).lower()) == is_low and not server.invalid


@only("ollama")
def test_ollama_reads_all_of_a_long_text_and_its_window_never_shrinks(server, wire):
    texts = ["short", "word " * 5000, "7" * 20_000, "short"]
    for text in texts:
        wire.ask(replace(REQUEST, text=text), 10)
    assert [each.text for each in server.requests] == texts
    assert [each.body["options"]["num_ctx"] for each in server.requests] == [8192, 16384, 32768, 32768]


@only("anthropic")
def test_half_a_character_passes_neither_way(server, wire):
    server.answer = lambda instructions, text: f"{text}\ud83d"
    assert wire.ask(replace(REQUEST, text="a\udc00"), 10).text == "a??"


def test_retired_models_name_a_living_successor():
    retired = {
        "gemini": "gemini-2.0-flash",
        "anthropic": "claude-sonnet-4-20250514",
        "openrouter": "anthropic/claude-haiku",
        "openai": "gpt-4.1-nano",
    }
    for provider, model in retired.items():
        assert (new := successor(provider, model)) and not successor(provider, new)
    living = [*DEFAULT_MODELS.items(), ("anthropic", "claude-haiku-4-5-20251001"), ("opencode", "any")]
    assert not any(successor(*each) for each in living)


def test_an_unknown_provider_is_a_bad_setting(key_file):
    with pytest.raises(BadSettings, match="aiProvider"):
        connect("bard", None, None, key_file)


def test_connecting_stays_light():
    script = (
        "import sys, scrubjay.llm.wire as w; [w.connect(p, None, None, None) for p in w.WIRES]; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"httpx2", "pydantic", "numpy", "ssl"} & set(loaded)


def spoiled(value, random):
    if random.random() < 0.12:
        return random.choice([None, True, -1, 429, 10**30, float("nan"), "", "\ud800", [], [[]], {}, {"0": {}}])
    if isinstance(value, dict):
        return {name: spoiled(part, random) for name, part in value.items() if random.random() < 0.95}
    return [spoiled(part, random) for part in value] if isinstance(value, list) else value


@every
@settings(max_examples=15)
@given(random=st.randoms(use_true_random=True))
def test_any_reply_is_an_answer_or_one_of_our_failures(provider, key_file, random):
    wire = connect(provider, None, None, key_file)
    good = [Failure("Answer", 200, reply(provider, "{}"))] * 20
    for sample in [*good, *(each for each in FAILURES[provider].values() if isinstance(each.body, dict))]:
        raw = json.dumps(spoiled(sample.body, random)).encode()
        raw = random.choice([raw] * 8 + [raw[: random.randrange(len(raw))], random.randbytes(9), b"[" * 5000])
        try:
            outcome = wire.answer(Reply(sample.status, {}, raw))
            assert sample.status == 200 and outcome.text.strip().encode()
        except CallFailed as failure:
            outcome = failure
            assert SAID not in str(failure) and 0 <= (failure.wait or 0) <= DAY
        assert all(type(tokens) is int and 0 <= tokens < 2**33 for tokens in outcome.usage or ())
