"""A project is a repository, not a folder name."""

import shutil
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import PASSWORD, commit, files_holding, git, repository

from scrubjay.repository import Locator
from scrubjay.repository.checkout import plain_remote
from scrubjay.store import Store

SHOP, BLOG = "https://git.test/acme/shop.git", "https://git.test/acme/blog.git"


@pytest.fixture
def store(home):
    with closing(Store(home.database)) as store:
        yield store


@pytest.fixture(params=["one worker", "restarted"])
def project(request, store):
    """A folder's project, from a locator that lives on or from a new one each time."""
    kept = Locator(store)
    return lambda *where: (kept if request.param == "one worker" else Locator(store)).locate(*where).project.name


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


def clone(source, folder, *options, remote=None):
    git(source, "clone", *options, source.as_uri(), folder)
    if remote:
        git(folder, "remote", "set-url", "origin", remote)
    return folder


def test_subfolders_links_and_worktrees_share_a_project(project, shop, tmp_path):
    (shop / "web").mkdir()
    (tmp_path / "link").symlink_to(shop)
    git(shop, "worktree", "add", tmp_path / "feature")
    assert {project(folder) for folder in (tmp_path / "feature", shop / "web", tmp_path / "link", shop)} == {"shop"}


@pytest.mark.parametrize("bare", ["site.git", "site/.bare"])
def test_worktrees_of_a_bare_clone_share_a_project_with_its_name(project, shop, tmp_path, bare):
    clone(shop, tmp_path / bare, "--bare")
    for name in ("one", "two"):
        git(tmp_path / bare, "worktree", "add", tmp_path / name)
        assert project(tmp_path / name) == "site"


def test_a_repository_inside_another_is_its_own_project(project, shop):
    (shop / "vendor").mkdir()
    assert project(shop / "vendor") == "shop"
    assert project(repository(shop / "vendor")) == "vendor"


def test_outside_git_each_folder_is_a_project(project, tmp_path):
    (tmp_path / "notes" / "old").mkdir(parents=True)
    assert [project(tmp_path / name) for name in ("notes", "notes/old", "notes")] == ["notes", "old", "notes"]


def test_a_project_survives_git_init_a_first_commit_new_remotes_and_a_move(project, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    assert project(folder) == "shop"
    for change in (
        lambda: git(folder, "init"),
        lambda: commit(folder),
        lambda: git(folder, "remote", "add", "origin", SHOP),
        lambda: git(folder, "remote", "set-url", "origin", BLOG),
        lambda: git(folder, "checkout", "--orphan", "pages"),
        lambda: git(folder, "checkout", "main"),
    ):
        change()
        assert project(folder) == "shop"
    assert project(folder.rename(tmp_path / "moved")) == "shop"


def test_a_first_commit_is_noticed_in_time_to_follow_a_move(project, tmp_path):
    folder = repository(tmp_path / "shop", commits=0)
    project(folder)
    commit(folder)
    project(folder)
    assert project(folder.rename(tmp_path / "moved")) == "shop"


def test_a_clone_is_followed_when_something_else_takes_its_old_folder(project, shop, tmp_path):
    project(shop)
    moved = shop.rename(tmp_path / "old")
    git(repository(shop, commits=0), "commit", "--allow-empty", "-m", "A fresh start")
    assert (project(moved), project(shop)) == ("shop", "shop-2")


@pytest.mark.parametrize("options", [(), ("--depth", "1")], ids=["full", "shallow"])
def test_clones_of_one_remote_share_a_project(project, shop, tmp_path, options):
    commit(shop)
    git(shop, "remote", "add", "origin", SHOP)
    assert project(shop) == project(clone(shop, tmp_path / "copy", *options, remote="git@git.test:acme/shop"))


def test_a_local_clone_shares_the_project_of_its_source(project, shop, tmp_path):
    assert project(shop) == project(clone(shop, tmp_path / "copy"))


def test_a_shallow_clone_keeps_its_project_when_it_is_deepened(project, shop, tmp_path):
    commit(shop)
    copy = clone(shop, tmp_path / "copy", "--depth", "1")
    assert project(copy) == "copy"
    git(copy, "fetch", "--unshallow")
    git(copy, "remote", "remove", "origin")
    assert project(copy) == project(copy.rename(tmp_path / "moved")) == "copy"


def test_projects_from_one_template_stay_apart(project, shop, tmp_path):
    one, two = clone(shop, tmp_path / "one", remote=SHOP), clone(shop, tmp_path / "two", remote=BLOG)
    assert project(one) == "one"
    shutil.rmtree(one)
    assert project(two) == "two"


def test_a_copy_of_a_template_does_not_join_a_sibling_that_once_moved(project, shop, tmp_path):
    one, two = (shutil.copytree(shop, tmp_path / name) for name in ("one", "two"))
    assert project(one) == project(one.rename(tmp_path / "moved")) == "one"
    assert project(two) == "two"


def test_a_clone_of_a_template_does_not_join_one_that_was_cut_loose_from_it(project, shop, tmp_path):
    one = clone(shop, tmp_path / "one", remote=SHOP)
    project(one)
    git(one, "remote", "remove", "origin")
    assert (project(one), project(clone(shop, tmp_path / "two", remote=SHOP))) == ("one", "two")


def test_repositories_with_one_folder_name_stay_apart(project, tmp_path):
    folders = [repository(tmp_path / client / "api") for client in ("acme", "mill")]
    assert [project(folder) for folder in folders * 2] == ["api", "api-2"] * 2


def test_another_repository_at_the_same_path_is_another_project(project, shop, tmp_path):
    assert project(shop) == "shop"
    shutil.rmtree(shop)
    assert project(repository(tmp_path / "other").rename(shop)) == "shop-2"


def test_a_checkout_takes_over_what_was_imported_under_its_name(project, store, shop):
    imported = store.projects.named("shop")
    assert project(shop) == imported.name


def test_git_config_overrides_the_project_and_a_window_overrides_that(project, shop, tmp_path):
    assert project(shop) == "shop"
    git(shop, "config", "scrubjay.project", "client")
    assert [project(shop), project(shop, "window"), project(shop, " ")] == ["client", "window", "client"]
    assert project(repository(tmp_path / "client")) == "client-2"
    git(shop, "config", "--unset", "scrubjay.project")
    assert project(shop) == "shop"


def test_a_git_dir_left_in_the_environment_is_ignored(project, shop, tmp_path, monkeypatch):
    blog = repository(tmp_path / "blog")
    monkeypatch.setenv("GIT_DIR", str(blog / ".git"))
    assert project(shop) == "shop"


def test_without_git_installed_the_top_folder_is_the_project(project, shop, monkeypatch):
    (shop / "web").mkdir()
    monkeypatch.setenv("PATH", "")
    assert project(shop / "web") == "shop"


@pytest.mark.parametrize("name", ["my shop", "店", "-rf", "caf\udce9"])
def test_any_name_will_do_for_a_folder_or_a_project(project, tmp_path, name):
    try:
        (folder := tmp_path / name).mkdir()
    except OSError:
        pytest.skip("This file system takes only Unicode names.")
    assert project(repository(folder, commits=0)) == project(folder, name) == name.replace("\udce9", "\ufffd")


def test_a_remotes_credentials_are_not_stored(project, home, tmp_path):
    project(repository(tmp_path / "shop", f"https://ada:{PASSWORD}@git.test/acme/shop.git"))
    assert files_holding(home, "git.test/acme") and not files_holding(home, PASSWORD)


@pytest.mark.parametrize(
    "url",
    [
        "https://git.test/acme/shop",
        "https://Git.Test/Acme/Shop.git/",
        "https://git.test:8443/acme/shop.git?token=abc",
        "ssh://git@git.test:2222/acme/shop.git",
        "git@git.test:acme/shop.git",
        "git.test:/acme/shop",
        "git://git.test/acme/shop",
    ],
)
def test_every_form_of_one_address_is_the_same_remote(url, tmp_path):
    assert plain_remote(url, tmp_path) == "git.test/acme/shop"


@given(st.sampled_from(["https://", "ssh://", "hg::https://"]), st.text("ab:/@#?[]% é", max_size=12))
def test_no_password_changes_a_remote(tmp_path, scheme, password):
    assert plain_remote(f"{scheme}ada:{password}@git.test/acme/shop.git", tmp_path) == "git.test/acme/shop"
