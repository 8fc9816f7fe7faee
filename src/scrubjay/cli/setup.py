import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from scrubjay.cli.asking import confirmed
from scrubjay.cli.history import report
from scrubjay.cli.local import open_memory, showing
from scrubjay.cli.output import harmless, warn
from scrubjay.errors import BadSettings, ModelMissing, ScrubjayError, Unreadable
from scrubjay.home import Home, rewrite
from scrubjay.opencode import Site

if TYPE_CHECKING:
    from scrubjay.settings import Settings
    from scrubjay.worker.client import Worker

PLAN = """\
scrubjay will write:
  {plugin}, and a folder beside it: the plugin{badge}
  {home}: your memory, readable by you alone{careful}
  your cache folder: the secret scanner's rules{model}
It changes nothing else in your OpenCode config or your repositories.

From now on, in {where}, it will record:
  your prompts, the model's replies{runs}
  the messages and file names of new commits{history}
It never records what you put in <private>...</private>, and it blanks out the secrets that it finds.
Memory is kept on this machine{sent}. What is recalled goes to your model with your prompt.{compressed}
"""
COMPRESSED = "\nEach turn is also sent, redacted, to your aiProvider, {}."
CAREFUL = {"injectionMode": "manual", "saveMode": "review-queue", "toolCapture": "off"}
RUNS = {"full": ", and tool runs with their output", "metadata": ", and tool runs without their output", "off": ""}


def init(yes: bool, no_import: bool, no_badge: bool, careful: bool, for_project: bool, only_print: bool) -> None:
    """Install the OpenCode plugin, download the embedding model, and import this repository's history."""
    from scrubjay.opencode import badge
    from scrubjay.opencode.install import install_plugin
    from scrubjay.opencode.installed import sites
    from scrubjay.opencode.policy import make_policy
    from scrubjay.repository.checkout import nearest_git
    from scrubjay.scanner import scanner
    from scrubjay.settings import SettingsFile
    from scrubjay.settings.editing import with_settings
    from scrubjay.worker import lifecycle

    home, top, site = Home(), nearest_git(Path.cwd()), chosen_site(for_project)
    lifecycle.refuse_downgrade(home)
    settings = SettingsFile(home.settings).load(os.environ)
    edited = with_settings(home.settings, CAREFUL) if careful else None
    imported = top if settings.autosave_enabled and not no_import else None
    tui = None if no_badge or badge.has_badge(site) else badge.config_of(site)
    print(plan(home, site, settings, imported, tui, careful), flush=True)
    if only_print:
        print("Nothing was written.")
        return
    if not yes and not confirmed("Go ahead?", default=True):
        raise ScrubjayError("Nothing was written. To go ahead without being asked, run `scrubjay init --yes`.")
    is_new = not sites(home)
    # First, so that it knows which folders were not there before, for `uninstall`.
    install_plugin(home, site)
    home.create()
    if edited:
        rewrite(home.settings, edited)
    make_policy(home, {})
    if tui and (yes or confirmed(f"Add that line to {tui}?", default=True)):
        try:
            badge.add_badge(site)
        except BadSettings as error:
            warn(str(error))
    if settings.semantic_search_enabled and not settings.embedding_url:
        fetch_model(settings.embedding_model)
    print("Preparing the secret scanner...", flush=True)
    scanner()
    # One that is running may be from before an upgrade.
    lifecycle.stop(home)
    with open_memory() as memory:
        memory.note_install(is_new)
    if imported:
        start_full(imported)
    worker = lifecycle.start(home)
    for warning in worker.post("/plugin/v1/heartbeat", {})["warnings"]:
        warn(warning)
    print("Done. Start OpenCode, or restart it, and work as usual.")
    if top and settings.injects and not careful:
        show_briefing(worker, top)


def chosen_site(for_project: bool) -> Site:
    from scrubjay.repository.checkout import nearest_git

    if not for_project:
        return Site()
    if (top := nearest_git(Path.cwd()) or Path.cwd()) == Path.home().resolve():
        raise ScrubjayError("--project is for one repository, and this is your home folder. Run it in the repository.")
    return Site.of(top)


def plan(home: Home, site: Site, settings: "Settings", imported: Path | None, tui: Path | None, careful: bool) -> str:
    is_local, url = settings.semantic_search_enabled and not settings.embedding_url, settings.embedding_url
    kept = ". It keeps your comments, and makes a backup" if tui and tui.exists() else ""
    return PLAN.format(
        plugin=site.entry,
        badge=f"\n  {tui}: one line, which OpenCode 1 needs to show the badge{kept}" if tui else "",
        home=home.path,
        careful=f"\n  {home.settings}: {', '.join(map(' '.join, CAREFUL.items()))}" * careful,
        runs=RUNS["off" if careful else settings.tool_capture],
        model=f", and {settings.embedding_model}, an embedding model from Hugging Face" if is_local else "",
        where=site.top or "every project",
        history=f"\nNow it will import the commits and the earlier OpenCode sessions of {imported}."
        if imported
        else "",
        sent=f", and is sent to {urlsplit(url).hostname} to be embedded" if url else "",
        compressed=COMPRESSED.format(settings.ai_provider) if settings.ai_provider else "",
    )


def start_full(top: Path) -> None:
    with open_memory() as memory:
        with showing("Importing earlier sessions") as progress:
            sessions = memory.import_own_sessions(top, progress)
        report(replace(sessions, off=[]), "record", " from earlier OpenCode sessions")
        try:
            with showing("Importing commits") as progress:
                commits = memory.import_latest_commits(top, progress)
        except Unreadable as error:
            warn(f"{error}\nOnce that is mended, `scrubjay import git` brings the commits.")
            return
    report(commits, "commit")
    if commits.added + commits.skipped >= memory.first_commits:
        print("Those are the latest. `scrubjay import git` brings the rest.")


def show_briefing(worker: "Worker", top: Path) -> None:
    if text := worker.post("/api/context/inject", {"session": "init", "directory": str(top)})["text"]:
        print(f"\nThe next session here begins with this briefing:\n\n{harmless(text)}")
    else:
        print(
            "\nThe briefing for the next session here is empty so far. It will hold your rules and where work stopped."
        )


def fetch_model(model: str) -> None:
    from scrubjay.embedding import model_files

    try:
        if model_files.is_to_download(model):
            print(f"Downloading {model}...", flush=True)
            model_files.download(model)
        model_files.find(model)
    except ModelMissing as error:
        warn(f"{error} Until then, memory works by keyword.")
