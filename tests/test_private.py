import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubjay.privacy.private import Echoes, is_common, split_private


def mark(echoes, text):
    for start, end in reversed(echoes.spans(text)):
        text = f"{text[:start]}⟦{text[start:end]}⟧{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("text", "kept", "blocks"),
    [
        ("nothing here", "nothing here", []),
        ("a <private>x</private> b", "a  b", ["x"]),
        ("a<private>x</private>b<private>y\nz</private>", "a b", ["x", "y\nz"]),
        ("a < PRIVATE >x< / Private > b", "a  b", ["x"]),
        ('a <private why="1<2">x</private> b', "a  b", ["x"]),
        ("a <private note>x</private> b", "a  b", ["x"]),
        ("a <private>x<private>y</private>z</private> b", "a  b", ["x y z"]),
        ("a <private>x<private>y</private>z", "a ", ["x y z"]),
        ("a <private>to the end", "a ", ["to the end"]),
        ("a <private why=pay>to the end", "a ", ["to the end"]),
        ("a</private>b<private/>c", "a b c", []),
        ("<pri<private>x</private>vate>", "<pri vate>", ["x"]),
        ("<<private>x</private>private> b", "<… private> b", ["x"]),
        ("ssh -i <private key> <private-ip> <privateer>", "ssh -i <private key> <private-ip> <privateer>", []),
    ],
)
def test_split_private(text, kept, blocks):
    assert split_private(text) == (kept, blocks)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(["<private>", "</private>", "<private", "<", ">", "/", "private", " ", "a=b", '"'])))
def test_removal_forms_no_new_tag(pieces):
    kept, _ = split_private("".join(pieces))
    assert split_private(kept) == (kept, [])


@pytest.mark.parametrize(
    ("block", "marked"),
    [
        ("we move to Zanzibar", "⟦ZANZIBAR⟧ and build_⟦zanzibar⟧_v2, but we move on"),
        ("do not tell the team", "she said ⟦Do not\n  tell the TEAM⟧, and the team agreed"),
        ("the deployment is running slowly", "a slowly running deployment"),
        ("I am in salary-band-zq91.", "⟦salary-band-zq91⟧ is a ⟦salary⟧ band"),
        ("write to mail:jo@corp.test today", "cc ⟦jo@corp.test⟧"),
        ("offer=$185,000 a year", "about ⟦185,000⟧ or 185"),
        ("see /srv/kestrel/a.txt", "/⟦srv/kestrel/a.txt⟧ and ⟦Kestrel⟧"),
        ("call getKestrelData", "the ⟦kestrel⟧ data"),
        ("ask O’Brien, he doesn't mind", "⟦O'Brien⟧ doesn't"),
        ("Al", "⟦Al⟧ is also a pal of ⟦al⟧."),
        ("4711", "pin ⟦4711⟧, not 147110"),
        ("张三", "我和⟦张三⟧说"),
        ("我下个月要离开公司去上海", "他说⟦下个月要离开公司⟧了"),
        ("项目叫Kestrel吧", "about ⟦kestrel⟧"),
        ("nach İstanbul wegen Kündigung", "İİ ⟦istanbul⟧ ⟦KÜNDIGUNG⟧"),
        ("key " + "q7Lm2Xv9R" * 9, "got ⟦" + "q7Lm2Xv9R" * 9 + "⟧ back"),
        (" \n...", "nothing ... goes"),
    ],
)
def test_echoes_of_a_block(block, marked):
    echoes = Echoes()
    echoes.add_block(block)
    assert mark(echoes, re.sub("[⟦⟧]", "", marked)) == marked


@pytest.mark.parametrize(
    ("secret", "marked"),
    [
        ("hunter2-fake", "try ⟦hunter2-fake⟧, not hunter2"),
        ("pw", "pw stays"),
        ("postgres", "postgres stays"),
        ("production", "production stays"),
    ],
)
def test_echoes_of_a_secret(secret, marked):
    echoes = Echoes()
    echoes.add_secret(secret)
    assert mark(echoes, re.sub("[⟦⟧]", "", marked)) == marked


@pytest.mark.parametrize("word", ["Running", "queries", "stopped", "migrations", "carefully", "shouldn't", "tested"])
def test_inflections_are_common(word):
    assert is_common(word)


@pytest.mark.parametrize("word", ["cancer", "divorce", "layoffs", "pregnant", "salary", "Walker", "Berlin", "Gehalt"])
def test_telling_words_are_not(word):
    assert not is_common(word)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(), st.text(st.characters(categories=["L", "Nd"]), min_size=1))
def test_a_whole_block_is_always_an_echo(before, block):
    echoes = Echoes()
    echoes.add_block(block)
    first = len(before) + 1
    assert any(start <= first and first + len(block) <= end for start, end in echoes.spans(f"{before} {block}"))
