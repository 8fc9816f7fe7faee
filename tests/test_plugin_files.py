"""Which of the plugin's files are written, refreshed and found at fault."""

import json
import shutil
from itertools import pairwise

import pytest

from scrubjay import __version__, release
from scrubjay.errors import StoreFailed
from scrubjay.home import Home
from scrubjay.opencode import Site
from scrubjay.opencode.install import HEADER, install_plugin, plugin_faults, refresh_plugin
from scrubjay.opencode.installed import Installed


def change(**values):
    Site().generated.write_text(json.dumps({**json.loads(Site().generated.read_text()), **values}))


def plugin_files():
    return {path: path.read_bytes() for path in Site().entry.parent.rglob("*") if path.is_file()}


@pytest.fixture
def installed(home):
    install_plugin(home, Site())
    return plugin_files()


def test_versions_are_ordered():
    names = ["junk", "0.9", "0.9.1", "0.10.0.dev2", "0.10.0a1", "0.10.0rc1", "0.10.0rc2", "0.10.0", "0.10.0.post1", "1"]
    assert all(release.rank(earlier) < release.rank(later) for earlier, later in pairwise(names))
    assert release.on_disk() == __version__


FAULTS = {
    "not installed": lambda: shutil.rmtree(Site().entry.parent),
    "scrubjay.js is missing": lambda: Site().entry.unlink(),
    "scrubjay.js has been changed": lambda: Site().entry.write_text("export {"),
    "core.js is missing": lambda: (Site().parts / "core.js").unlink(),
    "core.js has been changed": lambda: (Site().parts / "core.js").write_bytes(b"\xff"),
    "generated.json is missing or damaged": lambda: Site().generated.write_text("[]"),
    "generated.json has been changed": lambda: change(policy={}),
    "/gone/python, which is gone": lambda: change(python="/gone/python"),
    "from scrubjay 0.0.1": lambda: change(version="0.0.1"),
    "for the memory in /elsewhere": lambda: change(home="/elsewhere"),
}


@pytest.mark.parametrize("said", FAULTS)
def test_a_fault_is_named_and_its_remedy_works(home, installed, said):
    FAULTS[said]()
    [fault] = plugin_faults(home)
    assert said in fault and "`scrubjay init`" in fault
    install_plugin(home, Site())
    assert not plugin_faults(home)


def test_a_newer_plugin_calls_for_an_upgrade(home, installed):
    change(version="999.0.0")
    [fault] = plugin_faults(home)
    assert "Upgrade" in fault


def test_a_link_to_home_is_the_same_home(home, installed, tmp_path):
    (tmp_path / "link").symlink_to(home.path)
    assert not plugin_faults(Home(tmp_path / "link"))


@pytest.mark.parametrize("name", ["scrubjay.js", "scrubjay/core.js", "scrubjay/generated.json"])
def test_a_users_file_under_one_of_our_names_is_not_overwritten(home, name):
    Site().parts.mkdir(parents=True)
    (mine := Site().entry.parent / name).write_text("{}")
    with pytest.raises(StoreFailed, match=f"{name} is not from scrubjay"):
        install_plugin(home, Site())
    assert plugin_files() == {mine: b"{}"}


def test_a_refresh_replaces_an_older_plugin_and_drops_only_its_own_old_parts(home, installed):
    change(version="0.0.1", python="/old/python", parts=[*Installed.read(Site()).parts, "old.js"])
    for name, text in {"old.js": HEADER, "core.js": HEADER, "mine.js": "// mine"}.items():
        (Site().parts / name).write_text(text)
    refresh_plugin(home)
    assert plugin_files() == {**installed, Site().parts / "mine.js": b"// mine"}


LEFT_ALONE = {
    "newer": lambda: change(version="999.0.0"),
    "the same version": lambda: change(version=__version__, python="/another/python"),
    "another home's": lambda: change(home="/elsewhere"),
    "entry removed": lambda: Site().entry.unlink(),
    "entry replaced": lambda: Site().entry.write_text("// mine"),
    "folder removed": lambda: shutil.rmtree(Site().parts),
}


@pytest.mark.parametrize("case", LEFT_ALONE)
def test_a_refresh_leaves_any_other_plugin_alone(home, installed, case):
    change(version="0.0.1")
    LEFT_ALONE[case]()
    before = plugin_files()
    refresh_plugin(home)
    assert plugin_files() == before
