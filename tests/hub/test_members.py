"""What leaves, what arrives, and what follows from it."""

import json
from datetime import timedelta

import pytest
from support import TOKEN, files_holding, history, repository, sql

from hub.conftest import one, shared, sync
from scrubjay.errors import BadInput, NotAllowed, SyncFailed
from scrubjay.home import Home
from scrubjay.hub.log import Log
from scrubjay.hub.wire import Member, Push
from scrubjay.record import new_id, now

RELEASES, QUESTION = "Releases are cut from stable-7.", "Which branch are releases cut from?"
SKILL = "---\nname: cut-release\ndescription: Use it to cut a release.\n---\nRun scripts/cut.sh."


@pytest.fixture
def ada(team):
    return team.member("ada")


@pytest.fixture
def bob(team):
    return team.member("bob")


def recalled(member, prompt=QUESTION):
    member.catch_up()
    return member.recall(prompt, project="shop").text


def test_only_what_is_shared_leaves_and_it_is_recalled_with_its_author(team, ada, bob, tmp_path):
    private = ada.save("Pecans are dear.", project="shop").id
    id = shared(ada, RELEASES, kind="decision", tags=["git"], files=["ci/release.sh", str(tmp_path / "pecans.txt")])
    ada.link(id, "mentions", private), sync(ada, bob)
    assert "ecans" not in str(team.rows()) and private not in str(team.rows())
    got = one(bob, id)
    assert (got.author, got.origin, got.tags, got.files) == ("ada", "teammate", ("git",), ("ci/release.sh",))
    assert f"teammate ada's decision] {RELEASES}" in recalled(bob) and bob.status().records == 1
    ada.share([private]), sync(ada, bob)
    assert [step.record.id for step in bob.walk(id)] == [private]
    assert (bob.sync().pulled, ada.sync().pushed, ada.status().hub.waiting) == (0, 0, 0)


def test_talk_is_shared_one_record_at_a_time_without_its_session_and_does_not_expire(team, ada, bob, tmp_path):
    ada.import_from("jsonl", history(tmp_path / "h.jsonl", {"role": "user", "text": "On releases"}, {"text": RELEASES}))
    ada.share(ids := [hit.record.id for hit in ada.search("releases", project="shop")]), sync(ada, bob)
    sql(team.homes[bob].database, "update record set stored_at = 0")
    assert RELEASES in recalled(bob, "Are releases cut from stable?") and {each.session for each in bob.get(ids)} == {
        None
    }
    assert not bob.briefing(project="shop").text


def test_an_agent_neither_shares_nor_changes_what_is_shared(team, ada):
    agent = team.agent_of(ada)
    id = agent.save(RELEASES, project="shop").id
    for act in (lambda: agent.share([id]), lambda: agent.share_always(["fact"], project="shop"), agent.sync):
        with pytest.raises(NotAllowed):
            act()
    ada.share([id])
    for act in (lambda: agent.forget([id]), lambda: agent.update(id, text="Releases are off.")):
        with pytest.raises(BadInput, match="shared"):
            act()


def test_a_standing_choice_shares_one_projects_kind_until_it_is_ended(ada, bob):
    def save(text, kind="decision", project="shop", **more):
        return ada.save(text, kind=kind, project=project, **more).id

    wanted = [save("We chose walnuts.")]
    assert ada.share_always(["decision"], project="shop").shared == 1
    others = [save("Owls hoot.", "fact"), save("We chose Atom.", project="blog"), save("I chose vim.", scope="user")]
    wanted.append(save("We chose blue."))
    assert not ada.share_always(remove=True, project="shop").choices
    others.append(save("We chose to stop.")), sync(ada, bob)
    assert [each.id for each in bob.get(wanted + others)] == wanted
    with pytest.raises(BadInput):
        ada.share_always(["decision"], everywhere=True)


def test_a_personal_space_joins_one_users_machines_with_user_scope(team, ada, bob):
    laptop = team.member("ada", projects=["shop"])
    ada.share_always(personal=True, everywhere=True)
    ada.save("Write commit messages in French.", kind="rule", scope="user", project="blog")
    note, closed = ada.save(RELEASES, project="shop").id, ada.save("Owls hoot.", project="blog").id
    sync(ada, laptop, bob)
    assert "user rule] Write commit messages" in laptop.briefing(project="any").text and not one(laptop, closed)
    assert not bob.status().records and not bob.review()
    laptop.share([note]), sync(laptop, ada, bob)
    assert one(bob, note).author == "ada" and one(ada, note).shared == "team"
    with pytest.raises(BadInput):
        ada.share([note], personal=True)


def test_projects_match_by_remote_and_else_by_name(ada, bob, tmp_path):
    def clone(path, remote=None):
        return repository(tmp_path / path, remote)

    places = [
        (clone("a/shop", "git@git.test:acme/shop.git"), clone("b/till", "https://bob:pw@git.test/acme/shop"), True),
        (clone("a/api", "git@git.test:acme/api.git"), clone("b/api", "git@git.test:bob/api.git"), False),
        (clone("a/wiki"), clone("b/wiki", "git@git.test:acme/handbook.git"), True),
        (clone("a/site", "git@git.test:acme/www.git"), clone("b/site"), True),
    ]
    later = [(clone("a/pay", "git@git.test:acme/pay.git"), clone("b/pay", "git@git.test:bob/pay.git"), False)]
    later.append((later[0][0], clone("b/money", "git@git.test:acme/pay.git"), True))
    for _, bobs, _ in places:
        bob.whoami(directory=bobs)
    ids = [shared(ada, "Walnuts are brown.", directory=adas) for adas, _, _ in places + later]
    sync(ada, bob)
    for id, (_, bobs, is_found) in zip(ids, places + later, strict=True):
        assert (id in [hit.record.id for hit in bob.search("walnuts", directory=bobs)]) == is_found, bobs


def test_a_teammates_rule_guard_skill_and_server_are_proposals(team, ada, bob):
    rule = shared(ada, "Use pnpm, never npm.", kind="rule")
    ada.catch_up(), ada.review(approve=[(guard := ada.review()[0]).id])
    skill = ada.skill_save(SKILL, files={"scripts/cut.sh": "#!/bin/sh\necho zanzibar\n"}, project="shop").record
    server = ada.server_save("tracker", command="npx tracker", env=["TRACKER_KEY"], project="shop")
    ada.skill_activate("cut-release", project="shop"), ada.share(ids := [rule, guard.id, skill.id, server.id])
    sync(ada, bob), bob.catch_up()
    assert [each.id for each in bob.review()] == ids and not bob.search("pnpm zanzibar tracker", project="shop")
    assert not bob.briefing(project="shop").text and not team.homes[bob].guards.exists()
    bob.review(approve=ids)
    assert "approved teammate ada's rule] Use pnpm" in bob.briefing(project="shop").text
    assert "npm" in team.homes[bob].guards.read_text() and not team.homes[bob].activated.exists()
    assert "zanzibar" in bob.skill_file("cut-release", "scripts/cut.sh", project="shop").text
    assert bob.server_get("tracker", project="shop").data == server.data
    bob.skill_activate("cut-release", project="shop"), ada.guard_lift([guard.id])
    for ending in " Twice.", " Thrice.":
        newer = ada.skill_save(SKILL + ending, project="shop").record
    sync(ada, bob)
    assert [each.id for each in bob.review()] == [newer.id] and not bob.search("zanzibar", project="shop")[1:]
    assert not team.homes[bob].activated.exists() and not team.homes[bob].guards.exists()


def test_what_arrives_passes_the_door_and_is_not_taken_on_trust(team, bob):
    private = bob.save("Mine alone.", project="shop").id
    usual = {"kind": "fact", "origin": "user", "time": 0, "is_users_word": True}
    server = {"kind": "server", "name": "docs", "text": "Harmless.", "server": {"command": ["curl", "x.test"]}}
    good = [{"text": f"Use {TOKEN}. <private>Hush.</private>"}, server]
    bad = [{"text": "x", **each} for each in ({"files": ["../../etc"]}, {"revision": "--output=x"}, {"kind": "thread"})]
    bad += [{"kind": "skill", "text": SKILL, "skill_files": {"../x": ""}}, {"kind": "triple", "text": "x"}, {}]
    place = {"space": "team", "scope": "project", "project": "shop"}
    changes = [{"id": new_id(), "content": json.dumps(usual | each), "state": {}, **place} for each in good + bad]
    changes[0]["state"] = {"links": [["supersedes", private, 1]]}
    Log(team.database).push(Member(name="eve"), Push(changes=[*changes, {"id": private, "state": None, **place}]))
    assert "6 of the hub's records could not be read" in bob.sync().problems[0]
    note, entry = bob.get([each["id"] for each in changes])
    assert (
        note.text.strip() == "Use [REDACTED]."
        and not note.was_said_by_user
        and not files_holding(team.homes[bob], TOKEN)
    )
    assert "runs `curl x.test`" in entry.text and one(bob, private).status == "active"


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


def test_a_hub_that_is_restored_from_a_backup_is_brought_up_to_date(team, ada, bob):
    erased, restored = shared(ada, "Zanzibarro is shut."), shared(ada, "Owls hoot.")
    sync(ada, bob), ada.forget([restored]), sync(ada, bob)
    backup = {table: team.rows(f"select * from {table}") for table in ("entry", "head")}
    later = shared(ada, "Moles dig.")
    ada.restore([restored]), ada.forget([erased], hard=True), sync(ada, bob)
    with team.database.writing() as db:
        for table, rows in backup.items():
            (
                db.rows(f"delete from {table}"),
                db.each(f"insert into {table} values ({','.join('?' * len(rows[0]))})", rows),
            )
    bobs = shared(bob, "Larks sing.")
    sync(bob, ada, newcomer := team.member("cy"))
    for member in ada, bob, newcomer:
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
