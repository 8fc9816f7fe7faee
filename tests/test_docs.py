import doctest
import json
import os
import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest
from hub.processes import Replica
from support import configure, repository, scrubjay

from scrubjay import Memory
from scrubjay.cli.parser import parse
from scrubjay.opencode.policy import make_policy
from scrubjay.operations import OPERATIONS
from scrubjay.worker import lifecycle

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def example(name, language):
    return examples(name, language)[0]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_what_is_generated_is_current(path):
    current, text = runpy.run_path(str(ROOT / "scripts" / "references.py"))["current"], path.read_text("utf-8")
    assert text == current(text), "Run scripts/references.py."


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_each_command_in_an_example_is_understood(path):
    blocks = re.findall(r"```sh\n(.*?)```", path.read_text("utf-8"), re.DOTALL)
    for line in re.findall(r"(?:^| hub |-- )scrubjay (.*)", "".join(blocks), re.MULTILINE):
        assert parse(shlex.split(line.partition(" >")[0], comments=True))["run"]


def test_the_examples_of_searching_and_sharing_run(home, tmp_path):
    shop, log = repository(tmp_path / "shop"), tmp_path / "hub.log"
    readme = re.search(r"```sh\n(scrubjay view.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    blocks = [readme, *examples("recall", "sh"), examples("team", "sh")[1], *examples("providers", "sh")]
    with Replica(None, log) as hub:
        configure(home, serverUrl=hub.url)
        home.hub_key.touch(0o600)
        home.hub_key.write_text(scrubjay("token", "add", "ada").stdout), scrubjay("init", "--yes", cwd=shop)
        for line in re.findall(r"^scrubjay (.*)", "".join(blocks), re.MULTILINE):
            if needs_an_id := re.search(r"\bID\b|7kq2m9x4tb0c", line):
                line = line.replace(needs_an_id[0], scrubjay("save", "Owls hoot.", cwd=shop).stdout.strip())
            scrubjay(*shlex.split(line, comments=True), cwd=shop, environ={"BROWSER": "true"})
        worker = lifecycle.running(home)
        variables = {**os.environ, "PORT": str(worker.port), "TOKEN": worker.token, "no_proxy": "*"}
        assert "hits" in json.loads(subprocess.check_output(["sh", "-c", example("http", "sh")], env=variables))


def test_the_readme_lists_every_page():
    assert all(f"(docs/{path.name})" in PAGES[0].read_text("utf-8") for path in PAGES[1:])


@pytest.mark.parametrize("name", sorted(set(OPERATIONS) - {"more"}))
def test_each_operation_is_a_method(name):
    assert callable(getattr(Memory, name))


def test_the_python_example_runs(memory):
    exec(example("library", "python"), {})
    assert memory.status().records == 1


def test_the_import_example_imports(keyword_memory, tmp_path):
    (path := tmp_path / "history.jsonl").write_text("".join(examples("importing", "json")))
    assert keyword_memory.import_from("jsonl", path).added == 2


def test_the_settings_example_takes_effect(keyword_memory, home):
    home.settings.write_text(example("settings", "jsonc"))
    assert keyword_memory.save("Badge ACME-12345678 opens it", project="shop").text == "Badge [REDACTED] opens it"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        target = (path.parent / file if file else path).read_text("utf-8", "replace")
        headings = [line.lower().replace(" ", "-") for line in re.findall(r"^#+ (.*)", target, re.MULTILINE)]
        assert not heading or heading in headings


def test_the_example_rules_are_valid(keyword_memory, home):
    home.settings.write_text(example("opencode", "jsonc"))
    assert len(json.loads(make_policy(home, {}))["rules"]) == 2 and not keyword_memory.status().problems


def test_the_examples_of_the_other_tools_run(home, tmp_path, monkeypatch):
    home.settings.write_text('{"sandboxEnabled": true}')
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "more.md"), module_relative=False, encoding="utf-8")
    assert not failed and attempted > 30
