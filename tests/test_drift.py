"""Memory follows git."""

import os
import shutil
import time

import pytest
from support import git, repository

from scrubjay.repository.head import head_of
from scrubjay.repository.worktrees import note_tips

CART = """\
LIMIT = 50


def add_item(cart, item):
    cart.append(item)


def total_cents(cart):
    return sum(item.cents for item in cart)
"""
REDIS = "The session cache is kept in Redis, since the workers share it."


class Shop:
    def __init__(self, memory, folder):
        self.memory, self.folder = memory, folder

    def git(self, *arguments):
        return git(self.folder, *arguments).decode().strip()

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(text.encode())

    def commit(self, message, **files):
        for name, text in files.items():
            self.write(f"{name}.py", text)
        self.git("add", "-A"), self.git("commit", "-m", message)
        return self.git("rev-parse", "HEAD")

    def save(self, text, *files, **more):
        return self.memory.save(text, files=files, directory=self.folder, **more)

    def flags(self, note):
        hits = self.memory.search(note.text, directory=self.folder)
        return next(list(hit.flags) for hit in hits if hit.record.id == note.id)

    def beside(self, name, *how):
        self.git(*how, str(folder := self.folder.with_name(name)))
        return Shop(self.memory, folder)

    def adopt_redis(self, when, *files):
        """On a branch, which is then left."""
        self.git("checkout", "-b", "redis")
        note = self.save(REDIS) if when == "before the work" else None
        self.write("cache.py", "import redis\n\nclient = redis.Redis()\n")
        note = note or (self.save(REDIS, *files) if when == "before the commit" else None)
        self.commit("Adopt Redis")
        note = note or self.save(REDIS, *files)
        self.commit("Connect on start", start="from cache import client\n")
        assert self.flags(note) == []
        self.git("checkout", "main")
        self.commit("Move on", other="x = 1\n")
        return note


@pytest.fixture
def shop(keyword_memory, tmp_path):
    shop = Shop(keyword_memory, repository(tmp_path / "shop", commits=0))
    shop.commit("Begin", cart=CART)
    return shop


def test_a_save_has_its_branch_commit_files_and_symbols_when_it_returns(shop):
    note = shop.save("`total_cents` must never round.")
    assert (note.branch, note.revision, note.files) == ("main", shop.git("rev-parse", "HEAD"), ("cart.py",))
    digests = {anchor.symbol: anchor.digest for anchor in note.anchors}
    assert digests.keys() == {None, "total_cents"} and digests[None] == shop.git("rev-parse", "HEAD:cart.py")


@pytest.mark.parametrize(
    ("text", "now", "flags"),
    [
        ("Carts are plain lists.", CART, []),
        ("Carts are plain lists.", CART.replace("\n", "\r\n"), []),
        ("Carts are plain lists.", CART.replace("50", "60"), ["changed"]),
        ("Carts are plain lists.", None, ["gone"]),
        ("total_cents never rounds.", CART.replace("50", "60").replace("append", "add"), []),
        ("total_cents never rounds.", "import os\n" + CART + "\n\ndef other():\n    pass\n", []),
        ("total_cents never rounds.", CART.replace("sum(", "max("), ["changed"]),
        ("total_cents never rounds.", CART.replace("def total_cents", "def price"), ["gone"]),
        ("total_cents and add_item go together.", CART.replace("def total_cents", "def price"), ["changed"]),
        ("LIMIT comes from the gateway.", CART.replace("50", "60"), ["changed"]),
    ],
)
@pytest.mark.parametrize("committed", [False, True])
def test_a_note_is_compared_with_the_worktree(shop, text, now, flags, committed):
    note = shop.save(text, "cart.py")
    shop.write("cart.py", now) if now else (shop.folder / "cart.py").unlink()
    if committed:
        shop.commit("Change", other="")
    assert shop.flags(note) == flags
    shop.write("cart.py", CART)
    assert shop.flags(note) == []


@pytest.mark.parametrize("how", ["moved", "staged", "committed", "committed twice"])
def test_a_rename_is_followed(shop, how):
    note = shop.save("total_cents never rounds.", "cart.py")
    (shop.folder / "cart.py").rename(shop.folder / (name := "bäsket [1].py"))
    if how != "moved":
        shop.git("add", "-A") if how == "staged" else shop.commit("Rename")
    if how == "committed twice":
        (shop.folder / name).rename(shop.folder / (name := "trolley.py"))
        shop.commit("Again")
    assert shop.flags(note) == []
    if how != "moved":
        shop.write(name, CART.replace("sum(", "max("))
        assert shop.flags(note) == ["changed"]


def test_a_folder_can_go_or_move_but_does_not_change(shop):
    shop.write("api/routes.py", CART), shop.commit("Routes")
    note = shop.save("Handlers hold no logic.", "api")
    shop.write("api/routes.py", CART + "# more\n"), shop.commit("More")
    shop.git("mv", "api", "web"), shop.commit("Move")
    assert shop.flags(note) == []
    shutil.rmtree(shop.folder / "web"), shop.commit("Drop")
    assert shop.flags(note) == ["gone"]


ENDINGS = {
    "left": ([], ["unmerged"]),
    "dropped": (["branch -D redis"], ["unmerged"]),
    "merged": (["merge redis -m Merge", "branch -d redis"], []),
    "squashed": (["merge --squash redis", "commit -m Cache"], []),
    "squashed and deleted": (["merge --squash redis", "commit -m Cache", "branch -D redis"], []),
    "rebased": (["rebase main redis", "checkout main", "merge --ff-only redis", "branch -d redis"], []),
    "rebased but not merged": (["rebase main redis", "checkout main"], ["unmerged"]),
    "squashed and reverted": (["merge --squash redis", "commit -m Cache", "revert --no-edit HEAD"], ["reverted"]),
    "merged and reverted": (["merge redis -m Merge", "revert --no-edit -m1 HEAD"], ["reverted"]),
    "reverted twice": (["merge redis -m Merge", "revert --no-edit -m1 HEAD", "revert --no-edit HEAD"], []),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    "saved", [["before the work"], ["before the commit", "cache.py"], ["after"], ["after", "cache.py"]], ids=" ".join
)
def test_work_on_a_branch_is_unmerged_until_it_lands_in_any_way(shop, saved, ending):
    note, (commands, flags) = shop.adopt_redis(*saved), ENDINGS[ending]
    assert shop.flags(note) == ["unmerged"]
    for command in commands:
        shop.git(*command.split())
    assert shop.flags(note) == flags


def test_a_squash_counts_though_the_branch_rewrote_the_work_and_main_has_since(shop):
    shop.git("checkout", "-b", "redis"), shop.commit("Try", cache="client = connect(1)\n")
    note = shop.save(REDIS)
    shop.commit("Better", cache="pool = pool_of(2)\n")
    shop.git("checkout", "main"), shop.git("merge", "--squash", "redis"), shop.commit("Cache")
    shop.git("branch", "-D", "redis"), shop.commit("Later", cache="nothing = None\n")
    assert shop.flags(note) == []


def test_picking_one_commit_does_not_merge_the_next(shop):
    shop.git("checkout", "-b", "redis")
    first = shop.commit("Much", big="".join(f"line_{n} = {n}\n" for n in range(100)))
    shop.commit("Adopt Redis", cache="import redis\n")
    note = shop.save(REDIS)
    shop.git("checkout", "main"), shop.commit("Move on", other=""), shop.git("cherry-pick", first)
    assert shop.flags(note) == ["unmerged"]


def test_what_was_merged_stays_so_when_its_branch_goes_on_or_its_name_is_used_again(shop):
    shop.git("checkout", "-b", "work")
    early = shop.save("Refunds go through the ledger.")
    shop.commit("Adopt Redis", cache="import redis\n")
    note = shop.save(REDIS)
    shop.git("checkout", "main"), shop.git("merge", "work"), shop.git("checkout", "work")
    shop.commit("Other work", other="x = 1\n"), shop.git("checkout", "main")
    assert shop.flags(note) == shop.flags(early) == []
    shop.git("checkout", "-B", "work"), shop.commit("New work", new="x = 2\n"), shop.git("checkout", "main")
    assert shop.flags(note) == shop.flags(early) == []


def test_each_worktree_is_told_how_it_stands(shop):
    tree = shop.beside("tree", "worktree", "add", "-b", "redis")
    early = tree.save("Refunds go through the ledger.")
    tree.write("cache.py", "import redis\n")
    note = tree.save(REDIS, "cache.py")
    assert (tree.flags(note), shop.flags(note)) == ([], ["unmerged"])
    tree.commit("Adopt Redis")
    note_tips(shop.memory._store, shop.memory._place(None, shop.folder).project, shop.folder)
    shop.git("worktree", "remove", str(tree.folder)), shop.git("branch", "-D", "redis")
    assert shop.flags(note) == shop.flags(early) == ["unmerged"]


def test_what_was_said_on_the_trunk_holds_on_an_older_branch_unless_its_code_is_not_there(shop):
    shop.git("branch", "older"), shop.commit("Adopt Redis", cache="import redis\n")
    plain, anchored = shop.save("Releases are cut on Mondays."), shop.save(REDIS, "cache.py")
    shop.git("checkout", "older")
    assert (shop.flags(plain), shop.flags(anchored)) == ([], ["unmerged"])


def test_a_revert_flags_its_commit_and_only_the_notes_about_it(shop):
    adopted = shop.commit("Adopt Redis", cache="import redis\n")
    about, filed = shop.save(REDIS), shop.save("One client serves all.", "cache.py")
    beside, other = shop.save("Releases are cut on Mondays."), shop.save("Carts are plain lists.", "cart.py")
    shop.commit("Move on", other="")
    later = shop.save("The client is never closed.", "cache.py")
    shop.git("revert", "--no-edit", adopted)
    after = shop.save("Redis was too slow, so it is out again.")
    assert [shop.flags(each) for each in (about, filed, later)] == [["reverted"]] * 3
    assert [shop.flags(each) for each in (beside, other, after)] == [[]] * 3
    shop.memory.import_from("git", shop.folder)
    commits = shop.memory.search("", kind="commit", directory=shop.folder)
    assert [(hit.record.ref, hit.flags) for hit in commits if hit.flags] == [(adopted, ("reverted",))]


def test_a_flagged_note_is_marked_and_comes_after_one_that_matches_about_as_well(shop):
    sound = shop.save("Memcached is where the workers have their session cache, for now.")
    note = shop.adopt_redis("after")
    assert [hit.record.id for hit in shop.memory.search("session cache workers", directory=shop.folder)] == [
        sound.id,
        note.id,
    ]
    assert shop.memory.search("Redis session cache share", directory=shop.folder)[0].record.id == note.id
    recalled = shop.memory.recall("Why is the session cache kept in Redis?", directory=shop.folder).text
    assert f", from an unmerged branch] {REDIS}" in recalled
    assert [each.id for each in shop.memory.audit(directory=shop.folder).stale] == [note.id]


def test_an_update_takes_the_code_as_it_is_now(shop):
    note = shop.save("Carts are plain lists.", "cart.py")
    shop.write("cart.py", "")
    assert shop.flags(note := shop.memory.update(note.id, text="Carts are lists.")) == ["changed"]
    (shop.folder / "docs").mkdir()
    assert shop.flags(note := shop.memory.update(note.id, text="Carts are gone.", directory=shop.folder / "docs")) == []
    assert note.files == ("cart.py",)


def test_a_file_of_secrets_has_no_digest(shop):
    shop.write(".env", "PIN=1234\n")
    assert [anchor.digest for anchor in shop.save("The PIN is in .env, never in code.").anchors] == ["present"]


def no_git(shop, monkeypatch):
    shutil.rmtree(shop.folder / ".git")


def no_program(shop, monkeypatch):
    monkeypatch.setenv("PATH", "")


def shallow(shop, monkeypatch):
    shop.folder.rename(whole := shop.folder.with_name("whole"))
    git(whole, "clone", "--depth=1", whole.as_uri(), shop.folder)


def rebasing(shop, monkeypatch):
    shop.git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD^")


def pruned(shop, monkeypatch):
    for command in ("branch -D redis", "reflog expire --expire=now --all", "gc --prune=now"):
        shop.git(*command.split())


@pytest.mark.parametrize("upset", [no_git, no_program, shallow, rebasing, pruned])
def test_where_git_cannot_tell_there_is_no_flag_and_no_error(shop, monkeypatch, upset):
    monkeypatch.setitem(shop.memory._environ, "SCRUBJAY_PROJECT", "shop")
    note = shop.adopt_redis("after", "cache.py")
    assert shop.flags(note) == ["unmerged"]
    upset(shop, monkeypatch)
    assert shop.flags(note) == []
    assert shop.flags(shop.save("Carts are plain lists.", "cart.py", "no/such\nfile", "x" * 300)) == []


@pytest.mark.skipif(os.name == "nt", reason="The stand-in for a slow disk is a shell script.")
def test_a_slow_git_costs_the_flag_and_not_the_answer(shop, monkeypatch, tmp_path):
    note, place = shop.adopt_redis("after"), shop.memory._place(None, shop.folder)
    os.mkfifo(gate := tmp_path / "gate")
    (slow := tmp_path / "git").write_text(
        f'#!/bin/sh\n[ -p {gate} ] && read _ < {gate}\nexec {shutil.which("git")} "$@"'
    )
    slow.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert shop.memory._currency(place, 0.05).marked([note])[0].flags == ()
    with gate.open("w"):
        gate.unlink()
    assert shop.flags(note) == ["unmerged"]


def test_the_reflog_says_where_a_worktree_was(shop):
    begun, later = shop.git("rev-parse", "HEAD"), int(time.time()) + 1000
    for offset, command in enumerate(["checkout -b redis", "commit --allow-empty -m Work", "checkout --detach main"]):
        git(shop.folder, *command.split(), when=f"{later + 10 * offset} +0000")
    head = head_of(shop.folder)
    assert [tuple(head.at(seconds)) for seconds in (1, later - 5, later + 5, later + 15, later + 25)] == [
        (None, None),
        ("main", begun),
        ("redis", begun),
        ("redis", shop.git("rev-parse", "redis")),
        (None, begun),
    ]
