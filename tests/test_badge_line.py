"""The line in the user's tui.json."""

import json

import json5
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.errors import BadSettings
from scrubjay.opencode import Site
from scrubjay.opencode.badge import LINE, add_badge, backup_of, remove_badge, with_line, without_line

OURS = json.loads(LINE)
FILES = [
    "",
    "// nothing yet",
    "{}",
    '\ufeff// mine\r\n{\r\n  "theme": "nord", /* "plugin": [] */\r\n}\r\n',
    '{\n  "plugin": []\n}',
    '{"keybinds": {"plugin": ["x"]}, "note": "\\"plugin\\": [", "plugin": [ // é\n  ["a", {"plugin": []}],\n]}',
]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.mark.parametrize("text", FILES)
def test_it_is_added_once_with_a_backup_and_taken_out_without_a_trace(site, text):
    (path := site.folder / "tui.json").write_bytes(text.encode())
    path.chmod(0o644)
    add_badge(site), add_badge(site)
    changed = path.read_bytes().decode()
    assert json5.loads(changed.lstrip("\ufeff"))["plugin"][0] == OURS and changed.count(LINE) == 1
    assert all(comment in changed for comment in ("// mine", "// é", '/* "plugin": [] */') if comment in text)
    assert backup_of(path).read_bytes() == text.encode() and path.stat().st_mode & 0o777 == 0o644
    remove_badge(site)
    assert [each.read_bytes() for each in site.folder.iterdir()] == [text.encode()]


def test_the_users_later_changes_outlast_it(site):
    add_badge(site)
    (path := site.folder / "tui.json").write_text(f'{{"plugin": ["mine", {LINE}], "theme": "nord"}} // new')
    (copy := site.folder / "cli.json").write_text(json.dumps({"plugins": [OURS]}, indent=2))
    remove_badge(site)
    assert json.loads(copy.read_text()) == {"plugins": []}
    assert json5.loads(path.read_text()) == {"plugin": ["mine"], "theme": "nord"} and "// new" in path.read_text()


def test_it_goes_into_the_file_that_lists_plugins(site):
    (site.folder / "tui.jsonc").write_text("{}")
    (site.folder / "tui.json").write_text('{"plugin": ["mine"]}')
    add_badge(site)
    assert json.loads((site.folder / "tui.json").read_text()) == {"plugin": [OURS, "mine"]}


@pytest.mark.parametrize("raw", [b'{"broken": ', b"[]", b'{"plugin": "one"}', "{}".encode("utf-16")])
def test_a_file_that_cannot_be_read_is_left_alone(site, raw):
    (site.folder / "tui.json").write_bytes(raw)
    with pytest.raises(BadSettings, match="is left as it is"):
        add_badge(site)
    assert [each.read_bytes() for each in site.folder.iterdir()] == [raw]


WORDS = st.sampled_from(["plugin", "[", "]}", "//", "/*", '"', ",", "é"])
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2), max_leaves=5
)


@given(st.dictionaries(WORDS, st.lists(VALUES, max_size=2), max_size=3), st.sampled_from([None, 2]))
def test_nothing_else_changes(values, indent):
    changed, before = with_line(json.dumps(values, indent=indent)), values.get("plugin", [])
    assert json.loads(changed) == {**values, "plugin": [OURS, *before]}
    assert json.loads(without_line(changed)) == {**values, "plugin": before}
