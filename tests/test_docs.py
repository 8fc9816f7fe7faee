import doctest
import json
import re
import runpy
from pathlib import Path

import pytest

from scrubjay import Memory
from scrubjay.cli.commands import COMMANDS
from scrubjay.opencode.policy import make_policy
from scrubjay.operations import OPERATIONS
from scrubjay.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


@pytest.mark.parametrize(("key", "default"), Settings().model_dump(mode="json", by_alias=True).items())
def test_each_setting_is_documented_with_its_default(key, default):
    assert f"| `{key}` | `{json.dumps(default)}` |" in page("settings")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_documented(command):
    assert re.search(rf"^\| `{command}\b", page("reference"), re.MULTILINE)


def test_the_page_of_operations_is_current():
    written = runpy.run_path(str(ROOT / "scripts" / "operations_page.py"))["page"]()
    assert page("operations") == written, "Run scripts/operations_page.py."


@pytest.mark.parametrize("name", sorted(set(OPERATIONS) - {"more"}))
def test_each_operation_is_a_method(name):
    assert callable(getattr(Memory, name))


def test_the_python_example_runs(memory):
    exec(example("reference", "python"), {})
    assert memory.status().records == 1


def test_the_import_example_imports(keyword_memory, tmp_path):
    (path := tmp_path / "history.jsonl").write_text(example("importing", "json"))
    assert keyword_memory.import_from("jsonl", path).added == 1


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
    home.settings.write_text(example("editor", "jsonc"))
    assert len(json.loads(make_policy(home, {}))["rules"]) == 2 and not keyword_memory.status().problems


def test_the_examples_of_the_other_tools_run(home, tmp_path, monkeypatch):
    home.settings.write_text('{"sandboxEnabled": true}')
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "more.md"), module_relative=False, encoding="utf-8")
    assert not failed and attempted > 30
