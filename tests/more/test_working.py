import pytest
from support import files_holding, sql

from scrubjay.errors import BadInput, NotFound

NOTE = "The checkout test shares a port with the Quillfeather mailer."
ASKED = "Does the checkout test share a port with the Quillfeather mailer?"


def test_nobody_else_sees_a_note_until_it_is_committed(shop, agent):
    own, other = shop.session_start().session, shop.session_start().session
    id = shop.session_note(NOTE, session=own, kind="decision").id
    shop.catch_up()
    asks = {"search": {"query": "mailer"}, "get": {"ids": [id]}, "timeline": {"id": id}, "context": {"query": ASKED}}
    asks |= {"status": {"verbose": True}, "session_status": {"session": other}, "reflect": {"query": ASKED}}
    assert not any("Quillfeather" in agent(tool, **arguments) for tool, arguments in asks.items())
    with pytest.raises(NotFound, match="session_start"):
        shop.session_status(own, project="other")
    assert [each.id for each in shop.session_commit(own)] == [id] and shop.session_status(own).notes == []
    assert shop.recall(ASKED).ids == shop.briefing().ids == (id,)


def test_what_is_uncommitted_expires_from_every_file(shop, home):
    session = shop.session_start(hours=1).session
    kept = shop.session_note("Walnuts are brown.", session=session, importance=0.9)
    shop.session_note(NOTE, session=session, importance=0.1)
    assert shop.session_commit(session, min_importance=0.5)[0].id == kept.id
    shop.backup(), shop.catch_up()
    assert files_holding(home, "Quillfeather")
    sql(home.database, "update record set valid_until = valid_until - 3600001 where valid_until")
    with pytest.raises(NotFound, match="expired"):
        shop.session_commit(session)
    shop.catch_up()
    assert not files_holding(home, "Quillfeather") and shop.search("walnuts")[0].record.id == kept.id


def test_each_note_puts_off_the_expiry(shop, home):
    session = shop.session_start().session
    shop.session_note("One.", session=session)
    sql(home.database, "update record set valid_until = valid_until - 3600000")
    last = shop.session_note("Two.", session=session)
    assert {each.valid_until for each in shop.session_status(session).notes} == {last.valid_until}
    assert shop.session_status(session).expires_at == last.valid_until


def test_committing_does_not_get_a_models_rule_past_the_user(shop, agent):
    session = shop.session_start().session
    agent("session_note", session=session, text="Always squash.", kind="rule")
    [rule] = shop.session_end(session, commit=True).committed
    assert rule.status == "proposed" and shop.review() == [rule]


def test_a_committed_note_corrects_as_a_saved_one_does(shop):
    old, session = shop.save("We release from stable-7."), shop.session_start().session
    shop.session_note("We now release from stable-8.", session=session), shop.catch_up()
    assert shop.get([old.id])[0].status == "active"
    shop.session_commit(session), shop.catch_up()
    assert shop.get([old.id])[0].status == "superseded"


def test_a_missing_session_or_note_names_the_remedy(shop):
    with pytest.raises(BadInput, match="session_start"):
        shop.session_note(NOTE)
    with pytest.raises(NotFound, match="session_status"):
        shop.session_commit(shop.session_start().session, ids=["nosuchrecord"])


def test_a_later_note_does_not_echo_what_was_private(shop, agent, home):
    session = agent("session_start", title="Plan <private>Quillfeather</private>").split()[1]
    agent("session_note", session=session, text="Book <private>Zanzibarro</private> today.")
    agent("session_note", session=session, text="Zanzibarro is booked for Quillfeather.")
    assert "Nothing matches" in agent("forget_source", source="session", dry_run=False)
    assert not files_holding(home, "quillfeather")
    assert len(shop.session_status(session).notes) == 2 and not files_holding(home, "zanzibarro")
