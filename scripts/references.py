"""Write the parts of the docs that come from the code. Each follows a `<!-- references.py: NAME -->`."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scrubjay.cli.commands import GROUPS, Option
from scrubjay.operations import ALIASES, CORE, OPERATIONS
from scrubjay.operations.aliases import TABLE
from scrubjay.operations.operation import Arguments, Operation, lean
from scrubjay.record import OTHER_NAMES
from scrubjay.settings import KEYS, Settings
from scrubjay.settings.aliases import ALIASES as OTHER_KEYS
from scrubjay.settings.meanings import MEANINGS
from scrubjay.worker.app import PUBLIC, STATUSES

DOCS = Path(__file__).resolve().parents[1] / "docs"
PART = re.compile(r"(<!-- references\.py: (\w+) -->\n).*?(?=<!-- end -->)", re.DOTALL)


def table(headings: str, rows: Iterable[Iterable[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in [headings.split(","), *rows]]
    return "\n".join([lines[0], "|---" * len(headings.split(",")) + "|", *lines[1:], ""])


def row(name: str, field: dict[str, Any], whole: dict[str, Any]) -> str:
    shown, required = lean(field, whole), name in whole.get("required", ())
    kind = ", ".join(f"`{each}`" for each in shown.get("enum", ())) or shown["type"].replace("array", "list")
    default = (
        "required" if required else "" if field.get("default") in (None, []) else f"`{json.dumps(field['default'])}`"
    )
    return f"| `{name}` | {kind} | {default} | {shown.get('description', '')} |"


def section(operation: Operation[Any]) -> str:
    schema = operation.arguments.model_json_schema()
    fields = {name: field for name, field in schema["properties"].items() if name not in Arguments.model_fields}
    rows = [row(name, field, schema) for name, field in fields.items()]
    tool = " A core tool." if operation.name in CORE else " A tool." if operation.for_model else " Not for a model."
    tool += "".join(f" Only a person may give `{name}`." for name in operation.personal)
    table = ["| Argument | Type | Default | Notes |", "|---|---|---|---|", *rows, ""] if rows else []
    return "\n".join(
        [f"## {operation.name}", "", operation.description + tool, "", *table, f"Reply: `{operation.reply}`", ""]
    )


def aliases() -> str:
    rows = []
    for name, alias in ALIASES.items():
        target = OPERATIONS[TABLE[name][0]]
        needed, usual = (set(each.schema().get("required", ())) for each in (alias, target))
        changes = [f"`{argument}` is `{value}`" for argument, value in alias.fixed.items()]
        changes += [f"needs `{argument}`" for argument in sorted(needed - usual)]
        changes += [f"`{argument}` is optional" for argument in sorted(usual - needed)]
        rows.append(f"| `{name}` | `{target.name}` | {'; '.join(changes)} |")
    names = "; ".join(
        f"{' or '.join(f'`{each}`' for each in others)} for `{name}`" for name, others in OTHER_NAMES.items()
    )
    ending = f"Arguments have other names too: {names}."
    return "\n".join(["## Aliases", "", "| Name | Operation | Difference |", "|---|---|---|", *rows, "", ending, ""])


def operations() -> str:
    return "\n".join([*map(section, OPERATIONS.values()), aliases()])


def settings() -> str:
    defaults = Settings().model_dump(mode="json", by_alias=True)
    keys = sorted(KEYS, key=[*MEANINGS].index)
    return table("Key,Default,Meaning", [(f"`{key}`", f"`{json.dumps(defaults[key])}`", MEANINGS[key]) for key in keys])


def other_keys() -> str:
    return table("Key,Effect", [(f"`{key}`", alias.note) for key, alias in OTHER_KEYS.items() if alias.setting])


def unused_keys() -> str:
    keys = defaultdict[str, list[str]](list)
    for key, alias in OTHER_KEYS.items():
        keys[alias.note] += [] if alias.setting else [f"`{key}`"]
    return table("Key,Note", [(", ".join(names), note) for note, names in keys.items() if names])


def commands() -> str:
    parts = []
    for heading, group in GROUPS.items():
        parts.append(f"## {heading}\n")
        for name, command in group.items():
            options = table("Argument,What it is", map(option, command.options)) if command.options else ""
            parts += [f"### {name}\n", f"{command.run.__doc__}\n", *filter(None, [options])]
    return "\n".join(parts)


def option(given: Option) -> tuple[str, str]:
    names, details = given
    help = details["help"] % {**details, "choices": ", ".join(details.get("choices", ()))}
    if not names[0].startswith("-"):
        form = {"?": "[{}]", "*": "[{} ...]", "+": "{} ..."}.get(details.get("nargs", ""), "{}")
        return f"`{form.format(names[0].upper())}`", help
    value = "" if details.get("action") == "store_true" else " " + details.get("metavar", names[-1].strip("-").upper())
    return ", ".join(f"`{name}{value}`" for name in names), help


def routes() -> str:
    return table("Route,What it does", [(f"`{method} {path}`", what) for path, (method, what) in PUBLIC.items()])


def errors() -> str:
    rows = [(str(status), f"`{error.code}`") for error, status in STATUSES.items()]
    return table("Status,Code", [*rows, ("409", "Any other, such as `bad_settings`")])


PARTS = {each.__name__: each for each in (operations, settings, other_keys, unused_keys, commands, routes, errors)}


def current(page: str) -> str:
    return PART.sub(lambda found: found[1] + PARTS[found[2]](), page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(current(path.read_text("utf-8")), "utf-8", newline="\n")
