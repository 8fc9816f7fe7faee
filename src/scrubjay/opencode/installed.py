"""The plugin as it is on disk: where it is, which files there are ours, and taking them away again."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scrubjay.errors import StoreFailed
from scrubjay.home import Home, opencode_config, write_atomically
from scrubjay.opencode import Site

# At the top of every file that we write. One without it may be the user's own, whatever its name.
MARK = "Written by `scrubjay init`"
SKILL = "agent-memory/SKILL.md"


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
    def read(cls, site: Site) -> "Installed | None":
        with suppress(OSError, ValueError, OverflowError, LookupError, TypeError):
            found = json.loads(site.generated.read_bytes())
            parts, made = tuple(map(str, found["parts"])), int(found["foldersMade"])
            return cls(str(found["version"]), Path(found["home"]), str(found["python"]), parts, made)
        return None

    def belongs_to(self, home: Home) -> bool:
        with suppress(OSError):
            return self.home == home.path or self.home.samefile(home.path)
        return False


def sites(home: Home) -> list[Site]:
    """Where it is installed, even in part."""
    return [site for site in known_sites(home) if Installed.read(site) or own_files(site)]


def own_files(site: Site) -> list[Path]:
    """Those of this machine. A repository's entry may have come with the repository."""
    return [path for path in marked_files(site) if not (site.top and path == site.entry)]


def known_sites(home: Home) -> list[Site]:
    """This shell's comes first."""
    return list(dict.fromkeys([Site(), Site(opencode_config().absolute()), *registered(home)]))


def registered(home: Home) -> list[Site]:
    with suppress(OSError, ValueError, TypeError):
        return [Site(Path(folder), Path(top) if top else None) for folder, top in json.loads(home.sites.read_bytes())]
    return []


def register(home: Home, site: Site) -> None:
    """So that an upgrade, `doctor` and `uninstall` find it, if it is not in the usual place."""
    if site not in (Site(opencode_config().absolute()), *(known := registered(home))):
        home.create()
        write_atomically(home.sites, json.dumps([(each.folder, each.top) for each in (*known, site)], default=str))


def is_marked(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return MARK.encode() in file.read(100)
    return False


def marked_files(site: Site) -> list[Path]:
    parts = [*sorted(site.parts.glob("*.js")), site.parts / SKILL, site.parts / ".gitignore"]
    return [path for path in (site.entry, *parts) if is_marked(path)]


def folders_made(site: Site) -> list[Path]:
    """Innermost first."""
    count = installed.folders_made if (installed := Installed.read(site)) else int(bool(marked_files(site)))
    return list(site.generated.parents[:count])


def remove_plugin(site: Site, keep_entry: bool) -> bool:
    """Whether there was any of it. generated.json goes first: without it, a plugin that is loaded does nothing."""
    marked = own_files(site) if keep_entry else marked_files(site)
    ours = [site.generated, *marked] if marked or Installed.read(site) else []
    try:
        for path in ours:
            with suppress(FileNotFoundError, NotADirectoryError):
                path.unlink()
    except OSError as error:
        raise StoreFailed(f"Cannot remove {error.filename}: {error.strerror}. Check its permissions.") from error
    if site.parts / SKILL in marked:
        with suppress(OSError):
            (site.parts / SKILL).parent.rmdir()
    return bool(ours)
