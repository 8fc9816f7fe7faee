import json
from datetime import timedelta

import pytest
from histories import SPRING, Project, opened, padding, session
from support import repository

from scrubjay.errors import BadInput, NotFound
from scrubjay.operations import find
from scrubjay.search.hits import SNIPPET_CHARS

STEPS = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"]


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("timeline"), semanticSearchEnabled=False) as memory:
        yield memory


@pytest.fixture
def project(memory):
    """Two sessions at once, stored in the reverse of the order in which they happened."""
    main = session(*(f"T: {step}" for step in STEPS), name="main")
    side = session("U: xray", "A: yankee", name="side", at=SPRING + timedelta(seconds=150))
    return Project(memory, side[::-1], main[::-1])


def told(records):
    return " ".join(record.text for record in records)


@pytest.mark.parametrize(
    ("anchor", "expected"),
    [
        ({"query": "delta", "depth_before": 2, "depth_after": 1}, "bravo charlie delta echo"),
        ({"query": "delta", "depth_before": 0, "depth_after": 0}, "delta"),
        ({"query": "alpha", "depth_after": 1}, "alpha bravo"),
        ({"query": "delta", "session": "side"}, ""),
        ({"query": "zulu"}, ""),
        ({"session": "main"}, " ".join(STEPS)),
        ({"session": "main", "depth_before": 0, "depth_after": 2}, "alpha bravo charlie"),
        ({"session": "none"}, ""),
        ({"time": "2025-03-04T12:03:05Z", "depth_before": 1, "depth_after": 1}, "xray delta yankee"),
        ({"time": "2025-03-04T14:03:05+02:00", "session": "main", "depth_before": 1}, "charlie delta echo foxtrot"),
        ({"time": "0001-01-01T00:00:00Z", "depth_after": 0}, "alpha"),
        ({"time": "9999-01-01T00:00:00", "depth_before": 0}, "foxtrot"),
    ],
    ids=str,
)
def test_each_anchor_gives_what_is_around_it_oldest_first(project, anchor, expected):
    reply = find("timeline").call(project.memory, json.dumps({"project": project.name, **anchor}))
    assert " ".join(record["snippet"] for record in reply.data["records"]) == expected


def test_an_id_needs_no_project_and_the_trash_is_passed_over(memory, project):
    charlie, delta = (project.search(word)[0].record.id for word in ("charlie", "delta"))
    memory.forget([charlie])
    assert told(memory.timeline(delta, depth_before=1, depth_after=1)) == "bravo delta echo"


def test_a_note_from_no_session_is_set_among_the_whole_project(memory, project):
    assert told(memory.timeline(project.save("zulu").id, depth_before=2)) == "echo foxtrot zulu"


def test_checkouts_with_the_same_folder_name_keep_their_own_timelines(memory, tmp_path):
    folders = [repository(tmp_path / owner / "api") for owner in ("ada", "bob")]
    notes = [memory.save(f"Kept in {folder.parent.name}", directory=folder) for folder in folders]
    assert [memory.timeline(note.id) for note in notes] == [[note] for note in notes]


def test_a_query_that_finds_a_personal_note_shows_nothing_of_another_project(memory, project):
    other = Project(memory, session("A: the other client's plans"))
    note = other.save("I like quokkas", scope="user")
    shown = told(project.timeline(query="quokkas", depth_before=1))
    memory.forget([note.id])
    assert shown == "foxtrot I like quokkas"


def test_long_records_are_shown_as_snippets(memory):
    project = Project(memory, session(f"A: {padding(50)}", name="long"))
    reply = find("timeline").call(memory, json.dumps({"project": project.name, "session": "long"}))
    (record,) = reply.data["records"]
    assert len(record["snippet"]) <= SNIPPET_CHARS and record["id"] in reply.text


def test_a_missing_or_unknown_anchor_names_the_remedy(project):
    with pytest.raises(BadInput, match="give `id`"):
        project.timeline()
    with pytest.raises(NotFound, match="Search gives the ids"):
        project.timeline("nosuchrecord")
