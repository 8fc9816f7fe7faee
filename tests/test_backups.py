"""Backups, a damaged database, and a full disk."""

import os
import sys
from contextlib import closing
from datetime import timedelta

import psutil
import pytest
from opencode_databases import OpenCode1
from serving import send, serving, start
from support import eventually, everything, files_holding, git, history, repository, scrubjay, sql

from scrubjay import Memory
from scrubjay.caretaker import Caretaker
from scrubjay.errors import BadInput, Damaged, StoreFailed
from scrubjay.record import now
from scrubjay.store import Store, database
from scrubjay.store.backups import STAMP, Backups
from scrubjay.upkeep import chores, recovery

WORD = "quokkazebrafinch"


@pytest.fixture(autouse=True)
def without_the_model(monkeypatch):
    monkeypatch.setenv("SCRUBJAY_SEMANTIC_SEARCH_ENABLED", "false")


@pytest.fixture
def backups(home):
    return Backups(home.database)


def save(home, *texts, back_up=False):
    with Memory.open(home.path) as memory:
        ids = [memory.save(text, project="shop").id for text in texts]
        if back_up:
            memory.backup()
    return ids


def restore(home, name=None):
    restored = recovery.restore_backup(home, name)
    with Caretaker(home, os.environ) as memory:
        memory.recover(restored, lambda _: None)
        return restored, [each.text for each in everything(memory, home) if each.text]


def overwrite(path, at, length):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(b"\xa5" * length)


def page_of(home, table):
    return (sql(home.database, "select rootpage from sqlite_schema where name = ?", table)[0][0] - 1) * 4096


def test_one_is_made_each_day_and_three_are_kept(home, backups):
    with closing(Store(home.database)) as store:
        chores.back_up(store)
        assert not backups.listed()
        save(home, "A note")
        for days in (400, 5, 4, 3, -30, 2):
            chores.back_up(store), chores.back_up(store)
            backups.listed()[0].path.rename(backups.folder / f"{now() - timedelta(days):{STAMP}}-daily.db")
        chores.back_up(store)
    assert [(now() - each.made_at).days for each in backups.listed()] == [0, 2, 3]


def test_the_worker_makes_one_unasked(home, backups):
    with serving(home) as worker:
        worker.call("save", text="A note", project="shop")
        [backup] = eventually(backups.listed)
    assert sql(backup.path, "select text from record") == [("A note",)] and not backup.path.stat().st_mode & 0o077


def test_one_is_made_before_a_migration_and_erasing_reaches_it(home, backups, monkeypatch):
    id, _ = save(home, WORD, "Another")
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, "alter table record add later text"])
    with Memory.open(home.path) as memory:
        [backup] = backups.listed()
        assert backup.reason == "upgrade" and sql(backup.path, "pragma user_version") == [
            (len(database.MIGRATIONS) - 1,)
        ]
        memory.forget([id], hard=True)
    assert not files_holding(home, WORD)


def test_an_older_build_stops_writing_once_a_newer_has_migrated(keyword_memory, home):
    sql(home.database, "pragma user_version = 99")
    with pytest.raises(StoreFailed, match="newer scrubjay"):
        keyword_memory.save("Too late", project="shop")


def test_damage_that_only_a_check_finds_is_reported_and_pushes_no_backup_out(home, backups):
    save(home, "A note", back_up=True)
    overwrite(home.database, page_of(home, "anchor_by_path"), 4096)
    before = backups.listed()
    with Memory.open(home.path) as memory, pytest.raises(Damaged, match="restore-backup"):
        memory.backup()
    assert backups.listed() == before and not list(backups.folder.glob("*.part*"))


def test_an_overwritten_header_is_reported_kept_and_recovered_from(home, backups, user_folder):
    save(home, "Before the backup", back_up=True)
    save(home, *(later := [f"Saved later, {n}. " * 200 for n in range(20)]))
    (data := user_folder / ".local/share/opencode").mkdir(parents=True)
    with closing(OpenCode1(data / "opencode.db", repository(user_folder / "shop"), home)) as host, host.at_present():
        host.unmarked(host.session(), "Said later")
    overwrite(home.database, 0, 100)
    damaged = home.database.read_bytes()

    assert "damaged" in (said := scrubjay("start", "--no-launch", code=1).stderr) and "restore-backup" in said
    assert "restore-backup" in scrubjay("doctor", code=1).stdout and home.database.read_bytes() == damaged
    assert "Recovered 21 later records" in scrubjay("restore-backup").stdout
    assert [path.read_bytes() for path in backups.kept_aside()] == [damaged]
    with Memory.open(home.path) as memory:
        records = everything(memory, home)
        assert [each.text for each in records] == ["Before the backup", *later, "Said later"]
        assert [hit.record for hit in memory.search("backup", project="shop")] == records[:1]
        assert memory.forget([records[0].id], hard=True).uncleaned == backups.kept_aside()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda home: home.database.write_bytes(b""),
        lambda home: home.database.unlink(),
        lambda home: home.database.write_bytes(os.urandom(50_000)),
        lambda home: os.truncate(home.database, 10_000),
        lambda home: overwrite(home.database, page_of(home, "record"), 4096),
    ],
    ids=["emptied", "deleted", "noise", "cut short", "records"],
)
def test_other_damage_has_a_way_back_too(home, spoil):
    save(home, "Before the backup", back_up=True)
    spoil(home)
    with pytest.raises(Damaged):
        save(home, "It must not begin anew in silence")
    restored, texts = restore(home)
    assert restored.was_damaged and texts == ["Before the backup"]


def test_a_damaged_backup_is_passed_over_and_with_none_left_memory_begins_anew(home, backups):
    save(home, "First", back_up=True), save(home, "Second", back_up=True)
    overwrite(backups.listed()[0].path, 0, 100)
    with pytest.raises(BadInput, match="damaged"):
        restore(home, backups.listed()[0].path.name)
    assert restore(home)[1] == ["First"]
    for path in (home.database, *(each.path for each in backups.listed())):
        overwrite(path, 0, path.stat().st_size)
    assert restore(home)[1] == [] and len(backups.kept_aside()) == 4


def test_going_back_from_a_sound_database_can_be_undone_and_keeps_erasures(home, backups, tmp_path):
    with pytest.raises(BadInput, match="no sound backup"):
        restore(home)
    [early] = save(home, f"Early {WORD}", back_up=True)
    save(home, "Later")
    with Memory.open(home.path) as memory:
        memory.import_from("jsonl", file := history(tmp_path / "h.jsonl", {"project": "blog", "text": WORD}))
        memory.forget([early, everything(memory, home)[-1].id], hard=True)
    pid = start(home).pid
    assert "replaced database is kept" in scrubjay("restore-backup").stdout and start(home).pid != pid
    with Memory.open(home.path) as memory:
        assert memory.import_from("jsonl", file).added == memory.status().records == 0 and not files_holding(home, WORD)
    scrubjay("stop")
    assert restore(home, scrubjay("restore-backup", "--list").stdout.split()[0])[1] == ["Later"]


def test_going_back_twice_stays_back_and_keeps_every_replaced_database(home, backups):
    save(home, "Early", back_up=True), save(home, "Later")
    assert [restore(home)[1] for _ in range(4)] == [["Early"]] * 4
    with Memory.open(home.path) as memory:
        memory.backup()
    assert restore(home, [each for each in backups.listed() if each.reason == "replaced"][-1].path.name)[1][1:] == [
        "Later"
    ]


def test_a_process_that_was_open_across_a_restore_cannot_write_into_the_void(keyword_memory, home):
    keyword_memory.save("Early", project="shop"), keyword_memory.backup()
    recovery.restore_backup(home, None)
    with pytest.raises(StoreFailed, match="replaced"):
        keyword_memory.save("Lost", project="shop")


@pytest.mark.parametrize("back_up", [True, False])
def test_salvage_steps_over_damage_and_keeps_erasures(home, back_up):
    save(home, "Before", back_up=back_up)
    ids = save(home, *(notes := [f"Note {n:03}. " * 100 for n in range(60)]))
    with Memory.open(home.path) as memory:
        memory.forget(ids[-1:], hard=True)
    [(page,)] = sql(
        home.database, "select pageno from dbstat where name = 'record' and pagetype = 'leaf' limit 1 offset 5"
    )
    overwrite(home.database, (page - 1) * 4096, 4096), overwrite(home.database, 0, 100)
    assert "Not all of" in scrubjay("restore-backup").stderr
    texts = {text for (text,) in sql(home.database, "select text from record")}
    assert {"Before", notes[0], notes[-2], ""} <= texts and 1 < len(set(notes) - texts) <= 5


def test_a_restore_that_was_cut_short_goes_on(home, backups):
    save(home, "Before", back_up=True), save(home, "Later")
    overwrite(home.database, 0, 100)
    kept = recovery.restore_backup(home, None).kept
    assert "cut short" in scrubjay("doctor", code=1).stdout
    assert "Recovered 1 later record" in scrubjay("restore-backup").stdout
    assert list(backups.damaged.iterdir()) == [kept]


def test_a_commit_erased_after_a_rename_stays_erased_in_a_restore_and_only_in_its_project(home, tmp_path):
    shop = repository(tmp_path / "shop", "https://code.test/shop")
    git(shop, "commit", "--allow-empty", "-m", "Pay walnuts")
    git(tmp_path, "clone", shop, "fork")
    git(fork := tmp_path / "fork", "remote", "set-url", "origin", "https://code.test/fork")
    with Memory.open(home.path) as memory:
        memory.save("A note", directory=shop), memory.import_from("git", fork), memory.backup()
        memory.project_rename("shop", "store"), memory.import_from("git", shop)
        memory.forget([memory.search("walnuts", directory=shop)[0].record.id], hard=True)
        memory.off(project="store")
    restore(home)
    with Memory.open(home.path) as memory:
        assert memory.on(directory=shop)
        memory.import_from("git", shop)
        assert [len(memory.search("walnuts", directory=each)) for each in (shop, fork)] == [0, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's file sizes.")
def test_a_full_disk_is_named_and_loses_nothing_that_was_acknowledged(home):
    with serving(home) as worker:
        process, saved = psutil.Process(worker.pid), {}
        process.rlimit(psutil.RLIMIT_FSIZE, (600_000, psutil.RLIM_INFINITY))
        for number in range(1000):
            note = {"text": f"Note {number} " * 500, "project": "shop"}
            status, reply = send(worker, "/api/memory/save", note)
            if status != 200:
                break
            saved[reply["id"]] = note["text"]
        assert saved and status == 503 and "full" in reply["error"]["message"]
        assert worker.call("search", query="note", project="shop")["hits"]
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        saved[worker.call("save", **note)["id"]] = note["text"]
    assert dict(sql(home.database, "select id, text from record")) == saved
    assert sql(home.database, "pragma integrity_check") == [("ok",)]
