"""However a call ends, the text stays, and the bill is bounded."""

from datetime import timedelta

import psutil
import pytest
from llm.failures import FAILURES, SAID, USAGE
from models import FACT, PROMPT, REPLY, digest, observation, providing
from serving import serving, settled, start
from support import eventually, history, scrubjay, sql

from scrubjay import Memory
from scrubjay.errors import NotAllowed
from scrubjay.record import now

# That each provider's failures are told apart is tested with the wire formats.
EVERY = [(name, fault) for name, faults in FAILURES.items() for fault, each in faults.items() if not each.act]
NOT_THE_FORM = (
    "{}",
    "[]",
    "null",
    "No news on the login limit.",
    '{"observations": [{"kind"',
    '{"error": "no"}',
    "[" * 5000,
)


def short(answer):
    return str(answer)[:30]


@pytest.fixture
def queue(keyword_memory, tmp_path):
    """Imports so many turns, and asks for them to be compressed."""

    def queue(count=1):
        talk = [{"role": "user", "text": PROMPT}, {"text": REPLY}]
        lines = [{**line, "session": f"s{n}"} for n in range(count) for line in talk]
        keyword_memory.import_from("jsonl", history(tmp_path / "chat.jsonl", *lines))
        assert keyword_memory.compress(dry_run=False).turns == count

    return queue


@pytest.fixture
def worked(keyword_memory):
    def worked():
        keyword_memory.catch_up()
        assert REPLY in [hit.record.text for hit in keyword_memory.search("batches", kind="reply", project="shop")]
        return keyword_memory.status().ai

    return worked


@pytest.mark.parametrize(("name", "fault"), EVERY)
def test_each_failure_has_its_outcome_and_the_turn_is_done_in_the_end(
    home, queue, worked, observed, keyword_memory, name, fault
):
    with providing(home, name) as provider:
        # Ollama is asked once more at once, with a larger window.
        tries = 2 if (name, fault) == ("ollama", "too_long") else 1
        provider.set_up(home, aiDailyTokenLimit=10**7), provider.next(*[fault] * tries), queue()
        ai, raises = worked(), FAILURES[name][fault].raises
        assert (ai.pending, ai.given_up) == ((0, 1) if raises == "Refused" else (1, 0)) and not observed()
        assert bool(ai.paused) == (raises in ("Busy", "Paused")) and SAID not in str(keyword_memory.status())
        assert bool(keyword_memory.status().problems) == (raises == "Paused") and len(provider.requests) == tries
        provider.let_time_pass(), keyword_memory.compress(dry_run=False)
        assert [each.text for each in observed()] == [FACT]


@pytest.mark.parametrize("answer", [*NOT_THE_FORM, {"observations": None}, digest() | {"error": "no"}], ids=short)
def test_a_bad_answer_is_tried_again_and_then_given_up_never_taken_for_nothing(provider, queue, worked, answer):
    provider.says(answer), queue()
    states = [(provider.let_time_pass(), worked())[1] for _ in range(5)]
    assert [(each.pending, each.given_up) for each in states] == [(1, 0)] * 3 + [(0, 1)] * 2
    assert len(provider.requests) == 4 and [bool(each.paused) for each in states[:3]] == [False, False, True]


def test_an_answer_with_nothing_true_in_it_is_given_up_at_once(provider, queue, worked):
    provider.says(digest(observation("The export uses Kafka."))), queue()
    assert "borne out" in worked().given_up_because


def test_an_empty_list_is_the_one_way_to_skip(provider, queue, worked, keyword_memory):
    provider.says(digest()), queue()
    assert (worked().pending, worked().given_up, keyword_memory.compress().turns) == (0, 0, 0)


@pytest.mark.parametrize("notice", ["Usage limit reached. Resets at 5pm.", '{"message": "Quota exceeded"}'])
def test_a_notice_in_place_of_an_answer_makes_the_job_wait_for_as_long_as_it_takes(provider, queue, worked, notice):
    provider.says(notice), queue()
    states = [(provider.let_time_pass(), worked())[1] for _ in range(10)]
    assert {(each.pending, each.given_up) for each in states} == {(1, 0)}
    waits = [each.paused_until - now() for each in states]
    assert waits[0] < timedelta(seconds=7) and timedelta(minutes=10) < waits[-1] < timedelta(minutes=19)


def test_retry_after_holds_for_every_job_and_question_and_process(provider, queue, worked, home):
    provider.next(FAILURES["openai"]["overloaded"]._replace(status=429, headers={"retry-after": "600"})), queue(3)
    assert timedelta(seconds=540) < worked().paused_until - now() <= timedelta(seconds=600)
    with Memory.open(home.path) as other:
        other.catch_up()
        assert "limiting" in other.reflect("invoice export", project="shop").warning
    assert len(provider.requests) == 1


def test_retry_after_outlasts_a_change_that_has_no_bearing_on_it(provider, queue, worked, home, monkeypatch):
    provider.next(FAILURES["openai"]["overloaded"]._replace(status=429, headers={"retry-after": "600"})), queue()
    worked(), provider.set_up(home, aiDailyTokenLimit=9000), monkeypatch.setenv("GEMINI_API_KEY", "other")
    assert worked().paused and len(provider.requests) == 1


def test_a_turn_that_always_fails_holds_up_no_other_and_is_given_up(provider, keyword_memory, tmp_path, home):
    provider.set_up(home, aiCompressionMaxRetries=0)
    provider.says(lambda data: "Try again later." if "Day 3" in str(data) else digest())
    talk = [{"role": "user", "text": f"{PROMPT} Day {day}.", "time": f"2025-03-0{day}T10:00Z"} for day in (1, 2, 3)]
    keyword_memory.import_from("jsonl", history(tmp_path / "chat.jsonl", *talk)), keyword_memory.compress(dry_run=False)
    keyword_memory.catch_up(), provider.let_time_pass(), keyword_memory.catch_up()
    assert (len(provider.requests), keyword_memory.status().ai.given_up, keyword_memory.compress().turns) == (4, 1, 1)
    keyword_memory.forget([keyword_memory.search("Day 3", project="shop")[0].record.id], hard=True)
    assert not keyword_memory.status().ai.given_up


def test_two_processes_never_pay_for_one_job(provider, queue, worked, home):
    def meanwhile(_):
        with Memory.open(home.path) as other:
            other.catch_up()
        return digest()

    provider.says(meanwhile, digest()), queue()
    assert not worked().pending and len(provider.requests) == 1


def test_a_new_key_ends_the_pause(provider, queue, worked, home):
    provider.key = "the-right-key"
    queue()
    assert "openai.key" in worked().paused
    home.key_of("openai").write_text("the-right-key\r\n", "utf-8-sig")
    assert (worked().paused, worked().pending) == (None, 0)


def test_the_ledger_counts_what_was_used_and_keeps_what_it_cannot_know(provider, queue, worked, home):
    provider.set_up(home, aiCompressionTimeoutMs=300), provider.next("ok", "overloaded", "hang"), queue(2)
    assert worked().tokens_today == sum(USAGE)
    provider.let_time_pass()
    assert worked().tokens_today > 3000 and worked().calls_today == 3


def test_history_is_not_sent_unasked_and_the_limit_holds_across_a_kill(provider, home, tmp_path):
    roles = ["user", *["tool"] * 50, "assistant"]
    texts = {"user": PROMPT, "tool": "$ make invoice\nThe ledger is built", "assistant": REPLY}
    lines = [{"role": role, "text": texts[role], "session": f"s{n}"} for n in range(100) for role in roles]
    provider.set_up(home, aiDailyTokenLimit=10_000, semanticSearchEnabled=False)
    scrubjay("import", history(tmp_path / "runs.jsonl", *lines))
    with serving(home) as worker:
        settled(worker)
        shown = scrubjay("compress", "--all", input="n\n").stdout
        assert "100 turns" in shown and "tokens" in shown and not settled(worker)["ai"]["pending"]
        assert not provider.requests
        provider.next("ok", "ok", "hang"), scrubjay("compress", "--all", "--yes")
        eventually(lambda: len(provider.requests) == 3)
        # The provider hangs, and all else goes on.
        id = worker.call("save", text="Refunds take nine days.", project="shop")["id"]
        assert (
            id
            in worker.post("/api/context/inject", {"session": "s", "project": "shop", "prompt": "Refunds take?"})["ids"]
        )
        psutil.Process(worker.pid).kill()
        worker = start(home)
        ai = eventually(lambda: (ai := worker.call("status")["ai"])["paused"] and ai)
        assert "aiDailyTokenLimit" in ai["paused"] and ai["tokens_today"] <= 10_000
        assert ai["calls_today"] == len(provider.requests) == 100 - ai["pending"] + 1 > 3
        assert "aiDailyTokenLimit" in scrubjay("status").stdout
        sql(home.database, "update spend set day = '2020-01-01'"), provider.let_time_pass()
        eventually(lambda: worker.call("status")["ai"]["pending"] < ai["pending"])
        assert "out of the queue" in scrubjay("compress", "--all", "--cancel").stdout
        assert not worker.call("status")["ai"]["pending"]


def test_compress_takes_the_newest_and_only_a_person_can_ask(provider, keyword_memory, tmp_path, home, monkeypatch):
    talk = [{"role": "user", "text": f"{PROMPT} Day {day}.", "time": f"2025-03-0{day}T10:00Z"} for day in (1, 2, 3)]
    keyword_memory.import_from("jsonl", history(tmp_path / "chat.jsonl", *talk))
    assert keyword_memory.compress(since=now().date().replace(2025, 3, 2)).turns == 2
    assert keyword_memory.compress(project="other").turns == 0
    provider.says(digest()), keyword_memory.compress(limit=1, dry_run=False), keyword_memory.catch_up()
    assert len(provider.requests) == 1 and "Day 3" in provider.sent and keyword_memory.compress().turns == 2
    monkeypatch.setenv("SCRUBJAY_SESSION_ID", "ses_1")
    with Memory.open(home.path) as agent, pytest.raises(NotAllowed):
        agent.compress()


def test_doctor_tries_the_model_and_ends_a_pause_that_is_over(provider, home):
    provider.set_up(home, aiModel="gpt-4", semanticSearchEnabled=False), scrubjay("init", "--yes")
    provider.says({"word": "acorn"}), provider.next("bad_key"), home.key_of("openai").chmod(0o600)
    failed = scrubjay("doctor", code=1).stdout
    assert failed.count("refused the key") == 1 and "Its successor is" in failed
    assert "The language model answered" in scrubjay("doctor").stdout
