import shutil
import weakref

import pytest
from histories import Project, opened, other_work, session
from hypothesis import given
from hypothesis import strategies as st
from support import configure, sql

from scrubjay.embedding import calibration, model_files
from scrubjay.embedding.embedder import chunks
from scrubjay.embedding.local import LocalModel
from scrubjay.home import Home
from scrubjay.settings import DEFAULT_MODEL

NOTE = "Invoices are rounded to whole cents."


@pytest.fixture
def folder(tmp_path):
    files, folder = model_files.find(), tmp_path / "my model"
    folder.mkdir()
    shutil.copy(files.folder / model_files.TOKENIZER, folder)
    shutil.copy(files.weights, folder / "model.onnx")
    return folder


def test_the_scale_of_the_gate_is_the_default_models_own():
    model = LocalModel(model_files.find())
    notes, prompts = (model.embed(texts, 0) for texts in zip(*calibration.PAIRS, strict=True))
    expected = calibration.CHANCE_MEAN, calibration.CHANCE_SPREAD
    assert calibration.chance(prompts @ notes.T) == pytest.approx(expected, abs=0.004)
    assert not calibration.calibrate(model).multilingual


def test_a_model_in_a_folder_takes_over_and_can_be_left_again(tmp_path, folder):
    home = Home(tmp_path / "home")
    with opened(tmp_path) as memory:
        project = Project(memory, *other_work(), session(f"A: {NOTE}"))
        for settings, name in [({"embeddingModel": str(folder)}, folder.name), ({}, DEFAULT_MODEL)]:
            configure(home, **settings)
            memory.catch_up()
            ((model, count),) = sql(home.database, "select model, count(*) from vector group by model")
            assert model.startswith(name) and [(count,)] == sql(
                home.database, "select count(*) from record where kind != 'summary'"
            )
            assert project.texts("billing precision")[0] == NOTE
            assert NOTE in project.recall("How are invoices rounded?").text


def test_a_model_that_is_no_longer_wanted_is_let_go(tmp_path):
    with opened(tmp_path) as memory:
        for text in ("Invoices are rendered by the nightly job.", "We now render invoices on demand, in the API."):
            memory.save(text, project="shop")
        memory.catch_up()
        model = weakref.ref(memory._keeper.embedder.model)
        configure(Home(tmp_path / "home"), semanticSearchEnabled=False)
        memory.catch_up()
        assert model() is None


def test_records_still_waiting_for_the_new_model_are_found_by_keyword(tmp_path, folder):
    with opened(tmp_path) as memory:
        name = Project(memory, *other_work(), session(f"A: {NOTE}")).name
    with opened(tmp_path, embeddingModel=str(folder)) as memory:
        assert memory.status().pending == memory.status().records
        assert Project(memory, name=name).texts("invoices") == [NOTE]


@pytest.mark.parametrize(
    ("damage", "remedy"),
    [
        (shutil.rmtree, "full path of a folder"),
        (lambda folder: (folder / "model.onnx").write_text("half a download"), "damaged"),
        (lambda folder: (folder / "tokenizer.json").write_text("{}"), "damaged"),
    ],
    ids=["missing", "weights", "tokenizer"],
)
def test_a_bad_folder_means_keywords_and_a_note(tmp_path, folder, damage, remedy):
    damage(folder)
    with opened(tmp_path, embeddingModel=str(folder)) as memory:
        assert Project(memory, session(f"A: {NOTE}")).texts("invoices") == [NOTE]
        assert not memory.status().semantic and remedy in memory.status().problems[0]


@given(st.text("ab .\n。", max_size=300), st.integers(2, 60))
def test_chunks_are_within_their_size_and_lose_nothing(text, size):
    pieces = chunks(text, size)
    assert "".join(pieces) == text and max(map(len, pieces)) <= size
