import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from scrubjay import system
from scrubjay.errors import StoreFailed

BACKUPS, DAMAGED = "scrubjay-backups", "scrubjay-damaged"


def opencode_config() -> Path:
    # OpenCode follows the XDG layout on macOS and Windows too.
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"


def opencode_folder() -> Path:
    """Where both versions look for the user's plugins. In OpenCode 2 the variable takes the usual folder's place."""
    return Path(os.environ.get("OPENCODE_CONFIG_DIR") or opencode_config()).absolute()


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Readers see the old file or the new one, never a part, even after a power cut. It is the owner's alone."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".tmp")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)


def rewrite(path: Path, text: str) -> None:
    """For a file of the user's: through a link, and with the mode that it had."""
    target = path.resolve()
    mode = target.stat().st_mode if target.exists() else 0o600
    write_atomically(target, text)
    target.chmod(mode)


class Home:
    """The folder that holds all that scrubjay keeps. Other tools may keep files there too."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get("SCRUBJAY_HOME") or opencode_config() / "memory"
        self.path = Path(chosen).expanduser().absolute()
        self.database = self.path / "scrubjay.db"
        self.settings = self.path / "settings.json"
        self.embedding_key = self.path / "embedding.key"
        self.markers = self.path / "markers"
        self.worker = self.path / "worker.json"
        self.lock = self.path / "scrubjay-worker.lock"
        self.pid = self.path / "scrubjay-worker.pid"
        self.log = self.path / "scrubjay-worker.log"
        self.off = self.path / "scrubjay-off.json"
        self.policy = self.path / "scrubjay-policy.json"
        self.guards = self.path / "scrubjay-guards.json"
        self.activated = self.path / "scrubjay-activated.json"
        self.skills = self.path / "scrubjay-skills"
        self.sites = self.path / "scrubjay-sites.json"
        self.mcp_key = self.path / "scrubjay-mcp.key"
        self.model_lock = self.path / "scrubjay-model.lock"
        self.sync_lock = self.path / "scrubjay-sync.lock"
        self.hub_key = self.path / "hub.key"
        # It may be a team's, so it is not among what `uninstall --purge` deletes.
        self.hub_database = self.path / "scrubjay-hub.db"
        self.warned = self.path / "scrubjay-warned"

    def key_of(self, provider: str) -> Path:
        """One for each, so that a change of aiProvider never sends a key to another."""
        return self.path / f"{provider}.key"

    def owned(self) -> list[Path]:
        """The files and folders that scrubjay wrote here. The user wrote the settings and the keys."""
        named = [self.markers, self.worker, self.lock, self.pid, self.log, self.path / BACKUPS, self.path / DAMAGED]
        named += [self.policy, self.guards, self.sites, self.mcp_key, self.warned, self.model_lock]
        named += [self.activated, self.activated.with_suffix(".lock"), self.skills, self.sync_lock]
        found = [path for name in (self.database.name, self.off.name) for path in self.path.glob(f"{name}*")]
        return [path for path in named if path.exists()] + found

    def remoteness(self) -> str | None:
        if not system.is_remote(self.path):
            return None
        return f"{self.path} is on a network disk, where the database can be damaged. Set SCRUBJAY_HOME to a local one."

    def create(self) -> None:
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            if system.open_to_others(self.path) and not self.database.exists():
                self.path.chmod(0o700)
            self.markers.mkdir(0o700, exist_ok=True)
            # Many people keep their config folder in a public dotfiles repository.
            if not (ignore := self.path / ".gitignore").exists():
                write_atomically(ignore, "*\n")
        except OSError as error:
            raise StoreFailed(
                f"Cannot set up {self.path}: {error.strerror}. Set SCRUBJAY_HOME to a folder that you can write to."
            ) from error
