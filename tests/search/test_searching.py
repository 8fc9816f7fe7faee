import json
from datetime import date, timedelta

import pytest
from histories import SPRING, Project, opened, other_work, padding, session
from support import history, repository

from scrubjay.errors import BadInput
from scrubjay.operations import find
from scrubjay.record import now
from scrubjay.search import Query, ranking
from scrubjay.search.hits import SNIPPET_CHARS


@pytest.fixture(scope="module", params=["semantic", "keyword"])
def memory(request, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("search"), semanticSearchEnabled=request.param == "semantic") as memory:
        assert memory.status().semantic == (request.param == "semantic")
        yield memory


@pytest.mark.parametrize("before", [0, 30, 60])
def test_a_long_reply_is_found_by_any_part_and_the_snippet_shows_it(memory, before):
    reply = f"A: {padding(before)} The ledger export drops rows with a null currency. {padding(60 - before)}"
    project = Project(memory, *other_work(), session("U: Look over everything", reply, name="long"))
    best = project.search("ledger export null currency")[0]
    assert best.record.ref == "long-1"
    assert "drops rows with a null currency" in best.snippet and len(best.snippet) <= SNIPPET_CHARS


@pytest.mark.parametrize("at", [0, 70, 140])
def test_tool_output_is_found_by_any_line(memory, at):
    lines = [f"compiled module {n} of the storefront" for n in range(140)]
    lines.insert(at, "warning: libvips is deprecated")
    project = Project(memory, *other_work(), session("T: $ make\n" + "\n".join(lines), name="make"))
    best = project.search("libvips deprecated")[0]
    assert best.record.ref == "make-0" and "libvips" in best.snippet


@pytest.mark.parametrize(
    ("sentence", "query"),
    [("El índice se reconstruye de noche.", "índice"), ("Её ёмкость ограничена.", "ёмкость"), ("先清缓存。", "缓存")],
)
def test_the_snippet_finds_the_place_in_any_script(memory, sentence, query):
    project = Project(memory, session(f"A: {padding(20)} {sentence} {padding(20)}"))
    assert sentence in project.search(query)[0].snippet


def test_a_thousand_runs_that_differ_only_in_timing_show_as_one(keyword_memory):
    runs = [f"T: $ pytest tests/cart\n42 passed in {n / 100:.2f}s" for n in range(1000)]
    project = Project(keyword_memory, session(*runs, "T: $ pytest tests/cart\n41 passed, 1 failed in 3.10s"))
    hits = project.search("pytest cart")
    assert sorted(hit.repeats for hit in hits) == [1, 1000]
    reply = find("search").call(keyword_memory, json.dumps({"query": "pytest cart", "project": project.name}))
    assert reply.text.count("(run 1000 times)") == 1


def test_a_question_brings_an_answer_that_repeats_none_of_it(memory):
    talk = session("U: Which queue do we use for webhooks?", "A: RabbitMQ, since ops already runs it.", name="q")
    assert set(Project(memory, *other_work(), talk).refs("queue for webhooks")[:2]) == {"q-0", "q-1"}


GUESS = "A: The webhook timeouts are probably DNS: the webhook host resolves slowly, which would explain timeouts."
FINDING = "A: Found it. The partner's TLS certificate had expired, so each webhook hung in the handshake. Renewed."


@pytest.mark.parametrize("between", ["T: $ dig partner.test\nQuery time: 2 msec", "U: No, DNS is fine. Look again."])
def test_a_conclusion_outranks_the_guess_before_it(memory, between):
    talk = session("U: Deliveries to the partner keep failing", GUESS, between, FINDING, name="s")
    refs = Project(memory, *other_work(), talk).refs("webhook timeouts")
    assert refs.index("s-3") < refs.index("s-1")


@pytest.fixture(scope="module")
def phrases(memory):
    texts = [
        "The rate limit is per key.",
        "We limit the rate of uploads.",
        "Rate limiting is off in staging.",
        "Whether to be strict is open.",
        "Values go into beans.",
        "Use the blue-green deploy.",
        "部署前先清缓存。",
        "缓存先不清。",
    ]
    return Project(memory, *(session(f"A: {text}", name=str(n)) for n, text in enumerate(texts)))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('"rate limit"', ["0-0"]),
        ("“RATE  LIMIT”", ["0-0"]),
        ('"limit the rate"', ["1-0"]),
        ('"limit rate"', []),
        ('"to be"', ["3-0"]),
        ('"blue green" deploy', ["5-0"]),
        ('"rate limit" "per key"', ["0-0"]),
        ('"rate limit" "of uploads"', []),
        ('"清缓存"', ["6-0"]),
        ('"前先"', ["6-0"]),
    ],
)
def test_quotes_demand_the_phrase(phrases, query, found):
    assert phrases.refs(query) == found


@pytest.mark.parametrize("query", ['Do we have a "rate limit" on uploads?', '"rate limit', 'rate "" limit'])
def test_quotes_in_a_question_or_left_open_demand_nothing(phrases, query):
    assert {"0-0", "1-0"} <= set(phrases.refs(query))


@pytest.fixture(scope="module")
def spelled(memory):
    talk = session(f"A: {padding(20)} Kubernetes runs the migration before the scheduler starts.", name="k")
    return Project(memory, *other_work(), talk)


@pytest.mark.parametrize("slip", ["kuberntes", "kuberentes", "kubernettes", "Kubernetis", "migraton", "schedular"])
def test_a_small_typo_is_forgiven(spelled, slip):
    best = spelled.search(slip)[0]
    assert best.record.ref == "k-0" and "Kubernetes runs the migration" in best.snippet


@pytest.mark.parametrize("query", ["zxqvwk", "🙂", "*", '""', "NEAR(", "the"])
def test_nonsense_finds_next_to_nothing(spelled, query):
    assert "k-0" not in spelled.refs(query)


@pytest.fixture(scope="module")
def dated(memory):
    today = now().astimezone().replace(hour=12)
    times = {
        "march": SPRING,
        "autumn": SPRING - timedelta(150),
        "week": today - timedelta(today.weekday() + 6),
    }
    sessions = [session("A: Raised the cache size.", name=name, at=at) for name, at in times.items()]
    return Project(memory, *other_work(), *sessions)


@pytest.mark.parametrize(
    ("query", "best"),
    [("cache in March 2025", "march-0"), ("cache on 2024-10-05", "autumn-0"), ("cache last week", "week-0")],
)
def test_a_date_in_the_query_puts_that_time_first(dated, query, best):
    assert dated.refs(query)[0] == best


@pytest.mark.parametrize(
    ("query", "found"), [("What did we do last week?", ["week-0"]), ("2025-03-04", ["march-0"]), ("in 2019", [])]
)
def test_a_date_alone_lists_that_time(dated, query, found):
    assert dated.refs(query) == found


def test_recency_breaks_a_tie_but_does_not_beat_a_better_match(memory):
    project = Project(
        memory,
        *other_work(),
        session("A: The ledger is closed monthly.", name="new", at=now() - timedelta(2)),
        session("A: The ledger is closed monthly.", name="old"),
        session("A: The ledger rounds half to even.", name="apt"),
    )
    assert project.refs("ledger closed")[:2] == ["new-0", "old-0"]
    assert project.set(recency_window_days=0).refs("ledger closed")[:2] == ["old-0", "new-0"]
    assert project.refs("ledger rounds")[0] == "apt-0"


def test_importance_breaks_a_tie_but_does_not_beat_a_better_match(memory):
    project = Project(memory, *other_work())
    high, low = (project.note("The ledger is closed monthly.", importance=each) for each in (1, 0))
    apt = project.note("The ledger rounds half to even.", importance=0)
    assert [hit.record for hit in project.search("ledger closed")[:2]] == [high, low]
    assert project.search("ledger rounds")[0].record == apt


@pytest.fixture(scope="module")
def shelf(memory):
    project = Project(
        memory,
        session("U: invoice prompt", "A: invoice reply", name="one"),
        session("C: invoice commit", name="two", at=SPRING + timedelta(10), files=["src/billing/tax.py"]),
    )
    project.note("invoice decision", kind="decision", area="architecture", tags=["Billing", "api"])
    project.note("invoice fact", area="bugs", tags=["billing"], files=["src/billing_old/syntax.py"])
    mine = project.note("invoice preference", kind="preference", scope="user")
    Project(memory).note("invoice elsewhere", tags=["billing"])
    memory.forget([project.note("invoice trashed", tags=["billing"]).id])
    yield project
    memory.forget([mine.id])


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({}, "prompt reply commit decision fact preference"),
        ({"kind": "reply"}, "reply"),
        ({"kind": "rule"}, ""),
        ({"area": "bugs"}, "fact"),
        ({"scope": "user"}, "preference"),
        ({"scope": "project", "source": "save"}, "decision fact"),
        ({"tags": ["billing"]}, "decision fact"),
        ({"tags": ["billing", "API"]}, "decision"),
        ({"tags": ["bill"]}, ""),
        ({"file": "src/billing/tax.py"}, "commit"),
        ({"file": "./src/billing/tax.py"}, "commit"),
        ({"file": "tax.py"}, "commit"),
        ({"file": "src/billing/"}, "commit"),
        ({"file": "src"}, "commit fact"),
        ({"file": "%"}, ""),
        ({"source": "import"}, "prompt reply commit"),
        ({"session": "one"}, "prompt reply"),
        ({"session": "one", "kind": "prompt"}, "prompt"),
        ({"session": "none"}, ""),
        ({"since": "2025-03-10", "until": "2025-03-20"}, "commit"),
        ({"until": str(SPRING.astimezone().date())}, "prompt reply"),
        ({"since": "2025-03-04T12:01:00Z", "until": "2025-03-04T12:01:00Z"}, "reply"),
        ({"until": "2025-03-04T00:00:00Z"}, ""),
        ({"since": "2025-04-01", "until": "2025-03-01"}, ""),
        ({"since": "0001-01-01", "until": "9999-12-31", "kind": "commit"}, "commit"),
    ],
    ids=str,
)
def test_a_hit_passes_every_filter(shelf, filters, found):
    reply = find("search").call(shelf.memory, json.dumps({"query": "invoice", "project": shelf.name, **filters}))
    assert sorted(hit["snippet"].split()[1] for hit in reply.data["hits"]) == sorted(found.split())


def test_the_limit_counts_what_passed_the_filter(shelf):
    assert len(shelf.search("invoice", limit=2)) == 2
    assert shelf.texts("invoice decision", limit=1, until=date(2025, 12, 1), kind="commit") == ["invoice commit"]


def test_a_file_may_be_given_by_its_full_path(memory, tmp_path):
    folder = repository(tmp_path / "shop")
    note = memory.save("Tariffs are cached.", files=["src/tariff.py"], directory=folder)
    memory.save("Tariffs change yearly.", directory=folder)
    hits = memory.search("tariffs", file=str(folder / "src/tariff.py"), directory=folder)
    assert [hit.record for hit in hits] == [note]


@pytest.mark.parametrize("wrong", [{"kind": "note"}, {"area": "ui"}, {"scope": "team"}, {"limit": 0}])
def test_a_wrong_filter_is_named(shelf, wrong):
    with pytest.raises(BadInput, match=next(iter(wrong))):
        shelf.search("invoice", **wrong)


def test_words_that_neighbours_have_between_them_count_once_each(keyword_memory, tmp_path):
    said = {
        "whole": ["Is the kiln ready?", "Not before noon.", "And the glaze?", "Tomorrow.", "Then order cobalt."],
        "one": ["Glaze, glaze and more glaze?", "Glaze it is.", "More glaze then.", "Fine, glaze.", "Glaze on."],
    }
    lines = [
        {"text": text, "session": name, "role": ("user", "assistant")[at % 2], "time": f"2025-03-04T10:0{at}Z"}
        for name, texts in said.items()
        for at, text in enumerate(texts)
    ]
    keyword_memory.import_from("jsonl", history(tmp_path / "h.jsonl", *lines))
    with keyword_memory._searcher.evidence(keyword_memory._existing("shop"), Query("kiln glaze cobalt")) as evidence:
        shares = ranking.covered(evidence)
    assert shares[2] == pytest.approx(1) and shares[5:10].max() < 0.25
