import json
import stat
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import configure, everything, files_holding, history, repository, scrubjay, sql

from scrubjay import Memory
from scrubjay.errors import BadInput
from scrubjay.home import Home

WORD = "quokkazebrafinch"


@pytest.fixture
def other_home(tmp_path):
    return Home(tmp_path / "second")


@pytest.fixture
def other(keyword_memory, other_home):
    with Memory.open(other_home.path) as memory:
        yield memory


@pytest.fixture
def export(keyword_memory, home, tmp_path):
    memory, shop = keyword_memory, repository(tmp_path / "shop")
    rule = {"role": "user", "text": "Remember that releases are cut from stable-7."}
    memory.import_from("jsonl", history(tmp_path / "h.jsonl", rule, {"session": "s2", "text": WORD}))
    memory.import_from("git", shop)
    fields = {"title": "Tabs", "area": "setup", "tags": ["é"], "files": ["Makefile"], "importance": 0.9}
    memory.save('Two lines,\nwith "scrubjay_export": 1, a \u2028 and 缓存', scope="user", directory=shop, **fields)
    memory.forget([memory.save("In the trash", project="blog").id])
    memory.forget([everything(memory, home)[1].id], hard=True)
    sql(
        home.database,
        "update record set status = 'superseded', pinned_at = 5, approved_at = 6, shared = 'team' where n = 5",
    )
    sql(home.database, "insert into link values (5, 'supersedes', 3, 0.5)")
    memory.project_rename("blog", "journal")
    memory.off(session="s9")
    assert memory.export(tmp_path / "all.jsonl") == 5
    return tmp_path / "all.jsonl"


def test_an_export_restores_everything_once(export, keyword_memory, home, other, other_home, tmp_path):
    assert [other.import_from("jsonl", export).added for _ in range(2)] == [5, 0]
    assert everything(other, other_home) == everything(keyword_memory, home)
    assert other.projects() == keyword_memory.projects() and not other.off(session="s9")
    assert sql(other_home.database, "select * from link") == [(5, "supersedes", 3, 0.5)]
    assert other.search("缓存", project="blog") and "stable-7" in other.briefing(directory=tmp_path / "shop").text
    assert WORD not in export.read_text() and stat.S_IMODE(export.stat().st_mode) == 0o600


def test_its_sources_add_nothing_after_it_and_the_erased_stays_gone(export, other, other_home, tmp_path):
    other.import_from("jsonl", export)
    assert (
        other.import_from("jsonl", tmp_path / "h.jsonl").added == other.import_from("git", tmp_path / "shop").added == 0
    )
    assert not files_holding(other_home, WORD)


def test_it_adds_nothing_that_its_sources_already_gave(export, other, tmp_path):
    other.import_from("jsonl", tmp_path / "h.jsonl"), other.import_from("git", tmp_path / "shop")
    assert other.import_from("jsonl", export).added == 2


def test_an_old_export_does_not_undo_an_erasure(export, keyword_memory, home):
    keyword_memory.forget([keyword_memory.search("stable-7", project="shop")[0].record.id], hard=True)
    assert keyword_memory.import_from("jsonl", export).added == 0 and not files_holding(home, "stable-7")


def test_it_passes_the_door(export, other, other_home):
    configure(other_home, secretPatterns=[{"name": "branch", "pattern": r"stable-\d"}])
    other.import_from("jsonl", export)
    assert not files_holding(other_home, "stable-7") and other.search("releases", project="shop")


def test_a_line_from_a_newer_version_is_refused_and_the_others_are_kept(export, other):
    lines = [json.loads(line) for line in export.read_text().split("\n") if line]
    [line for line in lines if line["type"] == "record"][-1]["scrubjay_export"] = 2
    export.write_text("\r\n".join(json.dumps(line, sort_keys=True) for line in lines), "utf-16")
    result = other.import_from("jsonl", export)
    assert result.added == 4 and "Upgrade scrubjay" in result.problems[0]


@pytest.mark.parametrize("where", ["home", "folder", "missing"])
def test_a_place_that_will_not_do_is_refused(keyword_memory, home, tmp_path, where):
    with pytest.raises(BadInput):
        keyword_memory.export({"home": home.database, "folder": tmp_path, "missing": tmp_path / "no/file"}[where])


def test_the_commands(export, other_home, tmp_path):
    assert "Exported 5 records" in scrubjay("export", "again.jsonl", cwd=tmp_path).stdout
    assert (tmp_path / "again.jsonl").read_text() == export.read_text()
    assert "Imported 5" in scrubjay("import", export, environ={"SCRUBJAY_HOME": str(other_home.path)}).stdout


@settings(max_examples=150)
@given(data=st.data())
def test_any_value_in_any_field_is_stored_or_reported(export, other, other_home, data):
    lines = [json.loads(line) for line in export.read_text().split("\n") if line]
    line = data.draw(st.sampled_from(lines))
    if fields := line.get("record"):
        line["key"], fields["id"] = data.draw(st.binary(min_size=16, max_size=16)).hex(), data.draw(st.uuids()).hex[:12]
    fields = fields or line
    leaves = (
        st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just("0001-01-01T00:00Z")
    )
    values = st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner), max_leaves=3
    )
    fields[data.draw(st.sampled_from(sorted(fields)))] = data.draw(values)
    (path := export.with_name("odd.jsonl")).write_text(json.dumps(line))
    result = other.import_from("jsonl", path)
    assert result.added + len(result.problems) <= 1
    assert all(replace(record) for record in everything(other, other_home)) and other.search("x", project="shop") == []
