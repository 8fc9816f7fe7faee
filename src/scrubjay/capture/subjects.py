"""What a note is about: its files, their symbols, and its concepts."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path, PurePosixPath

from scrubjay.capture.runs import ENV_FILE, SECRET_FILE
from scrubjay.errors import Unreadable
from scrubjay.record import Anchor, Draft
from scrubjay.repository.digests import PRESENT, content_of
from scrubjay.repository.git import git
from scrubjay.store.terms import STOP_WORDS, query_terms

READ_CHARS, MAX_FILES, MAX_NAMES, MAX_CONCEPTS, MAX_DEFINERS = 4000, 8, 12, 6, 30
SEARCH_SECONDS = 0.3
# A file that was written this long after a turn is no longer as that turn left it.
LATE = timedelta(minutes=10)
PATH = re.compile(r"(?<![\w./:@~$-])(?:\./)?(?:[\w.@-]{1,80}/){0,12}[\w.@-]{0,80}[\w/]")
FILE_NAME = re.compile(r"[\w-]\.[A-Za-z]\w{0,9}$|(?:^|/)(?:\.\w{3,}|[A-Z][a-z]+file)$")
NAME = r"[A-Za-z_]\w{1,79}"
COMPOUND = re.compile(r"\b(?=\w{0,80}(?:[a-z\d][A-Z]|[^\W_]_[^\W_]))" + NAME + r"\b")
SORTS = r"(?:function|method|class|constant|struct|type|hook|component)"
POINTED_AT = re.compile(
    rf"`(?:\w{{1,80}}\.){{0,5}}({NAME})(?:\([^`]{{0,80}}\))?`|\b({NAME})\(|\b({NAME}) {SORTS}\b|\b{SORTS} ({NAME})"
)
CAPITALISED = re.compile(r"(?<=[\w,;] )[A-Z][\w+#-]{1,40}(?:\.js)?")
CODE = re.compile(r"`([\w@./:-]{2,40})`")


def concepts_in(text: str) -> tuple[str, ...]:
    """Names of things: what is written as code, or with a capital."""
    text = text[:READ_CHARS]
    found = [each for pattern in (CODE, CAPITALISED, COMPOUND) for each in pattern.findall(text)]
    named = {each.lower(): each for each in reversed(found) if each.lower() not in STOP_WORDS and "/" not in each}
    return tuple(reversed(named.values()))[:MAX_CONCEPTS]


def paths_in(text: str) -> list[str]:
    found = (each.removeprefix("./") for each in PATH.findall(text[:READ_CHARS]))
    return [each for each in dict.fromkeys(found) if "/" in each or FILE_NAME.search(each)][: 4 * MAX_FILES]


def files_named(text: str, top: Path | None, in_hand: Sequence[str] = ()) -> tuple[str, ...]:
    """Those that it mentions, and that are known to exist. A bare name counts if only one file has it."""
    found, unknown = [], []
    for path in paths_in(text):
        if held := [file for file in in_hand if f"/{file}".endswith(f"/{path}")]:
            found += held[:1]
        elif top and ".." not in path and os.path.lexists(top / path):
            found.append(path.rstrip("/"))
        elif FILE_NAME.search(path):
            unknown.append(path)
    tracked = quickly(top, "ls-files", "-z", "--", *(f":(glob)**/{path}" for path in unknown)) if unknown else []
    for path in unknown:
        found += alike if len(alike := [file for file in tracked if file.endswith(f"/{path}")]) == 1 else []
    return tuple(dict.fromkeys(found))[:MAX_FILES]


def files_defining(text: str, top: Path | None) -> tuple[str, ...]:
    """For each name that could only be code's, the one file that defines it."""
    names = list(dict.fromkeys(COMPOUND.findall(text[:READ_CHARS])))[:MAX_NAMES]
    asked = ("grep", "-z", "-l", "-I", "-w", "-F", "--no-color", *(f"-e{name}" for name in names))
    having = quickly(top, *asked) if names else []
    if top is None or len(having) > MAX_DEFINERS:
        return ()
    contents = {file: content for file in having if not file.endswith(".md") and (content := content_of(top, file))}
    definers = ([file for file, content in contents.items() if content.digest_of(name)] for name in names)
    return tuple(dict.fromkeys(files[0] for files in definers if len(files) == 1))[:MAX_FILES]


def bears_on(text: str, top: Path | None, file: str) -> bool:
    """Whether the text has the words of the file's name, or the file has one of the text's concepts."""
    if (name := set(query_terms(PurePosixPath(file).stem))) and name <= set(query_terms(text[:READ_CHARS])):
        return True
    held = content.data.lower() if top and (content := content_of(top, file)) else b""
    return any(concept.lower().encode(errors="replace") in held for concept in concepts_in(text) if len(concept) > 2)


def quickly(top: Path | None, *arguments: str) -> list[str]:
    with suppress(Unreadable):
        if top and (top / ".git").exists():
            return list(filter(None, (git(top, *arguments, seconds=SEARCH_SECONDS) or "").split("\0")))
    return []


def anchored(draft: Draft, top: Path | None) -> Draft:
    if top is None or draft.scope == "user" or not (top / ".git").exists():
        return draft
    names = symbols_in(f"{draft.title or ''}\n{draft.text}")
    latest = (draft.happened_at + LATE).timestamp()
    return replace(draft, anchors=tuple(each for file in draft.files for each in anchors_of(top, file, names, latest)))


def symbols_in(text: str) -> list[str]:
    """Names that a file may define. A plain word could be one by chance, so it has to be marked as code."""
    text = text[:READ_CHARS]
    for path in paths_in(text):
        text = text.replace(path, " ") if "/" in path else text
    pointed_at = [name for names in POINTED_AT.findall(text) for name in names if name]
    names = [*pointed_at, *COMPOUND.findall(text), *re.findall(r"\b[A-Z]\w{2,79}", text)]
    return [name for name in dict.fromkeys(names) if name.lower() not in STOP_WORDS][: 3 * MAX_NAMES]


def anchors_of(top: Path, file: str, names: Sequence[str], latest: float) -> Iterator[Anchor]:
    with suppress(OSError, ValueError):
        if Path(file).is_absolute() or ".." in PurePosixPath(file).parts or (top / file).stat().st_mtime > latest:
            return
        # From the digest of a short file, its secret could be guessed.
        content = None if ENV_FILE.search(file) or SECRET_FILE.search(file) else content_of(top, file)
        yield Anchor(file, None, content.digest if content else PRESENT)
        for name in names if content else ():
            if content and (digest := content.digest_of(name)):
                yield Anchor(file, name, digest)
