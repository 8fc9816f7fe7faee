import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from scrubjay.cli.history import report
from scrubjay.cli.local import open_memory, showing
from scrubjay.cli.output import confirmed, harmless, warn
from scrubjay.errors import ModelMissing, ScrubjayError, Unreadable
from scrubjay.home import Home
from scrubjay.opencode import plugin_entry

if TYPE_CHECKING:
    from scrubjay.worker.client import Worker

PLAN = """\
scrubjay will write:
  {plugin}, and a folder beside it: the plugin
  {home}: your memory, readable by you alone
  your cache folder: the secret scanner's rules{model}
It leaves your OpenCode config and your repositories alone.

From now on, in every project, it will record:
  your prompts, the model's replies, and tool runs with their output
  the messages and file names of new commits{history}
It never records what you put in <private>...</private>, and it blanks out the secrets that it finds.
Memory is kept on this machine{sent}. What is recalled goes to your model with your prompt.
"""


def init(yes: bool, no_import: bool) -> None:
    """Install the OpenCode plugin, download the embedding model, and import this repository's history."""
    from scrubjay.opencode.install import install_plugin
    from scrubjay.opencode.installed import Installed
    from scrubjay.repository.checkout import nearest_git
    from scrubjay.scanner import scanner
    from scrubjay.settings import SettingsFile
    from scrubjay.worker import lifecycle

    home = Home()
    lifecycle.refuse_downgrade(home)
    file = SettingsFile(home.settings)
    settings = file.load(os.environ)
    is_local = settings.semantic and not settings.embedding_url
    model = f", and {settings.embedding_model}, an embedding model from Hugging Face" if is_local else ""
    sent = (
        f", and is sent to {urlsplit(settings.embedding_url).hostname} to be embedded" if settings.embedding_url else ""
    )
    top = nearest_git(Path.cwd())
    imports = top and settings.autosave_enabled and not no_import
    history = f"\nNow it will import the commits and the earlier OpenCode sessions of {top}." if imports else ""
    print(PLAN.format(history=history, plugin=plugin_entry(), home=home.path, model=model, sent=sent), flush=True)
    if not yes and not confirmed("Go ahead?", default=True):
        raise ScrubjayError("Nothing was written. To go ahead without being asked, run `scrubjay init --yes`.")
    is_new = Installed.read() is None
    # First, so that it knows which folders were not there before, for `uninstall`.
    install_plugin(home)
    home.create()
    if is_local:
        fetch_model(settings.embedding_model)
    print("Preparing the secret scanner...", flush=True)
    scanner()
    # One that is running may be from before an upgrade.
    lifecycle.stop(home)
    with open_memory() as memory:
        memory.note_install(is_new)
    if top and imports:
        start_full(top)
    worker = lifecycle.start(home)
    for warning in worker.post("/plugin/v1/heartbeat", {})["warnings"]:
        warn(warning)
    print("Done. Start OpenCode, or restart it, and work as usual.")
    if top:
        show_briefing(worker, top)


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
