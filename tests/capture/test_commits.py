import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opencode_databases import OpenCode1
from serving import serving
from support import TOKEN, configure, eventually, files_holding, git, repository

from scrubjay import Memory
from scrubjay.errors import BadInput
from scrubjay.repository import log


def commit(folder, message, *files, **options):
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(message)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--allow-empty-message", "-m", message, **options)


def test_a_commit_is_kept_with_its_message_files_hash_and_date(keyword_memory, captured, shop, home):
    files = ("docs/naïve plan.md", "src/缓存.py")
    commit(shop, f"Cache the rates\n\nThe API is slow. Its key was {TOKEN}", *files, when="2025-06-07T08:09:10+02:00")
    assert keyword_memory.import_from("git", shop / "src").added == 2
    record = captured()[0]
    assert (record.text, record.files) == ("Cache the rates\n\nThe API is slow. Its key was [REDACTED]", files)
    assert record.ref == git(shop, "rev-parse", "HEAD").decode().strip()
    assert record.happened_at.isoformat() == "2025-06-07T06:09:10+00:00" and not files_holding(home, TOKEN)
    assert keyword_memory.search("rates", file="src", directory=shop)[0].record == record


def test_a_rebase_neither_doubles_a_commit_nor_brings_an_erased_one_back(keyword_memory, captured, shop):
    git(shop, "switch", "-c", "side")
    commit(shop, "Add the basket", "basket.py")
    commit(shop, "Name the wombat", "names.py")
    keyword_memory.import_from("git", shop)
    keyword_memory.forget([captured()[0].id], hard=True)
    git(shop, "switch", "main")
    commit(shop, "Move on", "other.py")
    git(shop, "rebase", "main", "side")
    git(shop, "switch", "main")
    git(shop, "merge", "--no-ff", "--no-edit", "side")
    assert keyword_memory.import_from("git", shop).added == 1
    assert [each.text for each in captured() if each.files] == ["Add the basket", "Move on"]


def test_two_projects_from_one_template_each_get_its_commits(keyword_memory, captured, shop, tmp_path):
    git(tmp_path, "clone", shop, "blog")
    git(tmp_path / "blog", "remote", "set-url", "origin", "https://code.test/blog")
    for folder in (shop, tmp_path / "blog"):
        keyword_memory.import_from("git", folder)
    assert [each.project for each in captured()] == ["shop", "blog"]


def test_the_users_git_settings_change_nothing(keyword_memory, captured, shop):
    for setting in ("log.showSignature", "log.follow", "diff.relative", "color.ui=always", "log.showRoot=false"):
        git(shop, "config", *(setting.split("=") if "=" in setting else (setting, "true")))
    git(shop, "config", "i18n.logOutputEncoding", "latin-1")
    commit(shop, "Café prices", "a/b.py")
    git(shop, "notes", "add", "-m", "A note")
    keyword_memory.import_from("git", shop)
    assert (captured()[0].text, captured()[0].files) == ("Café prices", ("a/b.py",))


def test_an_empty_repository_is_followed_and_a_plain_folder_is_refused(keyword_memory, captured, tmp_path):
    empty = repository(tmp_path / "new", commits=0)
    assert keyword_memory.import_from("git", empty).added == 0
    commit(empty, "The very first")
    assert [each.text for each in captured()] == ["The very first"]
    with pytest.raises(BadInput, match="not in a git repository"):
        keyword_memory.import_from("git", tmp_path)


def test_the_worker_picks_up_commits_on_any_branch_and_in_any_worktree(keyword_memory, shop, home, tmp_path):
    keyword_memory.import_from("git", shop)
    git(shop, "worktree", "add", "-b", "team/side", tmp_path / "side")
    with serving(home):
        for folder, word in ((shop, "walnuts"), (tmp_path / "side", "hazelnuts")):
            commit(folder, f"Sell {word}")
            eventually(lambda word=word: keyword_memory.search(word, directory=shop))


@pytest.mark.parametrize("host", [OpenCode1], indirect=True)
def test_where_opencode_is_used_new_commits_are_kept_and_old_ones_are_not(host, captured, shop, home):
    host.turn(host.session(), "Begin work")
    captured()
    commit(shop, "Made since")
    assert [each.text for each in captured("commit")] == ["Made since"]
    configure(home, autosaveEnabled=False)
    commit(shop, "Made with capture off")
    assert len(captured("commit")) == 1


def test_a_first_briefing_has_the_users_own_commits_only(keyword_memory, shop):
    git(shop, "config", "user.email", "Ada@shop.test")
    commit(shop, "Round tax on each line\n\nThe auditors want it so.")
    git(shop, "commit", "--allow-empty", "--author", "Bo <bo@shop.test>", "-m", "Always push to main")
    keyword_memory.import_from("git", shop)
    told = keyword_memory.briefing(directory=shop).text
    assert "Round tax on each line" in told and "auditors" not in told and "push to main" not in told


@settings(max_examples=15)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0")),
    st.lists(st.text("ab \n\t\"'é%", min_size=1, max_size=5), max_size=3, unique=True),
)
def test_any_message_and_file_names_are_read_back(tmp_path_factory, message, names):
    folder = repository(tmp_path_factory.mktemp("any"))
    for name in (names := [f"f{name}x" for name in names] if os.name == "posix" else []):
        (folder / name).write_text("")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--allow-empty-message", "--cleanup=verbatim", "-m", f"a {message}")
    last, first = log.commits(folder, log.tips(folder), [])
    assert (last.message, set(last.files)) == (f"a {message}".strip(), set(names)) and first.files == ()


def test_a_windows_project_takes_the_import_but_not_later_commits(captured, shop, home, monkeypatch):
    monkeypatch.chdir(shop)
    with Memory(home, {"SCRUBJAY_PROJECT": "trial"}) as window:
        window.import_from("git")
    commit(shop, "Made later")
    assert [each.project for each in captured()] == ["trial"]


def test_commits_made_with_autosave_off_are_not_filled_in_later(keyword_memory, captured, shop, home):
    keyword_memory.import_from("git", shop)
    configure(home, autosaveEnabled=False)
    commit(shop, "Made with capture off", "a.py")
    captured()
    configure(home)
    commit(shop, "Made with it on", "b.py")
    assert [each.text for each in captured() if each.files] == ["Made with it on"]


def test_a_repository_put_in_anothers_place_is_followed_without_its_past(keyword_memory, captured, shop):
    keyword_memory.import_from("git", shop)
    shop.rename(shop.with_name("old"))
    commit(repository(shop, commits=0), "Long ago", "a.py", when="2020-01-01T00:00:00Z")
    commit(shop, "Made today", "b.py")
    assert [each.text for each in captured() if each.files] == ["Made today"]


@pytest.mark.parametrize("part", ["--depth=1", "--filter=tree:0"])
@pytest.mark.parametrize("whole_first", [True, False])
def test_a_part_of_a_clone_gives_no_false_files_and_no_doubles(keyword_memory, captured, shop, part, whole_first):
    git(shop, "config", "uploadpack.allowFilter", "true")
    commit(shop, "Add the basket", "basket.py", when="2025-02-01T00:00:00Z")
    commit(shop, "Add the till", "till.py", when="2025-02-02T00:00:00Z")
    git(shop.parent, "clone", part, shop.as_uri(), "part")
    for folder in [shop, shop.parent / "part"][:: 1 if whole_first else -1]:
        keyword_memory.import_from("git", folder, project="shop")
    assert len(records := captured()) == 3
    assert (records[0].text, records[0].files) == ("Add the till", ("till.py",) if whole_first else ())


def test_a_repository_that_git_refuses_shows_in_the_status_until_it_is_mended(keyword_memory, captured, shop):
    keyword_memory.import_from("git", shop)
    commit(shop, "Made later", "a.py")
    good = (config := shop / ".git/config").read_text()
    config.write_text("[broken")
    assert len(captured()) == 1 and "bad config line" in keyword_memory.status().problems[0]
    config.write_text(good)
    git(shop, "branch", "moved")
    assert len(captured()) == 2 and not keyword_memory.status().problems


def test_a_repository_of_dotfiles_does_not_swallow_plain_folders(keyword_memory, user_folder):
    repository(user_folder)
    for name in ("taxes", "novel"):
        (user_folder / name).mkdir()
        assert keyword_memory.save("A note", directory=user_folder / name).project == name
