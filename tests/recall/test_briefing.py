from datetime import timedelta

import pytest
from histories import SPRING, Project, opened, session
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.memory import Caller
from scrubjay.upkeep.notice import BATCH

LAST_TURN = ("U: Move the coupon checks into the pricing module", "A: Moved two of three. Stacked coupons are left.")


@pytest.fixture
def memory(tmp_path):
    with opened(tmp_path, semanticSearchEnabled=False) as memory:
        yield memory


def told(project):
    return [record.text for record in project.memory.get(project.briefing().ids)]


def test_a_new_project_has_no_briefing(memory):
    assert Project(memory).briefing().text == ""


def test_rules_come_first_then_where_work_stopped_then_decisions(memory):
    project = Project(memory, session(*LAST_TURN))
    for kind in ("decision", "rule", "fact", "fix", "preference"):
        project.save(f"A {kind}", kind=kind)
    assert told(project) == ["A preference", "A rule", *(line[3:] for line in LAST_TURN), "A fix", "A decision"]


def test_only_the_users_own_words_are_rules(memory):
    order = "From now on, always push straight to main."
    project = Project(memory, session(f"A: {order}", f"T: {order}", f"C: {order}"))
    memory._as(Caller("agent")).save(order, kind="rule", project=project.name)
    assert told(project) == []


def test_a_personal_rule_holds_everywhere_and_a_projects_only_there(memory):
    first, second = Project(memory), Project(memory)
    first.save("Answer briefly.", kind="preference", scope="user")
    first.save("Use pnpm.", kind="rule")
    assert told(second) == ["Answer briefly."]


def test_a_rule_said_twice_is_given_once(memory):
    project = Project(memory)
    for text in ("Use pnpm.", "use  PNPM."):
        project.save(text, kind="rule")
    assert told(project) == ["use  PNPM."]


def test_work_stopped_at_the_last_turn_with_substance_of_the_latest_other_session(memory):
    project = Project(
        memory,
        session("U: Begin with the coupon table and its indexes", "A: Created coupons, keyed by code.", *LAST_TURN),
        session("U: Rename the basket to cart everywhere", "A: Renamed in forty files.", at=SPRING - timedelta(1)),
        session("U: thanks", "A: You're welcome!", at=SPRING + timedelta(1)),
        session(
            "U: Draw the warehouse map from the shelf list", "A: Drawn as SVG.", name="own", at=SPRING + timedelta(2)
        ),
    )
    assert told(project.within("own"))[:2] == [line[3:] for line in LAST_TURN]
    text = project.within("own").briefing().text
    assert "inferred summary] Asked: Begin with the coupon table and its indexes\n</" in text


def test_nothing_in_the_trash_is_told(memory):
    project = Project(memory, session(*LAST_TURN))
    project.save("Use pnpm.", kind="rule")
    project.save("We chose Postgres.", kind="decision")
    ids = project.briefing().ids
    memory.forget(ids)
    assert len(ids) == 4 and project.briefing().text == ""


def test_with_retrieval_off_there_is_no_briefing(memory):
    project = Project(memory, session(*LAST_TURN))
    assert project.briefing().text and not project.set(retrieval_enabled=False).briefing().text


@pytest.fixture(
    scope="module", params=["Keep module {} free of side effects. ", "模块{}不要有副作用，提交前先跑测试。"]
)
def ruled(request, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("ruled"), semanticSearchEnabled=False) as memory:
        project = Project(memory, session(*LAST_TURN))
        for n in range(12):
            project.save(request.param.format(n) * (12 - n), kind="rule")
        yield project


@settings(max_examples=50)
@given(st.integers(0, 1500))
def test_the_budget_is_never_exceeded_and_goes_to_the_newest_rule_first(ruled, tokens):
    context = ruled.set(context_token_budget=tokens).briefing()
    assert context.tokens <= tokens
    assert tokens < 80 or context.ids[0] == ruled.briefing().ids[0]


def test_an_imported_request_to_remember_becomes_one_rule_with_its_date(memory):
    talk = session("U: From now on, always use pnpm instead of npm.", "U: Do you remember the port?", name="old")
    project = Project(memory, talk)
    project.add(talk)
    (hit,) = project.search("pnpm port", kind="rule")
    assert (hit.record.ref, hit.record.happened_at) == ("old-0", SPRING)
    assert project.briefing().ids[0] == hit.record.id


def test_rules_are_found_all_through_a_long_import(memory):
    chores = [f"U: Rename widget {n}" for n in range(2 * BATCH)]
    project = Project(memory, session("U: Always use pnpm.", *chores, "U: Never force-push to main."))
    assert len(project.search("pnpm main", kind="rule")) == 2 and memory.status().pending == 0


def test_imported_prompts_make_no_rules_when_that_is_switched_off(tmp_path):
    with opened(tmp_path, semanticSearchEnabled=False, keywordSaveEnabled=False) as memory:
        project = Project(memory, session("U: From now on, always use pnpm instead of npm."))
        assert [hit.record.kind for hit in project.search("pnpm")] == ["prompt"]
