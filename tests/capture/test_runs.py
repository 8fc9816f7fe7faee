import json

import pytest
from support import PASSWORD, TOKEN

from scrubjay.capture.runs import Call, describe, is_kept
from scrubjay.privacy import Door
from scrubjay.settings import Settings


def described(call, **settings):
    return describe(call, Door(Settings.model_validate(settings)))


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (Call("bash", {"command": "make", "timeout": 5}, "built\n", 0), "$ make\nbuilt"),
        (Call("shell", {"command": "make"}, "", 2), "$ make\n[exit 2]"),
        (Call("read", {"filePath": "cart.py"}, "the whole file"), 'read {"filePath": "cart.py"}'),
        (Call("grep", {"pattern": "缓存", "limit": 5}, "many lines"), 'grep {"pattern": "缓存", "limit": 5}'),
        (Call("glob", {"pattern": "*.py"}, "cart.py", failed=True), 'glob {"pattern": "*.py"}\n[failed]'),
        (Call("write", {"path": "a.py", "content": "a\nb"}, "Wrote"), 'write {"path": "a.py"}\ncontent:\na\nb\nWrote'),
        (Call("tracker_list", {}, "None open"), "tracker_list\nNone open"),
        (Call("tracker_get", {"a: b": {"c": None}}), 'tracker_get {"a: b": {"c": null}}'),
    ],
)
def test_a_run_reads_as_what_was_asked_and_what_came_of_it(call, text):
    assert described(call) == text


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (Call("bash", {"command": "make"}, "cart.c: error", 2), "$ make\n[exit 2]"),
        (Call("edit", {"filePath": "cart.py", "newString": "total = 0"}, "Edited"), "edit cart.py"),
    ],
)
def test_metadata_capture_keeps_no_output_and_no_content(call, text):
    assert described(call, toolCapture="metadata") == text


@pytest.mark.parametrize(
    "arguments",
    [
        {"password": PASSWORD},
        {"password": f"correct horse {PASSWORD}"},
        {"password": f'a"b\\{PASSWORD}'},
        {"options": {"apiKey": PASSWORD}},
        {"headers": {"Authorization": f"Bearer {PASSWORD}9Xw4Tb7Nc1"}},
        {"url": f"https://me:{PASSWORD}@shop.test/"},
        {"body": json.dumps({"password": PASSWORD})},
        {"edits": [{"newText": f'debug = 1\npassword = "{PASSWORD}"\n'}]},
        {"argv": ["deploy", "--password", PASSWORD]},
        {"notes": [f"<private>{PASSWORD}"]},
    ],
    ids=str,
)
def test_no_argument_gives_a_secret_away_nor_hides_the_rest(arguments):
    text = described(Call("service_call", {**arguments, "target": "staging"}, "All done"))
    assert "hunter2" not in text and "walnut" not in text
    assert "staging" in text and text.endswith("All done")


@pytest.mark.parametrize(
    "call",
    [
        Call("bash", {"command": "cat .env"}, "MILL=plainword\n"),
        Call("bash", {"command": "grep MILL config/.env.local"}, "MILL=plainword\n"),
        Call("bash", {"command": "cat > .env <<EOF\nMILL=plainword\nEOF"}),
        Call("bash", {"command": "echo 'MILL=plainword' >> .env"}),
        Call("bash", {"command": "cat ~/.pgpass"}, "db:5432:shop:ada:plainword\n"),
        Call("bash", {"command": "head -c 99 deploy.key | cat"}, "plainword\n"),
        Call("write", {"path": "/srv/.env", "content": "MILL=plainword\n"}),
        Call("edit", {"filePath": ".envrc", "newString": "plainword"}, "+export MILL=plainword"),
        Call("apply_patch", {"patchText": "*** Add File: .env\n+MILL=plainword"}),
        Call("write", {"path": "keys/id_ed25519", "content": "plainword"}),
    ],
    ids=lambda call: call.command or call.files[0],
)
def test_values_from_files_of_secrets_are_not_kept(call):
    door = Door(Settings())
    assert "plainword" not in describe(call, door) + call.data(door).model_dump_json()


@pytest.mark.parametrize(
    "command", ["cat .env.example", "node -p process.env", "jq .key out.json", "cat monkey", "ssh -i a.pem mill"]
)
def test_files_that_only_look_like_secrets_are_kept(command):
    assert described(Call("bash", {"command": command}, "MILL=plainword")).endswith("MILL=plainword")


def test_an_unclosed_private_tag_in_the_output_leaves_the_exit_code():
    call = Call("bash", {"command": f"deploy {TOKEN}"}, "no <private>more", 1)
    assert described(call) == "$ deploy [REDACTED]\nno\n[exit 1]"


@pytest.mark.parametrize(
    ("call", "skipped", "kept"),
    [
        (Call("memory_search"), [], False),
        (Call("scrubjay_search"), [], False),
        (Call("bash", {"command": "cd web && scrubjay search cart"}), [], False),
        (Call("bash", {"command": "cd scrubjay && make"}), [], True),
        (Call("shell"), ["bash"], False),
        (Call("bash"), ["shell"], False),
        (Call("TodoWrite"), ["todowrite"], False),
        (Call("edit"), ["bash"], True),
    ],
)
def test_our_own_tools_and_skipped_ones_are_left_out(call, skipped, kept):
    assert is_kept(call, Settings(aiSkipTools=skipped)) == kept
