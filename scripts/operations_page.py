"""Write docs/operations.md from the table of operations."""

import json
from pathlib import Path
from typing import Any

from scrubjay.operations import OPERATIONS
from scrubjay.operations.operation import Arguments, Operation, lean

PAGE = Path(__file__).resolve().parents[1] / "docs" / "operations.md"
INTRODUCTION = """\
# Operations

<!-- Written by scripts/operations_page.py. -->

Each is at `POST /api/memory/NAME`, and is a method of `Memory`. Name the project with `project`, or with `directory`,
the absolute path of any folder in it. Ids need neither. A model's tools always work in its session's project.
"""


def row(name: str, field: dict[str, Any], required: bool) -> str:
    shown = lean(field)
    kind = ", ".join(f"`{each}`" for each in shown.get("enum", ())) or shown["type"].replace("array", "list")
    default = (
        "required" if required else "" if field.get("default") in (None, []) else f"`{json.dumps(field['default'])}`"
    )
    return f"| `{name}` | {kind} | {default} | {shown.get('description', '')} |"


def section(operation: Operation[Any]) -> str:
    schema = operation.arguments.model_json_schema()
    fields = {name: field for name, field in schema["properties"].items() if name not in Arguments.model_fields}
    rows = [row(name, field, name in schema.get("required", ())) for name, field in fields.items()]
    tool = f" The model has it as `memory_{operation.name}`." if operation.for_model else ""
    table = ["| Argument | Type | Default | Notes |", "|---|---|---|---|", *rows, ""] if rows else []
    return "\n".join(
        [f"## {operation.name}", "", operation.description + tool, "", *table, f"Reply: `{operation.reply}`", ""]
    )


def page() -> str:
    return "\n".join([INTRODUCTION, *map(section, OPERATIONS.values())])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
