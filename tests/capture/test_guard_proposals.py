"""From the user's words to the file that the plugin reads."""

import json

import pytest
from support import configure, files_holding, git, scrubjay

from scrubjay.errors import BadInput, NotFound

RULE = "Use pnpm, never npm."


@pytest.fixture
def binding(home):
    return lambda: [each["words"] for each in json.loads(home.guards.read_text())] if home.guards.exists() else []


@pytest.fixture
def guard(doors):
    doors.turn(RULE)
    [proposal] = doors.api("review")["proposed"]
    return proposal


def test_a_guard_binds_from_its_approval_until_it_is_lifted(doors, guard, binding, shop):
    assert guard["text"] == RULE and "npm" in guard["title"] and binding() == doors.api("guard_list")["guards"] == []
    assert doors.service.activity._badge(doors.session)["label"].endswith("review 1")
    doors.api("review", approve=[guard["id"]])
    assert (
        binding() == [RULE] and guard["id"] in doors.tool("guard_list") and RULE in scrubjay("guards", cwd=shop).stdout
    )
    assert doors.service.briefing(directory=shop).text.count(RULE) == 1
    with pytest.raises(NotFound, match="Only the user"):
        doors.tool("guard_lift", ids=[guard["id"]])
    scrubjay("guards", "lift", guard["id"], cwd=shop)
    doors.turn("Never use npm.")
    assert binding() == doors.api("review")["proposed"] == []


def test_an_agent_cannot_lift_a_guard_by_forgetting_it_or_its_rule(doors, guard, binding, captured):
    doors.api("review", approve=[guard["id"]])
    for record in captured():
        with pytest.raises(BadInput, match="guard"):
            doors.tool("forget", ids=[record.id])
    with pytest.raises(BadInput, match="guard"):
        doors.tool("forget_source", session=doors.session, dry_run=False)
    assert binding() == [RULE]


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("which", [0, 1, 2])
def test_forgetting_the_prompt_the_rule_or_the_guard_lifts_it(doors, guard, binding, captured, home, which, hard):
    doors.api("review", approve=[guard["id"]])
    doors.api("forget", ids=[captured()[which].id], hard=hard)
    assert binding() == [] and bool(files_holding(home, "pnpm")) != hard


def test_a_saved_rule_gets_a_guard_and_a_models_gets_none(doors):
    doors.turn("hello")
    doors.tool("save", text="Never run terraform destroy.")
    doors.api("save", text="Don't touch generated/.", kind="rule")
    doors.service.catch_up()
    assert [each["data"]["guard"] for each in doors.api("review")["proposed"]] == [{"path": "generated/"}]


def test_a_guard_that_is_edited_checks_the_new_words(doors, guard, home):
    doors.api("update", id=guard["id"], text="Use pnpm, never yarn.")
    doors.service.catch_up()
    assert [each["command"] for each in json.loads(home.guards.read_text())] == [[["yarn"]]]
    assert doors.api("review")["proposed"] == []


def test_a_correction_lifts_a_guard(doors, guard, binding):
    doors.api("review", approve=[guard["id"]])
    doors.turn("From now on use npm, never pnpm.")
    assert binding() == [] and len(doors.api("review")["proposed"]) == 1


def test_a_new_secret_pattern_reaches_the_file(doors, home):
    doors.turn("Never use npm, says walnut4711.")
    doors.api("save", text="Never touch walnut4711/.", kind="rule"), doors.service.catch_up()
    doors.api("review", approve=[each["id"] for each in doors.api("review")["proposed"]])
    assert "walnut" in home.guards.read_text()
    configure(home, secretPatterns=[{"name": "nut", "pattern": r"walnut\d+"}])
    doors.service.catch_up()
    assert "walnut" not in home.guards.read_text()


def test_a_correction_on_another_branch_lifts_no_guard_but_is_listed(doors, guard, binding, shop):
    doors.api("review", approve=[guard["id"]])
    git(shop, "checkout", "-b", "next"), git(shop, "commit", "--allow-empty", "-m", "Next")
    doors.api("save", text="From now on use npm, never pnpm."), doors.service.catch_up()
    assert binding() == [RULE] and guard["id"] in [pair["earlier"]["id"] for pair in doors.api("audit")["conflicts"]]


def test_a_guard_outlives_a_correction_or_an_update_of_something_else(doors, binding):
    rule = doors.api("save", text=f"{RULE} We release from stable-7.", kind="rule")
    doors.service.catch_up()
    doors.api("review", approve=[each["id"] for each in doors.api("review")["proposed"]])
    doors.api("update", id=rule["id"], text=f"{RULE} We release from stable-8.")
    doors.api("save", text="We now release from stable-9."), doors.service.catch_up()
    assert binding() == [RULE] and doors.api("audit")["superseded"]


def test_a_guard_is_not_edited_into_what_cannot_be_checked(doors, guard):
    with pytest.raises(BadInput, match="No guard can check"):
        doors.api("update", id=guard["id"], text="Be careful with packages.")
