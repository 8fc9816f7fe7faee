"""The lines of a Codex rollout."""

from dataclasses import dataclass
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from scrubjay.capture.agents.threads import StrPath, Time, millis


class Base(BaseModel):
    """The earlier rollout that this one carries on from, in place of copying it."""

    thread_id: str
    end_ordinal_exclusive: int


class Meta(BaseModel):
    id: str = Field(min_length=1)
    timestamp: Time
    cwd: StrPath | None = None
    source: Any = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    history_base: Base | None = None

    @property
    def is_subagent(self) -> bool:
        return isinstance(self.source, dict) and "subagent" in self.source

    @property
    def is_errand(self) -> bool:
        """The program's own work, such as judging whether a command may run. Its prompts quote other sessions."""
        match self.source:
            case {"subagent": {"thread_spawn": _} | "review"}:
                return False
            case {"subagent": _} | {"internal": _}:
                return True
        return False

    @property
    def parent(self) -> str | None:
        match self.source:
            case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
                return parent
        return self.parent_thread_id if self.is_subagent else None


class Said(BaseModel):
    """As the model saw it. Most of what has the user's role here was written by the program."""

    role: str = "agent"
    content: list[Any] | str


class Prompt(BaseModel):
    """As the user sent it."""

    content: list[Any] | str = Field(validation_alias=AliasChoices("message", "content"))


class Use(BaseModel):
    call_id: str = Field(validation_alias=AliasChoices("call_id", "id"))
    name: str = "shell"
    namespace: str | None = None
    arguments: Any = Field(None, validation_alias=AliasChoices("arguments", "input", "action"))


class Result(BaseModel):
    call_id: str | None = None
    output: Any = None


class Search(BaseModel):
    action: dict[str, Any] | None = None


class Command(BaseModel):
    id: str
    command: list[str] | str
    aggregated_output: str | None = None
    exit_code: int | None = None
    status: str = ""
    source: str = ""


class Change(BaseModel):
    id: str = Field(validation_alias=AliasChoices("call_id", "id"))
    changes: dict[str, dict[str, Any]] = {}
    stdout: str | None = None
    stderr: str | None = None
    status: str | None = None


class McpCall(BaseModel):
    id: str
    server: str
    tool: str
    arguments: Any = None
    result: dict[str, Any] | None = None
    status: str = ""


class TurnStart(BaseModel):
    turn_id: str | None = None


class Rollback(BaseModel):
    num_turns: int = Field(ge=0)


class Review(BaseModel):
    type: str


class Compaction(BaseModel):
    pass


SHAPES: dict[str, dict[str, type[BaseModel]]] = {
    "session_meta": {"": Meta},
    "turn_context": {"": TurnStart},
    "compacted": {"": Compaction},
    "response_item": {
        "message": Said,
        "agent_message": Said,
        "function_call": Use,
        "custom_tool_call": Use,
        "local_shell_call": Use,
        "function_call_output": Result,
        "custom_tool_call_output": Result,
        "web_search_call": Search,
    },
    "event_msg": {
        "user_message": Prompt,
        "task_started": TurnStart,
        "turn_started": TurnStart,
        "thread_rolled_back": Rollback,
        "entered_review_mode": Review,
        "exited_review_mode": Review,
        "patch_apply_end": Change,
    },
    "item_completed": {
        "UserMessage": Prompt,
        "CommandExecution": Command,
        "FileChange": Change,
        "McpToolCall": McpCall,
        "EnteredReviewMode": Review,
        "ExitedReviewMode": Review,
    },
}


class Envelope(BaseModel):
    timestamp: Time
    ordinal: int | None = None
    payload: dict[str, Any]


@dataclass(frozen=True)
class Line:
    item: BaseModel
    time: int | None = None
    """The first rollouts have no envelopes, so neither times nor events."""
    ordinal: int | None = None


def shape(data: dict[str, Any]) -> Line | None:
    kind = str(data.get("type"))
    if kind not in SHAPES:
        bare = Meta if "type" not in data and "instructions" in data else SHAPES["response_item"].get(kind)
        return Line(bare.model_validate(data)) if bare and "payload" not in data else None
    envelope = Envelope.model_validate(data)
    payload = envelope.payload
    if payload.get("type") == "item_completed" and isinstance(payload.get("item"), dict):
        kind, payload = "item_completed", payload["item"]
    known = SHAPES[kind].get(str(payload.get("type", "")))
    return Line(known.model_validate(payload), millis(envelope.timestamp), envelope.ordinal) if known else None
