import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from scrubjay.cli.asking import confirmed
from scrubjay.cli.local import for_a_person
from scrubjay.cli.setup import chosen_site
from scrubjay.errors import ScrubjayError
from scrubjay.home import Home
from scrubjay.opencode import Site


def uninstall(yes: bool, purge: bool, for_project: bool) -> None:
    """Remove the OpenCode plugin and stop the worker. Your memory is kept."""
    from scrubjay.opencode.installed import Installed, folders_made, known_sites
    from scrubjay.worker import lifecycle

    home = Home()
    if purge:
        for_a_person("delete the memory")
    if for_project and purge:
        raise ScrubjayError("--purge deletes the memory of every project. Give it without --project.")
    if purge and not yes and not confirmed(f"Delete all memory in {home.path}, backups too, for good?", default=False):
        raise ScrubjayError("Nothing was removed. To go ahead without being asked, add --yes.")
    chosen = [chosen_site(True)] if for_project else known_sites(home)
    folders, installed = [folder for site in chosen for folder in folders_made(site)], Installed.read(chosen[0])
    # The plugin goes first, or an open OpenCode would start the worker again.
    if not [site for site in chosen if remove_from(site, for_project)]:
        print(f"The plugin is not installed{' in this repository' * for_project}.")
    if not for_project:
        if lifecycle.stop(home) | bool(installed and lifecycle.stop(Home(installed.home))):
            print("Stopped the worker.")
        if purge:
            delete_memory(home)
        elif home.database.exists():
            print(f"Your memory is kept in {home.path}. To delete it, run `scrubjay uninstall --purge`.")
        if installed and installed.home.exists() and not installed.belongs_to(home):
            print(f"The plugin was installed for another memory, which is kept: {installed.home}")
        print("What remains, and how to remove it:", *remains(home), sep="\n  ")
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def remove_from(site: Site, is_named: bool) -> bool:
    from scrubjay.opencode import badge
    from scrubjay.opencode.installed import remove_plugin
    from scrubjay.repository.git import git

    is_shared = bool(site.top and not is_named and git(site.top, "ls-files", "--", str(site.entry)))
    if was_there := remove_plugin(site, keep_entry=is_shared):
        print(f"Removed the plugin from {site.folder}" + (", but for what is committed." if is_shared else "."))
    if is_shared:
        return was_there
    try:
        badge.remove_badge(site)
    except (OSError, ValueError):
        print(f"Could not take {badge.LINE} out of {badge.config_of(site)}. Remove it yourself.")
    if (backup := badge.backup_of(badge.config_of(site))).exists():
        print(f"Left {backup}, since the file has changed since that copy.")
    for path in filter(os.path.lexists, [site.entry, *sorted(site.parts.glob("*"))]):
        print(f"Left {path}, which is not as scrubjay wrote it.")
    return was_there


def delete_memory(home: Home) -> None:
    owned = home.owned()
    for path in owned:
        delete(path)
    print(f"Deleted your memory in {home.path}." if owned else f"There is no memory in {home.path}.")
    ignore = home.path / ".gitignore"
    if left := sorted(path.name for path in home.path.glob("*") if path != ignore):
        # The .gitignore stays with them, since a key may be among them.
        print(f"Left there, since scrubjay did not write them: {', '.join(left)}")
        return
    with suppress(OSError):
        if ignore.read_bytes() == b"*\n":
            ignore.unlink()
        home.path.rmdir()


def delete(path: Path) -> None:
    if path.is_symlink():
        print(f"{path} was a link. What it led to is kept: {os.path.realpath(path)}")
        path.unlink()
    elif path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remains(home: Home) -> list[str]:
    prefix = Path(sys.prefix)
    if prefix.parts[-2:] == ("scrubjay", "venv"):
        program = f"delete {prefix.parent}, and the `scrubjay` command in {Path.home() / '.local/bin'}"
    else:
        program = f"run `{sys.executable} -m pip uninstall scrubjay`, or the like for pipx or uv"
    return [
        f"the program: {program}",
        *(f"an embedding model, unless other programs use it: delete {folder}" for folder in cached_models(home)),
        "the secret scanner's rules: delete kingfisher/rule-cache in your cache folder",
    ]


def cached_models(home: Home) -> list[Path]:
    from scrubjay.embedding import model_files
    from scrubjay.settings import DEFAULT_MODEL, SettingsFile

    names, folders = {DEFAULT_MODEL}, []
    with suppress(ScrubjayError):
        names.add(SettingsFile(home.settings).load(os.environ).embedding_model)
    for name in filter(model_files.HUB_NAME.fullmatch, sorted(names)):
        with suppress(ScrubjayError):
            folders.append(model_files.find(name).folder.parents[1])
    return folders
