"""A later statement supersedes an earlier one."""

import pytest
from opencode_databases import shell
from support import configure, git, history, scrubjay, sql

from scrubjay.errors import BadInput, NotAllowed

OLD, NEW = "We release from stable-7.", "We now release from stable-8."
QUESTION = "Which stable do we release from?"


def assert_corrected(memory, **place):
    for text in (memory.recall(QUESTION, **place).text, memory.briefing(**place).text):
        assert all("superseded]" in entry for entry in text.split("\n- ") if "stable-7" in entry)
        assert "stable-7" not in text.partition("stable-8")[0]
    assert "stable-8" in memory.recall(QUESTION, **place).text
    hits = memory.search("release from stable-7", **place)
    assert "stable-8" in hits[0].record.text
    assert {tuple(hit.flags) for hit in hits if "stable-7" in hit.record.text} == {("superseded",)}


@pytest.mark.parametrize("old", [OLD, f"Remember that {OLD.lower()}"])
@pytest.mark.parametrize("new", [NEW, "We release from stable-8."])
def test_what_is_said_later_in_another_session_wins(host, shop, captured, keyword_memory, old, new):
    host.turn(host.session(), old, "Understood: stable-7 is where releases come from.")
    captured()
    host.turn(host.session(), new, "Understood.")
    captured()
    assert_corrected(keyword_memory, directory=shop)
    briefing = keyword_memory.briefing(directory=shop).text.partition("Where the last")[0]
    assert ("Standing rules" in briefing and new in briefing) == ("Remember" in old)
    assert len(keyword_memory.audit(directory=shop).superseded) == 1


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_it_goes_by_when_things_were_said_and_not_when_they_were_imported(keyword_memory, tmp_path, order):
    lines = [{"text": OLD, "session": "a", "time": "2025-01-01T10:00Z"}, {"text": NEW, "session": "b"}]
    for at in order:
        keyword_memory.import_from("jsonl", history(tmp_path / f"{at}.jsonl", {"role": "user", **lines[at]}))
        keyword_memory.catch_up()
    assert_corrected(keyword_memory, project="shop")


def test_a_note_that_says_other_things_too_is_still_given_marked_and_after(save, shop, keyword_memory):
    save(f"{OLD} Signing keys are kept in the hardware vault at the office.", kind="rule"), save(NEW)
    assert_corrected(keyword_memory, directory=shop)
    assert "hardware vault" in keyword_memory.briefing(directory=shop).text


def test_a_chain_leads_to_the_last_word_and_may_go_back_to_the_first(save, status, shop, keyword_memory):
    ids = [save(f"The admin service listens on port {port}.") for port in (8001, 8002, 8001)]
    assert status(*ids) == ["superseded", "superseded", "active"]
    assert keyword_memory.recall("Does the admin service listen on port 8002?", directory=shop).ids == (ids[2],)


def test_look_alikes_both_stay(save, status):
    ids = save("The billing service listens on port 8001."), save("The search service listens on port 8002.")
    assert status(*ids) == ["active", "active"]


def test_a_model_and_a_tool_never_supersede_the_user_but_the_conflict_is_listed(doors, save, status, shop):
    id = save(OLD)
    sql(doors.host.home.database, "update record set happened_at = 1")
    doors.turn("Look at the config.", shell("cat release.txt", NEW), f"Correction: {NEW}")
    doors.tool("save", text=NEW)
    doors.service.catch_up()
    audit = doors.api("audit")
    assert status(id) == ["active"] and {pair["earlier"]["id"] for pair in audit["conflicts"]} == {id}
    assert f"Conflict:\n- [{id}" in doors.tool("audit") and not audit["superseded"]


def test_a_model_may_correct_itself_and_the_user_may_correct_it(doors, save, shop, keyword_memory):
    doors.turn("hello")
    for number in (6, 7):
        doors.tool("save", text=f"We release from stable-{number}.")
    doors.service.catch_up()
    assert [pair.earlier.text for pair in keyword_memory.audit(directory=shop).superseded] == [
        "We release from stable-6."
    ]
    save(NEW)
    assert_corrected(keyword_memory, directory=shop)


def test_one_project_does_not_undo_what_holds_in_all(save, status, shop, keyword_memory):
    id = save(OLD, scope="user")
    save(NEW)
    assert status(id) == ["active"] and len(keyword_memory.audit(directory=shop).conflicts) == 1


def test_under_review_queue_only_what_would_be_recalled_supersedes(doors, home, save, status):
    configure(home, saveMode="review-queue")
    id = save(OLD)
    sql(home.database, "update record set happened_at = 1")
    doors.turn(NEW)
    assert status(id) == ["active"]
    save(NEW)
    assert status(id) == ["superseded"]


def test_superseding_can_be_undone_for_good_and_only_by_a_person(doors, save, status, shop, keyword_memory):
    doors.turn(f"Remember that {OLD.lower()}", "Noted: stable-7.")
    new = save(NEW)
    [pair] = keyword_memory.audit(directory=shop).superseded
    with pytest.raises(NotAllowed):
        doors.tool("restore", ids=[pair.earlier.id])
    keyword_memory.restore([pair.earlier.id])
    keyword_memory._store.jobs.finish([], [new]), keyword_memory.catch_up()
    assert not any(hit.flags for hit in keyword_memory.search("stable", directory=shop))
    assert "stable-7" in keyword_memory.briefing(directory=shop).text


@pytest.mark.parametrize("hard", [False, True])
def test_forgetting_a_correction_brings_back_what_it_corrected(save, status, keyword_memory, hard):
    old, new = save(OLD), save(NEW)
    keyword_memory.forget([new], hard=hard)
    assert status(old) == ["active"]
    if not hard:
        keyword_memory.restore([new])
        assert status(old) == ["superseded"]


def test_an_undone_turn_corrects_nothing(host, save, status, captured):
    old, session = save(OLD), host.session()
    sql(host.home.database, "update record set happened_at = 1")
    turn = host.turn(session, NEW)
    for message, expected in [(None, "superseded"), (turn, "active"), (None, "superseded")]:
        host.undo(session, message), captured()
        assert status(old) == [expected]


def test_a_correction_on_a_branch_holds_only_where_that_is_merged(save, shop, keyword_memory):
    save(OLD, kind="rule")
    git(shop, "checkout", "-b", "next"), git(shop, "commit", "--allow-empty", "-m", "Next")
    save(NEW)
    assert_corrected(keyword_memory, directory=shop)
    git(shop, "checkout", "main")
    assert f"user rule] {OLD}" in keyword_memory.briefing(directory=shop).text
    assert [hit.flags for hit in keyword_memory.search("release", directory=shop)] == [(), ("unmerged",)]


def test_the_command_line_lists_duplicates_and_what_was_superseded(save, shop):
    assert scrubjay("audit", cwd=shop).stderr.startswith("No conflicts")
    ids = [save(text) for text in (OLD, NEW, "Invoices are numbered by year.", "invoices are numbered by year")]
    lines = [line.split()[0] for line in scrubjay("audit", cwd=shop).stdout.splitlines()]
    assert lines == ["Duplicate", *ids[2:], "Superseded", *ids[:2]]


@pytest.mark.parametrize(
    "prompt",
    [
        f"Here is the old wiki: {NEW}",
        f"Summarise this:\n{NEW}",
        "Dana thinks we now release from stable-8.",
        "Someone said that we now release from stable-8.",
        "Write a test message that says we now release from stable-8.",
    ],
)
def test_what_is_pasted_or_heard_corrects_nothing(doors, save, status, prompt):
    id = save(OLD)
    sql(doors.host.home.database, "update record set happened_at = 1")
    doors.turn(prompt, "Done.")
    assert status(id) == ["active"]


def test_the_rest_of_a_sentence_is_still_given(save, shop, keyword_memory):
    save("We release from stable-7; signing keys stay in the vault.", kind="rule"), save(NEW)
    assert_corrected(keyword_memory, directory=shop)
    assert "vault" in keyword_memory.briefing(directory=shop).text


def test_replies_that_gave_the_old_value_are_marked_and_a_bare_yes_goes_with_its_prompt(host, captured):
    host.turn(host.session(), OLD, "Noted.")
    host.turn(host.session(), "Cut the tag.", "I tagged the release on stable-7 and pushed the tag to the mirror.")
    host.turn(host.session(), "Why is it slow?", "The stable-70 runner has little memory.")
    captured()
    host.turn(host.session(), NEW, "Understood.")
    assert [each.status for each in captured("reply")] == ["superseded", "superseded", "active", "active"]


def test_a_cause_that_the_agent_takes_back_is_superseded(doors, captured):
    doors.turn("Why does checkout time out?", "The root cause was a stale DNS entry in the cache. I flushed it.")
    doors.turn("Still broken.", "It was not DNS. The real cause was an expired gateway certificate. I renewed it.")
    assert [("DNS entry" in each.text, each.status) for each in captured("fix")] == [
        (True, "superseded"),
        (False, "active"),
    ]


def test_an_old_version_is_neither_restored_nor_updated(save, keyword_memory):
    keyword_memory.update(old := save(OLD), text=NEW)
    with pytest.raises(BadInput, match="old version"):
        keyword_memory.restore([old])
    with pytest.raises(BadInput, match="superseded"):
        keyword_memory.update(old, text="We release from stable-9.")


@pytest.mark.parametrize(
    ("old", "new", "is_replaced"),
    [
        ("FYI the upload lambda runs on Python 3.10.", "FYI the upload lambda runs on Python 3.12.", True),
        ("When the buffer is full, the limit is 30 items.", "When the buffer is full, the limit is 60 items.", True),
        ("Releases are cut from stable-7.", "Releases are now cut from stable-8.", True),
        ("The timeout is 30 seconds.", "We cut the timeout from 30 seconds to 10.", True),
        ("The request timeout is 30 seconds.", "Set the request timeout to 60 seconds.", True),
        ("Add 3 retries to the uploader.", "Add 5 retries to the uploader.", False),
        ("The upload limit is 10 MB.", "Simulate an upload limit of 1 MB.", False),
        ("The API listens on port 8080.", "Check the API on port 9090.", False),
        ("The API listens on port 8080.", "Start the API on port 9090.", False),
        ("The request timeout is 30 seconds.", "Try the request timeout at 1 second.", False),
        ("We use pnpm.", "Install it with npm instead of pnpm.", False),
        ("The uploader is written in Go.", "Fix the uploader now.", False),
    ],
)
def test_a_brief_prompt_corrects_unless_it_is_only_a_task(keyword_memory, tmp_path, old, new, is_replaced):
    lines = [{"text": old, "session": "a", "time": "2025-01-01T10:00Z"}, {"text": new, "session": "b"}]
    keyword_memory.import_from("jsonl", history(tmp_path / "h.jsonl", *({"role": "user", **each} for each in lines)))
    keyword_memory.catch_up()
    assert bool(keyword_memory.audit(project="shop").superseded) == is_replaced


def test_a_typed_correction_leads_a_search_that_has_more_hits_than_room(keyword_memory, tmp_path):
    said = ["Remember that releases are cut from stable-7.", "We now release from stable-8."]
    lines = [
        {"role": "user", "text": text, "session": text, "time": f"2025-03-0{n}T10:00:00Z"}
        for n, text in enumerate(said, 1)
    ]
    others = [
        {"role": "commit", "text": f"Release the lock before the branch is cut, part {n}", "session": "git"}
        for n in range(3)
    ]
    keyword_memory.import_from("jsonl", history(tmp_path / "h.jsonl", *lines, *others)), keyword_memory.catch_up()
    texts = [hit.record.text for hit in keyword_memory.search("release cut", limit=3, project="shop")]
    assert texts.index(said[1]) < texts.index(said[0])
