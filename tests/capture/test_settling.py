"""A language model settles what the rules left open, and can do no more than they could have."""

import pytest
from models import digest
from support import configure

OLD, NEW = "We support Postgres.", "We support SQLite."


def judging(verdict):
    def answer(data):
        return (
            {"verdicts": [{"id": each["id"], "verdict": verdict} for each in data["pairs"]]}
            if "pairs" in data
            else digest()
        )

    return answer


@pytest.mark.parametrize(
    ("verdict", "result", "listed"), [("replaces", "superseded", 0), ("both", "active", 0), ("unsure", "active", 1)]
)
def test_each_verdict_and_none_is_asked_for_twice(
    provider, save, status, keyword_memory, shop, verdict, result, listed
):
    provider.says(judging(verdict))
    assert status(save(OLD), save(NEW)) == [result, "active"]
    assert len(keyword_memory.audit(directory=shop).conflicts) == listed
    assert len(provider.requests) == 1 and keyword_memory.compress().conflicts == 0


def test_an_earlier_conflict_waits_until_it_is_asked_for_and_can_be_undone(
    provider, save, status, keyword_memory, home
):
    configure(home), provider.says(judging("replaces"))
    old, _ = save(OLD), save(NEW)
    provider.set_up(home), keyword_memory.catch_up()
    assert not provider.requests and keyword_memory.compress(dry_run=False).conflicts == 1
    keyword_memory.catch_up()
    assert status(old) == ["superseded"]
    keyword_memory.restore([old])
    assert status(old) == ["active"] and not keyword_memory.compress().conflicts


def test_a_turn_with_several_conflicts_costs_two_calls(provider, save, status, host, captured):
    provider.says(judging("replaces"))
    old = save(OLD), save("We install Jest.")
    with host.at_present():
        host.turn(
            host.session(), f"{NEW} We install Vitest.", "Understood, so SQLite and Vitest are the database and runner."
        )
    captured()
    assert status(*old) == ["superseded"] * 2 and len(provider.requests) == 2


def test_a_models_note_is_never_put_against_the_users(provider, save, status, doors, keyword_memory, shop):
    provider.says(judging("replaces"))
    old = save("We release from stable-7.")
    doors.turn("hello", "Hello."), doors.tool("save", text="We now release from stable-8."), keyword_memory.catch_up()
    assert status(old) == ["active"] and keyword_memory.audit(directory=shop).conflicts and not provider.requests
    assert not keyword_memory.compress().conflicts


def test_a_batch_of_notes_costs_one_call(provider, save, status, keyword_memory, shop):
    provider.says(judging("replaces"))
    old = save(OLD), save("We install Jest.")
    (
        keyword_memory.save_batch([{"text": NEW}, {"text": "We install Vitest."}], directory=shop),
        keyword_memory.catch_up(),
    )
    assert status(*old) == ["superseded"] * 2 and len(provider.requests) == 1


def test_no_verdict_is_a_bad_reply(provider, save, status, keyword_memory, shop):
    provider.says({"verdicts": [{"id": "p9", "verdict": "replaces"}]}, judging("replaces"))
    old, _ = save(OLD), save(NEW)
    assert keyword_memory.audit(directory=shop).conflicts
    provider.let_time_pass(), keyword_memory.catch_up()
    assert status(old) == ["superseded"]
