"""Only pydantic is loaded here, since `start-mcp` and the plugin's policy need the table and nothing else."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasGenerator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from scrubjay.errors import BadInput
from scrubjay.record import EXTRA_KINDS, OTHER_NAMES
from scrubjay.settings import explain

if TYPE_CHECKING:
    from scrubjay.memory import Memory

Model = TypeVar("Model", bound=BaseModel)
Name = Annotated[str, Field(min_length=1, max_length=500)]
PathName = Annotated[str, Field(min_length=1, max_length=4096)]
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


def as_object(value: object) -> object:
    """Some models send an object as a text."""
    return json.loads(value) if isinstance(value, str) else value


def no_number(value: object) -> object:
    """A bare year would be read as seconds since 1970."""
    if isinstance(value, int | float) or (isinstance(value, str) and value.isdigit()):
        raise ValueError("should be a date, such as 2025-03-04")
    if not isinstance(value, str):
        return value
    # Left to pydantic, a time of midnight would be taken for that whole day.
    return (date if len(value) == len("2025-03-04") else datetime).fromisoformat(value)


def whole_path(path: str) -> str:
    if not Path(path).is_absolute():
        raise ValueError("should be an absolute path")
    return path


WholePath = Annotated[PathName, AfterValidator(whole_path)]
Moment = Annotated[date | datetime | None, BeforeValidator(no_number), Field(description="YYYY-MM-DD, or with a time.")]


class Fields(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        defer_build=True,
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(name, *OTHER_NAMES.get(name, ()))),
    )


class Arguments(Fields):
    project: Name | None = None
    directory: PathName | None = None

    @property
    def place(self) -> dict[str, Any]:
        """The worker's own folder is no project, so a request has to name one."""
        if self.project is None and self.directory is None:
            raise BadInput("Say which project is meant: give `project` (a name) or `directory` (an absolute path).")
        return self.any_place

    @property
    def any_place(self) -> dict[str, Any]:
        if self.directory is not None and not Path(self.directory).is_absolute():
            raise BadInput("`directory` should be an absolute path.")
        return {"project": self.project, "directory": self.directory}

    @property
    def own(self) -> dict[str, Any]:
        """All but the place."""
        return self.model_dump(exclude=set(Arguments.model_fields))


Taken = TypeVar("Taken", bound=Arguments)


@dataclass(frozen=True)
class Reply:
    data: dict[str, Any]
    text: str = ""
    """The same, for a model."""
    found: tuple[str, ...] | None = None
    """If it looked in memory, the records that the text shows."""


@dataclass(frozen=True)
class Operation(Generic[Taken]):
    name: str
    description: str
    arguments: type[Taken]
    handler: "Callable[[Memory, Taken], Reply]"
    reply: str
    """Its shape, for the reference page."""
    for_model: Literal["reads", "adds", "removes"] | None = None
    """What it does to memory, if a model may call it."""
    common: tuple[str, ...] | None = None
    """The arguments that are worth their tokens in every request. By default, all."""
    personal: tuple[str, ...] = ()
    """Those that no model is told of."""
    fixed: Mapping[str, str] = field(default_factory=dict)
    """What an alias has decided for its caller."""

    def call(self, memory: "Memory", body: bytes | str) -> Reply:
        hidden = () if memory.is_for_a_person else (*self.personal, *Arguments.model_fields)
        return self.handler(memory, parse(self.arguments, body, (*hidden, *self.fixed)).model_copy(update=self.fixed))

    def schema(self, brief: bool = False, for_a_person: bool = False) -> dict[str, Any]:
        """As a model is given it. Its project is its session's, so that is no argument."""
        whole = self.arguments.model_json_schema()
        hidden = (*(() if for_a_person else self.personal), *self.fixed, *Arguments.model_fields)
        shown = [name for name in (brief and self.common) or whole["properties"] if name not in hidden]
        schema = lean({**whole, "properties": {name: whole["properties"][name] for name in shown}}, whole)
        if brief and self.common and (kind := schema["properties"].get("kind")):
            kind["enum"] = [each for each in kind["enum"] if each not in EXTRA_KINDS]
        return schema


def lean(part: dict[str, Any], whole: dict[str, Any]) -> dict[str, Any]:
    # Some providers refuse `anyOf` and `$ref`, and an optional argument can simply be left out.
    part = whole["$defs"][part["$ref"].rpartition("/")[2]] if "$ref" in part else {**part, **part.get("anyOf", [{}])[0]}
    kept = {key: part[key] for key in ("type", "enum", "description", "required") if key in part}
    if "items" in part:
        kept["items"] = lean(part["items"], whole)
    if "properties" in part:
        kept["properties"] = {name: lean(each, whole) for name, each in part["properties"].items()}
    return kept


def parse(model: type[Model], body: bytes | str, hidden: tuple[str, ...] = ()) -> Model:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        names = [
            name + "?" * (not each.is_required()) for name, each in model.model_fields.items() if name not in hidden
        ]
        wanted = f"Send a JSON object with: {', '.join(names)}" if names else "It takes no arguments"
        raise BadInput(f"{explain(error)}. {wanted}.") from error
