"""Tell what kind of thing a saved note is."""

from typing import Literal

from scrubjay.capture.remember.language import Words

from . import prompt_cues, reply_cues
from .prose import joined, statements_in

NoteKind = Literal["decision", "fix", "change", "discovery", "fact"]

MAX_NOTE_CHARS = 2000
KINDS: tuple[tuple[NoteKind, tuple[Words, ...]], ...] = (
    (
        "fix",
        (
            Words(
                r"\A(?:bug ?)?fix(?::|ed)|(?:was|were|is|i|we) (?:fixed|solved|resolved) (?:by|it)|the fix (?:is|was)"
                r"|\Athe cause of …(?:is|was)"
            ),
        ),
    ),
    ("decision", (prompt_cues.DECIDED, reply_cues.CHOSE, Words("(?:was|were) (?:chosen|picked|rejected|ruled out)"))),
    ("fix", (reply_cues.CAUSE,)),
    ("discovery", (reply_cues.FOUND, Words(r"silently|\A(?:discovery|finding|til|warning|caveat):"))),
    (
        "change",
        (
            reply_cues.OVERHAULED,
            Words(
                r"(?:\A|we |i |(?:has|have) (?:been )?|\A…(?:was|were) )(?:renamed|moved|replaced|removed"
                r"|dropped|retired)"
                r"(?! (?:files|items|rows|records|\w+ (?:are|is))\b)|(?:is|are) now (?:§|called|named)|now lives?"
            ),
        ),
    ),
)


def kind_of(note: str) -> NoteKind:
    statements = statements_in(note[:MAX_NOTE_CHARS])
    text = joined(one for one in statements if not one.asks and not one.has(prompt_cues.UNSETTLED))
    return next((kind for kind, cues in KINDS if any(cue.search(text) for cue in cues)), "fact")
