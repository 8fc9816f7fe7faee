"""Write docs/operations.md from the table of operations."""

import json
from pathlib import Path
from typing import Any

from scrubjay.operations import ALIASES, CORE, OPERATIONS
from scrubjay.operations.aliases import TABLE
from scrubjay.operations.operation import OTHER_NAMES, Arguments, Operation, lean

PAGE = Path(__file__).resolve().parents[1] / "docs" / "operations.md"
INTRODUCTION = """\
# Operations

<!-- Written by scripts/operations_page.py. -->

Each is at `POST /api/memory/NAME`, and but for `more` is a method of `Memory`. Name the project with `project`, or with
`directory`, the absolute path of any folder in it. Ids need neither. A model has its [tools](editor.md#tools) as
`memory_NAME` in OpenCode, and as `NAME` over MCP.
"""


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


def page() -> str:
    return "\n".join([INTRODUCTION, *map(section, OPERATIONS.values()), aliases()])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
