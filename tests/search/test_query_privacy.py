import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TOKEN

from scrubjay import fence
from scrubjay.privacy import REDACTED, Door
from scrubjay.privacy.secrets import screen
from scrubjay.settings import Settings

LIMIT = 200


def scrubbed(text):
    return Door(Settings()).scrub_ends(text, LIMIT)


def filler(chars):
    return ("so on " * chars)[:chars]


@settings(max_examples=60)
@given(st.integers(0, 600), st.integers(0, 600), st.sampled_from([" ", "\x1b[31m"]))
def test_no_part_of_a_key_is_left_wherever_the_cut_falls(before, after, lead):
    text = scrubbed(f"{filler(before)} {lead}{TOKEN} {filler(after)}")
    assert not any(TOKEN[at : at + 6] in text for at in range(len(TOKEN) - 5))


def test_colour_codes_do_not_hide_a_key_in_a_huge_paste():
    assert TOKEN not in scrubbed(f"\x1b[31m{TOKEN}\x1b[0m {filler(5000)}")


@pytest.mark.parametrize("gap", [95, 120, 300])
def test_a_key_in_the_part_that_is_dropped_leaves_the_ends_whole(gap):
    text = f"Look: {filler(5000)} {TOKEN} {filler(gap)} why does it fail?"
    assert scrubbed(text) == f"{text[:100]}\n{text[-100:]}"


@pytest.mark.parametrize("length", [10, 5000])
def test_private_text_its_echo_and_pasted_memory_are_no_part_of_a_query(length):
    pasted = fence.wrap("recall", ["- an old entry"])
    text = scrubbed(f"{pasted} <private>Zanzibar</private> {filler(length)} is Zanzibar ready?")
    assert "Zanzibar" not in text and "old entry" not in text and text.endswith(f"{REDACTED} ready?")


@pytest.mark.parametrize("ordinary", ["plain words", "缓存" * 40, "🙂" * 40, ""])
def test_screening_passes_no_text_that_holds_a_key(ordinary):
    suspect = [TOKEN, f"{TOKEN} again", f"and again {TOKEN}"]
    texts = [each for text in suspect for each in (ordinary, text, "more words")]
    assert screen(texts) == {ordinary, "more words"}
