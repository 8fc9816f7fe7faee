import pytest
from support import git, repository

from scrubjay import Memory
from scrubjay.errors import StoreFailed
from scrubjay.home import Home, write_atomically


@pytest.mark.parametrize(
    ("environ", "expected"),
    [
        ({}, ".config/opencode/memory"),
        ({"SCRUBJAY_HOME": "", "XDG_CONFIG_HOME": ""}, ".config/opencode/memory"),
        ({"XDG_CONFIG_HOME": "{}/config"}, "config/opencode/memory"),
        ({"XDG_CONFIG_HOME": "{}/config", "SCRUBJAY_HOME": "{}/mine"}, "mine"),
        ({"SCRUBJAY_HOME": "~/mine"}, "mine"),
        ({"SCRUBJAY_HOME": "mine"}, "mine"),
    ],
)
def test_home_is_where_the_environment_says(user_folder, monkeypatch, environ, expected):
    monkeypatch.chdir(user_folder)
    for name, value in environ.items():
        monkeypatch.setenv(name, value.format(user_folder))
    assert Home().path == user_folder / expected


def test_a_home_is_the_owners_alone_even_if_the_folder_was_there(tmp_path):
    folder = tmp_path / "memory"
    folder.mkdir()
    folder.chmod(0o755)
    with Memory.open(folder) as memory:
        memory.save("The mill delivers on Tuesdays.", project="shop")
        assert (folder / "scrubjay.db-wal").exists()
        assert [path.name for path in [folder, *folder.iterdir()] if path.stat().st_mode & 0o077] == []


def test_a_home_in_a_dotfiles_repository_is_ignored_by_git(tmp_path):
    with Memory.open(repository(tmp_path) / "memory"):
        assert git(tmp_path, "status", "--porcelain") == b""


def test_files_that_are_there_already_are_left_alone(tmp_path):
    (tmp_path / ".gitignore").write_text("mine\n")
    Home(tmp_path).create()
    assert (tmp_path / ".gitignore").read_text() == "mine\n"


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_home_that_cannot_be_made_names_the_remedy(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(StoreFailed, match="Set SCRUBJAY_HOME"):
        Home(tmp_path / name).create()


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    write_atomically(path := tmp_path / "worker.json", "old")
    with pytest.raises(UnicodeError):
        write_atomically(path, "\ud800")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
