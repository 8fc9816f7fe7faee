import threading
from contextlib import closing

import apsw
import pytest
from opencode_databases import OpenCode1, shell
from support import configure, everything, files_holding, history, scrubjay, sql

from scrubjay.errors import BadInput, NotFound
from scrubjay.store import Store

WORD = "quokkazebrafinch"
DAY = 86_400_000
on_one_host = pytest.mark.parametrize("host", [OpenCode1], indirect=True)


def kinds_left(memory, home):
    return [each.kind for each in everything(memory, home) if each.text]


def age(home, column, days):
    sql(home.database, f"update record set {column} = {column} - ?", days * DAY)


def test_every_part_of_a_record_goes_from_every_file(memory, home):
    fields = {"title": f"{WORD} title", "tags": [f"{WORD}tag"], "files": [f"{WORD}.py"], "project": "shop"}
    note, other = memory.save(f"The courier is {WORD}. " * 400, **fields), memory.save("Another", project="shop")
    memory.catch_up()
    assert memory.recall(f"Is the courier {WORD}?", project="shop").ids == (note.id,)
    sql(home.database, "insert into link values (1, 'solves', 2, 1)")
    backup = memory.backup()
    assert backup.name in files_holding(home, WORD)

    assert vars(memory.forget([note.id], hard=True)) == {"ids": [note.id], "uncleaned": []}
    assert not files_holding(home, WORD[3:])
    for path in (home.database, backup):
        assert sql(path, "select record from vector union all select src from link") == [(2,)]
    assert not memory.search(f"courier {WORD}", project="shop") and memory.search("another", project="shop")
    assert [(each.status, each.text) for each in memory.get([note.id, other.id])] == [
        ("erased", ""),
        ("active", "Another"),
    ]
    assert all(not each.preview for each in memory.why(project="shop")[0].candidates if each.id == note.id)
    with pytest.raises(NotFound, match="erased"):
        memory.restore([note.id])


@on_one_host
@pytest.mark.parametrize(
    ("kind", "left"),
    [("rule", ""), ("prompt", ""), ("fix", ""), ("reply", "prompt rule run run fix"), ("run", "prompt rule run reply")],
)
def test_what_goes_along(host, keyword_memory, captured, home, kind, left):
    session = host.session()
    tries = shell("npm test", "npm: command not found", 127), shell("pnpm test", "ok")
    host.turn(session, "Remember that releases are cut from stable-7.", *tries, "Noted, stable-7.")
    host.turn(session, "Something else")
    id = [each.id for each in captured(kind) if each.text != "Something else"][-1]
    would = keyword_memory.forget([id], hard=True, dry_run=True)
    assert len(kinds_left(keyword_memory, home)) == 7
    assert keyword_memory.forget([id], hard=True) == would
    assert kinds_left(keyword_memory, home) == [*left.split(), "prompt"]


def test_in_an_imported_history_a_turn_runs_to_the_next_prompt(keyword_memory, captured, tmp_path):
    said = ["Earlier", "Done so", "Remember that releases are cut from stable-7.", "Noted", "Later", "Done too"]
    lines = [{"role": ("user", "assistant")[n % 2], "text": text} for n, text in enumerate(said)]
    keyword_memory.import_from("jsonl", path := history(tmp_path / "h.jsonl", *lines))
    keyword_memory.forget([captured("rule")[0].id], hard=True)
    keyword_memory.import_from("jsonl", path)
    assert [each.text for each in captured() if each.text] == ["Earlier", "Done so", "Later", "Done too"]


def test_the_rest_of_an_erased_turn_is_not_captured(host, keyword_memory, captured, home):
    session = host.session()
    host.mark(session, prompt := host.prompt(session, f"Look up {WORD}"), ended=False)
    keyword_memory.forget([captured()[0].id], hard=True)
    host.reply(session, f"I found {WORD}.")
    host.mark(session, prompt)
    captured()
    assert not files_holding(home, WORD)


def test_work_that_was_queued_brings_nothing_back(memory, home, tmp_path, monkeypatch):
    monkeypatch.setattr("scrubjay.memory.history.NOTICED_AT_ONCE", 0)
    memory.import_from(
        "jsonl", history(tmp_path / "h.jsonl", {"role": "user", "text": f"Remember that {WORD} is our vendor."})
    )
    memory.forget([everything(memory, home)[0].id], hard=True)
    memory.catch_up()
    assert memory.status().pending == 0 and not sql(home.database, "select 1 from vector")
    assert not files_holding(home, WORD)


def test_an_erasure_that_is_cut_short_is_finished_later(keyword_memory, home):
    keyword_memory.save(WORD, project="shop")
    keyword_memory.backup()
    with closing(Store(home.database)) as store:
        store.erasure.erase([1])
    assert files_holding(home, WORD)
    keyword_memory.catch_up()
    assert not files_holding(home, WORD)


def test_a_reader_that_holds_up_the_log_is_waited_for_or_named(keyword_memory, home, monkeypatch):
    first, second = (keyword_memory.save(f"{WORD} {n}", project="shop").id for n in range(2))
    with closing(apsw.Connection(str(home.database))) as reader:
        reader.execute("begin; select count(*) from record").fetchall()
        (timer := threading.Timer(0.3, reader.execute, ["commit"])).start()
        assert not keyword_memory.forget([first], hard=True).uncleaned
        timer.join()
        monkeypatch.setattr("scrubjay.store.database.LOG_SECONDS", 0.1)
        reader.execute("begin; select count(*) from record").fetchall()
        assert [path.name for path in keyword_memory.forget([second], hard=True).uncleaned] == ["scrubjay.db-wal"]
    keyword_memory.catch_up()
    assert not files_holding(home, WORD)


def test_a_damaged_backup_is_named_and_other_tools_files_are_left_alone(keyword_memory, home):
    id = keyword_memory.save(WORD, project="shop").id
    damaged, theirs = keyword_memory.backup(), home.path / "other-tool.db"
    theirs.write_bytes(damaged.read_bytes())
    damaged.write_bytes(b"x" * 100 + damaged.read_bytes()[100:])
    keyword_memory.backup()
    assert damaged.name in scrubjay("forget", "--hard", id, code=1).stderr
    assert sorted(files_holding(home, WORD)) == [damaged.name, theirs.name]


@on_one_host
def test_the_trash_is_emptied_after_a_week_of_only_what_is_in_it(host, keyword_memory, captured, home, shop):
    host.turn(host.session(), "Test it", shell("npm test", "npm: command not found", 127), shell("pnpm test", WORD))
    keyword_memory.forget([run := captured("run")[1].id])
    keyword_memory.backup()
    age(home, "trashed_at", 6)
    keyword_memory._expire()
    assert [each.id for each in keyword_memory.trash(directory=shop)] == [run]
    age(home, "trashed_at", 2)
    captured()
    assert kinds_left(keyword_memory, home) == ["prompt", "run", "fix"] and not files_holding(home, WORD)


@on_one_host
@pytest.mark.parametrize(("days", "left"), [(30, "rule commit fact"), (50, None), (0, None)])
def test_raw_records_expire_and_what_was_drawn_from_them_stays(host, keyword_memory, captured, home, shop, days, left):
    host.unmarked(host.session(), "Remember that releases are cut from stable-7.", shell("git tag"), f"Noted, {WORD}.")
    keyword_memory.import_from("opencode"), keyword_memory.import_from("git", shop)
    keyword_memory.save("A note", directory=shop), keyword_memory.backup()
    age(home, "stored_at", 40)
    configure(home, retentionDays=days)
    captured()
    sql(home.database, "delete from mark")
    keyword_memory.import_from("opencode")
    assert kinds_left(keyword_memory, home) == (left or "prompt run reply rule commit fact").split()
    assert bool(files_holding(home, WORD)) == (left is None)


def test_an_old_history_does_not_expire_on_the_day_that_it_is_imported(keyword_memory, captured, tmp_path):
    keyword_memory.import_from("jsonl", history(tmp_path / "h.jsonl", {"time": "2001-01-01T00:00:00Z"}))
    assert captured()[0].text


def test_forget_source_only_shows_unless_told(keyword_memory, captured, home, tmp_path):
    (folder := tmp_path / "old").mkdir()
    rule = {"role": "user", "text": f"Remember that {WORD} is our vendor.", "session": WORD}
    keyword_memory.import_from("jsonl", wrong := history(folder / f"{WORD}.jsonl", rule, {"project": "blog"}))
    keyword_memory.import_from("jsonl", history(tmp_path / "older.jsonl", {"session": "s2"}))
    counts = [
        len(keyword_memory.forget_source(**given).ids)
        for given in ({"source": "import"}, {"source": str(folder)}, {"source": "import", "project": "blog"})
    ]
    assert counts == [4, 3, 1] and len(keyword_memory.forget_source(session="s2").ids) == 1
    assert "Nothing was changed" in scrubjay("forget-source", wrong).stdout and len(captured()) == 4
    scrubjay("forget-source", wrong.name, "--yes", cwd=folder)
    assert len(captured()) == 1 and files_holding(home, WORD)
    assert "Erased 3 records" in scrubjay("forget-source", wrong, "--hard", "--yes").stdout
    assert not files_holding(home, WORD)
    with pytest.raises(BadInput, match="Say what to forget"):
        keyword_memory.forget_source(dry_run=False)


def test_the_trash_can_be_listed_and_emptied(keyword_memory, home):
    keyword_memory.forget([id := keyword_memory.save(WORD, project="shop").id])
    assert scrubjay("trash", "--project", "shop").stdout.startswith(id)
    assert "Erased 1 record" in scrubjay("trash", "--empty", "--project", "shop").stdout
    assert not files_holding(home, WORD)


def test_erasing_many_at_once_leaves_no_trace_and_nor_does_erasing_one_after(keyword_memory, home, tmp_path):
    lines = [
        {"session": "wrong" if n % 2 else "right", "text": f"Note {n} on {WORD * (n % 2)}{n}"} for n in range(3000)
    ]
    keyword_memory.import_from("jsonl", history(tmp_path / "h.jsonl", *lines))
    last = keyword_memory.save("On wombatsparrow", project="shop")
    keyword_memory.backup()
    assert len(keyword_memory.forget_source(session="wrong", hard=True, dry_run=False).ids) == 1500
    keyword_memory.forget([last.id], hard=True)
    assert not files_holding(home, WORD[3:]) and not files_holding(home, "batsparrow")
    assert len(keyword_memory.search("note", project="shop", limit=2000)) == 1500
    assert sql(home.database, "pragma integrity_check") == [("ok",)]
