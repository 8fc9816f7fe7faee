import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.capture.noticing import in_prompt, in_reply, kind_of, left_open, loose_ends, prompt_cues, reply_cues
from scrubjay.capture.noticing.prose import MAX_CHARS, joined, statements_in
from scrubjay.capture.remember import requests_in
from scrubjay.capture.remember.language import Cues, Words

TABLES = [table for module in (prompt_cues, reply_cues, loose_ends) for table in vars(module).values()]
CUES = [cue for table in TABLES if isinstance(table, Cues) for cue in table.cues]
QUEUES = "Two ways to queue jobs:\n\n1. Celery, which needs Redis.\n2. A table in Postgres.\n\nWhich would you like?"


def test_each_cue_matches_its_example():
    assert [cue.example for cue in CUES if not Words(cue.pattern).search(joined(statements_in(cue.example)))] == []


@pytest.mark.parametrize(
    ("kind", "prompt", "before"),
    [
        ("decision", "we've picked Stripe for payments, can you add the SDK?", ""),
        ("decision", "had a chat with ops, state goes in the shared bucket", ""),
        ("decision", "lets do UUIDv7 for all new primary keys", ""),
        ("decision", "slugs, nobody should enumerate them", "Should ids be integers or slugs?"),
        ("preference", "quit wrapping everything in try/except", ""),
        ("preference", "show me a plan before any big refactor, i dont like surprises", ""),
        ("correction", "the wiki is stale. sessions live in Postgres", ""),
        ("correction", "you said it's FIFO but it's a standard queue", ""),
        ("correction", "no, staging has had its own db since june", "Staging shares the prod database."),
    ],
)
def test_prompt_is_noticed(kind, prompt, before):
    assert [notice.kind for notice in in_prompt(prompt, before)] == [kind]


@pytest.mark.parametrize(
    ("prompt", "before"),
    [
        ("did we decide on Postgres?", ""),
        ("maybe we go with Postgres", ""),
        ("we're going with the stub for now", ""),
        ('the post says "we decided to drop GraphQL"', ""),
        ("```\nWe decided to drop GraphQL.\n```", ""),
        ("here is the email:\n\nWe decided to drop GraphQL.", ""),
        ("Steps to reproduce:\nWe picked a date.", ""),
        ("we decided on thai for lunch", ""),
        ("lets use a loop here instead of map", ""),
        ("that's wrong, it returns None for empty lists", ""),
        ("yes", "Shall I run the tests?"),
        ("ok", "I'd suggest restarting the server."),
        ("yes", QUEUES),
        ("option 4", QUEUES),
        ("tell me more about Celery", QUEUES),
    ],
)
def test_prompt_is_passed_over(prompt, before):
    assert in_prompt(prompt, before) == []


@pytest.mark.parametrize("answer", ["yes, go with option 2", "2", "hmm. the second one", "postgres please"])
def test_pick_is_told_in_the_agents_words(answer):
    [notice] = in_prompt(answer, QUEUES)
    assert notice.accepted
    assert "A table in Postgres." in notice.text
    assert "Celery" not in notice.text
    assert notice.rejected == "Celery, which needs Redis."


def test_agreement_keeps_the_proposals_grounds():
    [notice] = in_prompt("sounds good", "I'd suggest vendoring it rather than forking, since upstream is dead. OK?")
    assert (notice.reason, notice.rejected, notice.accepted) == ("upstream is dead", "forking", True)


@pytest.mark.parametrize(
    ("prompt", "reason", "rejected"),
    [
        ("We chose Keycloak over Auth0 because it is free.", "it is free", "Auth0"),
        ("We're going with Vite, not webpack. Nobody knows webpack.", "Nobody knows webpack", "webpack"),
        ("We're going with `uv` instead of `pip`.", None, "`pip`"),
        ("We agreed on CalVer.", None, None),
    ],
)
def test_grounds_of_a_decision(prompt, reason, rejected):
    [notice] = in_prompt(prompt)
    assert (notice.reason, notice.rejected, notice.accepted) == (reason, rejected, False)


@pytest.mark.parametrize(
    ("kind", "prompt", "reply"),
    [
        ("decision", "set up a test db", "I went for Testcontainers rather than SQLite, as the queries use JSONB."),
        ("fix", "versions sort oddly", "They were compared as strings, which puts 10 before 9. It is numeric now."),
        ("fix", "", "### Root cause\n\nThe key omitted the lockfile.\n\n### Fix\n\n- Added its hash to the key"),
        ("change", "next ticket", "`--out` is renamed to `--output`. The old spelling prints a warning."),
        ("change", "", "The suite is migrated from Jest to Vitest."),
        ("discovery", "add a seed", "Added.\n\nIt turns out that `db:seed` also runs on each production deploy."),
        ("discovery", "why so few rows?", "The search endpoint silently stops paging at 10,000 results for a query."),
    ],
)
def test_reply_is_noticed(kind, prompt, reply):
    assert [notice.kind for notice in in_reply(reply, prompt)] == [kind]


@pytest.mark.parametrize(
    ("prompt", "reply", "edited"),
    [
        ("it hangs", "The cause was probably a lock. I changed the order.", True),
        ("it hangs", "The pool was too small, so I raised it. It still hangs.", True),
        ("it hangs", "The cause was a lock. It is released first now.", False),
        ("tidy up", "Renamed the local variable and removed two unused imports.", True),
        ("add sorting", "The menu now shows two entries. All tests pass.", True),
        ("explain tar", "One trap is that it silently overwrites whatever is in the way.", None),
        ("show the log", "```\nMigrated the suite from Jest to Vitest.\n```", True),
        ("we're switching to Vitest", "The suite is migrated from Jest to Vitest.", True),
        ("the second one", "I went with Postgres rather than Celery.", True),
    ],
)
def test_reply_is_passed_over(prompt, reply, edited):
    assert in_reply(reply, prompt, edited) == []


def test_fix_holds_its_cause_and_its_remedy():
    fix = "The cause was a stale lock. It is removed at start now."
    assert [notice.text for notice in in_reply(f"Done. {fix} Tests pass.")] == [fix]


@pytest.mark.parametrize(
    ("note", "kind"),
    [
        ("The cause of the blank PDFs was a missing font.", "fix"),
        ("We chose SQLite because there is one server.", "decision"),
        ("Fixed the double charge: retries had no idempotency key.", "fix"),
        ("Renamed `clients` to `customers`.", "change"),
        ("The mailer silently drops large attachments.", "discovery"),
        ("Guest carts expire after 14 days.", "fact"),
        ("We haven't decided on a queue.", "fact"),
        ("", "fact"),
    ],
)
def test_kind_of_note(note, kind):
    assert kind_of(note) == kind


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Added it. Two tests still fail. Let me know if you need more.", ["Two tests still fail."]),
        ("I haven't run the migration. Shall I run it?", ["I haven't run the migration.", "Shall I run it?"]),
        ("## Next steps\n- Backfill\n- Drop it\n\n## Notes\n- It is fast", ["Backfill", "Drop it"]),
        ("To do:\n1. One\n2. Two\n3. Three\n4. Four", ["One", "Two", "Three"]),
        ("All done. Is there anything else you need?", []),
        ("```\nTODO: not done yet\n```", []),
    ],
)
def test_left_open(reply, expected):
    assert left_open(reply) == expected


def test_keep_that_in_mind_takes_what_it_points_at():
    prompt = "Long tests beat mocked ones. Keep that in mind whenever you add coverage."
    assert [request.text for request in requests_in(prompt)] == [prompt]


PIECES = [cue.example for cue in CUES] + [QUEUES, "yes", "2", "(a) x or (b) y?", "because", "`", "\r\n", "- ", "İß"]
messages = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=8).map(" ".join)


@settings(max_examples=60, deadline=None)
@given(messages, messages)
def test_everything_noticed_is_verbatim(one, other):
    kind_of(one)
    assert all(sentence in one for sentence in left_open(one))
    for notice in in_prompt(one, other) + in_reply(one, other):
        assert 0 < len(notice.text) <= MAX_CHARS
        lines = "\n".join([notice.text, notice.reason or "", notice.rejected or ""]).split("\n")
        assert all(line in one or (notice.accepted and line in other) for line in lines)


@pytest.mark.parametrize("piece", ["a", " ", "so ", "we were not " * 45 + ". "])
def test_long_text_does_not_stall(piece):
    text = (piece * 64_000)[:64_000]
    start = time.process_time()
    in_prompt(text, text)
    in_reply(text, text)
    assert time.process_time() - start < 3
