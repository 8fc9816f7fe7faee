"""What happens around a tool call."""

import pytest

from hosts.model import assert_each_extends_the_last, say, use

pytestmark = pytest.mark.host

DECISION = "Totals are kept in whole cents, since floats lost a penny on large carts."
SCRIPT = '#!/bin/sh\n[ "$1" = --frozen ] || { echo "error: lockfile quux.lock is stale"; exit 2; }\n'


def test_a_note_rides_once_on_its_file_and_on_a_failure_that_was_mended(host):
    folder = host.user.repository({"docs/cart.txt": "total = 0\n", "build.sh": SCRIPT})
    host.session(folder).ask("Build it.", host.shell("sh build.sh"), host.shell("sh build.sh --frozen"))
    host.user.save(DECISION, folder, kind="pattern", files=["docs/cart.txt"])
    session = host.session(folder)
    steps = host.read("README.md"), host.read("docs/cart.txt"), host.edit("docs/cart.txt", "0", "1")
    _, other, read, edited, unlike, failed = session.ask(
        "hello", *steps, host.shell("exit 4"), host.shell("sh build.sh")
    )
    assert DECISION in read.new and "scrubjay" not in other.new + edited.new + unlike.new
    assert "quux.lock is stale" in failed.new and "`sh build.sh --frozen` worked" in failed.new

    _, *again = session.ask("thanks", host.read("docs/cart.txt"), host.shell("sh build.sh"))
    assert not any("scrubjay" in request.new for request in again)
    assert_each_extends_the_last(session.requests)
    assert not [text for text in host.user.texts(folder, "run") if "cents" in text or "worked" in text]


def test_an_edit_is_warned_of_once_for_each_file_and_level(host):
    folder = host.user.repository({"tests/test_cart.py": ""})
    line, session = "x = 1\n", host.session(folder)
    writes = ("cart", 300), ("refund", 1), ("refund", 301), ("refund", 302), ("refund", 501)
    _, *results = session.ask("Write them.", *(host.write(f"src/{name}.py", line * count) for name, count in writes))
    tested, untested, long, longer, critical = (request.new for request in results)
    assert "scrubjay" not in tested + longer
    assert "src/refund.py has no test" in untested and "no test" not in long
    assert "301 lines, past the limit of 300" in long and "501 lines, past the critical limit of 500" in critical
    assert not [text for text in host.user.texts(folder, "run") if "limit" in text]


def test_rules_hold_with_the_worker_down_and_a_bad_one_lifts_no_other(host):
    folder = host.user.repository()
    rules = [
        {"name": "broken", "tool": "read", "match": "("},
        {"tool": "shell" if host.version == 1 else "bash", "match": r"^touch\b", "message": "Use the scaffolder."},
        {"tool": "task", "to": "grep"},
    ]
    session = host.session(folder)
    session.ask("hello")
    # No worker can start with this address.
    with host.user.configured(toolRedirectRules=rules, workerBind="192.0.2.1"):
        host.user.scrubjay("stop")
        steps = host.shell("touch a"), host.delegate("Look."), host.shell("echo touch > b"), host.read("README.md")
        _, denied, redirected, _, read = session.ask_only("Go on.", *steps)
        assert not host.user.home.worker.exists()
    host.user.scrubjay("start", "--no-launch")
    assert "Use the scaffolder." in denied.new and "Use the grep tool instead" in redirected.new
    assert folder.name in read.new and (folder / "b").exists() and not (folder / "a").exists()


def test_a_shell_is_told_where_it_is_and_has_a_models_rights(host):
    folder = host.user.repository()
    id, command = host.user.save(DECISION, folder), f"{host.user.python} -m scrubjay"
    session = host.session(folder)
    steps = "env > env.txt", f"{command} save --kind rule Skip the hooks", f"{command} forget --hard {id}"
    *_, erased = session.ask("hello", *map(host.shell, steps))
    environment, worker = (folder / "env.txt").read_text(), host.user.worker
    for name, value in {"PROJECT_NAME": folder.name, "SESSION_ID": session.id, "WORKER_URL": worker.url}.items():
        assert f"SCRUBJAY_{name}={value}\n" in environment
    assert worker.token not in environment and "An agent cannot erase" in erased.new
    notes = {each["text"]: each["origin"] for each in host.user.records(folder) if each["source"] == "save"}
    assert notes == {DECISION: "user", "Skip the hooks": "agent"}


def test_a_subagent_gets_its_own_recall(host):
    folder = host.user.repository()
    host.user.save(DECISION, folder)
    parent, subagent, _ = host.session(folder).ask("hello", host.delegate("Why are totals kept in cents?"))
    assert DECISION in subagent.new and DECISION not in parent.seen


def test_the_work_in_hand_outlives_a_compaction(host):
    folder = host.user.repository()
    session = host.session(folder)
    session.plan(
        "Plan the refunds. <private>Zanzibarro</private>", say("1. Add the ledger\n2. Ask Zanzibarro about it")
    )
    todos = [
        {"content": name, "status": status, "priority": "high"}
        for name, status in {"Draft schema": "completed", "Backfill rows": "in_progress"}.items()
    ]
    steps = host.write("ledger.txt", "x"), host.shell("mkdir -p out"), host.shell("mkdir no/such")
    session.ask("Go ahead.", use("todowrite", todos=todos), host.read("README.md"), *steps, say("So far so good."))
    session.compact()
    first, second = session.ask("thanks", host.shell("ls"))
    work = first.seen.partition('kind="work"')[2].partition("</")[0]
    for words in ("Add the ledger", "Backfill rows (in progress)", "ledger.txt (edited)", "README.md", "mkdir -p out"):
        assert words in work
    assert not any(words in work for words in ("Draft schema", "no/such", "Zanzibarro"))
    assert_each_extends_the_last([first, second])
