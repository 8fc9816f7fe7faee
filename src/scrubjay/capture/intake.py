"""What every source's drafts go through on their way to the store."""

import re
from collections.abc import Iterator

from scrubjay.capture.remember import requests_in
from scrubjay.privacy import REDACTED, Clean, Door
from scrubjay.privacy.private import split_private
from scrubjay.record import Draft
from scrubjay.store.terms import UNSPACED

# Three letters or digits, or two in a script where that makes a word.
ENOUGH = re.compile(rf"[^\W_][\W_]*+[^\W_][\W_]*+[^\W_]|[{UNSPACED}]{{2}}")
INHERITED = ("origin", "source", "source_file", "session", "turn", "ref", "happened_at")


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


def rules_in(door: Door, source: Draft) -> Iterator[Clean]:
    """`source` has passed the door. Only the user's own words lay down a rule."""
    if source.kind == "prompt" and source.origin == "user" and door.settings.keyword_save_enabled:
        inherited = {name: getattr(source, name) for name in INHERITED}
        where = source.source, source.session or "", source.ref or source.id
        for number, request in enumerate(requests_in(source.text)):
            yield door.admit(Draft(parent=source.id, **inherited, **vars(request)), "request", *where, str(number))
