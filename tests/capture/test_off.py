from pathlib import Path

import pytest
from opencode_databases import OpenCode1, shell
from support import everything, files_holding, git, history, repository, scrubjay

from scrubjay import Memory
from scrubjay.capture.opencode.database import Address
from scrubjay.errors import BadInput, StoreFailed
from scrubjay.record import now
from scrubjay.service import Service

RULE = "Releases are cut from stable-7."


def test_nothing_from_the_time_a_repository_was_off_is_ever_stored(host, caretaker, captured, shop, home, tmp_path):
    session = host.session()
    caretaker.import_from("git", shop)

    def work(word):
        with host.at_present():
            host.turn(session, f"Marked {word}", shell(f"echo {word}"))
            host.unmarked(session, f"Unmarked {word}")
        git(shop, "commit", "--allow-empty", "-m", f"Commit {word}")
        return {"text": f"Imported {word}", "time": now().isoformat()}

    before = work("earlier")
    assert caretaker.off(directory=shop) and not caretaker.off(directory=shop)
    during = work("quokkazebra")
    captured()
    assert caretaker.import_from("opencode").off == ["shop"] and not [e for e in captured() if "Unmarked" in e.text]
    assert caretaker.on(directory=shop)
    after = work("later")
    for source in (["opencode"], ["git", shop], ["jsonl", history(tmp_path / "h.jsonl", before, during, after)]):
        caretaker.import_from(*source)
    texts = [each.text for each in captured()]
    assert [sum(word in text for text in texts) for word in ("earlier", "later")] == [5, 5]
    assert not files_holding(home, "quokkazebra")


def test_one_session_is_off_with_its_subagents_and_others_go_on(host, keyword_memory, captured):
    quiet, other = host.session(), host.session()
    keyword_memory.off(session=quiet)
    with host.at_present():
        host.turn(quiet, "Not this")
        host.turn(host.session(parent=quiet), "Nor its subagent")
        host.turn(other, "But this")
    keyword_memory.on(session=quiet)
    with host.at_present():
        host.turn(quiet, "And this again")
    captured()
    keyword_memory.import_from("opencode")
    assert [each.text for each in captured()] == ["But this", "And this again"]


def test_a_turn_stops_being_captured_when_memory_is_switched_off_in_the_middle(host, keyword_memory, captured):
    session = host.session()
    with host.at_present():
        host.mark(session, prompt := host.prompt(session, "Begun while on"), ended=False)
    captured()
    keyword_memory.off(session=session)
    keyword_memory.on(session=session)
    with host.at_present():
        host.reply(session, "It may repeat what was seen while off")
    host.mark(session, prompt)
    assert [each.text for each in captured()] == ["Begun while on"]


@pytest.mark.parametrize("whole", [True, False], ids=["repository", "session"])
def test_the_model_gets_no_briefing_recall_or_tool(host, keyword_memory, shop, home, whole):
    keyword_memory.save(RULE, kind="rule", directory=shop)
    with host.at_present():
        host.prompt(session := host.session(), "Which branch are releases cut from?")
    address = Address(**host.address(session))
    with Service(home, {}) as service:
        assert RULE in service.for_prompt(address, "Where are releases cut from?", {}).context.text
        keyword_memory.off(**({"directory": shop} if whole else {"session": session}))
        assert service.for_prompt(address, "Where are releases cut from?", {}).context.text == ""
        assert service.after_compaction(address, None).text == ""
        assert service.in_session(session).briefing(directory=shop).text == ""
        with pytest.raises(BadInput, match="switched memory off"):
            service.for_model(address)
    assert keyword_memory.search("releases", directory=shop)


@pytest.mark.parametrize("host", [OpenCode1], indirect=True)
def test_off_holds_in_worktrees_under_other_names_and_after_the_database_is_lost(
    host, shop, home, tmp_path, monkeypatch
):
    monkeypatch.setenv("SCRUBJAY_SEMANTIC_SEARCH_ENABLED", "false")
    git(shop, "worktree", "add", "-b", "side", tmp_path / "side")
    assert "scrubjay on" in scrubjay("off", cwd=tmp_path / "side").stdout
    with host.at_present():
        host.turn(host.session(), "In the main checkout")
        host.directory = tmp_path / "side"
        host.turn(host.session(), "In a window of its own", overrides={"SCRUBJAY_PROJECT": "other"})
        host.directory = repository(tmp_path / "blog")
        host.turn(host.session(), "Somewhere else")
    for path in home.path.glob("scrubjay.db*"):
        Path(path).unlink()
    with Service(home, {}) as service:
        service.catch_up()
        service.project_rename("shop", "store")
        assert [each.text for each in everything(service, home)] == ["Somewhere else"]
        assert {each.name: each.off for each in service.projects()} == {"blog": False, "store": True}
    assert "off for session ses_" in scrubjay("off", "--session", "last", cwd=tmp_path / "blog").stdout
    assert "no such session" in scrubjay("off", "--session", "ses_typo", code=3).stderr
    assert "on again" in scrubjay("on", cwd=shop).stdout


def test_if_the_switches_cannot_be_read_capture_waits(host, keyword_memory, captured, home, shop):
    home.off.write_text("{")
    host.turn(host.session(), "Perhaps off")
    assert not captured() and "scrubjay off" in keyword_memory.status().problems[0]
    with pytest.raises(StoreFailed):
        keyword_memory.recall("Perhaps off", directory=shop)
    home.off.unlink()
    assert len(captured()) == 1


def test_a_private_turn_in_an_imported_file_is_skipped_whole(keyword_memory, captured, tmp_path):
    private = {"role": "user", "text": "<private>Am I being let go?</private>"}
    lines = private, {"text": "No, you are staying."}, {"role": "user", "text": "Back to work"}, {"text": "Gladly"}
    keyword_memory.import_from("jsonl", history(tmp_path / "h.jsonl", *lines))
    assert [each.text for each in captured()] == ["Back to work", "Gladly"]


def test_the_last_session_is_opencodes_even_if_nothing_of_it_is_stored(host, caretaker, captured, shop):
    host.turn(host.session(), "An earlier one")
    captured()
    host.unmarked(latest := host.session(), "Not captured yet")
    host.unmarked(subagent := host.session(parent=latest), "Nor this")
    assert caretaker.session_named("last", shop) == caretaker.session_named(subagent, shop) == latest


def test_a_later_export_switches_memory_on_again(keyword_memory, tmp_path):
    with Memory.open(tmp_path / "laptop") as laptop:
        laptop.save("A note", project="shop")
        for switch, is_off in ((laptop.off, True), (laptop.on, False)):
            switch(project="shop"), laptop.export(tmp_path / "all.jsonl")
            keyword_memory.import_from("jsonl", tmp_path / "all.jsonl")
            assert [each.off for each in keyword_memory.projects() if each.off] == [True] * is_off


def test_a_merge_switches_nothing_off_or_on_by_the_way(keyword_memory):
    keyword_memory.save("A note", project="shop"), keyword_memory.save("A post", project="blog")
    keyword_memory.off(project="blog")
    with pytest.raises(BadInput, match="only one"):
        keyword_memory.project_merge("blog", "shop")
