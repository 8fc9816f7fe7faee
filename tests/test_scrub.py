"""A new secret pattern is applied to what is already stored."""

import pytest
from serving import serving, settled
from support import TOKEN, configure, everything, files_holding, history, scrubjay, sql

from scrubjay import Memory
from scrubjay.upkeep import recovery

SECRET = "ACME-73519046"
BADGE = {"secretPatterns": [{"name": "badge", "pattern": r"ACME-\d{8}"}]}


def test_a_pattern_added_later_scrubs_every_field_and_file(memory, home, tmp_path):
    fields = {"title": SECRET, "tags": [SECRET], "files": [f"{SECRET}.txt"], "project": "shop"}
    kept, trashed = (memory.save(f"The door opens with {SECRET} at night.", **fields) for _ in range(2))
    memory.forget([trashed.id])
    memory.import_from("jsonl", history(tmp_path / f"{SECRET}.jsonl", {"id": SECRET, "session": SECRET}))
    memory.catch_up(), memory.backup()
    assert memory.search("73519046", project="shop")

    configure(home, **BADGE)
    assert memory.status().pending
    memory.catch_up()
    assert not files_holding(home, "73519046") and not memory.status().pending
    assert [each.text for each in memory.get([kept.id, trashed.id])] == ["The door opens with [REDACTED] at night."] * 2
    assert memory.get([trashed.id])[0].trashed_at and len(sql(home.database, "select 1 from vector")) == 3
    assert not memory.search('"73519046"', project="shop")
    assert memory.search("door at night", project="shop")[0].record.id == kept.id
    [backup] = memory._store.backups.listed()
    assert sql(backup.path, "select text from record where id = ?", kept.id) == [(memory.get([kept.id])[0].text,)]


def test_the_worker_does_it_unasked(keyword_memory, home, tmp_path):
    keyword_memory.import_from(
        "jsonl", history(tmp_path / "h.jsonl", *({"text": f"Badge {n} is {SECRET}"} for n in range(450)))
    )
    with serving(home) as worker:
        configure(home, **BADGE)
        settled(worker)
    assert not files_holding(home, "73519046") and keyword_memory.status().records == 450


@pytest.mark.parametrize("why", ["switched on", "upgraded"])
def test_our_own_rules_are_applied_too(keyword_memory, home, why):
    configure(home, secretDetectionEnabled=False)
    keyword_memory.catch_up()
    keyword_memory.save(f"Push with {TOKEN}", project="shop")
    configure(home)
    if why == "upgraded":
        sql(home.database, """update state set value = '{"applied": ["earlier rules"]}' where name = 'scrubbed'""")
    keyword_memory.catch_up()
    assert not files_holding(home, TOKEN[4:])


def test_a_pattern_that_is_added_during_an_import_reaches_all_of_it(keyword_memory, home, tmp_path):
    def meanwhile(_):
        configure(home, **BADGE)
        keyword_memory.catch_up()

    lines = [{"text": f"Badge {n} is {SECRET}" if n > 4000 else "Nothing much"} for n in range(4100)]
    keyword_memory.import_from("jsonl", history(tmp_path / "h.jsonl", *lines), progress=meanwhile)
    keyword_memory.catch_up()
    assert not files_holding(home, "73519046")


@pytest.mark.parametrize("pattern", [".*", r"\w+", r"\d+", "A", "[A-Z]{4}", r"\w{8,}", "[a-z0-9]{7}", r"\d{6}"])
def test_a_pattern_that_matches_ordinary_text_shreds_nothing(keyword_memory, home, pattern):
    note = keyword_memory.save(f"A badge is like {SECRET}", project="shop")
    configure(home, secretPatterns=[{"name": "half typed", "pattern": pattern}])
    keyword_memory.catch_up()
    assert everything(keyword_memory, home) == [note] and "half typed" in keyword_memory.status().problems[0]


def test_a_replaced_database_is_scrubbed_and_keeps_the_records_that_only_it_has(keyword_memory, home):
    keyword_memory.save("Plain words", project="shop"), keyword_memory.backup()
    keyword_memory.save(f"Later, {SECRET}", project="shop")
    replaced = recovery.restore_backup(home, None).kept
    configure(home, **BADGE)
    with Memory.open(home.path) as memory:
        memory.catch_up()
    assert sql(replaced, "select text from record") == [("Plain words",), ("Later, [REDACTED]",)]
    assert not files_holding(home, "73519046")


def test_a_backup_that_cannot_be_scrubbed_is_put_aside_and_the_others_stay(keyword_memory, home):
    keyword_memory.save(f"The badge is {SECRET}", project="shop")
    sound, damaged = keyword_memory.backup(), keyword_memory.backup()
    damaged.write_bytes(b"x" * 100 + damaged.read_bytes()[100:])
    configure(home, **BADGE)
    keyword_memory.catch_up()
    assert sound.exists() and files_holding(home, "73519046") == [damaged.name]
    assert damaged.name in scrubjay("doctor", code=1).stdout
