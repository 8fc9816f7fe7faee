"""Which tools a model is offered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from scrubjay.errors import BadInput, NotFound
from scrubjay.operations import CORE, TOOLS, find_tool
from scrubjay.operations.operation import Operation

GROUPS = {"core": CORE, "full": tuple(name for name in TOOLS if name != "more")}


@dataclass(frozen=True)
class Profile:
    tools: dict[str, Operation[Any]]
    faults: list[str]
    """One for each name that is no tool. The others are still offered."""

    @classmethod
    def of(cls, names: Sequence[str]) -> "Profile":
        tools, faults = {}, []
        for name in (name for group in names for name in GROUPS.get(group.lower(), [group])):
            try:
                tools[find_tool(name).name] = find_tool(name)
            except NotFound as error:
                faults.append(f"toolProfile: {error}")
        return cls(tools, faults)

    @classmethod
    def asked(cls, names: str) -> "Profile":
        """For one that was typed just now, so that a slip can be corrected at once."""
        if (profile := cls.of(names.replace(",", " ").split())).faults:
            raise BadInput(f"{profile.faults[0]} Or use core or full.")
        return profile

    def find(self, name: str) -> Operation[Any]:
        if (tool := find_tool(name)).name in self.tools or "more" in self.tools:
            return tool
        raise NotFound(f"{tool.name!r} is not in this profile. Use one of: {', '.join(self.tools)}.")

    def schemas(self) -> Iterator[tuple[Operation[Any], dict[str, Any]]]:
        """Where `more` can describe a tool in full, its rarer arguments are left out. They still work."""
        return ((tool, tool.schema(brief="more" in self.tools)) for tool in self.tools.values())
