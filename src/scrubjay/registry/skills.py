"""A skill in the Agent Skills format: SKILL.md, and the files beside it."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import yaml

from scrubjay.errors import BadInput
from scrubjay.privacy import MAX_CHARS

MAIN = "SKILL.md"
MAX_FILES, MAX_TOTAL_CHARS, MAX_PATH_CHARS, MAX_DESCRIPTION_CHARS = 100, 800_000, 200, 1024
# The plugin offers a skill of this name.
OWN_SKILL = "agent-memory"
MAX_NAME_BYTES = 255
NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*")
FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,10000}?)\n---[ \t]*(?:\n|$)", re.DOTALL)
# With the lines that it is wrapped onto.
UNQUOTED = re.compile(r"""^([\w-]+): +([^"'|>\s].*(?:\n[ \t]+\S.*)*)""", re.MULTILINE)
# What Windows would refuse, or take for a device, a drive or another file.
UNPORTABLE = re.compile(r'[\x00-\x1f\\:*?"<>|]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)', re.IGNORECASE)
SKIPPED = ("__pycache__", "node_modules")


@dataclass(frozen=True)
class Manifest:
    name: str
    description: str
    text: str


def written(name: str, description: str, instructions: str) -> str:
    head = yaml.safe_dump({"name": name, "description": description}, allow_unicode=True, sort_keys=False, width=10**6)
    return f"---\n{head}---\n\n{instructions}"


def tidied(text: str) -> str:
    return "\n".join(re.split(r"\r\n?|\n", text.lstrip("\ufeff \t\r\n")))


def has_front_matter(text: str) -> bool:
    return bool(FRONT_MATTER.match(text))


def quoted(entry: re.Match[str]) -> str:
    """`description: Use when: deploying` is no YAML, but people write it, and mean it as a text."""
    with suppress(yaml.YAMLError, RecursionError):
        value = yaml.load(entry[0], yaml.BaseLoader)[entry[1]]
        if entry[1] != "description" or value == " ".join(entry[2].split()):
            return entry[0]
    return f"{entry[1]}: {json.dumps(' '.join(entry[2].split()), ensure_ascii=False)}"


def manifest_of(text: str) -> Manifest:
    if not (found := FRONT_MATTER.match(text)):
        raise BadInput(f"{MAIN} should begin with `name` and `description` between lines of ---. Or give those two.")
    head = UNQUOTED.sub(quoted, found[1])
    try:
        fields = yaml.load(head, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        reason = getattr(error, "problem", None) or "it cannot be read"
        raise BadInput(f"The top of {MAIN} is not valid YAML: {reason}. Put its values in quotes.") from error
    name, description = (fields.get(key) if isinstance(fields, dict) else None for key in ("name", "description"))
    if not (isinstance(name, str) and NAME.fullmatch(name)):
        raise BadInput("A skill's name is up to 64 lower-case letters and digits, with single hyphens: `cut-release`.")
    if name == OWN_SKILL or not is_inside(name):
        raise BadInput(f"The name {name} is taken, by scrubjay or by Windows. Choose another.")
    if not (isinstance(description, str) and 0 < len(description.strip()) <= MAX_DESCRIPTION_CHARS):
        raise BadInput(f"Say in `description` when to use the skill, in up to {MAX_DESCRIPTION_CHARS:,} characters.")
    return Manifest(name, " ".join(description.split()), text[: found.start(1)] + head + text[found.end(1) :])


def instructions_in(text: str) -> str:
    return text[found.end() :] if (found := FRONT_MATTER.match(text)) else text


def is_inside(path: str) -> bool:
    return all(
        0 < len(part.encode(errors="replace")) <= MAX_NAME_BYTES and not UNPORTABLE.search(part)
        for part in path.split("/")
    )


def checked(paths: Iterable[str]) -> list[str]:
    """Each in one form. Two that differ only in case would be one file on macOS and Windows."""
    tidy, files, folders = [], {MAIN.lower()}, set[str]()
    for given in paths:
        if len(given) > MAX_PATH_CHARS or not is_inside(path := given.removeprefix("./")):
            raise BadInput(f"{given[:100]!r} is no path inside the skill. Give one such as scripts/check.py.")
        folded = path.casefold()
        above = {str(each) for each in PurePosixPath(folded).parents}
        if folded in files | folders or above & files:
            raise BadInput(f"{path!r} clashes with {MAIN} or another of the skill's files. Rename it.")
        tidy.append(path)
        files, folders = files | {folded}, folders | above
    return tidy


def read_folder(folder: Path) -> tuple[dict[str, str], list[str]]:
    """The text of each file, and those that are left out: links, and what is not text, too long or oddly named."""
    if not (folder / MAIN).is_file():
        raise BadInput(f"There is no {MAIN} in {folder}. Give the skill's own folder.")
    texts, left_out = dict[str, str](), list[str]()
    for top, folders, names in os.walk(folder):
        folders[:] = sorted(each for each in folders if each[0] != "." and each not in SKIPPED)
        links = [each for each in folders if Path(top, each).is_symlink()]
        for file in (Path(top, name) for name in sorted([*names, *links]) if name[0] != "."):
            path = file.relative_to(folder).as_posix()
            if (text := None if (file.is_symlink() and path != MAIN) or not is_inside(path) else text_of(file)) is None:
                left_out.append(path)
            else:
                texts[path] = text
            if len(texts) + len(left_out) > MAX_FILES + 1:
                raise BadInput(f"{folder} has over {MAX_FILES} files, which is a skill's limit. Remove some.")
    if MAIN not in texts:
        raise BadInput(f"{folder / MAIN} should be UTF-8 text of up to {MAX_CHARS:,} characters.")
    return texts, left_out


def text_of(file: Path) -> str | None:
    try:
        raw = file.read_bytes() if file.is_file() and file.stat().st_size <= 4 * MAX_CHARS else b"\0"
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError:
        return None
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}. Make it readable, or remove it.") from error
    return text if "\0" not in text and len(text) <= MAX_CHARS else None
