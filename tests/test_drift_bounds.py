"""What git says nothing against stays unflagged, and a note follows its branch and its code when they move."""

import pytest
from support import git
from test_drift import CART, REDIS, Shop, shop  # noqa: F401 - a fixture

from scrubjay.capture.filling import filled
from scrubjay.recall import action
from scrubjay.recall.context import InView
from scrubjay.record import Draft

# ruff: noqa: F811
OLD, NEW = "We release from stable-7.", "We now release from stable-8."
TOTAL = CART[CART.index("def total_cents") :]


def correct(shop, old, new):
    shop.memory._store.versions.link(new.id, "supersedes", {old.id: 1})


def currency(shop, seconds=5):
    return shop.memory._currency(shop.memory._place(None, shop.folder), seconds)


def holding(shop, note, seconds=5):
    return [each.text for each in currency(shop, seconds).current(shop.memory.get([note.id]), lambda _: True)]


def on_file(shop, file):
    memory, now = shop.memory, currency(shop)
    project, settings = memory._place(None, shop.folder).project, memory._settings()
    records = action.attached(memory._store, project, [file], settings, now.inquiry.names_now())
    return action.notes(now.marked(records), action.ON_FILES, InView(None), settings).ids


@pytest.mark.parametrize(
    ("subject", "flags"),
    [("Log cart size", []), ("Fix cart", []), ("Log cart prices", []), ("Keep prices in cents (#12)", ["reverted"])],
)
def test_a_revert_needs_more_than_a_word_or_a_file_in_common(shop, subject, flags):
    before = shop.save(text := "We keep cart prices in integer cents.")
    shop.commit(subject, cart=CART + "print(1)\n")
    filed = shop.save(f"{text} Floats round badly.", "cart.py")
    shop.git("revert", "--no-edit", "HEAD")
    assert (shop.flags(before), shop.flags(filed)) == (flags, flags or ["changed"])


@pytest.mark.parametrize(("files", "holds"), [([], NEW), (["notes.py"], OLD)])
def test_a_revert_undoes_a_correction_only_by_its_code(shop, files, holds):
    old = shop.save(OLD)
    shop.commit("Fix stable release", notes="x = 1\n")
    correct(shop, old, shop.save(NEW, *files))
    shop.git("revert", "--no-edit", "HEAD")
    assert holding(shop, old) == [holds]


def test_a_correction_from_another_branch_does_not_win_because_git_is_late(shop):
    old, tree = shop.save(OLD), shop.beside("tree", "worktree", "add", "-b", "next")
    tree.commit("Next", other="")
    correct(shop, old, tree.save(NEW))
    assert (holding(shop, old, 0), holding(tree, old, 0)) == ([OLD], [NEW])
    correct(shop, port := shop.save("The port is 80."), shop.save("The port is 90."))
    assert holding(tree, port, 0) == ["The port is 90."]


@pytest.mark.parametrize("is_beside", [False, True])
@pytest.mark.parametrize("steps", ["commit rename", "rename commit", "rename commit rename"])
def test_a_branch_that_is_renamed_is_still_unmerged(shop, steps, is_beside):
    tree = shop.beside("tree", "worktree", "add", "--detach") if is_beside else shop
    tree.git("checkout", "-b", "redis")
    note = tree.save(REDIS)
    for number, step in enumerate(steps.split()):
        tree.commit("Adopt", cache="import redis\n") if step == "commit" else tree.git("branch", "-m", f"new{number}")
    assert tree.flags(note) == []
    work = tree.git("rev-parse", "HEAD")
    shop.git("checkout", "main")
    assert shop.flags(note) == ["unmerged"]
    shop.git("merge", work)
    assert shop.flags(note) == []


@pytest.mark.parametrize("is_beside", [False, True])
def test_work_on_a_detached_head_is_unmerged_but_a_visit_is_not(shop, is_beside):
    shop.git("checkout", "-b", "released"), shop.commit("Release", other=""), shop.git("checkout", "main")
    tree = shop.beside("tree", "worktree", "add", "--detach") if is_beside else shop
    tree.git("checkout", "--detach", "released")
    visit, work = tree.save("Refunds go through the ledger."), tree.commit("Adopt", cache="import redis\n")
    note = tree.save(REDIS)
    shop.git("checkout", "main")
    assert (shop.flags(visit), shop.flags(note)) == ([], ["unmerged"])
    shop.git("cherry-pick", work)
    assert shop.flags(note) == []


def test_a_rule_is_not_changed_by_being_obeyed(shop):
    rule = shop.save("Always raise `LIMIT` in cart.py before a sale.", kind="rule")
    shop.write("cart.py", CART.replace("50", "60"))
    assert shop.flags(rule) == []
    shop.git("rm", "-f", "cart.py")
    assert shop.flags(rule) == ["gone"]


def test_a_rule_from_a_branch_is_unmerged_only_if_it_is_about_that_work_or_corrects_something(shop):
    old = shop.save(OLD, kind="rule")
    shop.git("checkout", "-b", "develop"), shop.commit("Adopt Redis", cache="import redis\n", cart=CART + "# more\n")
    texts = "Write in the past tense.", "Keep cart.py short.", REDIS, "Never block in cache.py.", NEW
    rules = [shop.save(text, kind="rule") for text in texts]
    correct(shop, old, rules[-1])
    shop.git("checkout", "main")
    assert [shop.flags(rule) for rule in rules] == [[]] * 2 + [["unmerged"]] * 3
    assert holding(shop, old) == [OLD]


@pytest.mark.parametrize(("kind", "files"), [("decision", ("db.py", "machine.py")), ("fix", None)])
def test_a_decision_is_about_only_those_edited_files_that_bear_on_it(shop, kind, files):
    shop.write("db.py", "import sqlite3\n")
    note = Draft(kind=kind, text="Let's go with SQLite, since there is one machine.", origin="inferred", source="test")
    edited = "cart.py", "db.py", "machine.py"
    assert filled(note, shop.folder, edited, edited).files == (files or edited)


def test_a_file_is_found_by_its_new_name(shop):
    note = shop.save("Carts are plain lists.", "cart.py")
    (shop.folder / "web").mkdir()
    for old, new in [("cart.py", "bäsket.py"), ("bäsket.py", "web/trolley.py")]:
        shop.git("mv", old, new)
        assert on_file(shop, new) == (note.id,)
        shop.commit("Rename")
        assert on_file(shop, new) == (note.id,)
    for file, count in [("web/trolley.py", 1), ("web", 1), ("other.py", 0)]:
        assert len(shop.memory.search("plain lists", file=file, directory=shop.folder)) == count
    project = shop.memory._place(None, shop.folder).project
    assert "trolley.py" in action.noted_names(shop.memory._store, project, currency(shop).inquiry.names_now())


def test_a_file_outside_a_sparse_checkout_is_not_gone(shop):
    shop.write("web/app.py", CART), shop.write("web/old.py", "x = 1\n"), shop.commit("Web")
    notes = [shop.save(f"Nothing imports {path}", path) for path in ("web/app.py", "web", "web/old.py")]
    shop.git("rm", "web/old.py"), shop.commit("Drop"), shop.git("sparse-checkout", "set", "api")
    assert [shop.flags(note) for note in notes] == [[], [], ["gone"]]


def test_a_symbol_is_followed_to_another_file(shop):
    note = shop.save("total_cents never rounds.", "cart.py")
    shop.commit("Move", cart=CART.replace(TOTAL, ""), totals=TOTAL), shop.commit("Later", cart="LIMIT = 60\n")
    assert shop.flags(note) == []
    shop.write("totals.py", TOTAL.replace("sum", "max"))
    assert shop.flags(note) == ["changed"]


def test_a_file_brings_the_note_that_holds_on_this_branch(shop):
    old = shop.save("The limit in cart.py is 50.")
    shop.git("checkout", "-b", "next"), shop.commit("Next", other="")
    correct(shop, old, new := shop.save("The limit in cart.py is now 80."))
    assert on_file(shop, "cart.py") == (new.id,)
    shop.git("checkout", "main")
    assert on_file(shop, "cart.py") == (old.id, new.id)


def test_a_repository_may_name_its_objects_by_sha256(keyword_memory, tmp_path):
    git(tmp_path, "init", "--object-format=sha256", "shop")
    shop = Shop(keyword_memory, tmp_path / "shop")
    shop.commit("Begin", cart=CART), shop.git("checkout", "-b", "redis"), shop.commit("Cache", cache="one = 1\n")
    note = shop.save("One client serves all.", "cache.py")
    shop.git("checkout", "main"), shop.git("merge", "redis"), shop.commit("Later", cache="two = 2\n")
    assert shop.flags(note) == ["changed"]


def test_a_partial_clone_is_neither_fetched_into_nor_flagged_by_guess(keyword_memory, shop, tmp_path):
    shop.git("config", "uploadpack.allowFilter", "true"), shop.commit("Cache", cache="one = 1\n")
    git(tmp_path, "clone", "--filter=blob:none", shop.folder.as_uri(), "partial")
    clone = Shop(keyword_memory, tmp_path / "partial")
    clone.git("checkout", "-b", "redis"), clone.commit("Try", cache="client = connect(1)\n")
    note = clone.save("One client serves all.")
    for text in "client = connect(1)\n", "pool = 2\n":
        shop.commit("Squashed, and then changed", cache=text)
    clone.git("checkout", "main"), clone.git("pull", "--ff-only")
    packs = set(clone.folder.glob(".git/objects/pack/*"))
    assert "unmerged" not in clone.flags(note) and set(clone.folder.glob(".git/objects/pack/*")) == packs
