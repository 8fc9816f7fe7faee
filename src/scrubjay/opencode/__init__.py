from dataclasses import dataclass, field
from pathlib import Path

from scrubjay.home import opencode_folder


@dataclass(frozen=True)
class Site:
    """A config folder that OpenCode loads plugins from: the user's own, or a repository's."""

    folder: Path = field(default_factory=opencode_folder)
    top: Path | None = None
    """The repository, unless it is for all."""

    @classmethod
    def of(cls, top: Path) -> "Site":
        return cls(top / ".opencode", top)

    @property
    def init(self) -> str:
        """How to install there, for a message."""
        return f"`scrubjay init --project` in {self.top}" if self.top else "`scrubjay init`"

    @property
    def entry(self) -> Path:
        return self.folder / "plugins" / "scrubjay.js"

    @property
    def parts(self) -> Path:
        """OpenCode takes each script at the top of its plugin folder for a plugin, so the parts go one level down."""
        return self.entry.with_suffix("")

    @property
    def generated(self) -> Path:
        return self.parts / "generated.json"
