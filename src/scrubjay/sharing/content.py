"""A record's words as they travel. Its session, its turn and what a person did with it stay behind.

What arrives is another's input: each kind is checked as a save would check it, and then passes the privacy door.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from scrubjay.capture.bans import Ban
from scrubjay.capture.guards import check_of
from scrubjay.errors import BadInput
from scrubjay.hub.wire import Entry, Label, Time
from scrubjay.privacy import Door, key_of
from scrubjay.record import (
    ID_LENGTH,
    ID_LETTERS,
    STANDING_KINDS,
    UNSHARED_KINDS,
    Anchor,
    Area,
    Kind,
    Origin,
    Record,
    from_millis,
    now,
    to_millis,
)
from scrubjay.registry import servers, skills
from scrubjay.store.graph import entity_key
from scrubjay.store.sharing import SOURCE

PROPOSED_KINDS = *STANDING_KINDS, "skill", "server"
MAX_FILES, MAX_TAGS = 200, 100


def is_in_project(path: str) -> bool:
    """Any other path tells of one machine."""
    forms = PurePosixPath(path), PureWindowsPath(path)
    return path.isprintable() and not any(each.anchor or ".." in each.parts for each in forms)


def inside(path: str) -> str:
    if not is_in_project(path):
        raise ValueError("is outside the project")
    return path


Path = Annotated[Label, AfterValidator(inside)]


class Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Guard(Part):
    path: Label | None = None
    command: tuple[tuple[Label, ...], ...] = ()


class Content(Part):
    kind: Kind
    origin: Origin
    time: Time
    text: str
    title: str | None = None
    name: str | None = None
    area: Area | None = None
    importance: Annotated[float, Field(ge=0, le=1)] | None = None
    tags: Annotated[tuple[str, ...], Field(max_length=MAX_TAGS)] = ()
    files: Annotated[tuple[Path, ...], Field(max_length=MAX_FILES)] = ()
    anchors: Annotated[tuple[tuple[Path, Label | None, Label], ...], Field(max_length=MAX_FILES)] = ()
    branch: Annotated[str, Field(max_length=1000, pattern=r"^[^\s\x00-\x1f~^:\\-][^\s\x00-\x1f~^:\\]*$")] | None = None
    revision: Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")] | None = None
    is_users_word: bool = False
    by: Literal["user", "agent"] | None = None
    """Who said what was noticed."""
    guard: Guard | None = None
    mended: tuple[str, str] | None = None
    """A command that failed, and the one that worked."""
    triple: tuple[Label, Label, Label] | None = None
    agent: str | None = None
    server: dict[str, Any] = {}
    skill_files: Annotated[dict[str, str], Field(max_length=skills.MAX_FILES)] = {}


def packed(record: Record, files: Sequence[Record]) -> str:
    """Raises a ValueError for what the others would refuse."""
    data = record.data
    fields = {name: getattr(record, name) for name in ("kind", "origin", "text", "title", "name", "area", "importance")}
    anchors = [
        (each.path, each.symbol, each.digest) for each in record.anchors if each.digest and is_in_project(each.path)
    ]
    content = Content(
        **fields,
        time=to_millis(record.happened_at),
        tags=record.tags[:MAX_TAGS],
        files=tuple(filter(is_in_project, record.files))[:MAX_FILES],
        anchors=tuple(anchors[:MAX_FILES]),
        branch=record.branch,
        revision=record.revision,
        is_users_word=record.is_users_word,
        by=data.get("by"),
        guard=Guard(**data["guard"]) if "guard" in data else None,
        mended=(data["failed"], data["worked"]) if "worked" in data else None,
        triple=(data["subject"], data["predicate"], data["object"]) if record.kind == "triple" else None,
        agent=data.get("agent") if record.kind == "diary" else None,
        server=servers.config_of(data) if record.kind == "server" else {},
        skill_files={each.name or "": each.text for each in files},
    )
    return content.model_dump_json(exclude_defaults=True)


def unpacked(entry: Entry, is_own: bool, door: Door) -> list[Record]:
    """The record, and then a skill's files. Raises a ValueError or a BadInput if it makes no sense."""
    content = Content.model_validate_json(entry.content or "")
    if content.kind in UNSHARED_KINDS or (entry.scope == "user" and not (is_own and entry.space == "personal")):
        raise BadInput("It is of a kind, or in a scope, that is not shared.")
    waits = not is_own and (content.kind in PROPOSED_KINDS or door.settings.approved_only)
    is_approved = is_own and content.is_users_word and content.origin != "user"
    trashed_at = entry.trashed_at
    record = Record(
        **content.model_dump(
            include={"kind", "text", "title", "area", "importance", "tags", "files", "branch", "revision"}
        ),
        anchors=tuple(Anchor(*each) for each in content.anchors),
        happened_at=from_millis(content.time),
        id=entry.id,
        scope=entry.scope,
        project=entry.project,
        source=SOURCE,
        shared=entry.space,
        origin=content.origin if is_own else "teammate",
        author=None if is_own else entry.author,
        status="proposed" if waits else "active",
        approved_at=now() if is_approved else None,
        trashed_at=None if trashed_at is None else from_millis(trashed_at),
        stored_at=now(),
    )
    record = replace(record, **particulars(content, door))
    if is_own and content.by:
        record = replace(record, data=record.data | {"by": content.by})
    return [record, *files_of(record, content)]


def particulars(content: Content, door: Door) -> dict[str, Any]:
    """What a person reads before approving is worked out from what would take effect, and is not taken on trust."""
    if content.kind == "skill":
        manifest = skills.manifest_of(content.text)
        return {"name": manifest.name, "title": manifest.description}
    if content.kind == "server":
        server = servers.entry_of(content.name or "", content.server | {"description": content.title}, door)
        return {"name": server.name, "text": server.text, "data": server.data}
    if content.kind == "triple":
        subject, predicate, object = (door.scrub(each) for each in content.triple or ())
        ends = [entity_key(subject), entity_key(object)]
        return {"data": {"subject": subject, "predicate": predicate, "object": object, "ends": ends}}
    if content.kind == "rule" and content.guard and (content.guard.path or any(content.guard.command)):
        ban = Ban(content.text, content.guard.command, content.guard.path)
        return {"title": ban.describe(), "data": {"guard": check_of(ban)}}
    if content.mended:
        return {"data": dict(zip(("failed", "worked"), content.mended, strict=True))}
    return {"data": {"agent": content.agent} if content.agent else {}}


def files_of(skill: Record, content: Content) -> Iterator[Record]:
    files = content.skill_files if skill.kind == "skill" else {}
    for path, text in zip(skills.checked(files), files.values(), strict=True):
        id = key_of(skill.id, path)[:ID_LENGTH].translate(ID_LETTERS).decode()
        yield replace(skill, id=id, kind="file", name=path, title=path, text=text, parent=skill.id, shared=None)
