import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from scrubjay.repository.git import git

SCP_STYLE = re.compile(r"(?:[^/]*@)?([^/:@]{2,}):(?!//)(.*)")
HELPER = re.compile(r"^(?:[\w+.-]+::)+")


@dataclass(frozen=True)
class Checkout:
    """What a folder says about the project it belongs to."""

    top: Path
    """The top of this worktree; outside git, the folder itself."""
    path: Path
    """The same for every worktree of one clone."""
    git_dir: Path | None = None
    remote: str | None = None
    root: str | None = None
    chosen_name: str | None = None


def holds(folder: Path, commit: str) -> bool:
    return git(folder, "cat-file", "-e", commit) is not None


def nearest_git(folder: Path) -> Path | None:
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    # A repository of dotfiles would make one project of every plain folder that the user has.
    return None if top and top != folder and top == Path(os.path.expanduser("~")).resolve() else top  # noqa: PTH111


def inspect(folder: Path) -> Checkout:
    if (top := nearest_git(folder)) is None:
        return Checkout(folder, folder)
    found = git(top, "rev-parse", "--git-common-dir", "--is-shallow-repository")
    if found is None:
        return Checkout(top, top)
    common, shallow = found.rsplit("\n", 1)
    git_dir = (top / common).resolve()
    listed = git(top, "config", "--null", "--get-regexp", r"^(remote\..*\.url|scrubjay\.project)$") or ""
    config = dict(item.partition("\n")[::2] for item in listed.split("\0") if item)
    name = config.pop("scrubjay.project", "").strip()
    url = config.get("remote.origin.url") or next(iter(config.values()), "")
    # A shallow clone's first commit is only where the download stopped.
    roots = None if shallow == "true" else git(top, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    path = git_dir.parent if git_dir.name in (".git", ".bare") else git_dir
    return Checkout(top, path, git_dir, plain_remote(url, path), roots or None, name or None)


def plain_remote(url: str, base: Path) -> str | None:
    """The same for the SSH and HTTPS forms of one address, and free of credentials."""
    if not (url := HELPER.sub("", url)):
        return None
    if scp := SCP_STYLE.fullmatch(url):
        host, path = scp.groups()
    elif "://" in url and not url.startswith("file://"):
        # Cut by hand first: a password may hold characters that would end the host for a URL parser.
        try:
            parts = urlsplit("//" + url.partition("://")[2].rpartition("@")[2])
        except ValueError:
            return None
        host, path = parts.hostname or "", parts.path
    else:
        return str((base / url.removeprefix("file://")).resolve())
    return f"{host}/{path.strip('/')}".lower().removesuffix(".git")
