"""Listing, renaming and merging."""

import json

import pytest
from support import everything, files_holding, git, history, repository, scrubjay

from scrubjay import Memory
from scrubjay.errors import BadInput, NotFound


def texts(memory, query, **place):
    return sorted(hit.record.text for hit in memory.search(query, **place))


def test_a_renamed_project_answers_to_its_folder_and_to_both_names(keyword_memory, tmp_path):
    memory, shop = keyword_memory, repository(tmp_path / "shop")
    memory.save("Walnuts are sold by weight", directory=shop), memory.save("Posts", project="blog")
    assert "store" in scrubjay("projects", "rename", "shop", "store").stdout
    for place in ({"directory": shop}, {"project": "shop"}, {"project": "store"}):
        assert [hit.record.project for hit in memory.search("walnuts", **place)] == ["store"]
    assert memory.save("Another repository", directory=repository(tmp_path / "other/shop")).project == "shop-2"
    with pytest.raises(BadInput, match="taken"):
        memory.project_rename("blog", "shop")
    with pytest.raises(NotFound, match="scrubjay projects"):
        memory.project_rename("nowhere", "somewhere")
    memory.project_rename("store", "shop")
    listed = {
        each["name"]: (each["records"], each["folders"]) for each in json.loads(scrubjay("projects", "--json").stdout)
    }
    assert listed["shop"] == (1, [str(shop)]) and len(listed) == 3


def test_a_merge_is_seen_at_once_by_meaning_and_keyword_from_any_process(memory, home, tmp_path):
    old, new = repository(tmp_path / "old"), repository(tmp_path / "new")
    memory.import_from("jsonl", history(tmp_path / "h.jsonl", {"project": "old", "text": "Walnuts are sold by weight"}))
    (
        memory.save("Walnuts come from Chile", directory=new),
        memory.save("I indent all makefiles with tabs", scope="user", directory=old),
    )
    memory.catch_up()
    assert len(texts(memory, '"walnuts"', directory=new)) == len(texts(memory, '"walnuts"', directory=old)) == 1
    with Memory.open(home.path) as other:
        other.project_merge("old", "new")
    for place in ({"directory": old}, {"directory": new}, {"project": "old"}):
        assert len(texts(memory, '"walnuts"', **place)) == len(texts(memory, "nuts", **place)) == 2
    assert [(each.name, each.records) for each in memory.projects()] == [("new", 3)]
    assert memory.timeline(session="s1", project="new") and texts(memory, "tabs", project="elsewhere")
    with pytest.raises(BadInput, match="same project"):
        memory.project_merge("old", "new")


def test_of_commits_that_both_have_one_is_kept_and_an_erased_one_stays_erased(keyword_memory, home, tmp_path):
    memory, shop = keyword_memory, repository(tmp_path / "shop", "https://code.test/shop")
    git(shop, "commit", "--allow-empty", "-m", "Pay quokkazebra")
    git(tmp_path, "clone", shop, "fork")
    git(fork := tmp_path / "fork", "remote", "set-url", "origin", "https://code.test/fork")
    memory.import_from("git", shop), memory.import_from("git", fork), memory.backup()
    memory.forget([memory.search("quokkazebra", directory=fork)[0].record.id], hard=True)
    memory.project_merge("fork", "shop")
    assert memory.import_from("git", fork).added == 0 and not files_holding(home, "quokkazebra")
    assert [each.project for each in everything(memory, home) if each.text] == ["shop"]
