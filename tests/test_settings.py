import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.cli.setup import CAREFUL
from scrubjay.errors import BadSettings
from scrubjay.settings import KEYS, MAX_BYTES, VARIABLES, Settings, SettingsFile
from scrubjay.settings.aliases import ALIASES
from scrubjay.settings.editing import with_settings


@pytest.fixture
def file(tmp_path):
    return SettingsFile(tmp_path / "settings.json")


def load(file, content, **environ):
    file.path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file.load(environ)


def test_with_no_file_the_defaults_hold(file):
    settings = file.load({})
    assert (settings.worker_port, settings.worker_bind, settings.tool_capture) == (41777, "127.0.0.1", "full")
    assert (
        settings.semantic_search_enabled
        and settings.injects
        and settings.secret_detection_enabled
        and not file.warnings()
    )


@pytest.mark.parametrize("content", ["", " \n", "\ufeff", "{}", '// {"workerPort": 1}', "/* a\nb */\r\n// c\n"])
def test_a_file_that_sets_nothing_gives_the_defaults(file, content):
    assert load(file, content) == Settings()


@pytest.mark.parametrize(
    "content",
    [
        '// C:\\docs "why\n{"workerPort": 9, /* it\'s \\d */}',
        '\ufeff{\r\n\t"workerPort": 9,\r\n}\r\n',
        '{"workerPort": 9}'.encode("utf-16"),
        "{workerPort: '9'}",
        '{"$schema": "https://shop.test/schema.json", "workerPort": 9}',
        '{"//": "a", "//": "b", "_workerPort": 1, "workerPort": 9}',
        '{"worker_port": 9}',
        '{"WorkerPort ": " 9 "}',
        '{"worker-port": 9.0}',
        '{"SCRUBJAY_WORKER_PORT": "9"}',
        '{"scrubjay": {"workerPort": 9}}',
        "{“workerPort”: ‘9’}",
        '{"workerPort": 9, "workerPort": 9, "worker_port": "9"}',
        '{"workerPort": 9, "aiSkipTools": null, "autosaveEnabled": null, "capture": null, "aiProvider": null}',
    ],
)
def test_a_file_may_be_written_as_people_write_them(file, content):
    assert load(file, content) == Settings(workerPort=9) and not file.warnings()


@pytest.mark.parametrize(
    ("key", "typed", "clean"),
    [
        ("autosaveEnabled", "False ", False),
        ("autosaveEnabled", "off", False),
        ("autosaveEnabled", 0, False),
        ("toolCapture", " Off", "off"),
        ("aiSkipTools", "bash", ["bash"]),
        ("aiSkipTools", "bash, read", ["bash", "read"]),
        ("aiSkipTools", ["bash,read", ""], ["bash", "read"]),
        ("secretPatterns", {"name": "“a”", "pattern": "b"}, [{"name": "“a”", "pattern": "b"}]),
    ],
)
def test_a_value_may_be_typed_as_people_type_them(file, key, typed, clean):
    loaded = load(file, json.dumps({key: typed}, ensure_ascii=False))
    assert loaded.model_dump(mode="json", by_alias=True)[key] == clean


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"toolCapture": "some"}', "toolCapture: Input should be 'full', 'metadata' or 'off'"),
        ('{"workerPort": 70000}', "workerPort: Input should be less than or equal to 65535"),
        ('{"workerBind": "my-laptop"}', "workerBind: .*IPv4 or IPv6"),
        ('{"autosaveEnabled": "perhaps"}', "autosaveEnabled: .*boolean"),
        ('{"ai_skip_tools": true}', "ai_skip_tools: .*list"),
        ('{"aiSkipTools": "[bash]"}', "aiSkipTools: .*list"),
        ('{"retentionDays": NaN}', "retentionDays: .*finite"),
        ('{"retentionDays": true}', "retentionDays: .*whole number"),
        ('{"retentionDays": null}', "retentionDays: .*0 to keep"),
        ('{"retentionDays": 36501}', "retentionDays: .*36500"),
        ('{"capture": false}', "capture: .*object"),
        ('{"capture": {"maxContentLength": "2k"}}', "capture.maxContentLength: .*integer"),
        ('{"captureToolMetadata": "some"}', "captureToolMetadata: .*true or false"),
        ('{"redactionMode": "lax"}', "redactionMode: .*strict"),
        ('{"autosaveEnabeld": "perhaps"}', "autosaveEnabeld .*autosaveEnabled.*boolean"),
        ('{"autosaveEnabled": false, "autosave_enabled": true}', "autosaveEnabled is given twice"),
        ('{"secretPatterns": [{"name": "a", "pattern": "/acme/i"}]}', "secretPatterns.0.pattern: .*slashes"),
        ('{"secretPatterns": [{"name": "a", "pattern": "acme", "flags": "i"}]}', "secretPatterns.0.flags"),
        (json.dumps(dict.fromkeys(range(1000))), "the right file"),
        ('{"secretPatterns": ["ACME"]}', "secretPatterns.0: .*object"),
        ('{"secretPatterns": [{"name": "a", "pattern": "(?<=x)y"}]}', "secretPatterns.0.pattern: .*look-around"),
        ('{"secretPatterns": [{"name": "a", "pattern": ""}]}', "secretPatterns.0.pattern"),
        ('{"secretPatterns": [\n{"name": "a", "pattern": "ACME-\\d+"}]}', r"line 2 has \\d.*Write \\\\d"),
        ('{"secretPatterns": [{"name": "a", "pattern": "\\bACME"}]}', r"Write \\\\b"),
        ('{\n"workerPort": 1\n"toolCapture": "off"}', "line 3"),
        ('{"workerPort": 1, "workerPort": 2}', "workerPort"),
        ("/* never closed", "not valid JSON"),
        ("[" * 5000, "not valid JSON"),
        ("[]", "one object"),
        (b"// caf\xe9\n{}", "Save it as UTF-8"),
        (" " * (MAX_BYTES + 1), "over the limit"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_fault_names_the_file_the_place_and_what_is_allowed(file, content, said):
    with pytest.raises(BadSettings, match=said) as caught:
        load(file, content)
    assert str(file.path) in str(caught.value)


def test_a_folder_in_the_files_place_is_reported(file):
    file.path.mkdir()
    with pytest.raises(BadSettings, match="Make it a readable file"):
        file.load({})


def test_an_unknown_key_gets_a_warning_with_the_nearest_known_one(file):
    assert load(file, '{"retentionDay": 1}') == Settings()
    [warning] = file.warnings()
    assert "'retentionDay'" in warning and "'retentionDays'" in warning and "no effect" in warning


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"autosaveEnabeld": False}, {"autosaveEnabled": False}),
        ({"autosave": False}, {"autosaveEnabled": False}),
        ({"enableAutoSave": False, "autosaveEnabled": True}, {"autosaveEnabled": False}),
        ({"skipTool": ["bash"]}, {"aiSkipTools": ["bash"]}),
        ({"captrue": {"skipTools": ["bash"]}}, {"aiSkipTools": ["bash"]}),
        ({"privacy": {"toolCapture": "off"}}, {"toolCapture": "off"}),
        ({"secretPattern": [{"name": "a", "pattern": "b"}]}, {"secretPatterns": [{"name": "a", "pattern": "b"}]}),
        ({"secretDetection": False}, {}),
        ({"autosaveEnable": True, "autosaveEnabled": False}, {"autosaveEnabled": False}),
    ],
    ids=str,
)
def test_a_mistyped_limit_still_limits_but_never_loosens(file, typed, meant):
    assert load(file, json.dumps(typed)) == Settings(**meant)
    [warning] = file.warnings()
    assert "is not a setting" in warning


@pytest.mark.parametrize(
    ("variable", "text", "name", "value"),
    [
        ("SCRUBJAY_WORKER_PORT", " 0 ", "worker_port", 0),
        ("SCRUBJAY_WORKER_PORT", "", "worker_port", 9),
        ("SCRUBJAY_WORKER_BIND", "localhost", "worker_bind", "127.0.0.1"),
        ("SCRUBJAY_AUTOSAVE_ENABLED", "0", "autosave_enabled", False),
        ("SCRUBJAY_AUTOSAVE_ENABLED", "False", "autosave_enabled", False),
        ("SCRUBJAY_AI_SKIP_TOOLS", '["bash"]', "ai_skip_tools", ("bash",)),
        ("SCRUBJAY_AI_SKIP_TOOLS", "bash,read", "ai_skip_tools", ("bash", "read")),
        ("SCRUBJAY_CAPTURE_TOOL_METADATA", "no", "tool_capture", "off"),
        ("SCRUBJAY_RETRIEVAL_AUTO_INJECT", "false", "injects", False),
    ],
)
def test_a_variable_overrides_the_file_for_that_call_only(file, variable, text, name, value):
    assert getattr(load(file, '{"workerPort": 9}', **{variable: text}), name) == value
    assert file.load({}) == Settings(workerPort=9)


@pytest.mark.parametrize(
    ("content", "text", "days"),
    [
        ("{}", "7", 365),
        ("{}", "400", 400),
        ("{}", "0", 0),
        ('{"retentionDays": 0}', "900", 0),
        ('{"retentionDays": 5}', "7", 7),
    ],
)
def test_a_variable_may_only_lengthen_retention(file, content, text, days):
    assert load(file, content, SCRUBJAY_RETENTION_DAYS=text).retention_days == days


@pytest.mark.parametrize("variable", VARIABLES)
def test_a_bad_variable_is_named(file, variable):
    with pytest.raises(BadSettings, match=f"^{variable}"):
        file.load({variable: "{nonsense"})


@pytest.mark.parametrize(
    ("values", "switch"),
    [
        ({"semanticSearchEnabled": True, "chromaDbEnabled": False}, "semantic_search_enabled"),
        ({"semanticSearchEnabled": False, "chromaDbEnabled": True}, "semantic_search_enabled"),
        ({"retrievalEnabled": True, "injectionMode": "manual"}, "injects"),
        ({"retrievalEnabled": False, "injectionMode": "auto"}, "injects"),
    ],
)
def test_of_two_switches_the_more_careful_wins(file, values, switch):
    assert not getattr(load(file, json.dumps(values)), switch)


def test_the_file_is_followed_as_it_changes_breaks_and_goes(file):
    assert [load(file, f'{{"workerPort": {port}}}').worker_port for port in (1, 2)] == [1, 2]
    for _ in range(2):
        with pytest.raises(BadSettings):
            load(file, "{")
    file.path.unlink()
    assert file.load({}) == Settings()


@given(st.lists(st.text("\\\"'/*db \né🙂“”", max_size=8), max_size=3))
def test_any_text_written_as_proper_json_is_read_back(file, names):
    content = json.dumps({"secretPatterns": [{"name": name, "pattern": "a"} for name in names]}, ensure_ascii=False)
    assert [each.name for each in load(file, content).secret_patterns] == names


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5), st.lists, max_leaves=3
)


@given(st.binary(max_size=20) | st.dictionaries(st.sampled_from([*KEYS, *ALIASES]), VALUES, max_size=2).map(json.dumps))
def test_any_file_is_read_or_refused_by_name(file, content):
    try:
        assert load(file, content).worker_port in range(65536)
    except BadSettings as error:
        assert str(file.path) in str(error)


@pytest.mark.parametrize(
    "raw",
    [
        b"",
        b"// mine",
        b'{"workerPort": 0} // mine',
        '\ufeff{ // mine\r\n  tool_capture: null, "_saveMode": "x", “saveMode”: \'auto\',\r\n}'.encode(),
        '{"capture": {"toolCapture": "off"}, /* mine */ "ToolCapture": "full", "toolCapture": "full"}'.encode("utf-16"),
    ],
)
def test_the_careful_settings_are_set_and_the_users_own_are_kept(tmp_path, raw):
    (path := tmp_path / "settings.json").write_bytes(raw)
    before = SettingsFile(path).load({})
    path.write_bytes(with_settings(path, CAREFUL).encode())
    assert SettingsFile(path).load({}) == before.model_copy(
        update=dict(Settings(**CAREFUL).model_dump(exclude_unset=True))
    )
    assert (b"mine" in path.read_bytes()) == bool(raw)


def test_a_file_that_the_careful_settings_would_break_is_refused(tmp_path):
    (path := tmp_path / "settings.json").write_text('{"save": {"mode": "auto"}}')
    with pytest.raises(BadSettings, match=r"cannot be edited safely.*review-queue"):
        with_settings(path, CAREFUL)
    path.write_text('{ // my port\n  "workerPort": 0\n}')
    assert with_settings(path, {"saveMode": "auto"}) == '{ // my port\n  "saveMode": "auto",\n  "workerPort": 0\n}'
