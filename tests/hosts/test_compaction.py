from dataclasses import replace

import pytest

from hosts.model import Step, assert_each_extends_the_last, say

pytestmark = pytest.mark.host

RULE = "Remember that releases are cut from the stable-7 branch."
NOTE = "Refund webhooks are retried nine times and then parked in the refunds_dead queue."
QUESTION = "What happens to refund webhooks once they have been retried?"


def begin(host):
    folder = host.user.repository()
    host.session(folder).ask(RULE)
    session = host.session(folder)
    session.ask("hello")
    host.user.save(NOTE, folder)
    return session


def fill(host):
    return replace(host.shell("ls"), fills_context=True)


def assert_told_once(requests):
    for request in requests:
        assert "MOCK-SUMMARY" in request.seen
        assert request.seen.count("stable-7") == request.seen.count(NOTE) == 1
    assert_each_extends_the_last(requests)


def test_memory_outlives_each_compaction_in_mid_turn(host):
    session = begin(host)
    before, *after, again = session.ask(QUESTION, fill(host), host.shell("ls"), fill(host), say("They are parked."))
    assert NOTE in before.new
    assert_told_once(after)
    assert_told_once([again, *session.ask(QUESTION)])

    assert host.user.texts(session.folder, "reply")[-2] == "They are parked."
    assert [each["kind"] for each in host.user.records(session.folder) if NOTE in each["text"]] == ["fact"]
    assert not host.user.files_holding("MOCK-SUMMARY")


def test_a_question_is_answered_again_after_a_compaction_between_turns(host):
    session = begin(host)
    session.ask(QUESTION)
    session.ask("thanks")
    session.compact()
    assert_told_once([*session.ask(QUESTION), *session.ask(QUESTION)])
    assert_told_once(session.fork().ask(QUESTION))


def test_a_turn_that_overflows_is_carried_on_and_captured(host):
    session = begin(host)
    _, *after = session.ask(QUESTION, Step(overflows=True), host.shell("echo walnut"), say("They are parked."))
    assert_told_once(after)
    assert "walnut" in host.user.texts(session.folder, "run")[0]
    assert host.user.texts(session.folder, "reply")[-1] == "They are parked."
    assert host.user.texts(session.folder, "prompt").count(QUESTION) == 1


def test_nothing_is_lost_or_told_twice_when_recent_turns_are_kept(version, user, model):
    with version(user, model, keeps_tail=True).serving() as host:
        session = begin(host)
        # Both keep about 15,000 tokens, which is room for one of these and not for two.
        first, second, third = (f"Part {name}. " + "la " * 12_000 for name in ("one", "two", "three"))
        session.ask("Tell me a story.", say(first))
        steps = replace(fill(host), text=second), host.shell("ls"), replace(fill(host), text=third)
        _, *after, again = session.ask(QUESTION, *steps)

        assert "Part one" not in after[0].seen
        assert "Part two" in after[0].seen
        assert_told_once(after)
        # Now what is kept begins just after the first summary.
        assert "Part two" not in again.seen
        assert "Part three" in again.seen
        assert_told_once([again, *session.ask(QUESTION)])
