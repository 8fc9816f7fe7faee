import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TOKEN

from scrubjay import fence
from scrubjay.privacy import MAX_CHARS, MAX_RUN_CHARS, Clean, Door
from scrubjay.record import Draft
from scrubjay.settings import Settings


@pytest.fixture
def door():
    return Door(Settings())


def draft(text="A note", kind="fact", **more):
    return Draft(kind=kind, text=text, origin="user", source="test", **more)


def test_only_the_door_makes_what_the_store_takes():
    with pytest.raises(TypeError, match=r"Only Door\.admit"):
        Clean(draft(), b"key", object())


def test_every_field_that_holds_words_is_scrubbed(door):
    dirty, clean = f"Use {TOKEN}<private>at the mill</private>", "Use [REDACTED]"
    kept = door.admit(draft(dirty, title=dirty, tags=(dirty,), files=(dirty,), data={"a": [{"b": dirty}, 7]})).draft
    assert (kept.text, kept.title, kept.tags, kept.files) == (clean, clean, (clean,), (clean,))
    assert kept.data == {"a": ({"b": clean}, 7)}


@pytest.mark.parametrize(("kind", "limit"), [("run", MAX_RUN_CHARS), ("reply", MAX_CHARS)])
def test_a_long_text_keeps_its_ends_and_no_piece_of_a_secret_at_the_cut(door, kind, limit):
    start = "Start".ljust(limit // 2 - 25, ".")
    text = door.admit(draft(f"{start} {TOKEN} {'.' * limit} End", kind)).draft.text
    assert len(text) <= limit and text.startswith("Start") and text.endswith("End")
    assert "[REDACTED]" in text and TOKEN[4:10] not in text


def test_with_detection_off_private_blocks_and_own_patterns_still_go():
    door = Door(Settings(secretDetectionEnabled=False, secretPatterns=[{"name": "badge", "pattern": r"B-\d+"}]))
    assert door.scrub(f"{TOKEN} B-123 <private>mine</private>") == f"{TOKEN} [REDACTED] "


def test_a_door_catches_echoes_of_what_went_through_it(door):
    door.scrub("<private>Zanzibarro</private> and password=walnut42x")
    assert door.scrub("zanzibarro, walnut42x") == "[REDACTED], [REDACTED]"
    assert Door(Settings()).scrub("zanzibarro, walnut42x") == "zanzibarro, walnut42x"


def test_an_env_files_plain_values_are_blanked_there_but_not_elsewhere(door):
    assert door.scrub("DB_NAME=millhouse\nDEBUG=true", env_file=True) == "DB_NAME=[REDACTED]\nDEBUG=true"
    assert door.scrub("Connect to millhouse") == "Connect to millhouse"


def test_colour_codes_hide_neither_a_word_nor_a_secret(door):
    coloured = f"\x1b[31merror\x1b[0m: \x1b[01;31m\x1b[K{TOKEN[:4]}\x1b[m\x1b[K{TOKEN[4:]}"
    assert door.scrub(coloured) == "error: [REDACTED]"


def test_recalled_memory_is_taken_out(door):
    assert door.scrub("Why? " + fence.wrap("recall", ["An old note"])) == "Why? "


def test_the_key_follows_the_identity_and_not_the_text(door):
    assert door.admit(draft("One"), "a", "b").key == door.admit(draft("Two"), "a", "b").key
    identities = [("a", "b"), ("ab",), ("a", "b", ""), ("\ud800",), (), ()]
    assert len({door.admit(draft(), *identity).key for identity in identities}) == len(identities)


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("\x00\ud800\udfff")))
def test_any_text_comes_out_fit_to_store(text):
    kept = Door(Settings()).admit(draft(text, title=text, ref=text, session=text)).draft
    assert b"\x00" not in "".join([kept.text, kept.title or "", kept.ref, kept.session]).encode()
