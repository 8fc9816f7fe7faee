"""Corrections, guards, and rules that must outlast a compaction."""

from dataclasses import replace

import pytest

from hosts.model import say

pytestmark = pytest.mark.host


def test_a_correction_reaches_the_next_session_and_what_it_corrected_does_not(host):
    folder = host.user.repository()
    host.session(folder).ask("Remember that we release from stable-7.")
    host.session(folder).ask("We now release from stable-8.")
    host.user.settle()
    [request] = host.session(folder).ask("Which branch do we release from?")
    assert "stable-8" in request.new and "stable-7" not in request.seen


def test_an_approved_guard_stops_the_call_with_the_users_words_until_it_is_lifted(host):
    folder = host.user.repository({"generated/api.txt": "old"})
    session, rules = host.session(folder), ("Use pnpm, never npm.", "Never touch generated/.")
    session.ask(" ".join(rules))
    host.user.settle()
    ids = [each["id"] for each in host.user.worker.call("review", directory=str(folder))["proposed"]]
    session.command("memory-review", f"approve {' '.join(ids)}")
    commands = "npm install; touch a", "pnpm install; touch b", "grep npm README.md; touch c"
    _, stopped, *_, edited = session.ask(
        "Go on.", *map(host.shell, commands), host.edit("generated/api.txt", "old", "new")
    )
    assert f'the user said: "{rules[0]}"' in stopped.new.replace("\\", "") and rules[1] in edited.new
    assert [(folder / name).exists() for name in "abc"] == [False, True, True]
    assert (folder / "generated/api.txt").read_text() == "old"
    host.user.scrubjay("guards", "lift", *ids, cwd=folder)
    session.ask("Once more.", host.write("generated/new.txt", "new"))
    assert (folder / "generated/new.txt").exists()


def test_a_rule_from_plan_mode_outlasts_a_compaction_as_do_the_agent_and_the_model(host):
    session, rule = host.session(host.user.repository()), "Remember that migrations must be reversible."
    [building] = session.ask("hello")
    session.plan(rule, say("Noted."))
    host.user.settle()
    before, after, *more = session.plan(
        "Plan it.", replace(host.read("README.md"), fills_context=True), say("1. Begin.")
    )
    assert "MOCK-SUMMARY" in after.seen and f"user rule] {rule}" in after.seen
    # OpenCode 2 sends its own reminder of plan mode again.
    assert [each.new.startswith("<system-reminder>") for each in more] == [True] * (host.version - 1)
    assert (after.body["model"], after.tools) == (before.body["model"], before.tools)
    assert ["plan mode" in each.seen.lower() for each in (building, before, after)] == [False, True, True]


def test_a_question_asked_again_and_again_has_one_answer_in_view_across_a_restart(host):
    folder, note = host.user.repository(), "Refund webhooks are retried nine times."
    host.user.save(note, folder, kind="fact")
    session = host.session(folder)
    for number in range(30):
        if number == 15:
            host.user.scrubjay("stop")
        [request] = session.ask_only("How often are refund webhooks retried?")
    assert request.seen.count(note) == 1
    session.compact()
    assert session.ask("How often are refund webhooks retried?")[0].seen.count(note) == 1
