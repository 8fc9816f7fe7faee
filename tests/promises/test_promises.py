"""Nothing here is ever loosened: see docs/contributing.md."""

import json
import runpy
import shutil
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from support import sql

from scrubjay import Memory
from scrubjay.hub.database import MIGRATIONS as HUB_MIGRATIONS
from scrubjay.hub.database import open_database
from scrubjay.hub.log import Log
from scrubjay.hub.tokens import Tokens
from scrubjay.hub.wire import Pull
from scrubjay.privacy import Door
from scrubjay.record import KINDS
from scrubjay.settings import Settings
from scrubjay.sharing.content import unpacked
from scrubjay.store.migrations import MIGRATIONS

HERE = Path(__file__).parent
SAMPLES = sorted((path for path in HERE.iterdir() if path.name.isdigit()), key=lambda path: int(path.name))
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
SCHEMA = "select name, sql from sqlite_schema order by name"


def lines_of(export):
    return [json.loads(line) for line in export.read_text("utf-8").splitlines()]


def holds(later, earlier):
    """A later version may say more, and its own number."""
    if isinstance(earlier, dict):
        names = earlier.keys() - {"scrubjay_export"}
        return isinstance(later, dict) and all(name in later and holds(later[name], earlier[name]) for name in names)
    return later == earlier


def test_every_pinned_name_is_still_offered_and_every_offered_one_is_pinned():
    script = runpy.run_path(str(HERE.parents[1] / "scripts" / "promise.py"))
    offered, pinned = set(script["surface"]()), script["pinned"]()
    # An argument that was needed may become optional.
    assert not {line for line in pinned - offered if f"{line} optional" not in offered}, "These were promised."
    assert not offered - pinned, "Run scripts/promise.py, if these are to be kept for good."


@each_sample
@pytest.mark.parametrize("form", ["database", "export"])
def test_what_was_stored_opens_whole(sample, form, home, tmp_path):
    for name in ("scrubjay.db", "scrubjay-off.json") if form == "database" else ():
        shutil.copy(sample / name, home.path)
    with Memory.open(home.path) as memory:
        assert form == "database" or not memory.import_from("jsonl", sample / "export.jsonl").problems
        memory.export(tmp_path / "now.jsonl")
        now = lines_of(tmp_path / "now.jsonl")
        assert not [line for line in lines_of(sample / "export.jsonl") if not any(holds(each, line) for each in now)]
        assert not memory.import_from("jsonl", sample / "history.jsonl").added
        assert memory.search("walnuts brown", project="shop")[0].record.text == "Walnuts are brown."
        assert memory.search("核桃", file="nut.py", project="shop") and memory.search("owls", project="weblog")
        assert memory.fact_query("stripe", at=date(2023, 7, 1), project="shop") and memory.guard_list(project="shop")
        assert memory.skill_file("cut-release", "tag.sh", project="shop").text == "git tag"
        assert [each.author for each in memory.review()] == ["bob"]
        memory.forget([memory.save("It still takes notes.", project="shop").id], hard=True)


@each_sample
def test_a_hubs_database_opens_whole(sample, tmp_path):
    with closing(open_database(shutil.copy(sample / "hub.db", tmp_path))) as database:
        ada, bob = (token.member for token in Tokens(database).listed())
        entries = Log(database).pull(bob, Pull()).entries
    shared = {
        each["id"]: each["text"]
        for line in lines_of(sample / "export.jsonl")
        if (each := line.get("record", {})).get("shared")
    }
    assert {each.id: unpacked(each, False, Door(Settings()))[0].text for each in entries} == shared
    assert {each.author for each in entries} == {ada.name, bob.name}


def test_the_latest_sample_has_every_kind_and_todays_schemas(keyword_memory, home, tmp_path):
    """So a migration that was edited, or one with no sample, is noticed."""
    latest = Path(shutil.copytree(SAMPLES[-1], tmp_path / "latest"))
    assert {kind for (kind,) in sql(latest / "scrubjay.db", "select kind from record")} == set(KINDS)
    assert sql(latest / "scrubjay.db", "pragma user_version") == [(len(MIGRATIONS),)]
    assert sql(latest / "scrubjay.db", SCHEMA) == sql(home.database, SCHEMA)
    open_database(str(tmp_path / "hub.db")).close()
    assert sql(latest / "hub.db", SCHEMA) == sql(tmp_path / "hub.db", SCHEMA)
    assert len(sql(latest / "hub.db", "select * from migration")) == len(HUB_MIGRATIONS)
