"""Each operation is declared once. Routes, tools and the reference page all come from this table."""

from typing import Any

from scrubjay.errors import NotFound
from scrubjay.operations import finding, projects, records
from scrubjay.operations.operation import Operation

OPERATIONS = {operation.name: operation for operation in (*finding.TABLE, *records.TABLE, *projects.TABLE)}
TOOLS = {name: operation for name, operation in OPERATIONS.items() if operation.for_model}


def find(name: str, among: dict[str, Operation[Any]] = OPERATIONS) -> Operation[Any]:
    if name not in among:
        raise NotFound(f"There is no operation {name[:40]!r}. Use one of: {', '.join(among)}.")
    return among[name]
