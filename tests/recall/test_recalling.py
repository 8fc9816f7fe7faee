from datetime import timedelta

import pytest
from histories import OTHER_WORK, SPRING, Project, opened, other_work, padding, session
from hypothesis import given, settings
from hypothesis import strategies as st
from support import history


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("recall")) as memory:
        yield memory


def among_other_work(memory, *sessions):
    return Project(memory, *other_work(), *sessions)


QUEUE = (
    "U: Which message broker should carry the order events?",
    "A: RabbitMQ. Ops already runs a cluster, and we have no need to replay history.",
)


def test_a_recalled_question_brings_its_answer_and_nothing_else(memory):
    context = among_other_work(memory, session(*QUEUE)).recall("What broker do order events go through?")
    assert [record.text for record in memory.get(context.ids)] == [line[3:] for line in QUEUE]


@pytest.mark.parametrize("before", [0, 60, 120])
def test_a_long_reply_is_recalled_by_any_part(memory, before):
    point = "The ledger export silently drops rows whose currency is null, so the accountant's totals come out low."
    reply = f"A: {padding(before)}\n\n{point}\n\n{padding(120 - before)}"
    project = among_other_work(memory, session("U: Audit the whole app", reply))
    assert point in project.recall("Why does the ledger export drop rows with a null currency?").text


def test_a_reply_that_is_cut_keeps_its_verdict(memory):
    reply = f"A: I compared each message broker for order events. {padding(80)}\n\nVerdict: go with RabbitMQ."
    text = among_other_work(memory, session(QUEUE[0], reply)).recall("What broker do order events go through?").text
    assert "I compared each" in text and "[…]" in text and "Verdict: go with RabbitMQ." in text


ASKED = "U: Webhook deliveries to the partner time out since this morning"
GUESS = "A: The webhook timeouts are probably caused by slow DNS lookups for the partner host."
FINDING = "A: The cause was an expired TLS certificate on our proxy. I renewed it, and webhook deliveries succeed."


@pytest.mark.parametrize(
    "talk",
    [
        [ASKED, GUESS, "T: $ dig partner.test\nQuery time: 2 msec", FINDING],
        [ASKED, GUESS, "U: No, lookups are quick. Look again.", FINDING],
        [ASKED, GUESS, "U: That didn't help", FINDING, "U: thanks", "A: You're welcome!"],
        [ASKED, GUESS, "U: still failing", "A: Then it may be slow DNS on the proxy.", "U: nope", FINDING],
        [ASKED, GUESS, *(f"A: Let me read candidate file number {n} next." for n in range(70)), FINDING],
    ],
    ids=["one turn", "turned down", "thanked", "two guesses", "a very long turn"],
)
@pytest.mark.parametrize("prompt", ["Webhooks to the partner are timing out again", "Why did the webhooks time out?"])
def test_the_conclusion_is_given_in_place_of_the_guesses(memory, talk, prompt):
    text = among_other_work(memory, session(*talk)).recall(prompt).text
    assert "expired TLS certificate" in text and "DNS" not in text


def turns(pairs):
    return [line for prompt, reply in pairs for line in (f"U: {prompt}", f"A: {reply}")]


def test_a_session_on_many_subjects_gives_only_the_stretch_that_matters(memory):
    project = Project(memory, session(*turns(OTHER_WORK[:3]), *QUEUE, *turns(OTHER_WORK[3:])))
    context = project.recall("What broker do order events go through?")
    assert [record.text for record in memory.get(context.ids)] == [line[3:] for line in QUEUE]


RETENTION = (
    "U: How long should we keep the audit logs?",
    "A: We keep audit logs for 30 days, then a nightly job deletes them.",
)
AMENDED = ("U: Legal wants a longer audit trail", "A: Done: audit log retention is raised to 400 days.")


@pytest.mark.parametrize(
    "sessions",
    [
        [session(*RETENTION, *AMENDED)],
        [session(*RETENTION, *turns(OTHER_WORK[:2]), *AMENDED)],
        [session(*RETENTION), session(*AMENDED, at=SPRING + timedelta(20))],
        [session(*RETENTION, "U: Actually, make that 400 days for audit logs")],
    ],
    ids=["next turn", "later in the session", "another session", "the user's last word"],
)
@pytest.mark.parametrize("prompt", ["How long do we keep audit logs?", "Document the job that deletes old audit logs"])
def test_a_later_amendment_comes_along_and_comes_last(memory, sessions, prompt):
    text = Project(memory, *other_work()[2:], *sessions).recall(prompt).text
    assert text.find("400 days") > text.find("30 days") and "avatar" not in text


def traceback(line, order):
    return (
        "Traceback (most recent call last):\n"
        f'  File "/srv/shop/checkout/views.py", line {line}, in submit\n    total = price_basket(basket)\n'
        f'  File "/srv/shop/pricing/basket.py", line {line + 40}, in price_basket\n    rate = rates[region]\n'
        f"KeyError: 'region_code' for order {order}"
    )


FIX = "A: Guests have no address yet. I made the lookup fall back to the shop's default tax zone."


@pytest.fixture(scope="module", params=["pasted by the user", "printed by a tool"])
def crashed(request, memory):
    pasted = [f"U: {traceback(88, 1041)}", FIX]
    printed = ["U: Try buying as a guest", *[f"T: $ ./buy.sh\n{traceback(88, 1041)}"] * 20, FIX]
    return among_other_work(memory, session(*(pasted if "user" in request.param else printed)))


@pytest.mark.parametrize(
    "form", ["{}", "Seeing this in production, any idea?\n{}", "INFO served /\n" * 3000 + "{}"], ids=len
)
def test_a_pasted_stack_trace_finds_the_earlier_fix(crashed, form):
    text = crashed.recall(form.format(traceback(93, 2977))).text
    assert "default tax zone" in text and text.count("KeyError") <= 1


def test_a_shells_complaint_finds_the_earlier_fix(memory):
    complaint = "sh: node-gyp: command not found"
    talk = session("U: Build it", f"T: $ npm ci\n{complaint}", "A: I added build-essential and python3 to the image.")
    assert "build-essential" in among_other_work(memory, talk).recall(complaint).text


def test_another_stack_trace_finds_nothing(crashed):
    other = (
        'Traceback (most recent call last):\n  File "/srv/shop/mail/send.py", line 12, in deliver\n'
        "    smtp.connect(host)\nConnectionRefusedError: [Errno 111] Connection refused"
    )
    assert crashed.recall(other).text == ""


@pytest.fixture(scope="module")
def refunds(memory):
    return among_other_work(
        memory,
        session(
            "U: Can a failed refund call be retried?",
            "A: Retry a refund only with its first idempotency key, or the gateway pays out twice.",
        ),
        session("U: Style the refunds page", "A: The refunds page now has the green header of the account pages."),
        session("U: Retry failed charge calls to the gateway, with an idempotency key", "A: Done.", name="now"),
    )


@pytest.mark.parametrize("prompt", ["do the same for refunds", "Now refunds too", "what about refunds?"])
def test_a_follow_up_is_read_with_the_turn_before(refunds, prompt):
    text = refunds.within("now").recall(prompt).text
    assert "pays out twice" in text and "green header" not in text


def test_a_follow_up_on_something_unknown_does_not_bring_the_old_subject(refunds):
    assert refunds.within("now").recall("do the same for newsletters").text == ""


def test_a_session_is_not_told_its_own_words(memory):
    project, prompt = among_other_work(memory, session(*QUEUE, name="own")), "What broker carries order events?"
    assert project.within("another").recall(prompt).text and not project.within("own").recall(prompt).text


ROUTINE = [
    "run the tests",
    "Run the tests again, please",
    "thanks",
    "Thanks, looks good!",
    "continue",
    "commit and push",
    "fix the lint errors",
    "what's the status?",
    "try again",
    "refactor this",
    "what does this function do?",
    "go with option 2",
    "ejecuta los tests",
    "запусти тесты",
    "运行测试",
    "テストを実行して",
    "谢谢",
    "帮我再跑一下测试",
    "Führe die Tests aus",
]


@pytest.fixture(scope="module")
def routine(memory):
    reply = "A: All 212 checks in the payments package came back green."
    return among_other_work(memory, *(session(f"U: {prompt}", reply) for prompt in ROUTINE))


@pytest.mark.parametrize("prompt", ROUTINE)
def test_a_routine_prompt_is_met_with_silence_though_it_was_said_before(routine, prompt):
    assert routine.recall(prompt).text == ""


def test_a_routine_prompt_still_gets_a_note_about_that_routine(memory):
    project = among_other_work(memory)
    note = project.note("Run the tests with `make test`.")
    assert project.recall("run the tests").ids == (note.id,)


LANGUAGES = {
    "Chinese": ("部署前先跑gen-api再清缓存，否则前端会用旧的接口。", "部署之前要清缓存吗？", "给登录页面加一个按钮"),
    "Japanese": (
        "請求書の消費税は行ごとに切り捨てる。",
        "請求書の消費税はどう計算する？",
        "ログイン画面にボタンを追加して",
    ),
    "Russian": (
        "Резервные копии базы хранятся тридцать дней.",
        "Сколько хранится резервная копия базы?",
        "Добавь кнопку на страницу входа",
    ),
    "Spanish": (
        "Las facturas se numeran por año y nunca se borran.",
        "¿Cómo se numeran las facturas?",
        "Añade un botón a la página de inicio",
    ),
    "English": ("Invoices are numbered by year.", "How are invoices numbered?", "Add a button to the login page"),
}


@pytest.fixture(scope="module", params=["semantic", "keyword"])
def notes(request, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("notes"), semanticSearchEnabled=request.param == "semantic") as memory:
        project = among_other_work(memory)
        for note, _, _ in LANGUAGES.values():
            project.note(note)
        yield project


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_note_in_any_language_is_recalled_when_asked_about_and_only_then(notes, language):
    note, question, unrelated = LANGUAGES[language]
    assert [record.text for record in notes.memory.get(notes.recall(question).ids)] == [note]
    assert notes.recall(unrelated).text == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        " \n",
        "\0\ud800",
        "🙂" * 5000,
        "a" * 3_000_000,
        "字" * 100_000,
        '"' * 9999,
        "لماذا فشل البناء؟",
        "x_" * 50_000,
    ],
    ids=lambda prompt: ascii(prompt[:4]),
)
def test_a_prompt_of_any_length_or_script_is_answered(notes, prompt):
    assert notes.recall(prompt).text == ""
    assert len(notes.search(prompt, limit=3)) <= 3


@settings(max_examples=40)
@given(st.text(max_size=60))
def test_no_text_beside_a_question_breaks_search(notes, text):
    assert LANGUAGES["English"][0] in notes.texts(f"How are invoices numbered? {text}", limit=20)


def test_a_forgotten_note_is_not_recalled_until_it_is_restored(memory):
    project, prompt = Project(memory), "How are invoices numbered?"
    assert project.recall(prompt).text == ""
    note = project.note("Invoices are numbered by year.")
    memory.forget([note.id])
    assert project.recall(prompt).text == ""
    memory.restore([note.id])
    assert project.recall(prompt).ids == (note.id,)
    assert project.set(retrieval_enabled=False).recall(prompt).text == ""


@pytest.fixture(scope="module")
def crowded(memory):
    project = among_other_work(memory, session(*RETENTION, *AMENDED), session(RETENTION[0], f"A: {padding(90)}"))
    for kind in ("login", "payment", "admin"):
        project.note(f"We keep {kind} audit logs for a year.\n" + "- see\n" * 40)
    return project


@settings(max_examples=60)
@given(st.integers(0, 5000), st.integers(0, 7))
def test_budgets_are_never_exceeded(crowded, chars, items):
    context = crowded.set(max_context_chars=chars, max_injected_items=items).recall("How long do we keep audit logs?")
    # An item is a note, or a passage of one session.
    given = {record.session or record.id for record in crowded.memory.get(context.ids)}
    assert len(context.text) <= chars and len(given) <= items
    assert context.text or chars < 300 or not items


@pytest.mark.parametrize("rest", [padding(100), "\n".join("x" * 3000), "\n\n\n\n".join(["a b"] * 900)], ids=len)
@pytest.mark.parametrize("chars", [500, 4000])
@pytest.mark.parametrize("kind", ["note", "reply"])
def test_a_record_that_is_too_long_is_cut_rather_than_dropped(memory, rest, chars, kind):
    project, whole = Project(memory), f"Invoices are numbered by year, and invoice numbers are never reused.\n\n{rest}"
    if kind == "note":
        project.note(whole)
    else:
        project.add(session("U: How are invoices numbered?", f"A: {whole}"))
    text = project.set(max_context_chars=chars).recall("How are invoices numbered, and are numbers reused?").text
    assert "numbered by year" in text and "[…]" in text and len(text) <= chars


def test_a_question_that_got_no_answer_does_not_hide_the_note_that_has_one(memory, tmp_path):
    question, note = "Where do thumbnails get resized?", "Thumbnails are resized by the imgproxy sidecar."
    memory.import_from("jsonl", history(tmp_path / "history.jsonl", {"role": "user", "text": question}))
    memory.catch_up()
    assert not memory.recall(question, project="shop").text
    id = memory.save(note, project="shop").id
    memory.catch_up()
    assert memory.recall(question, project="shop").ids == (id,)
