import re
from dataclasses import replace
from pathlib import Path

import pytest
from histories import Project, opened, session
from support import configure, scrubjay

from scrubjay.capture.runs import Call, describe, is_kept
from scrubjay.memory import Caller
from scrubjay.privacy import Door
from scrubjay.settings import WINDOW_VARIABLES, Settings, SettingsFile, usable
from scrubjay.settings.aliases import FOREIGN_VARIABLES

PAGE = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")
METIS = {
    "workerPort": 41777,
    "workerBind": "127.0.0.1",
    "chromaDbUrl": "http://localhost:8000",
    "chromaDbEnabled": True,
    "aiProvider": "anthropic",
    "aiModel": "claude-sonnet-4-20250514",
    "aiCompressionTimeoutMs": 15000,
    "aiCompressionMaxRetries": 3,
    "aiSkipTools": [],
    "secretDetectionEnabled": True,
    "secretPatterns": [],
    "recencyWindowDays": 90,
    "retentionDays": 365,
    "contextTokenBudget": 2000,
    "tddEnabled": True,
    "fileLengthWarn": 300,
    "fileLengthCritical": 500,
    "testFilePatterns": ["*.test.ts", "*.spec.ts", "*_test.go", "test_*.py"],
    "toolRedirectRules": [],
}
PLATFORM = {
    "gatewayUrl": "http://localhost:8080",
    "authHeaderEnv": "AMP_MEMORY_AUTH_HEADER",
    "projectScopeMode": "workspace",
    "maxContextChars": 4000,
    "injectionMode": "manual",
    "saveMode": "review-queue",
    "telemetryMode": "enabled",
    "redactionMode": "strict",
    "captureToolMetadata": False,
    "injectRuleReminders": True,
    "strategy": "deterministic",
}
HUB = {"serverUrl": PLATFORM["gatewayUrl"], "authHeaderEnv": PLATFORM["authHeaderEnv"]}
MEMEXTEND = {
    "retrieval": {"autoInject": True, "maxMemories": 10, "recentDays": 7, "includeGlobal": True},
    "capture": {
        "tools": ["Edit", "Write", "Bash", "Task"],
        "skipTools": ["Read", "Glob", "Grep"],
        "maxContentLength": 2000,
    },
}
MEMPALACE = {
    "autosaveEnabled": True,
    "retrievalEnabled": True,
    "keywordSaveEnabled": True,
    "maxInjectedItems": 6,
    "retrievalQueryLimit": 5,
    "privacyRedactionEnabled": True,
}
OPENCODE = {
    "$schema": "https://opencode.ai/config.json",
    "mcp": {"memorylayer": {"type": "local", "command": ["npx"], "environment": {"MEMORYLAYER_API_KEY": "walnut"}}},
    "plugin": ["@scitrera/memorylayer-opencode-plugin"],
}
FROM_MEMEXTEND = {
    "maxMemories": 10,
    "briefingDays": 7,
    "onlyTools": ["Edit", "Write", "Bash", "Task"],
    "aiSkipTools": ["Read", "Glob", "Grep"],
    "maxRunChars": 2000,
}


@pytest.fixture
def file(home):
    return SettingsFile(home.settings)


@pytest.fixture
def load(home, file):
    def load(values, **environ):
        configure(home, **values)
        return file.load(environ)

    return load


@pytest.mark.parametrize(
    ("sample", "meant", "notes"),
    [
        (METIS, {key: METIS[key] for key in ("testFilePatterns", "aiProvider", "aiModel")}, 1),
        (PLATFORM, {"injectionMode": "manual", "saveMode": "review-queue", "toolCapture": "off", **HUB}, 3),
        (MEMEXTEND, FROM_MEMEXTEND, 0),
        (MEMPALACE, {"maxInjectedItems": 5}, 0),
        (OPENCODE, {}, 1),
    ],
)
def test_another_tools_settings_load(load, file, sample, meant, notes):
    assert load(sample) == Settings(**meant)
    assert len(file.warnings()) == notes and not any("not a setting" in each for each in file.warnings())


def test_opencodes_own_config_is_recognised_and_not_repeated(load, file):
    load(OPENCODE)
    [note] = file.warnings()
    assert "mcp, plugin" in note and "opencode.json" in note and "walnut" not in note


def test_the_page_names_the_other_tools_variables():
    assert all(f"`{name}`" in PAGE for name in FOREIGN_VARIABLES)


@pytest.mark.parametrize(
    ("careful", "other"),
    [
        ({"privacyRedactionEnabled": True}, {"secretDetectionEnabled": False}),
        ({"secretDetectionEnabled": True}, {"privacyRedactionEnabled": False}),
        ({"redactionMode": "strict"}, {"privacyRedactionEnabled": False}),
        ({"captureToolMetadata": True}, {"toolCapture": "full"}),
        ({"toolCapture": "off"}, {"captureToolMetadata": True}),
        ({"retrieval": {"autoInject": False}}, {"injectionMode": "auto"}),
        ({"injectionMode": "manual"}, {"retrieval": {"autoInject": True}}),
        ({"retrievalQueryLimit": 1}, {"maxInjectedItems": 9}),
    ],
    ids=str,
)
def test_the_more_careful_key_wins_in_either_order(load, careful, other):
    assert load(careful | other) == load(other | careful) == load(careful) != load(other)


def test_skipped_tools_add_up(load):
    assert load({"aiSkipTools": ["bash"], "capture": {"skipTools": ["read"]}}).ai_skip_tools == ("bash", "read")


@pytest.mark.parametrize(("variable", "key"), FOREIGN_VARIABLES.items())
def test_another_tools_variable_only_ever_tightens(load, variable, key):
    careful = key == "secretDetectionEnabled"
    assert variable in WINDOW_VARIABLES
    for in_file in (True, False):
        assert load({key: in_file}, **{variable: str(careful)}) == Settings(**{key: careful})
        assert load({key: in_file}, **{variable: str(not careful)}) == Settings(**{key: in_file})


@pytest.mark.parametrize("variable", ["MEMPALACE_AUTOSAVE_ENABLED", "SCRUBJAY_CAPTURE_TOOLS"])
def test_a_turn_with_a_bad_variable_keeps_no_runs(file, variable):
    settings = file.load(usable({variable: "?"}))
    assert not settings.autosave_enabled or settings.tool_capture == "off"


def test_start_prints_the_notes(home):
    configure(home, **PLATFORM, semanticSearchEnabled=False)
    done = scrubjay("start", "--no-launch", environ={"MEMPALACE_AUTOSAVE_ENABLED": "0"})
    assert "telemetryMode" in done.stderr and "MEMPALACE_AUTOSAVE_ENABLED turns" in done.stderr


def test_only_the_listed_tools_are_recorded(load):
    settings = load({"capture": {"tools": ["Edit", "Bash", "Task", "git*"], "skipTools": ["gitlab_*"]}})
    kept = ["edit", "apply_patch", "patch", "bash", "shell", "task", "subagent", "github_issue"]
    assert [name for name in [*kept, "write", "webfetch", "gitlab_issue"] if is_kept(Call(name), settings)] == kept
    assert not is_kept(Call("bash"), load({"capture": {"tools": []}}))


def test_a_run_is_cut_to_the_length_asked_for(load):
    door = Door(load({"capture": {"maxContentLength": 100}}))
    call = Call("bash", {"command": "make"}, "compiling\n" * 99, 2)
    assert re.fullmatch(r"\$ make\n.{75,85}\[exit 2\]", describe(call, door), re.DOTALL)
    assert len(replace(call, arguments={"command": "echo " * 99}).data(door).command) <= 100


QUESTION = "How often are the webhook signing keys rotated?"
SOURCES = {"rule", "personal", "user", "agent", "session"}


@pytest.fixture
def given(tmp_path):
    """Whether something from this source is in the briefing, and in a recall."""

    def given(source, **settings):
        text = "Webhook signing keys are rotated every ninety days by the scheduler job."
        with opened(tmp_path / source, semanticSearchEnabled=False, **settings) as memory:
            project = Project(memory, *[session(f"U: {QUESTION}", f"A: {text}")] * (source == "session"))
            saver = memory._as(Caller("agent")) if source == "agent" else memory
            kind = {"rule": "rule", "personal": "preference"}.get(source, "decision")
            if source != "session":
                saver.save(text, kind=kind, scope="user" if source == "personal" else "project", project=project.name)
            return text in project.briefing().text, text in project.recall(QUESTION).text

    return given


@pytest.mark.parametrize(
    ("settings", "left_out"),
    [
        ({}, set()),
        ({"saveMode": "review-queue"}, {"agent", "session"}),
        ({"injectRuleReminders": False}, {"rule", "personal"}),
        ({"retrieval": {"includeGlobal": False}}, {"personal"}),
        ({"retrieval": {"maxMemories": 0}}, SOURCES),
    ],
)
def test_a_limit_holds_in_the_briefing_and_in_recall(given, settings, left_out):
    expected = {source: (source not in left_out,) * 2 for source in SOURCES}
    assert {source: given(source, **settings) for source in SOURCES} == expected


def test_recent_days_limit_the_briefing(given):
    assert given("session", retrieval={"recentDays": 7}) == (False, True)
    assert given("user", retrieval={"recentDays": 7}) == (True, True)
