import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import is_alive, serving, start
from support import PASSWORD, TOKEN, configure, eventually, files_holding, sql

from scrubjay import Memory
from scrubjay.capture.opencode.database import Address
from scrubjay.errors import BadInput, NotFound
from scrubjay.llm.call import CallFailed
from scrubjay.sandbox import shelf
from scrubjay.sandbox.values import decoded, encoded
from scrubjay.service import Service

LARGE = "big = [str(n) * 20 for n in range(5000)]"


@pytest.fixture
def run(shop):
    return lambda code, **options: shop.sandbox_exec(code, **{"session": "s", **options})


def elsewhere(home, code):
    """In another `Memory`, which has only the checkpoint."""
    with Memory.open(home.path) as other:
        return other.sandbox_exec(code, session="s").value


@pytest.mark.parametrize(
    ("code", "output", "value"),
    [
        ("print('a'); 1 + 1", "a\n", 2),
        ("x = 'é'; (x,\r\n 1)", "", "('é', 1)"),
        ("1\nx = 2  # the end", "", None),
        ("{'a': [1.5, None]}", "", {"a": [1.5, None]}),
        ("float('nan')", "", "nan"),
        ("type = len = repr = 3\nlen", "", 3),
        ("", "", None),
    ],
)
def test_it_gives_what_was_printed_and_the_last_value(run, code, output, value):
    assert run(code)[:2] == (output, value)


def test_variables_persist_for_one_session_of_one_project(run):
    run("x = 41")
    with pytest.raises(BadInput, match="ZeroDivisionError"):
        run("x += 1; 1 / 0")
    assert run("x").value == 42
    for other in {"session": "t"}, {"project": "other"}:
        with pytest.raises(BadInput, match="NameError"):
            run("x", **other)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("open(PATH).read()", "no files"),
        ("open(PATH, 'w').write('x')", "no files"),
        ("import os; os.environ['HOME']", "environment"),
        ("import socket", "network"),
        ("import subprocess", "can import"),
        ("def f(): yield 1", "`yield`"),
        ("print(1)\n1 +", "line 2"),
        pytest.param("(" * 5000, "Correct|simpler", id="deep"),
    ],
)
def test_what_it_cannot_run_names_the_cause(run, tmp_path, code, cause):
    (path := tmp_path / "mine").write_text("Mine.")
    with pytest.raises(BadInput, match=cause):
        run(code.replace("PATH", repr(str(path))))
    assert path.read_text() == "Mine."


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True: pass", "stopped after"),
        ("try:\n  while True: pass\nexcept BaseException: pass", "stopped after"),
        ("'a' * 10**9", "128 MB"),
        ("print('a' * 2_000_000)", "printed over"),
    ],
)
def test_code_that_meets_a_limit_is_undone(run, code, cause):
    run("class Box: pass\nbox = Box(); x = 1")
    with pytest.raises(BadInput, match=cause):
        run(f"x = 2\n{code}", seconds=0.3 if "while" in code else 30)
    assert run("[x, type(box).__name__]").value == [1, "Box"]


def test_long_output_is_cut_and_too_long_a_time_is_refused(run):
    result = run("print('a' * 100_000); 'b' * 10_000_000")
    assert len(result.text) < 12_100 and "10,000,002 characters" in result.value
    with pytest.raises(BadInput, match="30"):
        run("1", seconds=31)


def test_a_runaway_holds_up_neither_recall_nor_another_sandbox_nor_closing(shop, run, monkeypatch):
    monkeypatch.setattr(shelf, "WAIT_SECONDS", 0)
    note, before = shop.save("Thumbnails are resized by the imgproxy sidecar."), set(psutil.Process().children())
    run("x = 1")
    [process] = set(psutil.Process().children()) - before
    runaway = ThreadPoolExecutor().submit(run, "while True: pass", seconds=30)
    eventually(lambda: process.cpu_times().user > 0.1)
    assert shop.recall("Does the imgproxy sidecar resize thumbnails?").ids == (note.id,) and process.nice() == 19
    assert run("2", session="t").value == 2
    with pytest.raises(BadInput, match="still running"):
        run("x")
    assert runaway.running()
    shop._sandboxes.close()
    assert isinstance(runaway.exception(), BadInput) and run("x").value == 1


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_it_survives_the_worker(shop, home, ending):
    def call(worker, code):
        return worker.call("sandbox_exec", project="shop", session="s", code=code)["value"]

    with serving(home) as worker:
        call(worker, "import re\ndef count(text): return len(re.findall('a', text))\nfruit = {('x', 1): {'banana'}}")
        call(worker, LARGE if ending == "terminate" else "big = [0] * 3")
        family = [process := psutil.Process(worker.pid), *process.children()]
        getattr(process, ending)()
        eventually(lambda: not any(map(is_alive, (each.pid for each in family))))
        assert call(start(home), "[count(*fruit['x', 1]), len(big) > 2]") == [3, True]


def test_what_cannot_be_kept_is_named(shop, run, home):
    run("import re\npattern = re.compile('a'); raw = b'a'; huge = 'a' * 5_000_000; x = 1")
    assert shop.sandbox_checkpoint(session="s").left_out == ["pattern", "raw", "huge"]
    with Memory.open(home.path) as other:
        status = other.sandbox_status(session="s")
    assert [each.name for each in status.variables] == ["x"] and status.lost == ["pattern", "raw", "huge"]


def test_more_sandboxes_than_can_be_open_and_two_processes_lose_nothing(run, home):
    run(LARGE)
    for number in range(shelf.MAX_OPEN):
        run("x = 1", session=f"other-{number}")
    assert run("len(big)").value == 5000
    elsewhere(home, "big = 'changed'")
    assert run("big").value == "changed"


PLAIN = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.timedeltas() | st.dates()
)


@given(
    st.recursive(
        PLAIN,
        lambda inner: st.lists(inner) | st.tuples(inner) | st.sets(PLAIN) | st.dictionaries(PLAIN, inner),
        max_leaves=10,
    )
)
def test_any_plain_value_is_read_back(value):
    assert decoded(json.loads(json.dumps(encoded(value), allow_nan=False))) == value


def test_dates_come_back(shop, home):
    values = [date(2025, 1, 2), datetime(2025, 1, 2, 3, tzinfo=UTC), timedelta(1)]
    shop.sandbox_set("times", values, session="s")
    assert elsewhere(home, "[times[0].day, times[1].hour, times[2].days]") == [2, 3, 1]


def test_a_checkpoint_keeps_no_secret_and_nothing_private(shop, run, home):
    run(f"joined = ['a\\n' + '{TOKEN[:9]}' + '{TOKEN[9:]}']\ndef f(): return '{TOKEN}'")
    shop.sandbox_set("login", {"password": PASSWORD, "said": "At <private>Zanzibarro</private>"}, session="s")
    run("echo = login['said'][12:22]; copy = [login['password']]")
    assert run("copy[0]").value == PASSWORD
    assert not any(files_holding(home, each) for each in (TOKEN, PASSWORD, "zanzibarro"))
    assert elsewhere(home, "[joined, f(), copy]") == [["a\n[REDACTED]"], "[REDACTED]", ["[REDACTED]"]]


def test_a_new_secret_pattern_reaches_a_checkpoint(shop, run, home):
    run("badges = {'ACME-12345678': 1}")
    configure(home, sandboxEnabled=True, secretPatterns=[{"name": "badge", "pattern": r"ACME-\d{8}"}])
    shop.catch_up()
    assert run("badges").value == {"[REDACTED]": 1} and not files_holding(home, "ACME-12345678")


@pytest.mark.parametrize("hard", [True, False])
def test_forgetting_a_loaded_record_ends_the_sandbox(shop, run, home, hard):
    id = shop.save("The venue is Zanzibarro.").id
    shop.sandbox_load("venue", session="s")
    run(f"venue = records[0]['text'].upper(); records = None; {LARGE}")
    shop.sandbox_checkpoint(session="s"), shop.backup(), run("late = venue")
    shop.forget([id], hard=hard), shop.catch_up()
    with pytest.raises(NotFound, match="forgotten"):
        shop.sandbox_inspect("venue", session="s")
    assert bool(files_holding(home, "zanzibarro")) != hard


def test_the_briefing_names_the_variables_until_the_checkpoint_expires(shop, run, home):
    run("import re\ntotals = {'a': 'Zanzibarro'}; rows = []")
    assert "Sandbox s has totals, rows." in shop.briefing().text and not shop.briefing(project="other").text
    assert not shop.search("sandbox totals") and "Zanzibarro" not in shop.briefing().text
    sql(home.database, "update record set valid_until = 1")
    shop.catch_up()
    assert not shop.briefing().text and not files_holding(home, "Zanzibarro")


def test_ask_sends_only_the_chosen_variables_redacted(shop, run, provider):
    run(f"chosen = ['walnut', 'a\\n{TOKEN}']; long = 'pecan ' * 20_000; other = 'hazel'")
    provider.says({"answer": "Nuts."})
    solution = shop.sandbox_ask("What are these?", ["chosen", "long"], session="s")
    assert solution.answer == "Nuts." and "start of long." in solution.warning and len(provider.sent) < 49_000
    assert "walnut" in provider.sent and "hazel" not in provider.sent and TOKEN not in provider.sent
    with pytest.raises(NotFound, match="sandbox_status"):
        shop.sandbox_ask("And this?", ["nope"], session="s")


def test_solve_runs_the_models_code_and_shows_it_each_result(shop, run, provider):
    run("numbers = list(range(1000))")
    provider.says(
        {"code": "sum(nums)"},
        {"code": "total = sum(numbers); total"},
        lambda data: {"answer": data["steps"][-1]["result"]},
    )
    solution = shop.sandbox_solve("What is the sum?", session="s")
    assert solution.answer == "499500" and "NameError" in solution.steps[0]["result"] and run("total").value == 499500


@pytest.mark.parametrize(("limit", "calls"), [({"max_rounds": 3}, 3), ({"max_tokens": 4000, "max_rounds": 20}, 2)])
def test_solve_stops_at_its_limits(shop, provider, limit, calls):
    provider.says({"code": "print('word ' * 600)"})
    solution = shop.sandbox_solve("What?", session="s", **limit)
    assert solution.answer is None and next(iter(limit)) in solution.warning and len(provider.requests) == calls


def test_a_missing_provider_extra_or_setting_names_the_remedy(shop, run, home, monkeypatch):
    with pytest.raises(CallFailed, match="aiProvider"):
        shop.sandbox_solve("What?", session="s")
    monkeypatch.setitem(sys.modules, "pydantic_monty", None)
    monkeypatch.delitem(sys.modules, "scrubjay.sandbox.interpreter")
    with pytest.raises(BadInput, match=r"scrubjay\[sandbox\]"):
        run("1")
    configure(home)
    with pytest.raises(BadInput, match="sandboxEnabled"):
        run("1")


@pytest.mark.parametrize(
    ("steps", "asked", "value"),
    [
        (["from datetime import date, timedelta", "date = 'today'"], "[date, timedelta(1).days]", ["today", 1]),
        (["def f(): return 1", "def f(): return 2\n1 / 0\ndef g(): pass"], "f()", 2),
        (["def f(): return 1", "1 / 0\ndef f(): return 2"], "f()", 1),
        (["def f(): return 1", "f = [lambda: 2][0]"], "'f' in locals()", False),
        (
            ["import re; nested = [re.compile('a')]; loop = []; loop.append(loop)"],
            "'nested' in locals() or 'loop' in locals()",
            False,
        ),
    ],
)
def test_a_restart_never_gives_a_wrong_value(run, home, steps, asked, value):
    for step in steps:
        with suppress(BadInput):
            run(step)
    assert elsewhere(home, asked) == value


def test_what_is_set_in_a_large_sandbox_is_known_to_be_private_at_once(shop, run, home, provider):
    run(LARGE), shop.sandbox_set("said", "At <private>Zanzibarro</private>", session="s"), run("said = said[12:22]")
    provider.says({"answer": "No."})
    shop.sandbox_ask("What?", ["said"], session="s"), shop.sandbox_checkpoint(session="s")
    assert "Zanzibarro" not in provider.sent and not files_holding(home, "Zanzibarro")


def test_a_broken_sandbox_does_not_keep_the_others_from_being_saved_before_a_compaction(shop, home):
    with Service(home, os.environ) as service:
        service.sandbox_exec(f"{LARGE}; __locals = 1", session="broken"), service.sandbox_exec(LARGE, session="s")
        service.before_compaction(Address(host=1, database=home.path, directory=home.path, session="ses_1"))
        assert elsewhere(home, "len(big)") == 5000


def test_many_at_once_lose_nothing(run):
    def attempt(number):
        with suppress(BadInput):
            return run(f"x = {number}; {LARGE}; x", session=str(number)).value

    done = [each for each in ThreadPoolExecutor(10).map(attempt, range(20)) if each is not None]
    assert done and [run("x", session=str(number)).value for number in done] == done
