"""What is activated is kept in files, which the plugin reads as OpenCode starts, with or without a worker."""

import json
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock

from scrubjay.capture.guards import where, written
from scrubjay.errors import StoreFailed
from scrubjay.home import Home, write_atomically
from scrubjay.record import Record
from scrubjay.registry import servers
from scrubjay.store import Store


def publish(store: Store, home: Home) -> None:
    """Quick when nothing has changed. It goes round again if another process wrote between."""
    try:
        while written(home.activated) != listing(store, home) or home.skills.exists() != home.activated.exists():
            with FileLock(home.activated.with_suffix(".lock"), mode=0o600):
                write(store, home)
    except OSError as error:
        raise StoreFailed(
            f"Cannot write {error.filename}: {error.strerror}. Until it can be, skills and servers stay as they were."
        ) from error


def listing(store: Store, home: Home) -> str:
    with store.whole.snapshot():
        entries = [offered(each, home) | where(store, each) for each in store.registry.activated()]
        return json.dumps({"stamp": store.registry.stamp(), "entries": entries}) if entries else ""


def offered(record: Record, home: Home) -> dict[str, Any]:
    if record.kind == "server":
        return {"name": record.name, "server": servers.config_of(record.data)}
    return {"name": record.name, "description": record.title, "skill": str(folder_of(record, home) / "SKILL.md")}


def folder_of(skill: Record, home: Home) -> Path:
    """It must bear the skill's name, which two projects may both use."""
    return home.skills / skill.id / (skill.name or "")


def write(store: Store, home: Home) -> None:
    from scrubjay.registry.skills import MAIN, is_inside

    text = listing(store, home)
    if home.skills.exists():
        shutil.rmtree(home.skills)
    if not text:
        home.activated.unlink(missing_ok=True)
        return
    home.skills.mkdir(0o700)
    for skill in (each for each in store.registry.activated() if each.kind == "skill"):
        files = {each.name or "": each.text for each in store.registry.files(skill.id)} | {MAIN: f"{skill.text}\n"}
        # Again, since an import may have brought any name.
        for path in filter(is_inside, (f"{skill.name}/{name}" for name in files)):
            write_file(home.skills, Path(skill.id, path), files[path.removeprefix(f"{skill.name}/")])
    write_atomically(home.activated, text)


def write_file(top: Path, path: Path, text: str) -> None:
    for folder in reversed(path.parents):
        (top / folder).mkdir(0o700, exist_ok=True)
    (top / path).touch(0o700 if text.startswith("#!") else 0o600)
    (top / path).write_bytes(text.encode())
