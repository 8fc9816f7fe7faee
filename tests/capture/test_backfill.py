"""OpenCode's sessions that the plugin did not see."""

from contextlib import closing

import pytest
from opencode_databases import OpenCode1, OpenCode2, Tool, shell
from support import PASSWORD, configure, everything, files_holding, git, repository, scrubjay

from scrubjay.errors import BadInput

RULE = "Remember that releases are cut from the stable-7 branch."


def quietly(_):
    pass


def work(host, session, turn):
    turn(session, RULE, shell("npm test", "npm: command not found", 127), shell("pnpm test", "ok"), "It is noted.")
    turn(
        session, "Read the notes. <private>quokkazebra</private>", Tool("read", {"path": "a.md"}, "x"), "quokkazebra!!"
    )
    turn(session, "<private>Am I being let go?</private>", "No, you are staying.")


def test_back_fill_stores_what_capture_would_have(host, keyword_memory, captured):
    live, missed = host.session(), host.session()
    work(host, missed, host.unmarked)
    keyword_memory.import_from("opencode")
    filled = captured()
    keyword_memory.forget_source("opencode", hard=True, dry_run=False)
    work(host, live, host.turn)

    def shape(records):
        return sorted((each.kind, each.origin, each.text, each.files, each.project) for each in records if each.text)

    assert [each.kind for each in filled].count("fix") == [each.kind for each in filled].count("rule") == 1
    # The fix was erased, and so is not drawn again.
    assert shape(captured()) == shape(each for each in filled if each.kind != "fix")


def test_it_can_be_repeated_and_takes_only_what_is_new(host, keyword_memory, captured):
    session = host.session()
    host.turn(session, "Captured at the time", "Indeed it was")
    host.unmarked(session, "Missed at the time")
    captured()
    assert keyword_memory.import_from("opencode").added == 1
    again = keyword_memory.import_from("opencode")
    assert (again.added, again.skipped, again.problems) == (0, 0, []) and again.unchanged
    host.unmarked(session, "Missed later")
    assert keyword_memory.import_from("opencode").added == 1
    assert len(captured()) == 4


def test_the_newest_session_comes_first_and_each_goes_to_its_project(host, keyword_memory, captured, tmp_path):
    host.unmarked(host.session(), "In the shop")
    host.directory = repository(tmp_path / "blog")
    host.unmarked(host.session(), "In the blog")
    host.directory = tmp_path / "gone"
    host.unmarked(host.session(), "In a folder that is gone")
    keyword_memory.import_from("opencode")
    assert [each.project for each in captured()] == ["gone", "blog", "shop"]


def test_init_takes_this_repositorys_sessions_only(host, caretaker, captured, shop, tmp_path):
    git(shop, "worktree", "add", "-b", "side", tmp_path / "side")
    for folder in (shop, tmp_path / "side", shop / "removed", repository(tmp_path / "blog")):
        host.directory = folder
        host.unmarked(host.session(), f"Work in {folder.name}")
    caretaker.import_own_sessions(shop, quietly)
    assert [each.text for each in captured()] == ["Work in removed", "Work in side", "Work in shop"]
    assert [each.name for each in caretaker.projects()] == ["shop"]


def test_subagents_forks_and_undone_turns(host, keyword_memory, captured, home):
    session = host.session()
    host.prompt(session, "Look into the deploy")
    host.unmarked(host.session(parent=session), RULE, shell("cat .env", f"DB_PASSWORD={PASSWORD}"))
    host.reply(session, f"It logs in with {PASSWORD} there")
    host.fork(session)
    host.undo(session, host.unmarked(session, "Taken back"))
    keyword_memory.import_from("opencode")
    records = captured()
    assert [(each.kind, each.origin) for each in records][:2] == [("prompt", "user"), ("prompt", "agent")]
    assert len(records) == 4 and len({(each.session, each.turn) for each in records}) == 1
    assert not files_holding(home, PASSWORD)


def test_a_slash_commands_template_makes_no_rule(host, keyword_memory, captured, shop):
    (commands := shop / ".opencode/commands").mkdir(parents=True)
    (commands / "ship.md").write_text(f"---\ndescription: Ship\n---\n{RULE} $ARGUMENTS")
    host.unmarked(host.session(), f"{RULE} Now.")
    keyword_memory.import_from("opencode")
    assert [(each.kind, each.origin) for each in captured()] == [("prompt", "agent")]


@pytest.mark.parametrize("followed", [True, False], ids=["captured", "still marked"])
def test_what_a_window_kept_out_is_not_back_filled(host, keyword_memory, home, followed):
    host.turn(host.session(), "Off the record", overrides={"SCRUBJAY_AUTOSAVE_ENABLED": "false"})
    if followed:
        keyword_memory.catch_up()
    keyword_memory.import_from("opencode")
    assert not everything(keyword_memory, home)


def test_nor_is_what_the_settings_of_the_time_kept_out(host, keyword_memory, captured, home):
    configure(home, toolCapture="off")
    host.turn(host.session(), "Build it", shell("make"))
    captured()
    configure(home)
    keyword_memory.import_from("opencode")
    assert [each.kind for each in captured()] == ["prompt"]


def test_a_session_that_version_2_copied_is_stored_once(tmp_path, shop, home, keyword_memory, captured):
    path = tmp_path / "opencode.db"
    with closing(OpenCode1(path, shop, home)) as old, closing(OpenCode2(path, shop, home)) as new:
        session = old.session()
        first = old.unmarked(session, "Said in the first")
        new.db.execute("insert into session_v2 select * from session")
        new.message(session, "user", {"text": "Said in the first"}, id=first)
        new.unmarked(session, "Said in the second")
    keyword_memory.import_from("opencode", path)
    assert [each.text for each in captured()] == ["Said in the first", "Said in the second"]


def test_a_session_that_cannot_be_read_is_reported_and_tried_again(host, keyword_memory):
    host.unmarked(host.session(), "A good one")
    bad = host.unmarked(host.session(), "A bad one")
    [(data,)] = host.db.execute(f"select data from {host.messages} where id = ?", (bad,))
    host.db.execute(f"update {host.messages} set data = '[]' where id = ?", (bad,))
    result = keyword_memory.import_from("opencode")
    assert result.added == 1 and "Upgrade scrubjay" in result.problems[0]
    host.db.execute(f"update {host.messages} set data = ? where id = ?", (data, bad))
    assert keyword_memory.import_from("opencode").added == 1


def test_with_no_database_the_remedy_is_named(keyword_memory):
    with pytest.raises(BadInput, match="opencode db path"):
        keyword_memory.import_from("opencode")


def test_turns_that_were_never_captured_are_told_from_those_left_out(host, caretaker, captured):
    session = host.session()
    host.unmarked(session, "From before init")
    caretaker.note_install()
    with host.at_present():
        host.turn(session, "Captured")
        host.turn(session, "Kept out", overrides={"SCRUBJAY_AUTOSAVE_ENABLED": "false"})
        captured()
        host.turn(session, "Still marked")
        host.unmarked(session, "Missed")
    assert [turn.fate for turn in caretaker.host_turns()] == ["stored", "left out", "waiting", "missed"]
    caretaker.import_from("opencode")
    assert not any(turn.fate == "missed" for turn in caretaker.host_turns())


@pytest.mark.parametrize("host", [OpenCode1], indirect=True)
def test_what_was_captured_recalled_and_erased_stays_gone_after_init_and_import(host, keyword_memory, shop, home):
    word = "quokkazebrafinch"
    git(shop, "commit", "--allow-empty", "-m", f"Pay {word} by the crate")
    host.turn(host.session(), f"Remember that our vendor is {word}.", f"Noted: {word} it is.")
    host.unmarked(host.session(), "Remember that invoices go out on Fridays.")
    said = scrubjay("init", "--yes", cwd=shop).stdout
    assert "Imported 2 commits" in said and said.endswith("</scrubjay-memory>\n") and "on Fridays" in said

    keyword_memory.catch_up()
    recalled = keyword_memory.recall(f"Is {word} still our vendor?", directory=shop).text
    assert word in recalled
    printed = scrubjay("search", word, cwd=shop).stdout
    search = Tool("memory_search", {"query": "vendor"}, recalled)
    host.turn(host.session(), "Who supplies us?", search, shell("scrubjay search vendor", printed))
    keyword_memory.catch_up()
    ids = [hit.record.id for hit in keyword_memory.search(word, directory=shop) if hit.record.kind != "reply"]
    assert "Erased 4 records" in scrubjay("forget", "--hard", *ids, cwd=shop).stdout

    scrubjay("init", "--yes", cwd=shop)
    scrubjay("import", "opencode")
    assert not files_holding(home, word[3:]) and keyword_memory.search("invoices", directory=shop)
