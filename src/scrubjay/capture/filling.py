"""Fills in what a note's author left out."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scrubjay.capture.subjects import READ_CHARS, anchored, bears_on, concepts_in, files_defining, files_named
from scrubjay.record import STANDING_KINDS, Area, Draft, KnowledgeKind

IMPORTANCE = {"rule": 0.8, "preference": 0.7, "decision": 0.7, "fix": 0.6, "discovery": 0.6}
KIND_BY_AREA: dict[Area | None, KnowledgeKind] = {"decisions": "decision", "preferences": "preference"}
USUAL_IMPORTANCE = 0.5
# More than this is a sweep, and a note is about none of them.
MAX_EDITED = 5
AREAS: dict[Area, str] = {
    "communication": r"answers?|repl(?:y|ies)|explain|explanations?|concise|verbose|emojis?|tone|ask me",
    "workflow": r"commits?|branch(?:es)?|merge|rebase|pull requests?|PRs?|reviews?|releases?|deploy\w*|CI|changelog",
    "setup": r"install\w*|environment|env|docker\w*|ports?|config\w*|setup|locally|toolchain|p?npm|yarn|pip|uv",
    "architecture": r"modules?|layers?|services?|schemas?|APIs?|databases?|queues?|caches?|interfaces?|endpoints?",
    "bugs": r"bugs?|crash\w*|flaky|leaks?|race|deadlocks?|regression|workaround",
}
CUES = {area: re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for area, words in AREAS.items()}


def filled(note: Draft, top: Path | None, in_hand: Sequence[str] = (), edited: Sequence[str] = ()) -> Draft:
    """`in_hand` is the files that its turn used. It is about those that it names, or else those that were `edited`."""
    files = note.files
    if not files and note.scope == "project":
        files = files_named(note.text, top, in_hand) or files_defining(note.text, top)
        if not files and len(edited) <= MAX_EDITED:
            # A fix or a change is the work of its turn, but a decision may be made in passing.
            files = tuple(file for file in edited if note.kind != "decision" or bears_on(note.text, top, file))
    importance = IMPORTANCE.get(note.kind, USUAL_IMPORTANCE) if note.importance is None else note.importance
    area, tags = note.area or area_of(note), note.tags or concepts_in(note.text)
    return anchored(replace(note, files=files, area=area, tags=tags, importance=importance), top)


def area_of(note: Draft) -> Area:
    if note.kind in ("fix", "decision"):
        return "bugs" if note.kind == "fix" else "decisions"
    is_personal = note.scope == "user" or note.kind == "preference"
    allowed = ("communication", "workflow") if is_personal else ("workflow", "setup", "architecture", "bugs")
    counts = {area: len(cues.findall(note.text[:READ_CHARS])) for area, cues in CUES.items() if area in allowed}
    if any(counts.values()):
        return max(counts, key=counts.__getitem__)
    return "preferences" if is_personal else "workflow" if note.kind in STANDING_KINDS else "architecture"
