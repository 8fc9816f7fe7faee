import json
import os
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from scrubjay import fence, release
from scrubjay.capture import verdict
from scrubjay.errors import StoreFailed
from scrubjay.home import Home, write_atomically
from scrubjay.opencode import Site
from scrubjay.opencode.installed import MARK, SKILL, Installed, folders_made, is_marked, marked_files, register, sites
from scrubjay.opencode.policy import POLICY_VARIABLES, policy_of
from scrubjay.settings import WINDOW_VARIABLES, Settings
from scrubjay.version import __version__

# With the version in it, the entry changes at each upgrade, and OpenCode 2 reloads once all else is in place.
SIGNED = f"{MARK} ({__version__}), which will overwrite any change.\n"
HEADER = f"// {SIGNED}"

# How long a prompt waits for its recall, and how long once, while the worker starts.
DEADLINES = {"recallMs": 500, "startingMs": 3000}


def plugin_files(site: Site) -> dict[Path, str]:
    """Each one's text, by where it goes. The entry is last."""
    source = files("scrubjay.opencode") / "plugin"
    scripts = sorted((each for each in (source / "scrubjay").iterdir() if each.name.endswith(".js")), key=str)
    # A repository's may be committed, and an upgrade must not change it.
    entry = f"// {MARK}.\n" if site.top else HEADER
    return {
        **{site.parts / each.name: HEADER + each.read_text("utf-8") for each in scripts},
        site.parts / SKILL: (source / "SKILL.md").read_text("utf-8").replace("---\n", f"---\n# {SIGNED}", 1),
        # The parts are this machine's. Only the entry can be committed, and it does nothing without them.
        **({site.parts / ".gitignore": f"# {SIGNED}*\n"} if site.top else {}),
        site.entry: entry + (source / ("repository.js" if site.top else "scrubjay.js")).read_text("utf-8"),
    }


def for_the_host() -> dict[str, Any]:
    """What the plugin must know with the worker down."""
    return {
        "policy": policy_of(Settings()),
        "overrides": list(WINDOW_VARIABLES),
        "policyOverrides": POLICY_VARIABLES,
        "tag": fence.TAG,
        "verdict": verdict.PATTERN,
    }


def generated(home: Home, site: Site, parts: list[Path]) -> str:
    made = max(len(folders_made(site)), sum(not os.path.lexists(folder) for folder in site.generated.parents))
    ours = {"version": __version__, "home": str(home.path), "python": sys.executable, "foldersMade": made}
    names = [path.relative_to(site.parts).as_posix() for path in parts]
    return json.dumps({**ours, "parts": names, **DEADLINES, **for_the_host()}, indent=2) + "\n"


def install_plugin(home: Home, site: Site) -> None:
    """The entry goes last, since OpenCode 2 loads it the moment it appears."""
    *parts, entry = plugin_files(site).items()
    texts = dict([*parts, (site.generated, generated(home, site, [path for path, _ in parts])), entry])
    if theirs := strangers(site, list(texts)):
        raise StoreFailed(f"{theirs[0]} is not from scrubjay, and is in its way. Rename it, and run {site.init}.")
    try:
        for path, text in texts.items():
            if not holds(path, text):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, text)
        for path in set(marked_files(site)) - set(texts):
            path.unlink(missing_ok=True)
        register(home, site)
    except OSError as error:
        folder = site.entry.parent
        raise StoreFailed(f"Cannot write the plugin to {folder}: {error.strerror}. Check its permissions.") from error


def strangers(site: Site, paths: list[Path]) -> list[Path]:
    """Those that we did not write. One that we did write is ours to mend, even if it has lost its mark."""
    if installed := Installed.read(site):
        written = [site.entry, site.generated, *(site.parts / name for name in installed.parts)]
    else:
        written = paths if is_marked(site.entry) else [site.generated] if marked_files(site) else []
    return [path for path in paths if os.path.lexists(path) and path not in written and not is_marked(path)]


def holds(path: Path, text: str) -> bool:
    try:
        return path.read_bytes() == text.encode()
    except OSError:
        return False


def refresh_plugin(home: Home) -> None:
    """After an upgrade. A plugin that the user has removed or replaced stays so."""
    for site in sites(home):
        installed = Installed.read(site)
        if installed and release.is_older(installed.version) and installed.belongs_to(home) and is_marked(site.entry):
            install_plugin(home, site)


def plugin_faults(home: Home) -> list[str]:
    """What is wrong with the installed plugin, each with its remedy."""
    if not (found := sites(home)):
        return [f"The plugin is not installed in {Site().entry.parent}. Run `scrubjay init`."]
    return [fault for site in found for fault in faults_at(home, site)]


def faults_at(home: Home, site: Site) -> Iterator[str]:
    if (installed := Installed.read(site)) is None:
        yield f"The plugin's {site.generated} is missing or damaged. Run {site.init}."
        return
    if installed.version != __version__:
        remedy = "Upgrade this scrubjay." if release.is_newer(installed.version) else f"Run {site.init}."
        yield f"The plugin is from scrubjay {installed.version}, and this is {__version__}. {remedy}"
    elif wrong := changed_files(site):
        said = [f"{path} {'has been changed' if path.exists() else 'is missing'}" for path in wrong]
        yield f"The plugin may not load: {'; '.join(said)}. Run {site.init}."
    if not os.access(installed.python, os.X_OK):
        yield f"The plugin starts the worker with {installed.python}, which is gone. Run {site.init}."
    if not installed.belongs_to(home):
        yield (
            f"The plugin was installed for the memory in {installed.home}, not {home.path}. "
            f"Set SCRUBJAY_HOME as it is for OpenCode, or run {site.init}."
        )


def changed_files(site: Site) -> list[Path]:
    wrong = [path for path, text in plugin_files(site).items() if not holds(path, text)]
    is_current = for_the_host().items() <= json.loads(site.generated.read_bytes()).items()
    return wrong if is_current else [*wrong, site.generated]
