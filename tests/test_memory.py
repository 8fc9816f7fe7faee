"""The library, as a caller sees it."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import TOKEN, configure, files_holding, repository

import scrubjay
from scrubjay import Memory, ScrubjayError
from scrubjay.errors import BadInput, BadSettings, NotFound
from scrubjay.privacy import MAX_CHARS

COURIER = "The courier for the harbour office is Fennimore Freight."


def found(memory, query, **options):
    return [hit.record.id for hit in memory.search(query, **{"project": "shop", **options})]


def test_each_public_name_can_be_imported_and_no_other():
    assert [getattr(scrubjay, name).__name__ for name in scrubjay.__all__] == scrubjay.__all__
    assert not hasattr(scrubjay, "Store")


def test_a_note_is_found_at_once_and_after_reopening(memory, home):
    record = memory.save(COURIER, title="Deliveries", kind="decision", project="shop")
    assert (record.text, record.title, record.kind, record.origin) == (COURIER, "Deliveries", "decision", "user")
    assert found(memory, "courier") == found(memory, "deliveries") == [record.id]
    with Memory.open(home.path) as other:
        assert other.get([record.id]) == [record]
        second = other.save("The mill delivers flour on Tuesdays.", project="shop")
    assert found(memory, "flour")[0] == second.id


def test_once_embedded_a_note_is_found_by_meaning(memory):
    record = memory.save("Our automobile needs new tyres.", project="shop")
    assert memory.status().semantic and memory.status().pending == 2
    memory.catch_up()
    assert memory.status().pending == 0 and found(memory, "car wheels") == [record.id]


def test_with_no_scope_given_the_project_is_the_current_folders(keyword_memory, tmp_path, monkeypatch):
    (folder := repository(tmp_path / "shop") / "web").mkdir()
    monkeypatch.chdir(folder)
    record = keyword_memory.save(COURIER, files=["app.js", "../README.md"])
    assert (record.project, record.files) == ("shop", ("web/app.js", "README.md"))
    assert (
        found(keyword_memory, "courier")
        == found(keyword_memory, "courier", project=None, directory="..")
        == [record.id]
    )


def test_only_user_scope_is_seen_from_another_project(keyword_memory):
    keyword_memory.save(COURIER, project="blog")
    everywhere = keyword_memory.save("I prefer a courier to the post.", scope="user", project="blog")
    assert found(keyword_memory, "courier") == [everywhere.id]


def test_search_takes_a_kind_and_a_limit(keyword_memory):
    ids = [
        keyword_memory.save(f"Courier {n}", kind=kind, project="shop").id for n, kind in enumerate(["fact", "fix"] * 2)
    ]
    assert set(found(keyword_memory, "courier", kind="fix")) == set(ids[1::2])
    assert len(found(keyword_memory, "courier", limit=3)) == 3


def test_get_keeps_the_order_asked_for_and_leaves_out_unknown_ids(keyword_memory):
    one, two = (keyword_memory.save(COURIER, project="shop") for _ in range(2))
    assert keyword_memory.get([two.id, "nothing", "\ud800", one.id, two.id]) == [two, one]
    assert keyword_memory.get(one.id) == [one]


def test_a_forgotten_rule_is_out_of_sight_until_it_is_restored(keyword_memory):
    memory, rule = keyword_memory, keyword_memory.save(COURIER, kind="rule", project="shop")
    assert found(memory, "courier") == [rule.id]
    memory.forget([rule.id])
    assert not found(memory, "courier") and not memory.briefing(project="shop").text
    assert not memory.recall(COURIER, project="shop").text
    assert memory.get([rule.id])[0].trashed_at and memory.status().records == 0
    memory.restore([rule.id])
    assert found(memory, "courier") == [rule.id] and COURIER in memory.briefing(project="shop").text


def test_one_unknown_id_forgets_nothing(keyword_memory):
    record = keyword_memory.save(COURIER, project="shop")
    with pytest.raises(NotFound, match="'nothing'"):
        keyword_memory.forget([record.id, "nothing"])
    assert keyword_memory.get([record.id]) == [record]


def test_a_save_returns_and_keeps_only_what_passed_the_door(keyword_memory, home):
    record = keyword_memory.save(f"Deploy with {TOKEN} <private>Zanzibarro</private>", title=TOKEN, project="shop")
    assert (record.text.strip(), record.title) == ("Deploy with [REDACTED]", "[REDACTED]")
    assert not files_holding(home, TOKEN[4:]) and not files_holding(home, "zanzibarro")


@pytest.mark.parametrize("text", ['"', "don't", "NOT", "x AND (", "*", "col:umn", "%_", "\\", "🙂", "a\n\n  b"])
def test_punctuation_is_kept_and_searched_like_any_text(keyword_memory, text):
    record = keyword_memory.save(f"Odd {text} note", project="shop")
    assert record.text == f"Odd {text} note" and found(keyword_memory, f"odd {text} note") == [record.id]


@pytest.mark.parametrize("query", ["", " ", "the", "\x00", "\ud83d", "<private>courier", "word " * 9000], ids=len)
def test_a_query_with_nothing_to_go_on_finds_nothing(keyword_memory, query):
    keyword_memory.save(COURIER, project="shop")
    assert found(keyword_memory, query) == []


@pytest.mark.parametrize(
    ("method", "text", "options", "said"),
    [
        ("save", " \n", {}, "nothing to save"),
        ("save", "<private>All of it</private>", {}, "nothing to save"),
        ("save", "x" * (MAX_CHARS + 1), {}, "Save it in parts"),
        ("save", "Note", {"kind": "prompt"}, "one of rule, "),
        ("save", "Note", {"scope": "team"}, "one of project, user"),
        ("save", "Note", {"project": " "}, "Give the project's name"),
        ("save", "Note", {"directory": "."}, "not both"),
        ("search", "note", {"project": None, "directory": "/no/such/folder"}, "not a folder"),
        ("search", "note", {"project": None, "directory": "\x00" + "x" * 5000}, "not a folder"),
        ("search", "note", {"kind": "note"}, "one of prompt, "),
        ("search", "note", {"limit": 0}, "1 or more"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_arguments_are_refused_with_the_remedy(keyword_memory, method, text, options, said):
    with pytest.raises(BadInput, match=said):
        getattr(keyword_memory, method)(text, **{"project": "shop", **options})
    assert keyword_memory.status().records == 0


def test_with_retrieval_off_nothing_is_given_unasked_but_search_works(keyword_memory, home):
    rule = keyword_memory.save(COURIER, kind="rule", project="shop")
    configure(home, retrievalEnabled=False)
    assert not keyword_memory.briefing(project="shop").text and not keyword_memory.recall(COURIER, project="shop").text
    assert found(keyword_memory, "courier") == [rule.id]


def test_broken_settings_stop_saves_and_show_in_the_status(keyword_memory, home):
    configure(home, secretPatterns=[{"name": "badge", "pattern": "("}])
    for attempt in (lambda: keyword_memory.save(COURIER, project="shop"), Memory.open):
        with pytest.raises(BadSettings, match="secretPatterns"):
            attempt()
    assert "secretPatterns" in keyword_memory.status().problems[0]


def test_a_closed_memory_says_so(keyword_memory):
    keyword_memory.close()
    with pytest.raises(ScrubjayError, match="Open the memory again"):
        keyword_memory.status()


def test_threads_may_share_a_memory(memory):
    def save_and_find(number):
        record = memory.save(f"Rack r{number}x is full.", project="shop")
        memory.catch_up()
        return record.id in found(memory, f"r{number}x", limit=50)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(save_and_find, range(24)))
    assert (memory.status().records, memory.status().pending) == (24, 0)
