"""What every source's drafts go through on their way to the store."""

import re
from collections.abc import Iterator
from dataclasses import replace

from scrubjay.capture.remember import requests_in
from scrubjay.privacy import REDACTED, Clean, Door
from scrubjay.record import Draft, new_id
from scrubjay.store.terms import IS_UNSPACED

LETTERS = re.compile(r"[^\W_]")
MIN_LETTERS = 3


def is_scrap(text: str) -> bool:
    """A slip of the keyboard, such as `re.` or `ls>`, or what is left of a text that was all private."""
    letters = LETTERS.findall(text[:1000].replace(REDACTED, ""))
    return len(text) < 1000 and len(letters) + sum(map(bool, map(IS_UNSPACED, letters))) < MIN_LETTERS


def take_in(door: Door, draft: Draft, *identity: str) -> Iterator[Clean]:
    """The record, unless it is a scrap, and then each rule that it lays down."""
    clean = door.admit(draft, *identity)
    source = clean.draft
    if is_scrap(source.text):
        return
    yield clean
    if source.kind == "prompt" and source.origin == "user" and door.settings.keyword_save_enabled:
        for number, request in enumerate(requests_in(source.text)):
            rule = replace(source, id=new_id(), parent=source.id, files=(), **vars(request))
            yield door.admit(rule, *identity, "request", str(number))
