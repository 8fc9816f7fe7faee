"""What the badge says, and when a record counts as cited."""

import pytest
from opencode_databases import Tool, shell
from support import configure, files_holding

from scrubjay.capture.messages import Message, Text
from scrubjay.capture.runs import Call
from scrubjay.capture.verdict import verdict_in, without_verdict
from scrubjay.recall.citing import cited

COURIER = "The courier for the harbour office is Fennimore Freight."
QUESTION = "Which courier serves the harbour office?"


@pytest.fixture
def labels(doors):
    heard = []
    with doors.service.activity.listening(doors.session, lambda _, data: heard.append(data.get("label"))):
        yield lambda: [label for label in heard if label]


def test_the_badge_follows_each_turn(doors, labels):
    doors.api("save", text=COURIER)
    doors.turn("Why is the parser slow on nested tables?", "It backtracks.")
    doors.turn(QUESTION, "Fennimore Freight does.")
    doors.turn(QUESTION, "As I said.")
    doors.turn("thanks", "Gladly.")
    doors.turn("<private>Zanzibarro</private>", "Noted.")
    states = ["quiet", "no hits", "quiet", "found 1", "cited 1", "quiet", "searched", "quiet", "quiet · skip 1"]
    assert labels() == [f"MEM {state}" for state in states]


def test_a_tools_hits_count_and_a_recall_that_came_too_late_does_not(doors, host, labels):
    doors.api("save", text=COURIER)
    found = doors.tool("search", query="courier")
    host.turn(doors.session, "Look it up.", Tool("memory_search", {"query": "Fennimore"}, found), "Nothing useful.")
    doors.service.catch_up()
    assert labels()[-1] == "MEM found 1"
    doors.api("save", text="Invoices are numbered by year.")
    assert doors.plugin("recall", prompt="How are invoices numbered?")["text"]
    host.turn(doors.session, "How are invoices numbered?", shell("ls"))
    doors.service.catch_up()
    assert labels()[-2:] == ["MEM found 1", "MEM no hits"]


@pytest.mark.parametrize(
    ("reply", "marker", "state"),
    [
        ("Fennimore. [memory: helps]", {}, "helps 1"),
        ("Fennimore.", {"verdict": "[memory: helps]"}, "helps 1"),
        ("Fennimore.\n\n`[Memory: no help]`", {}, "no help"),
        ("Fennimore.", {}, "unknown"),
    ],
)
def test_a_verdict_is_shown_and_not_stored(doors, labels, home, reply, marker, state):
    configure(home, verdictTag=True)
    doors.api("save", text=COURIER)
    doors.turn(QUESTION, reply, **marker)
    assert labels()[-1] == f"MEM {state}"
    assert [hit["snippet"] for hit in doors.api("search", query="Fennimore", kind="reply")["hits"]] == ["Fennimore."]


def test_other_brackets_are_no_verdict():
    text = "Set limits: [memory: none] in the chart, or [memory: high]"
    assert verdict_in(text) is None and without_verdict(text) == text


RETRIES = "Refund webhooks are retried nine times and then parked in the refunds_dead queue."


@pytest.mark.parametrize(
    ("note", "prompt", "parts", "is_cited"),
    [
        (RETRIES, "What happens to failing refund webhooks?", ["They end up in `refunds_dead`."], True),
        (RETRIES, "What happens to failing refund webhooks?", ["They get nine retries and are parked."], True),
        (RETRIES, "What happens to failing refund webhooks?", ["See note abcdefghjkmn."], True),
        (RETRIES, "What happens to failing refund webhooks?", ["I will look at how refund webhooks fail."], False),
        (RETRIES, "Are refund webhooks parked in refunds_dead?", ["Yes, parked in refunds_dead."], False),
        (
            RETRIES,
            "Check it.",
            [Call("read", {"path": "a.py"}, "QUEUE = 'refunds_dead'"), "It is refunds_dead."],
            False,
        ),
        (RETRIES, "Check it.", [Call("memory_search", {"query": "refunds_dead"}), "Done."], False),
        (RETRIES, "Tidy the docs.", ["I moved the queue section up. The park page loads nine images."], False),
        (
            "Releases are cut from stable-7.",
            "Cut a release.",
            [Call("bash", {"command": "git switch stable-7"}, "stable-7")],
            True,
        ),
        ("Use pnpm, never npm.", "Add lodash.", [Call("bash", {"command": "pnpm add lodash"})], True),
        ("Use pnpm, never npm.", "Add lodash.", ["I added it to the manifest."], False),
    ],
)
def test_a_record_is_cited_by_what_only_it_could_have_told(note, prompt, parts, is_cited):
    said = [Text(part) if isinstance(part, str) else part for part in parts]
    messages = [Message("1", 1, "user", [Text(prompt)]), Message("2", 2, "assistant", said)]
    assert bool(cited({"abcdefghjkmn": note}, messages)) == is_cited


def test_a_subagents_verdict_is_not_stored(doors, home):
    doors.turn("Look around.", Tool("subagent", {"prompt": "Look."}, "<result>\nA walnut. [memory: helps]\n</result>"))
    assert files_holding(home, "A walnut.") and not files_holding(home, "[memory:")
