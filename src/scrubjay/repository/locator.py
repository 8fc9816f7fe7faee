import os
import threading
from dataclasses import dataclass
from pathlib import Path

from scrubjay.privacy import well_formed
from scrubjay.repository.checkout import Checkout, holds, inspect, nearest_git
from scrubjay.store import Alias, Project, Store

MAX_FOLDERS = 1000


@dataclass(frozen=True)
class Place:
    project: Project
    top: Path | None = None

    def relative(self, file: str, folder: Path | None = None) -> str:
        """A file's name as git would give it, so that it means the same in every worktree."""
        if self.top is None:
            return file
        # Path.resolve raises on a loop of links.
        path = Path(os.path.realpath((folder or self.top) / well_formed(file)))
        return (path.relative_to(self.top) if path.is_relative_to(self.top) else path).as_posix()


class Locator:
    """Finds a folder's project. A project is a repository, wherever it is checked out and whatever it is called."""

    def __init__(self, store: Store) -> None:
        self._projects = store.projects
        self._lock, self._epoch = threading.Lock(), 0
        self._known: dict[Path, tuple[object, Checkout, Project]] = {}

    def locate(self, folder: Path, chosen_name: str | None = None) -> Place:
        folder = folder.resolve()
        if name := well_formed(chosen_name or "").strip():
            return Place(self._projects.chosen(name), nearest_git(folder) or folder)
        with self._lock:
            if (epoch := self._projects.epoch()) != self._epoch:
                self._known, self._epoch = {}, epoch
            stamped, checkout, project = self._known.get(folder) or self._look(folder)
            # A worktree may be removed before its last turn has been captured.
            if folder.exists() and stamped != stamp(folder, checkout):
                _, checkout, project = self._look(folder)
        return Place(project, checkout.top)

    def _look(self, folder: Path) -> tuple[object, Checkout, Project]:
        checkout = inspect(folder)
        name = checkout.chosen_name
        project = self._projects.chosen(well_formed(name)) if name else self._identify(checkout)
        if len(self._known) >= MAX_FOLDERS:
            self._known.clear()
        self._known[folder] = stamp(folder, checkout), checkout, project
        return self._known[folder]

    def _identify(self, checkout: Checkout) -> Project:
        path, remote, root = well_formed(str(checkout.path)), checkout.remote, checkout.root
        remote = remote and well_formed(remote)
        aliases = self._projects.aliases(path, remote, root)
        alias = (
            next((each for each in aliases if each.path == path and is_still_there(each, checkout)), None)
            or next((each for each in aliases if remote and each.remote == remote), None)
            or next((each for each in aliases if root and each.root == root and has_moved(each, checkout)), None)
        )
        if alias is None:
            return self._projects.start(name_for(checkout), path, remote, root)
        # A remote that was removed is forgotten, or the next clone of a template would join this project.
        current = (path, remote if checkout.git_dir else alias.remote, root or alias.root)
        if current != (alias.path, alias.remote, alias.root):
            # So is a folder that was left, or the next copy of a template would seem to have moved from it.
            left = [each.path for each in aliases if each.project == alias.project and is_vacated(each)]
            self._projects.attach(alias.project, *current, left)
        return alias.project


def is_still_there(alias: Alias, checkout: Checkout) -> bool:
    """False if another repository has since been put at the same path."""
    if checkout.git_dir is None or (alias.remote and alias.remote == checkout.remote):
        return True
    if alias.root is None:
        return not (alias.remote and checkout.remote)
    return alias.root == checkout.root or holds(checkout.top, alias.root)


def has_moved(alias: Alias, checkout: Checkout) -> bool:
    """Projects made from one template share a root commit too, but they stand side by side or have two remotes."""
    if checkout.remote == alias.path or alias.remote == str(checkout.path):
        return True
    return not (alias.remote and checkout.remote) and is_vacated(alias)


def is_vacated(alias: Alias) -> bool:
    folder = Path(alias.path)
    return not folder.exists() or (alias.root is not None and not holds(folder, alias.root))


def name_for(checkout: Checkout) -> str:
    return well_formed(checkout.path.name.removesuffix(".git")) or "root"


def stamp(folder: Path, checkout: Checkout) -> object:
    """Changes when git has to be asked again, which takes too long to do for every prompt."""
    if checkout.git_dir is None:
        return nearest_git(folder)
    watched = ["config", "shallow"] if checkout.root else ["config", "shallow", "logs/HEAD"]
    files = [checkout.git_dir / name for name in watched]
    return nearest_git(folder), [(stat.st_ino, stat.st_mtime_ns) for stat in (f.stat() for f in files if f.exists())]
