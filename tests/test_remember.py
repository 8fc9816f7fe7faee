import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.capture.remember import LANGUAGES, MAX_LENGTH, Request, requests_in
from scrubjay.capture.remember.language import Words, fold

ASKING = ["reminders", "lasting", "rules", "tastes", "hints"]
CANCELLING = ["moment", "frames", "doubts"]
CUES = [
    (language, table, cue)
    for language in LANGUAGES
    for table in ASKING + CANCELLING
    for cue in getattr(language, table).cues
]


def texts(prompt):
    return [request.text for request in requests_in(prompt)]


@pytest.mark.parametrize(("language", "table", "cue"), CUES, ids=[cue.example for *_, cue in CUES])
def test_cue_works_on_its_example(language, table, cue):
    assert Words(cue.pattern).search(language.clauses(fold(cue.example.split(". ")[-1])))
    assert texts(cue.example) == ([cue.example] if table in ASKING else [])


@pytest.mark.parametrize(
    "prompt",
    [
        "REMEMBER: NO SEMICOLONS",
        "Don’t forget that prod is on Node 18.2.",
        "dont ever edit dist/app.min.js",
        "**Always** run `make lint` first",
        "Remember the docs are at https://example.com/v1.2/?lang=en",
        "From now on use short names, e.g. Cart or Tax.",
        "Always run ruff check . before a commit",
        "Can you remember that CI has no network?",
        "Remember that Ana said the queue is frozen.",
        "The DB is shared. Remember that.",
        "The DB is shared. It is never reset. Don't forget!",
        "You pushed to main. Never do that again.",
        "Logic belongs in services. That goes for all future changes.",
        "Never use npm. It breaks the lockfile.",
        "Remember this. We use pnpm.",
        "Remember: `make test`",
        "Remember this:\r\n- ids are strings\r\n- money is in cents",
        "```sh\nmake seed\nmake test\n```\nRemember that.",
        "From now on,\nsign every commit.",
        "Please note the API returns cents.",
        "Never edit dist, it will be overwritten",
        "Always run the seeds, you keep forgetting",
        "Never push to main, it broke prod today",
        "Always run the tests when you're done",
        "The API must be restarted by hand, remember that",
        "The exporter writes to S3, keep that in mind",
        "ci has no network remember that",
        "The tests share a database so never run them in parallel",
        "Every time you change a model, generate a migration",
        "After each change to the protos, regenerate the stubs",
        "Nunca silencies excepciones",
        "Serialisiere nie mit pickle",
        "Больше не трогай папку vendor",
        "时间一律存UTC",
        "外部キーは使わない方針です",
        "a partir de ahora respondeme en espanol",
        "fuer die zukunft: releases sind dienstags",
        "測試庫是共用的。記住！",
        "覚えておいて：ポートは８０８０",
    ],
)
def test_whole_prompt_is_the_request(prompt):
    assert texts(prompt) == [prompt]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Fix the typo. From now on use tabs. Then run it.", ["From now on use tabs."]),
        ("Fix the typo, and from now on use tabs", ["from now on use tabs"]),
        ("Skip the tests this time, but never skip them in CI", ["never skip them in CI"]),
        ("Remember that we use pnpm. Why is CI red?", ["Remember that we use pnpm."]),
        ("Remember we use pnpm, can you fix the script?", ["Remember we use pnpm"]),
        ("- Always use tabs.\n- Never use var.", ["Always use tabs.", "Never use var."]),
        ("Never use var. Never use var.", ["Never use var."]),
        ("Skip it this time, next time write the test first", ["next time write the test first"]),
        ("Remember:\n1. Use tabs.\n2. Sign commits.\nFix the bug.", ["Remember:\n1. Use tabs.\n2. Sign commits."]),
        ("Remember this:\n```\nmake a\n\nmake b\n```\nNow go on.", ["Remember this:\n```\nmake a\n\nmake b\n```"]),
        ("The wiki says:\nNever use sudo.\n\nFrom now on use doas.", ["From now on use doas."]),
        ("把这个bug修了。以后都用pnpm。", ["以后都用pnpm。"]),
    ],
)
def test_request_is_cut_from_its_surroundings(prompt, expected):
    assert texts(prompt) == expected


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "Remember",
        "Remember this:",
        "Remember that [REDACTED].",
        "The DB is shared. Remember that .",
        "Remember that . then fix the build",
        "Fix the bug. Don't forget!",
        "Do you remember the port",
        "Remember that bug we fixed last week?",
        "Should we always use a transaction?",
        "If we use Vite from now on, what breaks?",
        "you always forget the tests",
        "Always fails on CI",
        "never mind",
        "The app should remember the theme",
        "Write a parser, never throw on bad input",
        "Add an endpoint. Remember to add tests.",
        "I prefer the second option",
        "I don't really remember that",
        "This repo uses webpack, migrate it to Vite",
        "Remember to push when you're done",
        "In prod the emails never go out",
        "Whenever a job fails, send a Slack message",
        "Keep going forward",
        "Set imagePullPolicy to Always",
        "Make a note component",
        "Nunca haces los tests",
        "Mach die Leiste immer sichtbar",
        'Set the label to "Saved. Never share this link."',
        "What does `x. Always use y` print",
        "```\nNever use this\n```",
        "```\nNever use this",
        "> From now on we deploy daily.\nHow big is this?",
        "x = 1  # note: never change this",
        "/*\nNever call this twice.\n*/",
        "WARNING: deprecated. Always use the new client.",
        "The README says: run make first. Never use sudo.",
        "Siempre falla en CI",
        "Ne fonctionne jamais sur Safari",
        "Test schlägt immer fehl",
        "Никогда не видел такой ошибки",
        "登录以后页面白屏",
        "これからテストを書いて",
    ],
)
def test_ordinary_prompt_asks_for_nothing(prompt):
    assert texts(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "kind", "scope"),
    [
        ("Never edit the lockfile.", "rule", "project"),
        ("Never install packages globally.", "rule", "project"),
        ("Remember this globally: sign commits.", "rule", "user"),
        ("In all my projects use tabs.", "rule", "user"),
        ("Always answer in French.", "preference", "user"),
        ("In this project I prefer factories.", "preference", "project"),
        ("以后都用中文回答我", "preference", "user"),
    ],
)
def test_kind_and_scope(prompt, kind, scope):
    assert requests_in(prompt) == [Request(prompt, kind, scope)]


def test_long_request_is_cut_at_a_sentence_edge():
    [text] = texts("Remember this:\n" + "The queue is shared with billing. " * 100)
    assert MAX_LENGTH - 50 < len(text) <= MAX_LENGTH
    assert text.endswith("billing.")


PIECES = [cue.example for *_, cue in CUES] + ["Remember", "Remember:", "```", "\r\n", "İß", *'\n .,:?"`>-。§']


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=12).map("".join))
def test_requests_are_slices_of_the_prompt(prompt):
    for text in texts(prompt):
        assert text in prompt
        assert 0 < len(text.strip()) == len(text) <= MAX_LENGTH


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.sampled_from([cue.example for *_, cue in CUES]), max_size=5).map("\n".join))
def test_nothing_in_a_fence_counts(text):
    assert texts(f"```\n{text}\n```") == []


@pytest.mark.parametrize("cue", ["Remember that", "Remember:", "Note that", "Keep in mind that", "Don't forget that"])
def test_a_plain_cue_holds_whatever_follows_it(cue):
    lines = (Path(__file__).parents[1] / "benchmarks/data/notes.jsonl").read_text(encoding="utf-8").splitlines()
    facts = [json.loads(line)["note"] for line in lines]
    facts += ["we release from stable-7.", "releases come from main", "the tests we added need Redis."]
    assert [fact for fact in facts if not requests_in(f"{cue} {fact}")] == []
