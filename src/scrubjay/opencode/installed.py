"""The plugin as it is on disk: which files there are ours, and taking them away again."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scrubjay.errors import StoreFailed
from scrubjay.home import Home
from scrubjay.opencode import plugin_entry

# In the first line of every script that we write. A file without it may be the user's own, whatever its name.
MARK = "Written by `scrubjay init`"


def parts_folder() -> Path:
    """OpenCode takes each script at the top of its plugin folder for a plugin, so the parts go one level down."""
    return plugin_entry().with_suffix("")


def generated_file() -> Path:
    return parts_folder() / "generated.json"


@dataclass(frozen=True)
class Installed:
    """As generated.json has it."""

    version: str
    home: Path
    python: str
    parts: tuple[str, ...]
    folders_made: int
    """How many did not exist before, counting up from that of the parts."""

    @classmethod
    def read(cls) -> "Installed | None":
        with suppress(OSError, ValueError, OverflowError, LookupError, TypeError):
            found = json.loads(generated_file().read_bytes())
            parts, made = tuple(map(str, found["parts"])), int(found["foldersMade"])
            return cls(str(found["version"]), Path(found["home"]), str(found["python"]), parts, made)
        return None

    def belongs_to(self, home: Home) -> bool:
        with suppress(OSError):
            return self.home == home.path or self.home.samefile(home.path)
        return False


def is_marked(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return MARK.encode() in file.readline(200)
    return False


def marked_scripts() -> list[Path]:
    return [path for path in (plugin_entry(), *sorted(parts_folder().glob("*.js"))) if is_marked(path)]


def folders_made() -> list[Path]:
    """Innermost first."""
    count = installed.folders_made if (installed := Installed.read()) else int(bool(marked_scripts()))
    return list(generated_file().parents[:count])


def remove_plugin() -> bool:
    """Whether there was any of it. generated.json goes first: without it, a plugin that is loaded does nothing."""
    scripts = marked_scripts()
    ours = [generated_file(), *scripts] if scripts or Installed.read() else []
    try:
        for path in ours:
            with suppress(FileNotFoundError, NotADirectoryError):
                path.unlink()
    except OSError as error:
        raise StoreFailed(f"Cannot remove {error.filename}: {error.strerror}. Check its permissions.") from error
    return bool(ours)
