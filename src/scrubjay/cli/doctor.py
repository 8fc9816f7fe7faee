"""Each check gives findings. One that fails says what to do about it."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal

from scrubjay import system
from scrubjay.cli.local import open_memory
from scrubjay.cli.output import counted, harmless, print_json
from scrubjay.errors import Damaged, ScrubjayError
from scrubjay.home import Home

Finding = tuple[Literal["ok", "note", "FAIL"], str]

PROBE_PROJECT = "scrubjay doctor"
MODEL_SECONDS, HUB_SECONDS = 15, 10
LOW_BYTES = 100_000_000
FATES = {
    "stored": "reached memory",
    "waiting": "is waiting to be stored",
    "left out": "was left out: it was private, or memory was off or limited there",
}


def doctor(as_json: bool) -> None:
    """Check that all of memory works, and say how to mend what does not."""
    home, said = Home(), dict[str, str]()
    for check in (settings, folder, database, plugin, hub, worker, model, capture):
        for verdict, text in findings(check, home):
            if text not in said and not as_json:
                print(f"{verdict:<5} {harmless(text)}", flush=True)
            said.setdefault(text, verdict)
    if as_json:
        print_json([{"verdict": verdict, "text": text} for text, verdict in said.items()])
    sys.exit(1 if "FAIL" in said.values() else 0)


def findings(check: Callable[[Home], Iterator[Finding]], home: Home) -> Iterator[Finding]:
    try:
        yield from check(home)
    except ScrubjayError as error:
        yield "FAIL", str(error).removeprefix("The worker could not start. ")


def settings(home: Home) -> Iterator[Finding]:
    from scrubjay.llm.gateway import model_warnings
    from scrubjay.operations.profiles import Profile
    from scrubjay.settings import WINDOW_VARIABLES, SettingsFile, pick
    from scrubjay.upkeep.scrub import too_wide

    file = SettingsFile(home.settings)
    loaded = file.load(os.environ)
    yield "ok", "The settings load."
    for warning in [*file.warnings(os.environ), *too_wide(loaded), *model_warnings(loaded)]:
        if warning not in loaded.rule_faults:
            yield "note", warning
    for fault in [*loaded.rule_faults, *Profile.of(loaded.tools).faults]:
        yield "FAIL", fault
    if not loaded.autosave_enabled:
        yield "note", "autosaveEnabled is false, so no session is recorded."
    if names := ", ".join(pick(os.environ, WINDOW_VARIABLES)):
        yield "note", f"OpenCode 2's shared service ignores {names}. Use `opencode --standalone`, or settings.json."


def folder(home: Home) -> Iterator[Finding]:
    from scrubjay.llm.wire.models import DEFAULT_MODELS

    if not home.path.is_dir():
        raise ScrubjayError(f"There is no {home.path}. Run `scrubjay init`.")
    ours = [home.path, *home.owned(), home.embedding_key, home.hub_key, *map(home.key_of, DEFAULT_MODELS)]
    ours += [path for each in home.owned() if each.is_dir() for path in each.glob("*.db")]
    if exposed := [path for path in ours if path.exists() and system.open_to_others(path)]:
        yield "FAIL", f"Other users can read {exposed[0]}. Run `chmod -R go-rwx` on {home.path}."
    elif locked := [path for path in ours[:1] + home.owned() if not os.access(path, os.R_OK | os.W_OK)]:
        yield "FAIL", f"You cannot write to {locked[0]}. Make it yours with `chown`, and writable with `chmod u+rw`."
    else:
        yield "ok", f"{home.path} is yours alone."
    if warning := home.remoteness():
        yield "note", warning
    if (free := shutil.disk_usage(home.path).free) < LOW_BYTES:
        yield "FAIL", f"Its disk has only {free / 1e6:.0f} MB left. Free some space."


def database(home: Home) -> Iterator[Finding]:
    from scrubjay.store.backups import Backups
    from scrubjay.store.connection import faults_in
    from scrubjay.upkeep import salvage

    if not home.path.is_dir():
        return
    backups = Backups(home.database)
    open_memory().close()
    if faults := faults_in(home.database):
        raise Damaged(home.database, faults[0])
    last = next(
        (f"is from {each.made_at.astimezone():%Y-%m-%d %H:%M}" for each in backups.listed()), "is still to come"
    )
    yield "ok", f"The database is sound, and its latest backup {last}."
    for path in backups.kept_aside():
        yield "note", f"Neither erasing nor a new secret pattern can clean {path}. Delete it once you miss nothing."
    if salvage.unfinished(backups):
        yield "FAIL", "A restore was cut short before it had recovered later work. Run `scrubjay restore-backup`."


def plugin(home: Home) -> Iterator[Finding]:
    from scrubjay.opencode.install import plugin_faults

    for fault in (faults := plugin_faults(home)):
        yield "FAIL", fault
    if not faults:
        yield "ok", "The plugin is installed and current."


def hub(home: Home) -> Iterator[Finding]:
    """It only pulls, so that nothing is sent on a check."""
    from scrubjay.hub.wire import MAX_SEQ, Pull
    from scrubjay.settings import SettingsFile
    from scrubjay.sharing.client import Client

    if not (loaded := SettingsFile(home.settings).load(os.environ)).server_url:
        return
    with closing(Client(loaded, home, HUB_SECONDS)) as client:
        member = client.pull(Pull(after=MAX_SEQ)).member
    rights = "an admin" if member.admin else "read-only" if member.read_only else "able to write"
    projects = ", ".join(member.projects) or "every project"
    yield "ok", f"The hub at {client.host} knows you as {member.name}: {rights}, for {projects}."


def worker(home: Home) -> Iterator[Finding]:
    from scrubjay.llm.gateway import model_warnings
    from scrubjay.settings import SESSION_VARIABLE, SettingsFile
    from scrubjay.upkeep.scrub import too_wide
    from scrubjay.worker import lifecycle

    if not home.path.is_dir():
        return
    # The probe is the doctor's own, so it is erased even if an agent runs this.
    os.environ.pop(SESSION_VARIABLE, None)
    running, word = lifecycle.start(home), "".join(secrets.choice("bcdfghjklmnpqrstvwxz") for _ in range(8))
    id = running.call("save", text=f"A probe called {word}.", project=PROBE_PROJECT)["id"]
    try:
        found = [
            hit["id"] for hit in running.call("search", query=f"probe called {word}", project=PROBE_PROJECT)["hits"]
        ]
    finally:
        running.call("forget", ids=[id], hard=True)
    if id not in found or running.call("get", ids=[id])["records"][0]["text"]:
        raise ScrubjayError("The worker lost a probe, or kept it. Run `scrubjay stop`, and report it if this lasts.")
    yield "ok", f"The worker on port {running.port} saved, found and erased a probe."
    file, deadline = SettingsFile(home.settings), time.monotonic() + MODEL_SECONDS
    loaded = file.load(os.environ)
    notes = {*file.warnings(os.environ), *too_wide(loaded), *model_warnings(loaded), home.remoteness()}
    while True:
        status = running.call("status")
        # The model's pause is tried anew, by the next check.
        paused = status["ai"] and status["ai"]["paused"]
        problems = [problem for problem in status["problems"] if problem not in (*notes, paused)]
        if status["semantic"] or problems or not loaded.semantic_search_enabled or time.monotonic() > deadline:
            break
        time.sleep(0.1)
    for problem in problems:
        yield "FAIL", problem
    if status["semantic"]:
        yield "ok", f"Search goes by meaning and keyword, with {counted(status['pending'], 'job')} waiting."
    elif not loaded.semantic_search_enabled:
        yield "note", "Search goes by keyword alone, as the settings ask."
    elif not problems:
        yield "FAIL", "The embedding model has not loaded. Run `scrubjay stop`, and then `scrubjay init`."


def model(home: Home) -> Iterator[Finding]:
    from scrubjay.operations.standing import model_lines
    from scrubjay.worker import lifecycle

    if not ((running := lifecycle.running(home)) and running.call("status")["ai"]):
        return
    failure, status = running.post("/plugin/v1/try-model", {})["failure"], running.call("status")
    is_waiting = failure == status["ai"]["paused"] and failure not in status["problems"]
    if failure is None:
        yield "ok", "The language model answered."
    elif not is_waiting:
        yield "FAIL", failure
    for label, line in model_lines(status["ai"]):
        if label != "Paused" or is_waiting:
            yield "ok" if label == "Model" else "note", f"{label}: {line}"


def capture(home: Home) -> Iterator[Finding]:
    from scrubjay.opencode.installed import sites

    if not home.path.is_dir():
        return
    with open_memory() as memory:
        turns, is_off = memory.host_turns(), memory.is_off_in(Path.cwd())
    if (tops := [site.top for site in sites(home)]) and None not in tops:
        turns = [turn for turn in turns if any(turn.directory.is_relative_to(top) for top in tops if top)]
    if is_off:
        yield "note", "Memory is off for this project. `scrubjay on` switches it on."
    if not turns:
        yield "ok", "OpenCode has had no turn since `init`."
        return
    last, missed = turns[-1], [turn for turn in turns if turn.fate == "missed"]
    if last.fate != "missed":
        yield "ok", f"OpenCode's last turn, at {last.time.astimezone():%Y-%m-%d %H:%M}, {FATES[last.fate]}."
    if missed:
        said = (
            f"OpenCode has {counted(len(missed), 'turn')} that memory never captured, the latest at "
            f"{missed[-1].time.astimezone():%Y-%m-%d %H:%M} in {missed[-1].directory}. "
        )
        mend = "Run `scrubjay init` and restart OpenCode. " if last.fate == "missed" else ""
        yield "FAIL" if mend else "note", f"{said}{mend}`scrubjay import opencode` catches up."
