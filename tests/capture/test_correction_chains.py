"""Corrections of records that say several things, of each other, and beside review and `update`."""

import pytest
from support import git, history

from scrubjay.errors import BadInput

OLD, NEW = "We release from stable-7.", "We now release from stable-8."
BILLING, SEARCH = "The billing service listens on port 8001", "the search service listens on port 8002"


@pytest.fixture
def briefing(keyword_memory, shop):
    return lambda: keyword_memory.briefing(directory=shop).text


@pytest.mark.parametrize("joint", [". Also, ", " and "])
def test_the_other_fact_of_a_rule_is_kept_and_can_be_corrected_too(save, briefing, joint):
    save(f"{BILLING}{joint}{SEARCH}.", kind="rule"), save("The billing service now listens on port 9001.")
    assert "8002" in briefing().partition("9001")[2]
    save("The search service now listens on port 9002.")
    assert "9001" in briefing() and "9002" in briefing()


def test_a_short_rule_beside_the_corrected_one_is_kept_and_the_note_can_be_trimmed(save, briefing, keyword_memory):
    both = save(f"{OLD} Never commit secrets.", kind="rule")
    save(NEW)
    assert "Never commit secrets" in briefing()
    keyword_memory.update(both, text="Never commit secrets.")
    assert "Never commit secrets" in briefing() and "stable-8" in briefing() and "stable-7" not in briefing()


def test_a_correction_on_a_branch_leaves_the_last_one_from_the_trunk(save, briefing, shop):
    save(OLD, kind="rule"), save(NEW)
    git(shop, "checkout", "-b", "next"), git(shop, "commit", "--allow-empty", "-m", "Begin the next")
    save("We now release from stable-9.")
    assert [f"stable-{n}" in briefing() for n in (7, 8, 9)] == [False, False, True]
    git(shop, "checkout", "main")
    assert [f"stable-{n}" in briefing() for n in (7, 8, 9)] == [False, True, False]


def test_a_correction_that_is_itself_corrected_in_another_matter_still_holds(save, briefing):
    save(OLD, kind="rule"), save(f"{NEW} {BILLING}."), save("The billing service now listens on port 9001.")
    assert "stable-8" in briefing() and "9001" in briefing() and "stable-7" not in briefing()


def test_of_two_with_one_time_the_later_line_wins(keyword_memory, tmp_path):
    lines = [{"role": "user", "text": f"Remember that we release from stable-{n}."} for n in (7, 8)]
    keyword_memory.import_from("jsonl", history(tmp_path / "chat.jsonl", *lines))
    keyword_memory.catch_up()
    text = keyword_memory.briefing(project="shop").text
    assert "stable-8" in text and "stable-7" not in text


def test_a_late_sentence_of_a_long_note_corrects(save, status):
    old = save(OLD)
    save("\n".join([*(f"Chapter {n} of the handbook covers topic alpha{n}." for n in range(13)), NEW]))
    assert status(old) == ["superseded"]


@pytest.mark.parametrize(("decision", "result"), [("approve", "superseded"), ("reject", "active")])
def test_a_noticed_preference_corrects_once_approved(host, save, status, captured, keyword_memory, decision, result):
    old = save("I like long docstrings.", kind="preference")
    with host.at_present():
        host.turn(host.session(), "I don't like long docstrings.", "Understood.")
    assert not captured("fact") and status(old) == ["active"]
    keyword_memory.review(**{decision: [each.id for each in keyword_memory.review()]})
    assert not captured("fact") and status(old) == [result]


def test_a_proposal_that_a_correction_withdrew_can_be_made_again(host, save, captured, keyword_memory):
    host.turn(host.session(), "I like long docstrings.", "Understood.")
    captured()
    keyword_memory.forget([save("I don't like long docstrings.")])
    assert not keyword_memory.review()
    host.turn(host.session(), "I like long docstrings.", "Understood.")
    assert [each.status for each in captured("preference")] == ["rejected", "proposed"]


def test_a_model_cannot_forget_the_users_correction(doors, save, status):
    ids = save(OLD, kind="rule"), save(NEW)
    doors.turn("Tidy up the memory.", "I will.")
    with pytest.raises(BadInput, match="undo the user's correction"):
        doors.tool("forget", ids=[ids[1]])
    assert status(*ids) == ["superseded", "active"]


def test_what_was_put_back_stays_when_its_correction_is_updated(save, status, keyword_memory):
    old, new = save(OLD), save(NEW)
    keyword_memory.restore([old]), keyword_memory.update(new, tags=["release"]), keyword_memory.catch_up()
    assert status(old) == ["active"]


def test_a_correction_that_is_rewritten_on_another_subject_corrects_no_more(save, status, keyword_memory):
    old, new = save(OLD), save(NEW)
    keyword_memory.update(new, text="The docs site is built with Hugo.")
    assert status(old) == ["active"]
