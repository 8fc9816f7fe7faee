"""`scrubjay uninstall` takes away what `init` wrote, and nothing of the user's."""

import shutil

import pytest
from serving import start, workers_of
from support import commit, git, repository, scrubjay

from scrubjay import __version__
from scrubjay.home import Home
from scrubjay.opencode import Site
from scrubjay.opencode.install import install_plugin
from scrubjay.worker import STARTED_BY, lifecycle


def picture(folder):
    """Every link's target, file's bytes and folder."""
    paths = folder.rglob("*")
    return {each: each.readlink() if each.is_symlink() else each.is_dir() or each.read_bytes() for each in paths}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def link(path, target):
    target.mkdir(parents=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


@pytest.fixture
def config(user_folder, tmp_path, monkeypatch):
    """With the memory elsewhere, so that all in the user's folder should end as it began."""
    monkeypatch.setenv("SCRUBJAY_HOME", str(tmp_path / "memory"))
    monkeypatch.setenv("SCRUBJAY_SEMANTIC_SEARCH_ENABLED", "false")
    return user_folder / ".config/opencode"


def test_init_twice_then_uninstall_leaves_a_commented_a_broken_and_a_symlinked_config(config, user_folder, tmp_path):
    link(config, user_folder / "dotfiles/opencode")
    write(config / "opencode.jsonc", '\ufeff// mine\r\n{"plugin": [],}\r\n')
    write(config / "opencode.json", '{"broken": ')
    (config / "tui.json").symlink_to(write(user_folder / "dotfiles/tui.json", "{}"))
    before = picture(user_folder)
    try:
        scrubjay("init", "--yes", cwd=tmp_path)
        scrubjay("init", "--yes", cwd=tmp_path)
    finally:
        said = scrubjay("uninstall").stdout
    assert picture(user_folder) == before
    assert not workers_of(Home()) and Home().database.exists()
    assert "Stopped" in said and f"kept in {Home().path}" in said


LAYOUTS = {
    "nothing": lambda config: None,
    "empty folders": lambda config: (config / "plugins/scrubjay").mkdir(parents=True),
    "linked plugins": lambda config: link(config / "plugins", config.parent / "dotfiles/plugins"),
    "a file in our folder": lambda config: write(config / "plugins/scrubjay/mine.js", "// mine"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_files_and_folders_that_init_made_are_removed(config, user_folder, layout):
    LAYOUTS[layout](config)
    before = picture(user_folder)
    install_plugin(Home(), Site())
    install_plugin(Home(), Site())
    scrubjay("uninstall")
    assert picture(user_folder) == before


def test_a_users_own_files_under_our_names_are_left_and_named(config, user_folder):
    write(Site().entry, "// mine")
    write(Site().generated, "{}")
    before = picture(user_folder)
    said = scrubjay("uninstall").stdout
    assert picture(user_folder) == before and "not installed" in said and f"Left {Site().entry}" in said


def test_purge_asks_first_and_deletes_only_what_is_ours_however_broken(home):
    install_plugin(Home(), Site())
    Site().generated.write_text("{")
    write(home.database, "no database")
    write(home.markers / "1.json", "{}")
    theirs = {write(home.settings, "{broken"), write(home.path / "other-tool/notes.md", "theirs")}
    before = picture(home.path.parent)
    for answer in ("", "\n"):
        assert "--yes" in scrubjay("uninstall", "--purge", input=answer, code=1).stderr
    assert picture(home.path.parent) == before

    said = scrubjay("uninstall", "--purge", input="y\n").stdout
    assert {path for path in home.path.parent.rglob("*") if path.is_file()} == {*theirs, home.path / ".gitignore"}
    assert all(words in said for words in ("settings.json", "pip uninstall scrubjay", "models--"))
    assert not Site().parts.exists() and "no memory" in scrubjay("uninstall", "--purge", "--yes").stdout


def test_purge_under_a_running_worker_leaves_nothing(user_folder):
    install_plugin(Home(), Site())
    start(Home(), SCRUBJAY_SEMANTIC_SEARCH_ENABLED="false").call("save", text="Walnuts are brown.", project="shop")
    scrubjay("uninstall", "--purge", "--yes")
    assert not workers_of(Home()) and not picture(user_folder)


def test_a_start_that_the_plugin_began_before_the_uninstall_comes_to_nothing(home):
    install_plugin(Home(), Site())
    shutil.rmtree(Site().parts)
    assert "uninstalled" in scrubjay("start", "--no-launch", code=1, environ={STARTED_BY: Site().generated}).stderr
    assert not workers_of(home) and not home.database.exists()


def test_init_for_one_repository_writes_only_there_and_print_writes_nothing(config, user_folder, tmp_path):
    shop = repository(tmp_path / "shop")
    before = picture(user_folder), picture(tmp_path)
    said = scrubjay("init", "--project", "--print", cwd=shop).stdout
    assert str(Site.of(shop).entry) in said and (picture(user_folder), picture(tmp_path)) == before
    (shop / "src").mkdir()
    try:
        scrubjay("init", "--project", "--careful", input="y\nn\n", cwd=shop / "src")
        assert lifecycle.running(Home()).call("whoami")["save_mode"] == "review-queue"
        assert git(shop, "status", "--short", "-uall") == b"?? .opencode/plugins/scrubjay.js\n"
        assert picture(user_folder) == before[0] and "plugin is installed" in scrubjay("doctor").stdout
        install_plugin(Home(), Site())
        scrubjay("uninstall", "--project", cwd=shop)
        assert not (shop / ".opencode").exists() and Site().entry.exists()
        install_plugin(Home(), Site.of(shop))
        git(shop, "add", "."), commit(shop)
    finally:
        scrubjay("uninstall")
    assert __version__ not in Site.of(shop).entry.read_text() and not Site.of(shop).parts.exists()
    assert picture(user_folder) == before[0]


def test_a_config_folder_that_a_variable_names_gets_the_plugin_and_loses_it_from_any_shell(tmp_path, monkeypatch):
    install_plugin(Home(), usual := Site())
    monkeypatch.setenv("OPENCODE_CONFIG_DIR", str(tmp_path / "config"))
    install_plugin(Home(), other := Site())
    assert other.entry.is_relative_to(tmp_path) and other.entry.exists()
    monkeypatch.delenv("OPENCODE_CONFIG_DIR"), scrubjay("uninstall")
    assert not usual.entry.exists() and not other.entry.exists()
