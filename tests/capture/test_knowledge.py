"""What is noticed at the end of a turn, and the summary of a session."""

import pytest
from opencode_databases import CLOCK, Tool
from support import configure, files_holding, git, history

from scrubjay.record import now, to_millis

DECISION = "Let's go with SQLite instead of Postgres, because the shop runs on one small machine."
CAUSE = "The root cause was that `total_cents` rounded each line, so I fixed it by rounding once at the end."
PADDING = "I ran all of the suites on my side as well. " * 5
EDIT = Tool("edit", {"filePath": "cart.py", "oldString": "a", "newString": "b"})
CART = "def total_cents(cart):\n    return 1\n\n\ndef other():\n    return 2\n"


@pytest.fixture
def today(host):
    """So that the turns come after what the test does in git."""
    before, CLOCK.now = CLOCK.now, to_millis(now()) + 2000
    yield
    CLOCK.now = before


def test_a_decision_keeps_its_reason_what_it_rejected_and_its_source(host, captured):
    host.turn(host.session(), DECISION, "Switched.")
    [prompt], [note] = captured("prompt"), captured("decision")
    assert (note.text, note.parent, note.ref, note.area, note.importance) == (
        DECISION,
        prompt.id,
        prompt.ref,
        "decisions",
        0.7,
    )
    assert "one small machine" in note.data["reason"] and "Postgres" in note.data["rejected"]
    assert note.tags == ("SQLite", "Postgres") and note.was_said_by_user and not note.is_users_word


def test_a_fix_knows_its_symbol_and_the_talk_around_it_shares_its_flag(host, shop, today, captured, keyword_memory):
    (shop / "cart.py").write_text(CART)
    host.turn(host.session(), "Invoice totals are a penny off.", "Looking.", EDIT, f"{CAUSE} {PADDING}")
    [fix] = captured("fix")
    assert CAUSE in fix.text and (fix.files, fix.branch, fix.area) == (("cart.py",), "main", "bugs")
    assert [anchor.symbol for anchor in fix.anchors] == [None, "total_cents"]

    def recalled(source):
        (shop / "cart.py").write_text(source)
        return keyword_memory.recall(
            "Why were invoice totals a penny off? Is total_cents rounded?", directory=shop
        ).text

    assert "agent reply] The root cause" in recalled(CART.replace("2", "3"))
    assert "agent reply, its code has changed since] The root cause" in recalled(CART.replace("1", "3"))
    assert recalled(CART).count("root cause") == 1


def test_what_is_adopted_on_a_branch_is_marked_on_main_until_it_is_squashed(
    host, shop, today, captured, keyword_memory
):
    git(shop, "checkout", "-b", "redis")
    host.turn(host.session(), "Let's use Redis for the session cache, because all workers share it.", "Added Redis.")
    captured()
    (shop / "cache.py").write_text("import redis\n")
    for command in ("add -A", "commit -m Redis", "checkout main"):
        git(shop, *command.split())

    def told():
        return keyword_memory.context("Do the workers use Redis for the session cache?", directory=shop).text

    assert all("unmerged" in line for line in told().splitlines() if "Redis" in line) and "Redis" in told()
    for command in ("merge --squash redis", "commit -m Cache", "branch -D redis"):
        git(shop, *command.split())
    assert "Redis" in told() and "unmerged" not in told()


def test_nothing_is_noticed_until_the_turn_is_over_nor_in_a_subagents_prompt(host, captured):
    session = host.session()
    id = host.turn(session, DECISION, "Switching.", ended=False)
    host.turn(host.session(session), "Let's go with MySQL instead of SQLite, because I say so.", "Done.")
    assert captured("decision") == captured("summary") == []
    for marker in host.home.markers.iterdir():
        marker.unlink()
    host.mark(session, id)
    assert [note.text for note in captured("decision")] == [DECISION]


def test_an_imported_turn_is_noticed_though_its_reply_comes_later(keyword_memory, tmp_path):
    lines = [
        {"role": "user", "text": "Invoice totals are a penny off."},
        {"text": CAUSE},
        {"role": "user", "text": DECISION},
    ]
    for count in (1, 3, 3):
        keyword_memory.import_from("jsonl", history(tmp_path / "history.jsonl", *lines[:count]))
    found = {kind: keyword_memory.search("", kind=kind, project="shop") for kind in ("fix", "decision", "summary")}
    assert {kind: [hit.record.ref for hit in hits] for kind, hits in found.items()} == {
        "fix": ["line-1"],
        "decision": ["line-2"],
        "summary": ["line-0"],
    }


def test_a_noticed_sentence_takes_no_place_in_a_search_from_anything_else(host, shop, captured, keyword_memory):
    host.turn(host.session(), DECISION, "SQLite it is, with one file.")
    captured()

    def kinds(limit):
        return [hit.record.kind for hit in keyword_memory.search("SQLite Postgres", limit=limit, directory=shop)]

    assert kinds(10) == ["prompt", "decision", "reply"] and kinds(2) == ["prompt", "reply"]


def test_a_preference_waits_for_approval_and_a_rejected_one_does_not_return(host, shop, captured, keyword_memory):
    taste = "I hate long docstrings."
    host.turn(host.session(), taste)
    [proposal] = captured("preference")
    assert (proposal.status, proposal.origin) == ("proposed", "inferred")
    assert "Standing rules" not in keyword_memory.briefing(directory=shop).text
    keyword_memory.review(reject=[proposal.id])
    host.turn(host.session(), taste.lower())
    assert [each.status for each in captured("preference")] == ["rejected"]


def test_under_review_queue_nothing_noticed_is_recalled(host, shop, home, captured, keyword_memory):
    configure(home, saveMode="review-queue")
    host.turn(host.session(), DECISION, "Switched.")
    assert (
        captured("decision") and keyword_memory.context("SQLite or Postgres for the shop?", directory=shop).text == ""
    )


@pytest.mark.parametrize(
    ("text", "kind", "area"),
    [
        (DECISION, "decision", "decisions"),
        (CAUSE, "fix", "bugs"),
        ("The release branch is protected.", "fact", "workflow"),
        ("Always install with pnpm.", "fact", "setup"),
    ],
)
def test_save_fills_in_what_was_left_out_and_only_that(keyword_memory, text, kind, area):
    note = keyword_memory.save(text, project="shop")
    assert (note.kind, note.area) == (kind, area) and note.importance
    given = {"kind": "pattern", "area": "communication", "importance": 0, "tags": ("mine",), "files": ("a.py",)}
    assert given.items() <= vars(keyword_memory.save(text, project="shop", **given)).items()


def test_nothing_is_filled_in_from_what_is_private(keyword_memory, shop, home):
    (shop / "zq.py").write_text("")
    note = keyword_memory.save("Ask about it <private>with Bob in zq.py</private> first.", directory=shop)
    assert note.tags == note.files == note.anchors == ()


@pytest.fixture
def worked(host, captured):
    session = host.session()
    turns = [
        host.turn(session, "Invoice totals are a penny off for walnut orders.", EDIT, CAUSE),
        host.turn(session, DECISION, "Switched the driver."),
        host.turn(
            session, "Port the importer.", "Ported the reader. The exporter still fails, and I have not fixed it."
        ),
        host.turn(session, "thanks", "You're welcome!"),
    ]
    captured()
    return session, turns


def test_a_session_has_one_summary_which_rolls_on_and_opens_the_next(host, shop, worked, captured, keyword_memory):
    [summary] = captured("summary")
    assert summary.text.splitlines() == [
        "Asked: Invoice totals are a penny off for walnut orders.",
        f"Asked: {DECISION}",
        "Asked: Port the importer.",
        f"Done: {CAUSE}",
        "Edited: cart.py",
        f"Decided: {DECISION}",
        "Open: The exporter still fails, and I have not fixed it.",
    ]
    briefing = keyword_memory.briefing(directory=shop).text
    assert [briefing.count(words) for words in ("walnut", "SQLite", "root cause", "exporter still")] == [1] * 4

    host.turn(worked[0], "Now the exporter, please.", "The exporter writes CSV again.")
    [later] = captured("summary")
    assert later.id == summary.id and "Asked: Now the exporter" in later.text and "Open:" not in later.text
    assert [hit.record.id for hit in keyword_memory.search("CSV", kind="summary", directory=shop)] == [summary.id]
    assert "summary" not in {hit.record.kind for hit in keyword_memory.search("walnut", directory=shop)}


def test_a_summary_follows_an_undo_and_the_trash(host, worked, captured, keyword_memory):
    session, turns = worked
    [whole] = captured("summary")
    host.undo(session, turns[1])
    assert "SQLite" not in captured("summary")[0].text
    host.undo(session, turns[0])
    assert captured("summary") == []
    host.undo(session, None)
    assert captured("summary")[0].text == whole.text
    keyword_memory.forget(ids := [captured("prompt")[1].id])
    assert "SQLite" not in captured("summary")[0].text and captured("decision") == []
    keyword_memory.restore(ids)
    assert captured("summary")[0].text == whole.text


def test_what_is_erased_leaves_the_summary_and_its_backups(host, home, worked, captured, keyword_memory):
    keyword_memory.backup()
    keyword_memory.forget([captured("prompt")[0].id], hard=True)
    host.turn(worked[0], "Now the exporter, please.", "The exporter writes CSV again.")
    assert [each.text.splitlines()[0] for each in captured("summary") if each.text] == [
        "Asked: Now the exporter, please."
    ]
    assert files_holding(home, "walnut") == []


def test_an_export_keeps_anchors_and_makes_no_second_summary(host, shop, today, captured, keyword_memory, tmp_path):
    (shop / "cart.py").write_text(CART)
    host.turn(host.session(), "Invoice totals are a penny off.", EDIT, CAUSE)
    records = captured() + captured("summary")
    keyword_memory.export(tmp_path / "all.jsonl")
    with keyword_memory.open(tmp_path / "other") as other:
        other.import_from("jsonl", tmp_path / "all.jsonl"), other.catch_up()
        assert other.get([each.id for each in records]) == records and other.status().records == len(records)


def test_a_rule_in_a_script_without_spaces_is_kept_found_and_recalled(host, shop, captured, keyword_memory):
    host.turn(host.session(), "记住：部署前先跑gen-api再清缓存")
    [rule] = captured("rule")
    assert all(rule in [hit.record for hit in keyword_memory.search(word, directory=shop)] for word in ("缓存", "api"))
    assert "gen-api" in keyword_memory.recall("部署前要清缓存吗？", directory=shop).text
