import json
from datetime import UTC, datetime
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TOKEN, everything, files_holding, history

from scrubjay.capture.lines import MAX_FAULTS, MAX_LINE_CHARS
from scrubjay.capture.loader import BATCH
from scrubjay.errors import BadInput


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.jsonl"


@pytest.fixture
def load(keyword_memory, home, path):
    """Imports these lines, or else the file as it is. Gives the result and all that is stored."""

    def load(*lines):
        return keyword_memory.import_from("jsonl", history(path, *lines) if lines else path), everything(
            keyword_memory, home
        )

    return load


@pytest.mark.parametrize(
    ("role", "kind", "origin"),
    [
        ("user", "prompt", "user"),
        ("assistant", "reply", "agent"),
        ("tool", "run", "tool"),
        ("commit", "commit", "commit"),
        (" User", "prompt", "user"),
    ],
)
def test_a_line_becomes_a_record_of_its_roles_kind(load, role, kind, origin):
    result, [record] = load({"id": 7, "role": role, "text": "The cart is slow", "files": ["cart.py"], "extra": 1})
    assert (result.added, result.skipped, result.problems) == (1, 0, [])
    assert (record.kind, record.origin, record.text) == (kind, origin, "The cart is slow")
    assert (record.ref, record.project, record.session, record.files) == ("7", "shop", "s1", ("cart.py",))


@pytest.mark.parametrize(
    "time", ["2025-03-04T10:00:00Z", "2025-03-04 10:00", "2025-03-04T11:00:00.000+01:00", 1741082400, 1741082400000]
)
def test_times_are_read_as_utc(load, time):
    assert load({"time": time})[1][0].happened_at == datetime(2025, 3, 4, 10, tzinfo=UTC)


def test_importing_again_adds_only_what_is_new_and_restores_nothing(load, keyword_memory):
    request = {"role": "user", "text": "Remember that we deploy on Fridays."}
    _, [_, rule, other] = load(request, {})
    keyword_memory.forget([rule.id, other.id])
    result, records = load(request, {}, {}, {"text": "ls>"})
    assert (result.added, result.skipped) == (1, 3)
    assert [bool(record.trashed_at) for record in records] == [True, True, True, False]


def test_an_id_need_only_be_unique_in_its_session(load):
    assert load({"id": 1}, {"id": 1, "session": "s2"}, {"id": 1, "project": "blog"})[0].added == 3


def test_only_the_users_lines_make_rules(load):
    _, records = load(
        *({"role": role, "text": "Remember that we use tabs."} for role in ("assistant", "tool", "commit"))
    )
    assert [record.kind for record in records] == ["reply", "run", "commit"]


def test_secrets_private_text_and_echoes_are_taken_out(load, home):
    first = {"role": "user", "text": f"Book it with {TOKEN} <private>at Zanzibarro</private>"}
    _, records = load(first, {"session": "s2"}, {"text": "Zanzibarro is booked.", "files": ["zanzibarro.txt"]})
    assert records[-2].text == "[REDACTED] is booked." and records[-1].text.endswith("Done: [REDACTED] is booked.")
    assert not files_holding(home, "zanzibarro") and not files_holding(home, TOKEN[4:])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\n\n  \n").encode(),
        lambda text: text.replace("\n", "\n\ufeff").encode(),
        lambda text: text.rstrip().encode(),
    ],
    ids=["BOM", "UTF-16", "CRLF", "blank lines", "joined files", "no last newline"],
)
def test_a_file_reads_the_same_however_it_was_saved(load, path, save):
    texts = ["Café \u2028 缓存", "Second note"]
    lines = history(path, *({"text": text} for text in texts)).read_text().splitlines()
    path.write_bytes(save("".join(json.dumps(json.loads(line), ensure_ascii=False) + "\n" for line in lines)))
    result, records = load()
    assert not result.problems and [record.text for record in records] == texts


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        ({"role": "system"}, "role: Input should be 'user', 'assistant', 'tool' or 'commit'"),
        ({"text": None}, "text:"),
        ({"project": " "}, "project:"),
        ({"files": "cart.py"}, "files:"),
        ({"time": "03/04/2025"}, "time:"),
        ({"time": "20250304"}, "time: reads as the year 1970"),
        ({"time": "0001-01-01T00:00:00+14:00"}, "time: reads as the year 1"),
        (b'{"id": "x"}', "project: Field required"),
        (b'{"id": "x", "te', "not a whole JSON object"),
        (b'{"a":' * 100_000, "not a whole JSON object"),
        (b"[", "no list"),
        (b'{"text": "caf\xe9"}', "Save the file as UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_line_is_reported_by_number_and_the_rest_are_kept(load, path, bad, said):
    lines = history(path, {}, bad if isinstance(bad, dict) else {}, {}).read_bytes().splitlines()
    path.write_bytes(b"\n".join([lines[0], bad if isinstance(bad, bytes) else lines[1], lines[2]]))
    result, records = load()
    assert [record.ref for record in records] == ["line-0", "line-2"]
    [fault] = result.problems
    assert fault.startswith(f"{path}:2: ") and said in fault


def test_a_file_of_another_kind_is_given_up_on(load, path):
    path.write_text("id,text\n" * 5 * MAX_FAULTS)
    faults = load()[0].problems
    assert len(faults) == 4 and "Is this JSON Lines?" in faults[-1]


def test_good_lines_are_read_past_any_number_of_bad_ones_and_past_a_huge_one(load, path):
    result, records = load({}, {"text": "x" * MAX_LINE_CHARS}, *[{"role": "system"}] * (MAX_FAULTS + 1), {})
    assert len(records) == 2 and result.problems[0].startswith(f"{path}:2: over the limit")
    assert result.problems[MAX_FAULTS:] == [f"{path}: has 2 more bad lines."]


def test_an_id_given_to_two_texts_is_reported(load, path):
    result, records = load({"id": 1, "text": "Tuesday"}, {"id": 1, "text": "Tuesday"}, {"id": 1, "text": "Friday"})
    assert len(records) == 1 and [fault.split(": ")[:2] for fault in result.problems] == [[f"{path}:3", "id"]]


def test_an_endless_line_is_not_read_to_its_end(load, path):
    path.write_text("x" * (MAX_LINE_CHARS + 5))
    assert "over the limit" in load()[0].problems[0]


@pytest.mark.parametrize("name", ["missing.jsonl", "."])
def test_a_path_that_is_no_file_is_refused_by_name(keyword_memory, tmp_path, name):
    with pytest.raises(BadInput, match=r"Cannot read .*Give a file"):
        keyword_memory.import_from("jsonl", tmp_path / name)


def test_an_interrupted_import_can_be_finished(load, keyword_memory, path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        keyword_memory.import_from("jsonl", history(path, *[{}] * (BATCH + 3)), progress=interrupt)
    result, records = load()
    assert (result.added, result.skipped, len(records)) == (3, BATCH, BATCH + 3)


ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=20)
ANY_VALUE = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT, st.lists, max_leaves=3)
FIELDS = st.sampled_from(["project", "session", "time", "role", "text", "files"])
NUMBERS = count()


@settings(max_examples=60)
@given(st.dictionaries(FIELDS, ANY_VALUE, max_size=2))
def test_any_line_is_stored_skipped_or_reported_and_can_be_read_back(load, fields):
    result, _ = load({"id": next(NUMBERS), **fields})
    assert result.added + result.skipped + len(result.problems) == 1
