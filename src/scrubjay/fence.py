"""The form that memory takes in a model's context: written here, and recognised here when it comes back."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from scrubjay.record import ID_ALPHABET, ID_LENGTH, Flag, Record

Purpose = Literal["briefing", "recall", "search", "work", "warning"]

TAG = "scrubjay-memory"
CUT = " […]"
SNIPPET_CHARS = 400
OPENING = re.compile(rf'<{TAG} kind="(\w+)">\n')
CLOSING = f"</{TAG}>"
LOOKALIKE = re.compile(rf"<(?=[\s/]{{0,20}}{TAG})", re.IGNORECASE)
ENTRY = re.compile(rf"^- \[(\w{{{ID_LENGTH}}}) [^\]\n]*\](.*(?:\n  .*)*)", re.MULTILINE)
# As after a commit's subject, which would otherwise run into its body.
HEADING_END = re.compile(r"(?<=\w)\n\n")
NOT_IN_A_NAME = re.compile(r"[^\w.@+ -]")
WARNINGS: dict[Flag, str] = {
    "changed": "its code has changed since",
    "gone": "its code is gone",
    "unmerged": "from an unmerged branch",
    "reverted": "since reverted",
    "superseded": "superseded",
}


def entry(record: Record, text: str) -> str:
    label = "commit" if record.kind == record.origin else f"{voice_of(record)} {record.kind}"
    return item(f"[{record.id} {record.happened_at:%Y-%m-%d} {label}{warnings(record.flags)}]", text)


def voice_of(record: Record) -> str:
    if record.author:
        return f"{'approved ' * bool(record.approved_at)}teammate {NOT_IN_A_NAME.sub('', record.author)}'s"
    if record.approved_at and record.origin != "user" and record.data.get("by") != "user":
        return "approved"
    return "user" if record.was_said_by_user else record.origin


def warnings(flags: Iterable[Flag]) -> str:
    return "".join(f", {WARNINGS[flag]}" for flag in flags)


def item(label: str, text: str) -> str:
    """Later lines are indented, so the text can neither close the fence nor pose as another entry."""
    lines = [line.rstrip() for line in LOOKALIKE.sub("&lt;", text).splitlines() if line.strip()]
    return f"- {label} " + "\n  ".join(lines)


def is_id(text: str) -> bool:
    return len(text) == ID_LENGTH and not text.encode(errors="replace").translate(None, ID_ALPHABET)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - len(CUT), 0)].rstrip() + CUT


def preview(text: str, limit: int) -> str:
    """Its start, on one line."""
    return shorten(" ".join(HEADING_END.sub(". ", text[: 10 * limit].strip()).split()), limit)


def wrap(purpose: Purpose, lines: Iterable[str]) -> str:
    return "\n".join([f'<{TAG} kind="{purpose}">', *lines, CLOSING])


def find(text: str) -> Iterator[tuple[str, int, int]]:
    """The purpose, start and end of each whole fence."""
    end = 0
    while opening := OPENING.search(text, end):
        if (closing := text.find(CLOSING, opening.end())) < 0:
            return
        end = closing + len(CLOSING)
        yield opening[1], opening.start(), end


def remove(text: str) -> str:
    if TAG not in text:
        return text
    kept, at = [], 0
    for _, start, end in find(text):
        kept.append(text[at:start])
        at = end
    return "".join(kept) + text[at:]


def read(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each fence's purpose, and the records that it gave. One that was only glimpsed may still be recalled."""
    for purpose, start, end in find(text):
        entries = ENTRY.findall(text, start, end)
        yield purpose, [id for id, body in entries if purpose == "recall" or CUT not in body]


def entries(text: str) -> dict[str, str]:
    """What each entry of any fence says, by id."""
    return {id: body for _, start, end in find(text) for id, body in ENTRY.findall(text, start, end)}


def recalled(text: str) -> dict[str, str]:
    """The entries of each recall, by id."""
    spans = [(start, end) for purpose, start, end in find(text) if purpose == "recall"]
    return {entry[1]: entry[0] for span in spans for entry in ENTRY.finditer(text, *span)}
