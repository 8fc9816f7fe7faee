import json

import pytest
from histories import Project, opened, other_work
from support import files_holding

from scrubjay.home import Home
from scrubjay.operations import find

NOTE, QUESTION, UNRELATED = "Invoices are numbered by year.", "How are invoices numbered?", "Tune the garbage collector"


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("why")) as memory:
        yield memory


@pytest.fixture
def project(memory):
    project = Project(memory, *other_work()[:2])
    project.note(NOTE)
    return project


def test_for_a_prompt_it_tells_what_recall_would_do_and_leaves_no_trace(project):
    (why,) = project.why(QUESTION)
    assert project.why() == []
    context, best = project.recall(QUESTION), why.candidates[0]
    assert (why.ids, why.tokens) == (context.ids, context.tokens) and why.reason.startswith("Spoke")
    assert (best.id, best.preview, best.verdict) == (context.ids[0], NOTE, "the best match")
    assert best.score >= why.gate > why.candidates[1].score and best.meaning > 0 and best.words > 0


@pytest.mark.parametrize(
    ("prompt", "settings", "reason"),
    [
        (UNRELATED, {}, "under the gate"),
        ("thanks!", {}, "small talk"),
        (QUESTION, {"retrieval_enabled": False}, "retrievalEnabled"),
        (QUESTION, {"max_context_chars": 10}, "maxContextChars"),
    ],
)
def test_silence_has_its_reason(project, prompt, settings, reason):
    (why,) = project.set(**settings).why(prompt)
    assert reason in why.reason and (why.ids, why.tokens) == ((), 0)


def test_earlier_injections_are_found_by_project_session_and_id(memory, project):
    first, second = project.within(f"{project.name}-1"), project.within(f"{project.name}-2")
    briefing, given = first.briefing(), first.recall(QUESTION)
    second.recall(UNRELATED)
    Project(memory).recall(QUESTION)
    silent, spoke, briefed = project.why()
    assert [each.ids for each in (silent, spoke, briefed)] == [(), given.ids, briefing.ids]
    assert (briefed.purpose, briefed.tokens) == ("briefing", briefing.tokens)
    assert memory.why(session=f"{project.name}-1") == [spoke, briefed]
    assert memory.why(id=given.ids[0]) == memory.why(id=spoke.id) == [spoke]
    assert project.why(limit=1) == [silent] and memory.why(id="nosuchrecord") == []


def test_the_operation_needs_no_project_for_an_id_and_hides_what_was_forgotten(memory, project):
    ids = project.recall(QUESTION).ids
    memory.forget(ids)
    (why,) = find("why").call(memory, json.dumps({"id": ids[0]})).data["injections"]
    assert why["candidates"][0]["id"] == ids[0] and NOTE not in str(why)


def test_a_trace_outlives_the_process_but_the_prompt_is_never_written(tmp_path):
    with opened(tmp_path, semanticSearchEnabled=False) as memory:
        project = Project(memory)
        project.save(NOTE)
        ids = project.recall("How are invoices numbered, xylophonist?").ids
    with opened(tmp_path, semanticSearchEnabled=False) as memory:
        assert ids and [each.ids for each in memory.why(project=project.name)] == [ids]
    assert files_holding(Home(tmp_path / "home"), "xylophon") == []
