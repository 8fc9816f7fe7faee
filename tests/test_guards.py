"""Tool rules and warnings after an edit. The plugin runs in Node.js here, and no worker can start."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import configure, git, repository

from scrubjay.opencode import Site
from scrubjay.opencode.install import install_plugin
from scrubjay.record import now
from scrubjay.settings import Settings, SettingsFile


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop", commits=0)


@pytest.fixture
def run(home, shop):
    install_plugin(home, Site())
    (Site().entry.parent / "package.json").write_text('{"type": "module"}')
    (Site().parts / "start.js").write_text(
        (Site().parts / "start.js").read_text().replace('"start", "--no-launch"', '"--version"')
    )
    Site().generated.write_text(
        json.dumps({**json.loads(Site().generated.read_text()), "startingMs": 60_000, "recallMs": 1})
    )

    def run(*calls):
        command = ["node", Path(__file__).with_name("guarded.mjs"), Site().entry, json.dumps(calls)]
        return json.loads(subprocess.run(command, cwd=shop, capture_output=True, check=True).stdout)

    return run


def written(shop, files):
    for name, lines in files.items():
        (shop / name).parent.mkdir(parents=True, exist_ok=True)
        (shop / name).write_text("x\r\n" * lines)
    return [("write", {"filePath": name}) for name in files]


RULES = [
    {"tool": "Bash", "match": r"(?<=^|&& )npm\b[^]*[\w-.]", "message": "We use pnpm."},
    {"name": "no generated", "tool": "edit", "pattern": "^generated/"},
    {"tool": "subagent", "match": "(?i)DEPLOY", "to": "shell"},
    {"tool": "github_*", "message": "", "_why": "a remark"},
    {"name": "unclosed", "tool": "read", "match": "*.env"},
    {"tool": "read", "mtach": "secret"},
    "webfetch",
]
CALLS = [
    (
        ("bash", {"command": "cd web && npm install"}),
        "rule 1 (Bash) in toolRedirectRules stops this call. We use pnpm.",
    ),
    (("shell", {"command": "echo a\nnpm i"}), "We use pnpm."),
    (("bash", {"command": "pnpm install", "description": "npm is not used"}), ""),
    (("edit", {"filePath": "generated/api.txt"}), "no generated"),
    (("apply_patch", {"patchText": "*** Update File: generated/api.txt\n"}), "no generated"),
    (("task", {"prompt": "Please deploy"}), "Use the bash tool instead."),
    (("github_merge", None), "Not run"),
    (("read", {"filePath": "secret.env"}), ""),
]


def test_rules_stop_what_they_match_and_each_bad_one_is_named(run, home):
    configure(home, toolRedirectRules=RULES)
    found = run(*(call for call, _ in CALLS))
    for (_, words), told in zip(CALLS, found["told"], strict=True):
        assert words in told if words else not told
    for said in (found["shown"][0], " ".join(SettingsFile(home.settings).warnings())):
        assert "rule 5 (unclosed) is ignored" in said and "rule 6 (read)" in said and "rule 7 is" in said


def test_the_last_good_rules_outlast_a_broken_file_and_a_windows_own_stay_its_own(run, home, monkeypatch):
    configure(home, toolRedirectRules={"tool": "grep"})
    calls = ("grep", {}), ("glob", {})
    assert list(map(bool, run(*calls)["told"])) == [True, False]
    with monkeypatch.context() as window:
        window.setenv("SCRUBJAY_TOOL_REDIRECT_RULES", '[{"tool": "glob"}]')
        assert list(map(bool, run(*calls)["told"])) == [False, True]
    home.settings.write_text("{")
    assert list(map(bool, run(*calls)["told"])) == [True, False]


UNTESTED = ["src/car.py", "web/price.tsx", "pkg/route.go", "src/main/Ledger.java", "lib/naïve.rb"]
QUIET = [
    *(
        "src/cart.py",
        "tests/unit/test_cart_totals.py",
        "web/Button.tsx",
        "web/Button.test.ts",
        "pkg/tax.go",
        "pkg/tax_test.go",
    ),
    *("web/menu/index.ts", "web/__tests__/menu.spec.js", "src/main/TaxRate.java", "src/test/TaxRateTest.java"),
    *("src/__init__.py", "tests/helpers.py", "vite.config.ts", "web/env.d.ts", "README.md", "src/lib.rs", "run.sh"),
    *("node_modules/a/b.js", "node_modules/a/price.test.js", "src/api_pb2.py", "../outside.py"),
]


def test_only_a_source_file_with_no_test_is_warned_of_and_once_a_session(run, shop):
    calls = written(shop, dict.fromkeys([*UNTESTED, *QUIET], 1))
    told = run(*calls, ("write", {"filePath": "gone.py"}))["told"]
    assert [name for name, said in zip([*UNTESTED, *QUIET, "gone.py"], told, strict=True) if said] == UNTESTED
    patch = "*** Add File: src/car.py\n+x\n*** Update File: pkg/route.go\n"
    again, other = run(calls[0], ("apply_patch", {"patchText": patch}, "another"))["told"]
    assert not again and other.count("has no test") == 2


def test_the_limits_and_patterns_are_the_users(run, home, shop):
    configure(home, fileLengthWarn=0, fileLengthCritical="10", testFilePatterns="checks/**/*.{py,rs}")
    calls = written(shop, {"a.py": 10, "b.rs": 11, "c.ts": 1, "data.json": 99, "checks/deep/a.py": 1})
    a, b, *others = run(*calls)["told"]
    assert "b.rs has 11 lines, past the critical limit of 10" in b and "no test" in b and not any([a, *others])
    configure(home, tddEnabled=False)
    assert run(*written(shop, {"d.py": 1}))["told"] == [""]


ANY = st.recursive(
    st.none() | st.booleans() | st.text("a(?i)[\\*+{1}", max_size=6),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["tool", "match", "to", "name"]), inner)
    ),
    max_leaves=5,
)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@given(ANY)
def test_no_rule_breaks_the_settings_or_its_neighbour(rule):
    settings = Settings.model_validate({"toolRedirectRules": [rule, {"tool": "grep"}]})
    assert settings.tool_redirect_rules[1].tool == "grep" and len(settings.rule_faults) <= 1


def test_a_guard_holds_in_its_own_project_and_its_worktrees(run, shop, keyword_memory, tmp_path):
    shutil.rmtree(shop)
    git(main := repository(tmp_path / "main"), "worktree", "add", "-b", "work", shop)
    keyword_memory.save("Use pnpm, never npm.", kind="rule", directory=main)
    keyword_memory.save("Never use yarn.", kind="rule", directory=repository(tmp_path / "other"))
    keyword_memory.save("Never touch generated/.", kind="rule", scope="user", project="third")
    keyword_memory.catch_up()
    keyword_memory.review(approve=[each.id for each in keyword_memory.review()])
    commands = [("bash", {"command": each}) for each in ("npm install", "pnpm install", "grep npm README.md", "yarn")]
    npm, *others, write = run(*commands, ("write", {"filePath": "generated/a.txt"}))["told"]
    assert f'On {now().astimezone():%Y-%m-%d} the user said: "Use pnpm, never npm."' in npm
    assert others == [""] * 3 and "Never touch generated/." in write
