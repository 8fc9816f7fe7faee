"""What every source's drafts go through on their way to the store."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrubjay.capture.filling import filled
from scrubjay.capture.remember import requests_in
from scrubjay.privacy import REDACTED, Clean, Door
from scrubjay.privacy.private import split_private
from scrubjay.record import Draft
from scrubjay.store.terms import UNSPACED

# Three letters or digits, or two in a script where that makes a word.
ENOUGH = re.compile(rf"[^\W_][\W_]*+[^\W_][\W_]*+[^\W_]|[{UNSPACED}]{{2}}")
INHERITED = ("origin", "source", "source_file", "session", "turn", "ref", "happened_at", "branch", "revision")


def is_scrap(text: str) -> bool:
    """A slip of the keyboard, such as `re.` or `ls>`, or what is left of a text that was all private."""
    return not ENOUGH.search(text.replace(REDACTED, ""))


def is_all_private(prompt: str) -> bool:
    """Then the reply would give it away in other words, so none of the turn is kept."""
    rest, blocks = split_private(prompt)
    return bool(blocks) and is_scrap(rest)


def take_in(door: Door, draft: Draft, *identity: str) -> list[Clean]:
    """The record, unless it is a scrap."""
    clean = door.admit(draft, *identity)
    return [] if is_scrap(clean.draft.text) else [clean]


def drawn(source: Draft, **fields: Any) -> Draft:
    return Draft(parent=source.id, **{name: getattr(source, name) for name in INHERITED} | fields)


def whence(source: Draft) -> tuple[str, ...]:
    """For the key of what is drawn from it."""
    return source.source, source.session or "", source.ref or source.id


def rules_in(door: Door, source: Draft, top: Path | None = None) -> Iterator[Clean]:
    """`source` has passed the door. Only the user's own words lay down a rule."""
    if source.kind == "prompt" and source.origin == "user" and door.settings.keyword_save_enabled:
        for number, request in enumerate(requests_in(source.text)):
            yield door.admit(filled(drawn(source, **vars(request)), top), "request", *whence(source), str(number))
