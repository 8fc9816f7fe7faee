"""Pinning, blaming, counting, and settling a conflict."""

import pytest
from support import commit, git, history, sql

from scrubjay.errors import BadInput, NotFound


def test_a_pinned_record_is_in_the_briefing_once_and_outlasts_expiry(keyword_memory, home, tmp_path):
    memory = keyword_memory
    memory.import_from("jsonl", history(tmp_path / "h.jsonl", {"text": "The vault code changes monthly."}))
    [hit], decision = memory.search("vault", project="shop"), memory.save("Tea.", kind="decision", project="shop")
    memory.pin([hit.record.id, decision.id])
    sql(home.database, "update record set stored_at = 1"), memory.catch_up()
    assert sorted(memory.briefing(project="shop").ids) == sorted([hit.record.id, decision.id])
    assert not memory.briefing(project="other").text
    memory.pin([hit.record.id], remove=True)
    assert memory.briefing(project="shop").ids == (decision.id,)


def test_only_a_person_browses_pins_or_settles(doors, save):
    for tool in ("pin", "show", "resolve"):
        with pytest.raises(NotFound, match="Only the user"):
            doors.tool("more", name=tool, arguments={})
    with pytest.raises(BadInput, match="An agent cannot"):
        doors.service.in_window({"SCRUBJAY_SESSION_ID": "s"}).for_api().pin([save("A note.")])


def test_blame_gives_notes_before_commits_and_follows_a_rename(keyword_memory, shop, save):
    (shop / "tax.py").write_text("RATE = 19\n" * 5), git(shop, "add", "."), commit(shop)
    note = save("The rate is set by law.", files=["tax.py"])
    save("About nothing here.")
    git(shop, "mv", "tax.py", "vat.py"), git(shop, "commit", "-m", "Rename it")
    keyword_memory.import_from("git", shop)
    found = keyword_memory.blame("vat.py", directory=shop)
    assert found[0].id == note and [each.kind for each in found[1:]] == ["commit", "commit"]


@pytest.mark.parametrize("keep", ["earlier", "later", "both"])
def test_a_settled_conflict_is_gone_and_can_be_undone(keyword_memory, shop, save, status, keep):
    ids = save("Kites fly."), save("Otters swim.")
    keyword_memory.link(ids[1], "conflicts", ids[0]), keyword_memory.resolve(*ids, keep)
    assert [each == "superseded" for each in status(*ids)] == [keep == "later", keep == "earlier"]
    keyword_memory.restore(ids)
    assert status(*ids) == ["active", "active"] and not keyword_memory.audit(directory=shop).conflicts
    with pytest.raises(NotFound, match="no open conflict"):
        keyword_memory.resolve(*ids, keep)
