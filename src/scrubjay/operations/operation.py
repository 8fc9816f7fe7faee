from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scrubjay.errors import BadInput
from scrubjay.memory import Memory
from scrubjay.settings import explain

Model = TypeVar("Model", bound=BaseModel)
Name = Annotated[str, Field(min_length=1, max_length=500)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    project: Name | None = None
    directory: Annotated[str, Field(min_length=1, max_length=4096)] | None = None

    @property
    def place(self) -> dict[str, Any]:
        """The worker's own folder is no project, so a request has to name one."""
        if self.project is None and self.directory is None:
            raise BadInput("Say which project is meant: give `project` (a name) or `directory` (an absolute path).")
        if self.directory is not None and not Path(self.directory).is_absolute():
            raise BadInput("`directory` should be an absolute path.")
        return {"project": self.project, "directory": self.directory}


Taken = TypeVar("Taken", bound=Arguments)


@dataclass(frozen=True)
class Reply:
    data: dict[str, Any]
    text: str = ""
    """The same, for a model."""


@dataclass(frozen=True)
class Operation(Generic[Taken]):
    name: str
    description: str
    arguments: type[Taken]
    handler: Callable[[Memory, Taken], Reply]
    reply: str
    """Its shape, for the reference page."""
    for_model: bool = False

    def call(self, memory: Memory, body: bytes | str) -> Reply:
        return self.handler(memory, parse(self.arguments, body))

    def tool_schema(self) -> dict[str, Any]:
        """Lean, since it is sent with every request. A model's project is always its session's."""
        schema = self.arguments.model_json_schema()
        fields = {
            name: lean(field) for name, field in schema["properties"].items() if name not in Arguments.model_fields
        }
        return {"type": "object", "properties": fields, "required": schema.get("required", [])}


def lean(field: dict[str, Any]) -> dict[str, Any]:
    # Some providers refuse `anyOf`, and an optional argument can simply be left out.
    merged = {**field, **field.get("anyOf", [{}])[0]}
    kept = {key: merged[key] for key in ("type", "enum", "description") if key in merged}
    return {**kept, "items": lean(merged["items"])} if "items" in merged else kept


def parse(model: type[Model], body: bytes | str) -> Model:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        fields = ", ".join(name if field.is_required() else f"{name}?" for name, field in model.model_fields.items())
        raise BadInput(f"{explain(error)}. Send a JSON object with: {fields}.") from error
