"""The notes of benchmarks/recall.py. Each floor is a few points under what was measured."""

import json
import random
from pathlib import Path

import pytest
from histories import Project, opened

DATA = Path(__file__).parents[2] / "benchmarks" / "data"


def read(name):
    return [json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]


# So that the stores are filled once.
pytestmark = pytest.mark.xdist_group("floor")


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    """Each note with its project: one that has all the notes, and one that has five."""
    notes = read("notes.jsonl")
    random.Random(1).shuffle(notes)
    with opened(tmp_path_factory.mktemp("floor")) as memory:
        whole, fives = Project(memory), [Project(memory) for _ in notes[::5]]
        stores = {"all": [(whole, note) for note in notes], "five": [(fives[n // 5], x) for n, x in enumerate(notes)]}
        for project, note in stores["all"] + stores["five"]:
            project.save(note["note"])
        memory.catch_up()
        yield stores


def percent(marks):
    return 100 * sum(marks) / len(marks)


@pytest.mark.parametrize(
    ("size", "form", "floor"),
    [("all", "question", 77), ("all", "terse", 80), ("five", "question", 77), ("five", "terse", 81)],
)
def test_notes_are_delivered(stores, size, form, floor):
    assert percent([note["note"] in project.recall(note[form]).text for project, note in stores[size]]) >= floor


@pytest.mark.parametrize(("size", "floor"), [("all", 73), ("five", 87)])
def test_a_prompt_that_is_only_near_a_note_is_met_with_silence(stores, size, floor):
    assert percent([not project.recall(note["near"]).text for project, note in stores[size]]) >= floor


@pytest.mark.parametrize(("group", "floor"), [("generic", 95), ("small-talk", 97)])
def test_chatter_is_met_with_silence(stores, group, floor):
    project, prompts = stores["all"][0][0], [each["text"] for each in read("chatter.jsonl") if each["group"] == group]
    assert percent([not project.recall(prompt).text for prompt in prompts]) >= floor


def test_search_puts_the_note_among_the_first_three(stores):
    assert percent([note["note"] in project.texts(note["question"], limit=3) for project, note in stores["all"]]) >= 79
