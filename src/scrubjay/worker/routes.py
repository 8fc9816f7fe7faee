"""What each route does. The public ones are under /api. The plugin's are private, and versioned with it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from scrubjay import operations
from scrubjay.capture.opencode.database import Address
from scrubjay.operations.operation import Arguments, Name, parse
from scrubjay.service import Service

Reply = dict[str, Any]


class Inject(Arguments):
    session: Name
    prompt: str | None = None


class Heartbeat(BaseModel):
    directory: Path | None = None


class Prompt(Address):
    prompt: str
    carried: dict[str, str]


class Compaction(Address):
    summarised_to: str | None = None


class ToolCall(Address):
    arguments: dict[str, Any]


def operate(service: Service, body: bytes, name: str) -> Reply:
    return operations.find(name).call(service, body).data


def inject(service: Service, body: bytes) -> Reply:
    given = parse(Inject, body)
    memory = service.in_session(given.session)
    return vars(memory.briefing(**given.place) if given.prompt is None else memory.recall(given.prompt, **given.place))


def heartbeat(service: Service, body: bytes) -> Reply:
    if directory := parse(Heartbeat, body).directory:
        service.prepare(directory)
    return {"warnings": service.warnings()}


def sync(service: Service, _: bytes) -> Reply:
    service.wake()
    return {}


def recall(service: Service, body: bytes) -> Reply:
    given = parse(Prompt, body)
    return vars(service.for_prompt(given, given.prompt, given.carried))


def carry(service: Service, body: bytes) -> Reply:
    given = parse(Compaction, body)
    return vars(service.after_compaction(given, given.summarised_to))


def tool(service: Service, body: bytes, name: str) -> Reply:
    operation, given = operations.find(name, operations.TOOLS), parse(ToolCall, body)
    # Models send null, or an empty text, for an argument that they mean to leave out.
    arguments = {key: value for key, value in given.arguments.items() if value not in (None, "")}
    arguments.update(project=None, directory=str(given.directory))
    return {"text": operation.call(service.for_model(given), json.dumps(arguments)).text}


def for_plugin(handler: Callable[..., Reply]) -> Callable[..., Reply]:
    """Each reply says whether capture is stuck, so that the plugin can tell the user."""
    return lambda service, body, **named: {**handler(service, body, **named), "trouble": service.trouble}


ROUTES: dict[str, Callable[..., Reply]] = {
    "/api/memory/{name}": operate,
    "/api/context/inject": inject,
    "/plugin/v1/heartbeat": for_plugin(heartbeat),
    "/plugin/v1/sync": for_plugin(sync),
    "/plugin/v1/recall": for_plugin(recall),
    "/plugin/v1/carry": for_plugin(carry),
    "/plugin/v1/tool/{name}": for_plugin(tool),
}
