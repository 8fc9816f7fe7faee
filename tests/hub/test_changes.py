"""Edits, trash and erasure, between machines that are not always in step."""

from datetime import timedelta

import pytest
from support import commit, files_holding, git, repository, scrubjay

from hub.conftest import RELEASES, one, recalled, shared, sync
from scrubjay import Memory
from scrubjay.errors import BadInput, SyncFailed
from scrubjay.home import Home
from scrubjay.record import now


def test_edits_trash_and_erasure_travel(team, ada, bob):
    first = shared(ada, "The venue is Zanzibarro.")
    sync(ada, bob), bob.pin([first]), bob.backup()
    second = ada.update(first, text="The venue is Zanzibarro, upstairs.").id
    sync(ada, bob)
    assert one(bob, first).status == "superseded" and "upstairs" in bob.briefing(project="shop").text
    ada.forget([second]), sync(ada, bob)
    assert not bob.search("venue", project="shop") and len(bob.trash(project="shop")) == 2
    ada.restore([second]), sync(ada, bob)
    assert bob.search("venue", project="shop")[0].record.id == second
    ada.forget([second], hard=True), sync(ada, bob)
    assert not files_holding(Home(team.folder), "Zanzibarro") and "Zanzibarro" not in str(team.rows())
    assert not (newcomer := team.member("cy")).sync().pulled and not newcomer.get([first, second])


def test_a_correction_that_is_not_shared_travels_without_its_words(team, ada, bob):
    old = shared(ada, RELEASES)
    sync(ada, bob)
    new = ada.save("Releases are now cut from stable-8.", project="shop").id
    ada.catch_up(), sync(ada, bob)
    assert "stable-8" not in str(team.rows()) and "stable" not in recalled(bob)
    ada.forget([new]), sync(ada, bob)
    assert RELEASES in recalled(bob)
    ada.restore([new]), ada.share([new]), sync(ada, bob)
    assert "stable-8" in recalled(bob) and bob.show(new).earlier[0].id == old


def test_a_fact_and_its_end_travel(ada, bob):
    fact = ada.fact_add("Checkout", "uses", "Adyen", since=now() - timedelta(1), project="shop").id
    ada.share([fact]), sync(ada, bob)
    assert [each.id for each in bob.fact_query("ADYEN", project="shop")] == [fact]
    ada.fact_end(fact), sync(ada, bob)
    assert not bob.fact_query("adyen", project="shop")


def test_what_a_member_does_to_a_teammates_record_stays_with_them_but_an_admins_word_holds(team, ada, bob):
    root = team.member("root", admin=True)
    ids = [shared(ada, text) for text in (RELEASES, "Owls hoot.", "Moles dig.", "Larks sing.")]
    sync(ada, bob, root), bob.forget([ids[1]]), bob.forget([ids[2]], hard=True), bob.update(ids[3], text="Larks nap.")
    correction = shared(bob, "Releases are now cut from stable-8.")
    bob.catch_up(), sync(bob, ada, root), ada.catch_up()
    assert [(each.status, each.trashed_at) for each in ada.get(ids)] == [("active", None)] * 4
    assert one(bob, ids[2]).status == "erased" and RELEASES not in recalled(bob) and not bob.sync().problems
    assert [(each.earlier.id, each.later.id) for each in ada.audit(project="shop").conflicts] == [(ids[0], correction)]
    ada.resolve(ids[0], correction, "later")
    root.forget([ids[1]]), root.forget([ids[2]], hard=True), root.update(ids[3], text="Larks soar."), sync(root, ada)
    assert one(ada, ids[1]).trashed_at and [each.status for each in ada.get(ids[2:])] == ["erased", "superseded"]
    assert one(root, ids[0]).status == "superseded"
    root.forget_source("hub", hard=True, dry_run=False), sync(root, ada)
    assert one(ada, correction).text and not one(root, correction).text


def test_two_edits_made_apart_end_the_same_everywhere_and_the_loser_can_be_read(team, ada, bob):
    laptop, first = team.member("ada"), shared(ada, "The venue is upstairs.")
    sync(ada, laptop)
    lost, won = (
        ada.update(first, text="The venue is the attic.").id,
        laptop.update(first, text="The venue is the cellar.").id,
    )
    sync(laptop, ada, bob)
    for member in ada, laptop, bob:
        assert [each.status for each in member.get([first, lost, won])] == ["superseded", "superseded", "active"]
        assert "The venue is the attic." in [each.text for each in member.show(won).earlier]


def test_a_lost_reply_adds_nothing_and_what_was_done_meanwhile_holds(team, ada, bob):
    ids = [shared(ada, text) for text in ("Owls hoot.", "Moles dig.", "Larks sing.")]
    team.loses_reply = lambda path: path.endswith("push")
    with pytest.raises(SyncFailed, match="502"):
        ada.sync()
    assert "502" in ada.status().problems[0] and len(rows := team.rows()) == 3
    team.loses_reply = lambda path: False
    ada.forget([ids[1]]), ada.forget([ids[2]], hard=True), bob.sync(), sync(ada, bob)
    assert team.rows()[0] == rows[0] and len(team.rows()) == 3 and not ada.status().problems
    assert [(each.status, bool(each.trashed_at)) for each in bob.get(ids)] == [
        ("active", False), ("active", True), ("erased", False),
    ]  # fmt: skip


@pytest.mark.parametrize("order", [1, -1])
def test_a_hub_that_is_restored_from_a_backup_is_brought_up_to_date(team, ada, bob, order):
    erased, restored = shared(ada, "Zanzibarro is shut."), shared(ada, "Owls hoot.")
    sync(ada, bob), ada.forget([restored]), sync(ada, bob, away := team.member("ada"))
    backup = {table: team.rows(f"select * from {table}") for table in ("entry", "head")}
    later = shared(ada, "Moles dig.")
    sync(ada), ada.forget([later]), sync(ada, away), ada.restore([later])
    ada.restore([restored]), ada.forget([erased], hard=True), sync(ada, bob)
    with team.database.writing() as db:
        for table, rows in backup.items():
            (
                db.rows(f"delete from {table}"),
                db.each(f"insert into {table} values ({','.join('?' * len(rows[0]))})", rows),
            )
    bobs = shared(bob, "Larks sing.")
    sync(bob, *[ada, away][::order], newcomer := team.member("cy"))
    for member in ada, away, bob, newcomer:
        assert {each.id for each in member.get([erased, restored, later, bobs]) if each.is_in_sight} == {
            restored,
            later,
            bobs,
        }
    assert "Zanzibarro" not in str(team.rows())


def test_a_machine_that_was_away_does_not_empty_the_trash_of_what_was_restored(team, ada, bob, monkeypatch):
    laptop, ids = team.member("ada"), [shared(ada, "Owls hoot."), shared(ada, "Moles dig.")]
    ada.sync(), ada.forget(ids), sync(ada, laptop, bob), ada.restore(ids[:1]), ada.sync()
    for module in "upkeep.chores", "sharing.exchange":
        monkeypatch.setattr(f"scrubjay.{module}.now", lambda: now() + timedelta(8))
    for _ in range(3):
        for member in laptop, bob:
            member.catch_up(), member.sync()
    assert [each.status for member in (laptop, bob) for each in member.get(ids)] == ["active", "erased"] * 2


def test_a_refusal_is_told_and_is_mended_by_a_better_token(team, bob):
    reader = team.member("ada", read_only=True)
    id = shared(reader, RELEASES)
    assert "read-only" in reader.sync().problems[0] and "read-only" in reader.status().problems[0]
    team.homes[reader].hub_key.write_text(team.token("ada")), sync(reader, bob)
    assert one(bob, id) and not reader.status().problems


def test_a_review_queue_holds_a_teammates_notes_too(team, ada):
    careful, id = team.member("bob", {"saveMode": "review-queue"}), shared(ada, RELEASES)
    sync(ada, careful)
    assert not recalled(careful) and not careful.review(approve=[id]) and RELEASES in recalled(careful)


def test_an_export_keeps_what_is_shared_and_the_choices(team, ada, bob, tmp_path):
    own, theirs = shared(ada, "Owls hoot."), shared(bob, "Moles dig.")
    ada.share_always(["fix"], project="shop"), sync(ada, bob), ada.export(tmp_path / "all.jsonl")
    (anew := team.member("ada")).import_from("jsonl", tmp_path / "all.jsonl")
    assert anew.share_list() == ada.share_list() and anew.sync().pushed == 0
    anew.forget([own]), bob.forget([theirs]), sync(anew, bob)
    assert one(bob, own).trashed_at and one(anew, theirs).trashed_at


def texts(member, project="shop"):
    return sorted(hit.record.text for hit in member.search("", kind="fact", project=project) if not hit.flags)


def test_an_edit_finds_its_note_after_a_rename(team, ada, bob):
    id = shared(ada, "Owls hoot.")
    sync(ada, bob), ada.project_rename("shop", "store")
    ada.update(ada.update(id, text="Owls screech.").id, text="Owls sing.")
    sync(ada, bob, newcomer := team.member("cy"))
    assert texts(bob) == texts(newcomer) == ["Owls sing."]


def test_a_project_never_goes_by_a_remote_that_it_only_took_in(team, ada, tmp_path):
    ours, plain = repository(tmp_path / "a/api", "git@git.test:acme/api.git"), repository(tmp_path / "a/wiki")
    outsider = team.member("eve", projects=["git.test/eve/api", "git.test/eve/wiki"])
    ada.whoami(directory=ours), ada.whoami(directory=plain)
    for name in "api", "wiki":
        shared(outsider, "Moles dig.", directory=repository(tmp_path / "e" / name, f"git@git.test:eve/{name}.git"))
    sync(outsider, ada), ada.project_merge("api-2", "api")
    ids = [shared(ada, "Owls hoot.", directory=each) for each in (ours, plain)]
    sync(ada, outsider)
    assert texts(ada, "api") == texts(ada, "wiki") == ["Moles dig.", "Owls hoot."] and not outsider.get(ids)


def test_a_choice_sends_on_neither_what_was_kept_personal_nor_an_edit_of_a_teammates_note(team, ada, bob):
    theirs = shared(ada, "Owls hoot.")
    sync(ada, bob), bob.share_always(["fact"], project="shop")
    bob.update(bob.update(theirs, tags=["birds"]).id, tags=["owls"])
    bob.update(shared(bob, "Moles dig.", personal=True), text="Moles tunnel.")
    sync(bob, ada)
    assert texts(ada) == ["Owls hoot."] and ada.status().records == 1


def test_a_choice_does_not_spread_by_an_import_a_merge_or_a_restore(team, ada, bob, tmp_path):
    bob.save("Owls hoot.", project="shop"), ada.save("Moles dig.", project="diary")
    ada.share_always(["fact"], project="shop"), ada.export(tmp_path / "all.jsonl"), ada.backup()
    bob.import_from("jsonl", tmp_path / "all.jsonl")
    assert not bob.share_list()
    with pytest.raises(BadInput, match="share-always"):
        ada.project_merge("shop", "diary")
    ada.close()
    assert "standing choice" in scrubjay("restore-backup", environ={"SCRUBJAY_HOME": str(team.homes[ada].path)}).stdout
    assert not team.agent_of(ada).share_list()


def test_what_was_done_under_one_token_keeps_its_meaning_under_another(team, ada, bob):
    def become(**rights):
        team.homes[bob].hub_key.write_text(team.token("bob", **rights)), bob.sync()

    ids = [shared(ada, text) for text in ("Owls hoot.", "Moles dig.", "Larks sing.")]
    sync(ada, bob), bob.forget([ids[0]]), bob.forget([ids[1]], hard=True), bob.sync(), become(admin=True)
    edit = bob.update(ids[2], text="Larks soar.").id
    ada.update(ids[1], tags=["moles"])
    ada.link(ids[0], "needs", ids[1]), ada.link(ids[1], "needs", ids[0]), sync(ada, bob), become()
    bob.link(edit, "needs", shared(bob, "Bees hum.")), sync(bob, ada)
    assert texts(ada) == ["Bees hum.", "Larks soar.", "Moles dig.", "Owls hoot."] and not bob.sync().problems


@pytest.mark.parametrize("order", [1, -1])
def test_an_erasure_takes_an_edit_made_apart_but_not_one_that_was_known(team, ada, bob, order):
    laptop, secret, old = team.member("ada"), shared(ada, "The venue is Zanzibarro."), shared(ada, "Owls hoot.")
    sync(ada, laptop, bob), ada.update(old, text="Owls sing."), ada.forget([old], hard=True)
    laptop.update(laptop.update(secret, tags=["party"]).id, tags=["fete"]), ada.forget([secret], hard=True)
    sync(*[ada, laptop][::order], bob)
    assert "Zanzibarro" not in str(team.rows()) and texts(ada) == texts(laptop) == texts(bob) == ["Owls sing."]


def test_neither_an_agents_note_nor_a_correction_on_a_branch_retires_a_shared_one(team, ada, bob, tmp_path):
    shop, agent = repository(tmp_path / "shop"), team.agent_of(ada)
    ids = [agent.save("The API listens on port 8080.", directory=shop).id, ada.save(RELEASES, directory=shop).id]
    ada.share(ids), agent.save("The API now listens on port 9090.", directory=shop)
    git(shop, "checkout", "-b", "feature"), commit(shop), ada.save("We now release from stable-8.", directory=shop)
    ada.catch_up(), sync(ada, bob)
    assert one(ada, ids[1]).status == "superseded" and [each.status for each in bob.get(ids)] == ["active"] * 2


def test_what_was_let_go_of_is_followed_again_once_it_is_restored(team, ada):
    laptop, id = team.member("ada"), shared(ada, "Owls hoot.")
    sync(ada, laptop), laptop.forget_source("hub", dry_run=False), sync(laptop, ada)
    assert one(ada, id).is_in_sight
    laptop.restore([id]), laptop.update(id, text="Owls sing."), laptop.forget([id], hard=True), sync(laptop, ada)
    assert texts(ada) == ["Owls sing."] and one(ada, id).status == "erased"


@pytest.mark.parametrize("way", ["export", "earlier backup", "later backup"])
def test_what_was_let_go_of_is_not_erased_for_all_when_it_comes_back_blank(team, ada, tmp_path, way):
    (laptop := team.member("ada")).save("Moles dig.", project="shop"), laptop.backup()
    id, home = shared(ada, "Owls hoot."), team.homes[laptop]
    sync(ada, laptop), way == "later backup" and laptop.backup()
    laptop.forget_source("hub", hard=True, dry_run=False), laptop.sync(), laptop.export(tmp_path / "all.jsonl")
    laptop.close()
    if way == "export":
        (anew := team.member("ada")).import_from("jsonl", tmp_path / "all.jsonl")
    else:
        scrubjay("restore-backup", environ={"SCRUBJAY_HOME": str(home.path)})
        anew = team.stack.enter_context(Memory.open(home.path))
    sync(anew, ada)
    assert one(ada, id).is_in_sight and not one(anew, id).text


def test_what_was_kept_personal_stays_so_after_an_import(team, ada, bob, tmp_path):
    id = shared(ada, "My salary is low.", personal=True)
    ada.share_always(["fact"], project="shop"), ada.export(tmp_path / "all.jsonl")
    (anew := team.member("ada")).import_from("jsonl", tmp_path / "all.jsonl"), sync(anew, bob)
    assert anew.share_list() and not bob.get([id])
