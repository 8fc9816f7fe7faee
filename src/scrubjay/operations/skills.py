from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from scrubjay.errors import BadInput
from scrubjay.operations.finding import MODEL_CHARS, quoting, showing
from scrubjay.operations.named import OUTLINE, Activate, Delete, InScope, Named, kept, outline, standing
from scrubjay.operations.operation import (
    Arguments,
    Fields,
    Name,
    Operation,
    PathName,
    Reply,
    WholePath,
)
from scrubjay.operations.records import trashed
from scrubjay.record import Record, Scope

if TYPE_CHECKING:
    from scrubjay.memory import Memory
    from scrubjay.memory.skills import Skill


def as_files(value: object) -> object:
    return [{"path": path, "text": text} for path, text in value.items()] if isinstance(value, dict) else value


class File(Fields):
    path: PathName = Field(description="Inside the skill, such as scripts/check.py.")
    text: str


class Save(Arguments):
    text: str = Field("", description="All of SKILL.md, or the instructions to go with `name` and `description`.")
    name: Name | None = Field(None, description="Lower-case letters, digits and hyphens.")
    description: str | None = Field(None, description="What it does, and when to use it.")
    files: Annotated[list[File], BeforeValidator(as_files)] = []
    path: WholePath | None = Field(None, description="A skill's folder, in place of the others.")
    scope: Scope = "project"


class OfFile(Named):
    path: PathName


class Query(InScope):
    query: str = Field(min_length=1)
    limit: int = Field(10, ge=1, le=200)


def whole(skill: Skill) -> dict[str, Any]:
    return {**outline(skill.record), "text": skill.record.text, "files": [each.name for each in skill.files]}


def listed(skills: list[Record], otherwise: str) -> Reply:
    shown = [(each, f"{standing(each)}: {each.title}") for each in skills]
    return showing({"skills": list(map(outline, skills))}, shown, otherwise)


def read(data: dict[str, Any], record: Record, label: str) -> Reply:
    rest = f"It was cut. `get` reads on, with ids: {record.id} and an offset." * (len(record.text) > MODEL_CHARS * 0.9)
    return quoting(
        data,
        f"[{record.id} {record.happened_at:%Y-%m-%d} {record.origin} {record.kind}]",
        f"{label}\n{record.text}",
        rest,
    )


def skill_save(memory: Memory, given: Save) -> Reply:
    if len(files := {each.path: each.text for each in given.files}) < len(given.files):
        raise BadInput("Two of `files` have one path. Give each once.")
    own: dict[str, Any] = {**given.own, "files": files}
    skill = memory.skill_save(**own, **given.place)
    blanked = f" Secrets or private text were blanked in: {', '.join(skill.blanked)}." * bool(skill.blanked)
    return Reply({**whole(skill), "left_out": skill.left_out, "blanked": skill.blanked}, kept(skill.record) + blanked)


def skill_list(memory: Memory, given: InScope) -> Reply:
    return listed(memory.skill_list(**given.own, **given.place), "There are no skills.")


def skill_get(memory: Memory, given: Named) -> Reply:
    data = whole(skill := memory.skill_get(**given.own, **given.place))
    return read(data, skill.record, f"{standing(skill.record)}. Other files: {', '.join(data['files']) or 'none'}.")


def skill_file(memory: Memory, given: OfFile) -> Reply:
    file = memory.skill_file(**given.own, **given.place)
    return read({"id": file.id, "path": given.path, "text": file.text}, file, given.path)


def skill_search(memory: Memory, given: Query) -> Reply:
    return listed(memory.skill_search(**given.own, **given.place), "No skill matches.")


def skill_activate(memory: Memory, given: Activate) -> Reply:
    return Reply(outline(memory.skill_activate(**given.own, **given.place)))


def skill_delete(memory: Memory, given: Delete) -> Reply:
    done = memory.skill_delete(**given.own, **given.place)
    return Reply(vars(done), trashed(done.ids, False))


SKILLS = f"{{skills: [{{{OUTLINE}}}]}}"
TABLE: list[Operation[Any]] = [
    Operation(
        "skill_save",
        "Keep a skill and its files.",
        Save,
        skill_save,
        f"{{{OUTLINE}, text, files, left_out, blanked}}",
        "adds",
        personal=("path",),
    ),
    Operation("skill_list", "List the saved skills.", InScope, skill_list, SKILLS, "reads"),
    Operation("skill_get", "Read a saved skill.", Named, skill_get, f"{{{OUTLINE}, text, files}}", "reads"),
    Operation("skill_file", "Read one of a skill's files.", OfFile, skill_file, "{id, path, text}", "reads"),
    Operation("skill_search", "Search the saved skills.", Query, skill_search, SKILLS, "reads"),
    Operation(
        "skill_activate", "Offer a skill in OpenCode, from its next start.", Activate, skill_activate, f"{{{OUTLINE}}}"
    ),
    Operation(
        "skill_delete",
        "Move a skill to the trash.",
        Delete,
        skill_delete,
        "{ids, uncleaned}",
        "removes",
        personal=("hard",),
    ),
]
