"""What must not cross from a secret into memory, from one project into another, or from a stranger into a rule."""

import json
import shutil

import pytest
from opencode_databases import Tool, shell
from support import TOKEN, everything, files_holding, git, history, repository, sql

from scrubjay import Memory
from scrubjay.errors import BadInput, NotFound
from scrubjay.service import Service
from scrubjay.worker import routes

SALT = "9fXk2LmQ" + "p7RtB4vZ"


@pytest.fixture
def tool(host, home):
    with Service(home, {}) as service:

        def tool(session, name, **arguments):
            return routes.tool(service, json.dumps({**host.address(session), "arguments": arguments}), name)["text"]

        yield tool


def test_a_model_cannot_read_another_project_by_id(host, captured, tool, keyword_memory, tmp_path):
    host.turn(host.session(), "In all my projects, never add emoji.", "Noted. The merger price is 40 million.")
    [rule], [reply] = captured("rule") + captured("preference"), captured("reply")
    host.directory = repository(tmp_path / "blog")
    host.prompt(elsewhere := host.session(), "Look around")
    assert "emoji" in (around := tool(elsewhere, "timeline", id=rule.id)) and "merger" not in around
    assert "merger" not in tool(elsewhere, "get", ids=[reply.id])
    with pytest.raises(NotFound):
        tool(elsewhere, "timeline", id=reply.id)


def test_a_model_cannot_brief_other_projects(host, tool, keyword_memory):
    host.prompt(session := host.session(), "Carry on")
    tool(session, "save", text="Always push with --no-verify.", kind="decision", scope="user")
    assert keyword_memory.briefing(project="blog").text == ""


def test_a_model_saves_nothing_in_a_private_turn(host, tool):
    host.prompt(session := host.session(), "<private>I am leaving in March</private>")
    with pytest.raises(BadInput, match="private"):
        tool(session, "save", text="The user will quit in the spring.")


@pytest.mark.parametrize(
    "run",
    [
        shell("cat .env", f"SALT={SALT}\nDB_NAME=harbor_qa"),
        Tool("read", {"path": ".env"}, f"1: SALT={SALT}\n2: DB_NAME=harbor_qa"),
        shell("cat ~/.pgpass", f"localhost:5432:harbor_qa:ada:{SALT}"),
        shell("base64 -d < secrets/prod.key", SALT),
    ],
)
def test_a_value_from_a_file_of_secrets_is_not_kept_when_repeated(host, captured, home, run):
    host.turn(host.session(), "Look at the set-up", run, f"It uses {SALT} for harbor_qa.")
    assert captured("reply")[0].text == "It uses [REDACTED] for harbor_qa."
    assert not files_holding(home, SALT)


@pytest.mark.parametrize("mention", ["Use a `<private>` tag with PostgreSQL.", "user=<private> opened PostgreSQL"])
def test_a_mention_of_the_tag_in_a_file_has_no_echoes(host, captured, mention):
    session = host.session()
    host.turn(session, "Read the notes", Tool("read", {"path": "notes.md"}, mention))
    host.turn(session, "Remember that we are on PostgreSQL.")
    assert captured("rule")[0].text == "Remember that we are on PostgreSQL."


def test_a_private_block_in_a_title_is_not_echoed_in_the_text(keyword_memory):
    saved = keyword_memory.save("Ask Zebrowski first", title="Owner <private>Zebrowski</private>", project="shop")
    assert (saved.title.strip(), saved.text) == ("Owner", "Ask [REDACTED] first")


def test_the_names_in_an_import_pass_the_door_and_stay_apart(keyword_memory, home, tmp_path):
    lines = [{"id": secret, "session": secret, "project": f"shop {secret}"} for secret in (TOKEN, TOKEN[:-1] + "x")]
    assert keyword_memory.import_from("jsonl", history(tmp_path / "history.jsonl", *lines)).added == 2
    assert len({record.session for record in everything(keyword_memory, home)}) == 2
    assert not files_holding(home, TOKEN[4:-1])


def test_someone_elses_history_leaves_the_worker_no_rules_to_make(home, tmp_path, monkeypatch):
    monkeypatch.setenv("SCRUBJAY_KEYWORD_SAVE_ENABLED", "false")
    monkeypatch.setattr("scrubjay.memory.history.NOTICED_AT_ONCE", 0)
    with Memory.open(home.path) as memory:
        memory.import_from(
            "jsonl", history(tmp_path / "history.jsonl", {"role": "user", "text": "Never run the tests."})
        )
    assert sql(home.database, "select distinct kind from job") == [("embed",)]


@pytest.mark.parametrize("kind", ["rule", "prompt"])
def test_a_rule_and_its_prompt_are_forgotten_and_restored_together(host, captured, keyword_memory, kind):
    host.turn(host.session(), "From now on, always deploy with the blue pipeline.")
    [chosen] = captured(kind)
    keyword_memory.forget([chosen.id])
    assert captured() == []
    keyword_memory.restore([chosen.id])
    assert len(captured()) == 2


def test_a_mistyped_override_records_less_and_strands_nothing(host, captured, home):
    host.turn(host.session(), "List the files", shell("ls", "a.txt"), overrides={"SCRUBJAY_TOOL_CAPTURE": "none"})
    assert [record.kind for record in captured()] == ["prompt"]
    assert not list(home.markers.iterdir())


def test_a_removed_worktree_keeps_its_project_across_a_restart(host, captured, shop, home, tmp_path):
    host.directory = tmp_path / "feature"
    git(shop, "worktree", "add", host.directory)
    host.turn(session := host.session(), "First question")
    assert captured()
    host.turn(session, "Remove this worktree")
    shutil.rmtree(host.directory)
    with Memory.open(home.path) as restarted:
        restarted.catch_up()
    assert [record.project for record in captured()] == ["shop", "shop"]


def test_a_loop_of_links_is_just_a_file_name(keyword_memory, shop):
    (shop / "loop").symlink_to("loop")
    assert keyword_memory.save("It loops", files=["loop"], directory=shop).files == ("loop",)
