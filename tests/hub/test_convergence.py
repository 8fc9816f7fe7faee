"""Random edits, erasures, lost replies and orders of syncing. At the end, every machine that should agree does."""

import os
import random
from contextlib import suppress

import pytest

from hub.conftest import sync
from scrubjay.errors import BadInput, NotFound, SyncFailed
from scrubjay.sharing import exchange

STEPS = 120


def standing(member, ids):
    """A record that was erased before it arrived is as good as one that was erased after."""
    found = [each for each in member.get(ids) if each.status != "erased"]
    links = {
        each.id: frozenset(
            (step.record.id, step.weight) for step in member.walk(each.id, depth=1, relations=["solves"])
        )
        for each in found
        if each.is_in_sight
    }
    return {each.id: (each.text, each.status, each.trashed_at, each.valid_until, links.get(each.id)) for each in found}


@pytest.mark.parametrize("seed", range(int(os.environ.get("HUB_SEEDS", "3"))))
def test_all_converge(team, seed, monkeypatch):
    rng, ids, erased, edits = random.Random(seed), [], set(), {}
    monkeypatch.setattr("scrubjay.hub.log.MAX_CHANGES", rng.choice([2, 1000]))
    monkeypatch.setattr(exchange, "MAX_CHANGES", rng.choice([2, 1000]))
    members = [team.member("ada"), team.member("ada"), team.member("root", admin=True), team.member("bob")]
    team.loses_reply = lambda path: rng.random() < 0.1

    def save(member, step):
        ids.append(member.save(f"Note {step}", project="shop").id), member.share(ids[-1:])

    def edit(member, step, id, _):
        ids.append(member.update(id, text=f"Edit {step}").id)
        edits[ids[-1]] = edits.get(id, id)

    def link(member, step, id, other):
        if not member.get([id])[0].author:
            member.link(id, "solves", other, weight=rng.choice([0.5, 1]), remove=rng.random() < 0.3)

    def forget(member, step, id, _):
        if may_change(member, member.forget([id], dry_run=True).ids):
            member.restore([id]) if member.get([id])[0].trashed_at else member.forget([id])

    def erase(member, step, id, _):
        if may_change(member, member.forget([id], hard=True, dry_run=True).ids):
            erased.update(member.forget([id], hard=True).ids)

    def may_change(member, ids):
        """What a plain member does to another's record, or to a version by another, stays on their machine."""
        return member is members[2] or not any(each.author for each in member.get(ids))

    acts = {edit: 5, link: 1.5, forget: 3, erase: 0.5}
    for step in range(STEPS):
        member, luck = rng.choice(members), rng.random()
        own = [each.id for each in member.get(ids) if each.text and may_change(member, [each.id])]
        with suppress(BadInput, NotFound, SyncFailed):
            if luck < 0.35:
                member.sync()
            elif luck < 0.42 or not own:
                save(member, step)
            else:
                rng.choices([*acts], [*acts.values()])[0](member, step, rng.choice(own[-6:]), rng.choice(own))
    team.loses_reply = lambda path: False
    members.append(team.member("cy")), rng.shuffle(members), sync(*members), sync(*members)
    on_the_hub = [id for (id,) in team.rows("select id from entry where state is not null")]
    first, *others = (standing(member, on_the_hub) for member in members)
    assert not (odd := {item for other in others for item in other.items() ^ first.items()}), "\n".join(map(str, odd))
    assert set(first) == set(on_the_hub) and erased.isdisjoint(first)
    # Only what was in the trash before it was ever sent is not on the hub.
    assert not [each for member in members for each in member.get(ids) if each.is_in_sight and each.id not in first]
    assert not any(member.sync().pushed or member.status().problems for member in members) and len(edits) > 2
