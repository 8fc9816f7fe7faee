"""What leaves, what arrives, and what follows from it."""

import json

import pytest
from support import TOKEN, files_holding, history, repository, sql

from hub.conftest import RELEASES, one, recalled, shared, sync
from scrubjay.errors import BadInput, NotAllowed
from scrubjay.hub.log import Log
from scrubjay.hub.wire import Member, Push
from scrubjay.record import new_id

SKILL = "---\nname: cut-release\ndescription: Use it to cut a release.\n---\nRun scripts/cut.sh."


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
    assert (bob.sync().pulled, ada.sync().pushed, ada.status().hub.pending) == (0, 0, 0)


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
    Log(team.database).push(Member(name="eve"), Push(changes=[each | {"state": None} for each in changes]))
    assert not bob.sync().problems
