from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, JsonValue, WithJsonSchema

from scrubjay.operations.finding import MAX_IDS, quoting, warned
from scrubjay.operations.operation import (
    Arguments,
    Moment,
    Name,
    OneOrMore,
    Operation,
    Reply,
)
from scrubjay.operations.records import Tags
from scrubjay.record import Area, Kind, Scope

if TYPE_CHECKING:
    from scrubjay.memory import Memory
    from scrubjay.memory.sandboxing import Variable
    from scrubjay.sandbox.solving import Solution


Question = Annotated[str, Field(min_length=1, max_length=8000)]


class InSandbox(Arguments):
    session: Name | None = Field(None, description="Any name for the sandbox. Not needed in OpenCode.")


class Exec(InSandbox):
    code: str
    seconds: float = Field(10, ge=0.01, le=30, description="The limit on its time, up to 30.")


class OfVariable(InSandbox):
    name: Name


class Set(OfVariable):
    value: Annotated[JsonValue, WithJsonSchema({"type": "string", "description": "Or any other JSON."})]


class Load(InSandbox):
    query: str = Field("", description="As for `search`. With a `kind` and none, the newest.")
    name: Name = Field("records", description="The variable to set.")
    limit: int = Field(100, ge=1, le=MAX_IDS)
    kind: Kind | None = None
    area: Area | None = None
    scope: Scope | None = None
    tags: Tags = []
    file: Name | None = None
    source: Name | None = None
    since: Moment = None
    until: Moment = None


class Ask(InSandbox):
    query: Question
    variables: Annotated[list[Name], OneOrMore] = Field(min_length=1, max_length=20, description="Their names.")


class Solve(InSandbox):
    query: Question
    max_rounds: int = Field(6, ge=1, le=20, description="The most calls of the model.")
    max_tokens: int = Field(40_000, ge=2000, le=1_000_000, description="The most that they may take in all.")


def line_of(variable: Variable) -> str:
    length = "" if variable.length is None else f" of {variable.length:,}"
    return f"{variable.name}: {variable.type}{length} = {variable.preview}"


def told(variable: Variable, rest: str = "") -> Reply:
    return quoting(vars(variable), LABEL, line_of(variable), rest)


def answered(solution: Solution) -> Reply:
    reply = quoting(vars(solution), "A language model's answer:", solution.answer or "None.")
    return warned(reply, solution.warning)


def sandbox_exec(memory: Memory, given: Exec) -> Reply:
    result = memory.sandbox_exec(**given.own, **given.place)
    data = {"output": result.output, "value": result.value}
    return quoting(data, LABEL, result.text) if result.text.strip() else Reply(data, "Done, with no output.")


def sandbox_set(memory: Memory, given: Set) -> Reply:
    return told(memory.sandbox_set(**given.own, **given.place))


def sandbox_load(memory: Memory, given: Load) -> Reply:
    keys = "Each is a dict with id, kind, title, text, origin, session, parent, time, tags, files and flags."
    return told(memory.sandbox_load(**given.own, **given.place), keys)


def sandbox_inspect(memory: Memory, given: OfVariable) -> Reply:
    return told(memory.sandbox_inspect(**given.own, **given.place))


def sandbox_ask(memory: Memory, given: Ask) -> Reply:
    return answered(memory.sandbox_ask(**given.own, **given.place))


def sandbox_solve(memory: Memory, given: Solve) -> Reply:
    return answered(memory.sandbox_solve(**given.own, **given.place))


def sandbox_status(memory: Memory, given: InSandbox) -> Reply:
    status = memory.sandbox_status(**given.own, **given.place)
    lines = [*map(line_of, status.variables), *(f"{name}: lost at a restart" for name in status.lost)]
    return quoting(asdict(status), LABEL, "\n".join(lines) or "No variables.")


def sandbox_checkpoint(memory: Memory, given: InSandbox) -> Reply:
    done = memory.sandbox_checkpoint(**given.own, **given.place)
    left_out = f" Too large, or not plain data: {', '.join(done.left_out)}." * bool(done.left_out)
    return Reply(vars(done), f"Kept: {', '.join(done.kept) or 'nothing'}.{left_out}")


LABEL = "From the sandbox:"
VARIABLE, SOLUTION = "{name, type, length, preview}", "{answer, steps: [{code, result}], tokens, warning}"
TABLE: list[Operation[Any]] = [
    Operation(
        "sandbox_exec", "Run Python, with variables that persist.", Exec, sandbox_exec, "{output, value}", "removes"
    ),
    Operation("sandbox_set", "Set a sandbox variable.", Set, sandbox_set, VARIABLE, "removes"),
    Operation("sandbox_load", "Load a search's whole records into a variable.", Load, sandbox_load, VARIABLE, "adds"),
    Operation("sandbox_inspect", "Show a sandbox variable.", OfVariable, sandbox_inspect, VARIABLE, "reads"),
    Operation("sandbox_ask", "Ask a language model about some variables.", Ask, sandbox_ask, SOLUTION, "reads"),
    Operation(
        "sandbox_solve", "Have a language model run code until it can answer.", Solve, sandbox_solve, SOLUTION, "adds"
    ),
    Operation(
        "sandbox_status",
        "List a sandbox's variables.",
        InSandbox,
        sandbox_status,
        f"{{id, variables: [{VARIABLE}], lost}}",
        "reads",
    ),
    Operation(
        "sandbox_checkpoint",
        "Write the variables down now.",
        InSandbox,
        sandbox_checkpoint,
        "{id, kept, left_out}",
        "adds",
    ),
]
