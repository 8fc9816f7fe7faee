"""Sessions as they really go: several tasks, reports of success, and chores that come round again."""

from datetime import timedelta

import pytest
from histories import SPRING, Project, opened, other_work, session


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("everyday")) as memory:
        yield memory


@pytest.fixture
def project(shared):
    return lambda *sessions: Project(shared, *other_work(), *sessions)


@pytest.mark.parametrize("opener", ["Actually,", "Wait, also", "No, first"])
def test_a_new_task_does_not_turn_down_the_last_answer(project, opener):
    talk = session(
        "U: The login button is misaligned on Safari",
        "A: Safari ignores gap in old flexbox, so the login button now uses margins.",
        f"U: {opener} bump node in the base image",
        "A: Bumped the base image to node:22-alpine and rebuilt the lockfile.",
    )
    text = project(talk).recall("The login button is misaligned on Safari again").text
    assert "uses margins" in text and "alpine" not in text


def test_the_cause_is_given_though_the_turn_ends_with_a_report(project):
    talk = session(
        "U: The invoice exporter keeps timing out",
        "A: Root cause: the ledger API pages at 250 rows, so I cut the batches to 200.",
        "T: $ pytest\n42 passed",
        "A: All 42 tests pass, and the invoice exporter finishes in nine seconds.",
    )
    assert "batches to 200" in project(talk).recall("The invoice exporter is timing out again").text


def test_the_latest_of_many_values_is_given(project):
    talks = [
        session(
            f"U: Set the auth access token lifetime to {minutes} minutes",
            f"A: The auth access token lifetime is now {minutes} minutes.",
            at=SPRING + timedelta(days=day),
        )
        for day, minutes in enumerate([60, 45, 30, 20, 5])
    ]
    assert "now 5 minutes" in project(*talks).recall("What is the auth access token lifetime?").text


@pytest.mark.parametrize(
    ("earlier", "reply", "prompt"),
    [
        (
            "Add a unit test for the date parser",
            "Added a unit test for the date parser.",
            "Add a unit test for the CSV parser",
        ),
        ("Rename Customer to Account", "Renamed Customer to Account in twelve modules.", "Rename Basket to Cart"),
        ("Resolve the merge conflicts", "Kept both imports in the router module.", "Resolve the merge conflicts"),
        ("Update the README", "The README now has a section on deployment keys.", "update the readme"),
    ],
)
def test_a_chore_does_not_bring_back_one_like_it(project, earlier, reply, prompt):
    assert project(session(f"U: {earlier}", f"A: {reply}")).recall(prompt).text == ""


def test_a_trace_does_not_bring_the_fix_for_another_key(project):
    trace = 'Traceback (most recent call last):\n  File "{}.py", line 9, in load\nKeyError: {!r}'.format
    talk = session(
        f"U: {trace('importer', 'currency')}", "A: The header had a byte order mark, so I read it as utf-8-sig."
    )
    work = project(talk)
    assert "utf-8-sig" in work.recall(trace("importer", "currency")).text
    assert work.recall(trace("mailer", "smtp_host")).text == ""


def test_runs_with_other_results_are_not_one_hit(project):
    runs = session("T: $ pip show django\nVersion: 4.2.1", "T: $ pip show django\nVersion: 5.0.3")
    assert len(project(runs).search("django version", kind="run")) == 2
