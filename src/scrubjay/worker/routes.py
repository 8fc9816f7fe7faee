"""What each route does. The public ones are under /api. The plugin's are private, and versioned with it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from scrubjay import operations
from scrubjay.capture.opencode.database import Address
from scrubjay.errors import NotFound
from scrubjay.llm.borrowed import Returned, Takes
from scrubjay.opencode.commands import COMMANDS, Typed
from scrubjay.operations.operation import Arguments, Name, parse
from scrubjay.operations.profiles import Profile
from scrubjay.service import Service

Reply = dict[str, Any]


class Inject(Arguments):
    session: Name
    prompt: str | None = None


class Heartbeat(BaseModel):
    directory: Path | None = None


class InSession(Address):
    carried: dict[str, str] = {}


class Prompt(InSession):
    prompt: str
    message: str | None = None


class Action(InSession):
    files: list[str] = []
    command: str | None = None
    """If it failed."""
    output: str = ""
    given: list[str] = []


class Compaction(Address):
    summarised_to: str | None = None


class ToolCall(InSession):
    arguments: dict[str, Any]


class ClientCall(Arguments):
    arguments: dict[str, Any]
    session: str | None = None


class Offer(BaseModel):
    window: str
    project: str
    takes: Takes
    returned: list[Returned]


def operate(service: Service, body: bytes, name: str) -> Reply:
    return operations.find(name).call(service.for_api(), body).data


def inject(service: Service, body: bytes) -> Reply:
    given = parse(Inject, body)
    memory = service.in_session(given.session)
    if given.prompt is None:
        return memory.briefing(**given.place).said
    service.activity.begin(given.session, None)
    return {} if service.is_abandoned() else memory.recall(given.prompt, **given.place).said


def heartbeat(service: Service, body: bytes) -> Reply:
    if directory := parse(Heartbeat, body).directory:
        service.prepare(directory)
    warnings = [*service.warnings(), *Profile.of(service.settings.tools).faults]
    return {"warnings": warnings, "project": directory and service.project_at(directory)}


def known(service: Service, body: bytes) -> Reply:
    return {"project": service.known(parse(Arguments, body).project)}


def sync(service: Service, _: bytes) -> Reply:
    service.wake()
    return {}


def lend(service: Service, body: bytes) -> Reply:
    return {"loans": service.lend(**dict(parse(Offer, body)))}


def try_model(service: Service, _: bytes) -> Reply:
    return {"failure": service.try_model()}


def recall(service: Service, body: bytes) -> Reply:
    given = parse(Prompt, body)
    service.activity.begin(given.session, given.message)
    if service.is_abandoned():
        return {}
    context, project, noted = service.for_prompt(given, given.prompt, given.carried)
    return {**context.said, "project": project, "noted": noted}


def action(service: Service, body: bytes) -> Reply:
    given = parse(Action, body)
    if service.is_abandoned():
        return {}
    if given.command is None:
        return service.for_files(given, given.files, given.carried, given.given).said
    return service.for_failure(given, given.command, given.output, given.carried, given.given).said


def compacting(service: Service, body: bytes) -> Reply:
    service.before_compaction(parse(Address, body))
    service.wake()
    return {}


def carry(service: Service, body: bytes) -> Reply:
    given = parse(Compaction, body)
    return service.after_compaction(given, given.summarised_to).said


def tool(service: Service, body: bytes, name: str) -> Reply:
    found, given = operations.find_tool(name), parse(ToolCall, body)
    place = {"project": None, "directory": str(given.directory)}
    reply = operations.call_tool(service.for_model(given, given.carried), found, given.arguments, place)
    return for_a_model(service, given.session, reply)


def client(service: Service, body: bytes, name: str) -> Reply:
    """A tool, for MCP."""
    found, given = operations.find_tool(name), parse(ClientCall, body)
    memory = service.for_client(given.session, **given.place)
    return for_a_model(service, given.session, operations.call_tool(memory, found, given.arguments, given.any_place))


def for_a_model(service: Service, session: str | None, reply: operations.Reply) -> Reply:
    if session and reply.found is not None:
        service.activity.looked(session, "tool", reply.found)
    return {"text": reply.text}


def command(service: Service, body: bytes, name: str) -> Reply:
    if name not in COMMANDS:
        raise NotFound("This scrubjay has no such command. Run `scrubjay init`, and restart OpenCode.")
    typed = parse(Typed, body)
    return vars(COMMANDS[name](service.for_command(typed), typed))


def for_plugin(handler: Callable[..., Reply]) -> Callable[..., Reply]:
    """Each reply says whether capture is stuck, so that the plugin can tell the user, and whether it is to lend."""

    def serve(service: Service, body: bytes, **named: str) -> Reply:
        return {**handler(service, body, **named), "trouble": service.trouble, "borrows": service.borrows}

    return serve


ROUTES: dict[str, Callable[..., Reply]] = {
    "/api/memory/{name}": operate,
    "/api/context/inject": inject,
    "/plugin/v1/heartbeat": for_plugin(heartbeat),
    "/plugin/v1/sync": for_plugin(sync),
    "/plugin/v1/lend": for_plugin(lend),
    "/plugin/v1/known": known,
    "/plugin/v1/try-model": try_model,
    "/plugin/v1/recall": for_plugin(recall),
    "/plugin/v1/action": for_plugin(action),
    "/plugin/v1/command/{name}": for_plugin(command),
    "/plugin/v1/client/{name}": client,
    "/plugin/v1/compacting": for_plugin(compacting),
    "/plugin/v1/carry": for_plugin(carry),
    "/plugin/v1/tool/{name}": for_plugin(tool),
}
