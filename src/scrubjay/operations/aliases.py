"""Tools that people know from other memory plugins. Each is one of ours under another name."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from scrubjay.operations.finding import Search
from scrubjay.operations.operation import Operation
from scrubjay.operations.records import Save

WRITE_GATE = "durable, checked, not secret and not already plain from the code"


def passed(confirmed: bool) -> bool:
    if not confirmed:
        raise ValueError(f"should be true. Save only what is {WRITE_GATE}")
    return confirmed


class GatedSave(Save):
    write_gate_confirmed: Annotated[bool, AfterValidator(passed)] = Field(
        exclude=True, description=f"True if it is {WRITE_GATE}."
    )


class Listing(Search):
    query: str = Field("", description="With none, the newest.")


# The operation, and what differs.
TABLE: dict[str, tuple[str, dict[str, Any]]] = {
    "get_observations": ("get", {}),
    "save_memory": ("save", {}),
    "remember": ("save", {}),
    "memory": ("save", {"arguments": GatedSave, "common": None}),
    "save_global": ("save", {"fixed": {"scope": "user"}, "description": "Keep a durable note for every project."}),
    "recall": ("search", {}),
    "decisions": ("search", {"arguments": Listing, "fixed": {"kind": "decision"}, "description": "Find decisions."}),
    "changes": ("search", {"arguments": Listing, "fixed": {"kind": "change"}, "description": "Find notes on changes."}),
    "checkpoint": ("save_batch", {}),
    "delete": ("forget", {}),
    "delete_by_source": ("forget_source", {}),
    "kg_add": ("fact_add", {}),
    "kg_query": ("fact_query", {}),
    "whoAmI": ("whoami", {}),
    "listProjects": ("projects", {}),
}


def aliases_of(operations: dict[str, Operation[Any]]) -> dict[str, Operation[Any]]:
    return {name: replace(operations[of], name=name, **changes) for name, (of, changes) in TABLE.items()}
