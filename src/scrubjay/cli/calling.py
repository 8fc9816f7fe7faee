"""Any operation, through the worker."""

import json
from pathlib import Path
from typing import Any

from scrubjay.cli.asking import piped
from scrubjay.cli.output import Cell, line, print_json, table
from scrubjay.errors import BadInput
from scrubjay.home import Home


def ask(operation: str, project: str | None = None, everywhere: bool = False, /, **arguments: Any) -> Any:
    from scrubjay.worker import lifecycle

    if everywhere and project is not None:
        raise BadInput("Give --project or --all, not both.")
    place = {} if everywhere else {"project": project} if project is not None else {"directory": str(Path.cwd())}
    return lifecycle.start(Home()).post(f"/api/memory/{operation}", {**place, **arguments})


def look(operation: str, project: str | None = None, everywhere: bool = False, /, **arguments: Any) -> Any:
    """Only in a project that exists, since a mistyped name would seem to be an empty one."""
    from scrubjay.worker import lifecycle

    if project is not None and not everywhere:
        lifecycle.start(Home()).post("/plugin/v1/known", {"project": project})
    return ask(operation, project, everywhere, **arguments)


def call(
    name: str | None, arguments: list[str], describe: bool, project: str | None, everywhere: bool, as_json: bool
) -> None:
    """Call any operation, and print its reply as JSON. With no name, list them."""
    from scrubjay.operations import OPERATIONS, find

    if name is None:
        table(
            ["Operation", "What it does"], [(Cell(each, "cyan"), OPERATIONS[each].description) for each in OPERATIONS]
        )
        return
    operation = find(name.replace("-", "_"))
    schema = operation.schema(for_a_person=True)
    if describe and as_json:
        print_json(schema)
        return
    if describe:
        line(f"{operation.description}\nIt replies {operation.reply}\n")
        table(["Argument", "Type", ""], [described(each, schema) for each in schema["properties"]])
        return
    given: dict[str, Any] = {}
    for each in arguments:
        given |= read(each, schema["properties"], given)
    if (is_placed := not {"project", "directory"}.isdisjoint(given)) and project is not None:
        raise BadInput("The project is named twice. Leave out --project.")
    print_json(ask(operation.name, project, everywhere or is_placed, **given))


def described(name: str, schema: dict[str, Any]) -> tuple[Cell, str, str]:
    part = schema["properties"][name]
    notes = ["Needed." * (name in schema.get("required", ())), part.get("description"), ", ".join(part.get("enum", ()))]
    return Cell(name, "cyan"), part.get("type", "any"), " ".join(filter(None, notes))


def read(argument: str, properties: dict[str, Any], so_far: dict[str, Any]) -> dict[str, Any]:
    """A text stays a text, even one that looks like a number. A list is JSON, or one item at a time."""
    if argument == "-" or argument.lstrip().startswith("{"):
        if not isinstance(whole := parsed(piped() if argument == "-" else argument, "The arguments"), dict):
            raise BadInput('The arguments should be one JSON object, such as {"query": "release branch"}.')
        return whole
    name, equals, value = argument.partition("=")
    if not equals:
        raise BadInput(f"{argument[:40]!r} is not an argument. Give NAME=VALUE, a JSON object, or - to read one.")
    kind = properties.get(name, {"type": "string"}).get("type")
    if kind == "array" and not value.lstrip().startswith("["):
        is_text = properties[name]["items"].get("type") == "string"
        return {name: [*so_far.get(name, []), value if is_text else parsed(value, f"`{name}`")]}
    return {name: value if kind in ("string", "integer", "number", "boolean") else parsed(value, f"`{name}`")}


def parsed(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{what} should be JSON: {error}. `--describe` lists the arguments.") from error
