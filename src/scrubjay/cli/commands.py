"""Each command, its options, and the operation that it stands for. A test holds the two tables together."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from scrubjay.cli import (
    backups,
    calling,
    doctor,
    forgetting,
    history,
    inspecting,
    looking,
    projects,
    records,
    registry,
    review,
    setup,
    team,
    thinking,
    truth,
    uninstall,
    worker,
)
from scrubjay.record import KINDS, KNOWLEDGE_KINDS, Area, ChosenKind, Scope, Strategy

Option = tuple[tuple[str, ...], dict[str, Any]]


class Command:
    def __init__(self, run: Callable[..., None], *options: Option, operation: str | None = None) -> None:
        self.run, self.options, self.operation = run, options, operation


def option(names: str, help: str, **more: Any) -> Option:
    return tuple(names.split()), {"help": help, **more}


def flag(names: str, help: str, **more: Any) -> Option:
    return option(names, help, action="store_true", **more)


def number(names: str, help: str, default: int, **more: Any) -> Option:
    return option(names, f"{help} (%(default)s)", type=int, default=default, metavar="N", **more)


def several(name: str, help: str, metavar: str) -> Option:
    more = {"dest": f"{name.strip('-')}s", "action": "append", "default": [], "metavar": metavar}
    return option(name, f"{help}; can be repeated", **more)


def choice(name: str, help: str, choices: tuple[str, ...], default: str | None = None) -> Option:
    return option(name, f"{help}: %(choices)s", choices=choices, default=default, metavar=name.strip("-").upper())


def date(text: str) -> str:
    """Or a time. argparse calls it by this function's name."""
    datetime.fromisoformat(text)
    return text


def action(*choices: str) -> Option:
    return option("action", "%(choices)s", choices=choices, nargs="?", default=choices[0], metavar="ACTION")


def note(scope: Scope | None) -> list[Option]:
    return [
        option("--title", "a short heading"),
        choice("--kind", "a rule or a preference is given to every session", KNOWLEDGE_KINDS),
        choice("--scope", "every project sees what is the user's", get_args(Scope), scope),
        choice("--area", "what it is about", get_args(Area)),
        option("--importance", "from 0 to 1; a mild boost", type=float, metavar="N"),
        several("--tag", "a label to filter by", "TAG"),
        several("--file", "show it when the agent opens this", "PATH"),
        JSON,
    ]


PROJECT = option("--project", "a project's name; by default, the current folder's project", metavar="NAME")
ALL = flag("--all", "of every project", dest="everywhere")
JSON = flag("--json", "print JSON", dest="as_json")
ID = option("id", "as `search` prints it")
IDS = option("ids", "as `search` prints them", nargs="+")
YES = flag("-y --yes", "do not ask first")
HARD = flag("--hard", "erase from every file, with what was derived from it")
SINCE = option("--since", "only from this day on", type=date, metavar="YYYY-MM-DD")
SESSION = option("--session", "only this session: an id, or `last` for this project's latest")
WHOSE = choice("--scope", "for this project, or for all of yours", get_args(Scope))
CHANGES = "show", "activate", "deactivate", "delete"

LOOKING = {
    "view": Command(inspecting.view, flag("--no-launch", "only print the link")),
    "search": Command(
        looking.search,
        option("query", 'a question or some words; may hold a "quoted phrase", or a date like last week', nargs="+"),
        number("--limit", "the most hits to show", 10),
        choice("--kind", "only this kind", KINDS),
        choice("--area", "only this area", get_args(Area)),
        choice("--scope", "only this scope", get_args(Scope)),
        several("--tag", "only records with this tag", "TAG"),
        option("--file", "only records about this file, or a file in this folder"),
        option("--source", "only records from this source, such as opencode, git or save"),
        option("--session", "only records from this session"),
        SINCE,
        option("--until", "only up to and including this day", type=date, metavar="YYYY-MM-DD"),
        choice("--strategy", "whether a language model searches further", get_args(Strategy), "deterministic"),
        PROJECT,
        JSON,
        operation="search",
    ),
    "show": Command(looking.show, ID, JSON, operation="show"),
    "timeline": Command(
        looking.timeline,
        option("anchor", "an id, a session, a time or some words; by default, now", nargs="*"),
        number("--before", "records before it", 10, dest="depth_before"),
        number("--after", "records after it", 10, dest="depth_after"),
        PROJECT,
        JSON,
        operation="timeline",
    ),
    "blame": Command(
        looking.blame,
        option("file", "or a folder"),
        number("--limit", "the most records to show", 20),
        PROJECT,
        JSON,
        operation="blame",
    ),
    "why": Command(
        looking.why,
        option("prompt", "a prompt to try", nargs="*"),
        number("--limit", "how many earlier prompts to show", 1),
        option("--session", "only in this session"),
        option("--id", "only where this record was given"),
        PROJECT,
        JSON,
        operation="why",
    ),
    "reflect": Command(
        thinking.reflect, option("query", "the question", nargs="+"), PROJECT, JSON, operation="reflect"
    ),
    "stats": Command(looking.stats, number("--days", "how far back", 30), PROJECT, ALL, JSON, operation="stats"),
}

CHANGING = {
    "save": Command(
        records.save,
        option("text", "what to remember; with none, or -, standard input", nargs="*"),
        *note("project"),
        PROJECT,
        operation="save",
    ),
    "edit": Command(
        records.edit,
        ID,
        option("text", "the new text, or - for standard input", nargs="*"),
        *note(None),
        operation="update",
    ),
    "pin": Command(records.pin, IDS, flag("--remove", "take them out"), operation="pin"),
    "review": Command(
        review.review,
        action("list", "approve", "reject"),
        option("ids", "of the proposals", nargs="*"),
        PROJECT,
        ALL,
        JSON,
    ),
    "audit": Command(truth.audit, number("--limit", "the most of each sort", 50), PROJECT, JSON, operation="audit"),
    "resolve": Command(
        truth.resolve,
        option("earlier", "the ids, as `audit` lists them"),
        option("later", "the other"),
        choice("--keep", "which of them holds", ("later", "earlier", "both"), "later"),
        operation="resolve",
    ),
    "guards": Command(
        truth.guards, action("list", "lift"), option("ids", "of the guards to lift", nargs="*"), PROJECT, JSON
    ),
    "forget": Command(
        forgetting.forget, IDS, HARD, flag("--dry-run", "only show what would go"), YES, JSON, operation="forget"
    ),
    "forget-source": Command(
        forgetting.forget_source,
        option("source", f"an imported file or folder, or {', '.join(forgetting.NAMED_SOURCES)}", nargs="?"),
        option("--session", "only from this session"),
        PROJECT,
        HARD,
        flag("-y --yes", "do it, and not only show it"),
    ),
    "trash": Command(forgetting.trash, flag("--empty", "erase all that is in it"), PROJECT, JSON),
    "restore": Command(forgetting.restore, IDS, operation="restore"),
    "skills": Command(
        registry.skills,
        action("list", "add", *CHANGES),
        option("name", "a skill's; for add, its folder", nargs="?"),
        WHOSE,
        PROJECT,
        JSON,
    ),
    "servers": Command(
        registry.servers,
        action("list", "import", *CHANGES),
        option("name", "a server's; for import, an opencode.json or a file with mcpServers", nargs="?"),
        WHOSE,
        PROJECT,
        JSON,
    ),
    "call": Command(
        calling.call,
        option("name", "an operation's", nargs="?"),
        option("arguments", "NAME=VALUE, a JSON object, or - to read one from standard input", nargs="*"),
        flag("--describe", "only list its arguments"),
        PROJECT,
        flag("--all", "name no project", dest="everywhere"),
        JSON,
    ),
}

KEEPING = {
    "import": Command(
        history.import_,
        option("what", f"JSON Lines, a Markdown file or folder, or {', '.join(history.SOURCES[:4])}"),
        option("paths", "more files, or where that history is if not in its usual place", nargs="*"),
        option("--project", "put it all in this project, not in those that it came from"),
    ),
    "export": Command(history.export, option("file", "such as memory.jsonl", type=Path)),
    "compress": Command(
        thinking.compress,
        SINCE,
        option("--limit", "the most turns, newest first", type=int),
        flag("--cancel", "empty the queue"),
        PROJECT,
        ALL,
        YES,
    ),
    "off": Command(projects.off, SESSION, PROJECT, operation="off"),
    "on": Command(projects.on, SESSION, PROJECT, operation="on"),
    "projects": Command(
        projects.projects,
        action("list", "rename", "merge"),
        option("names", "OLD NEW to rename, FROM INTO to merge", nargs="*"),
        YES,
        JSON,
    ),
    "backup": Command(backups.backup),
    "restore-backup": Command(
        backups.restore_backup,
        option("name", "as --list shows it", nargs="?"),
        flag("--list", "only list the backups", dest="only_list"),
    ),
}

PERSONAL = flag("--personal", "only with your own machines")
DATABASE = option(
    "--database", f"a postgresql:// URL or an SQLite file; or set {team.DATABASE_VARIABLE}", metavar="URL"
)
SHARING = {
    "share": Command(team.share, IDS, PERSONAL, operation="share"),
    "share-always": Command(
        team.share_always,
        option("kinds", f"of {', '.join(get_args(ChosenKind))}", nargs="*"),
        PERSONAL,
        flag("--all", "with --personal: every project, and user scope", dest="everywhere"),
        flag("--remove", "end that choice; what it has shared stays so"),
        PROJECT,
        JSON,
        operation="share_always",
    ),
    "sync": Command(team.sync, JSON, operation="sync"),
    "serve": Command(
        team.serve,
        option("--host", "the address to listen on (%(default)s)", default="127.0.0.1"),
        number("--port", "0 takes any that is free", team.PORT),
        DATABASE,
        number("--rate", "the most requests a minute for each token", team.REQUESTS_A_MINUTE),
    ),
    "token": Command(
        team.token,
        action("list", "add", "revoke"),
        option("name", "a member's; to revoke just one token, its id", nargs="?"),
        several("--project", "only for this repository, by its remote or the last part of that", "NAME"),
        flag("--read-only", "it cannot push"),
        flag("--admin", "it may change and erase others' records"),
        DATABASE,
        JSON,
    ),
}

RUNNING = {
    "init": Command(
        setup.init,
        YES,
        flag("--project", "install in this repository, for it alone", dest="for_project"),
        flag("--print", "only show what would be done", dest="only_print"),
        flag("--careful", "inject nothing unasked, review what a model saves, record no tool runs"),
        flag("--no-import", "leave this repository's history out"),
        flag("--no-badge", "leave tui.json alone, so OpenCode 1 shows no badge"),
    ),
    "start": Command(
        worker.start,
        flag("--no-launch", "start the worker only"),
        option("arguments", "passed on to `opencode`", nargs="*"),
    ),
    "stop": Command(worker.stop),
    "status": Command(
        worker.status, flag("-v --verbose", "add previews of the latest records"), JSON, operation="status"
    ),
    "doctor": Command(doctor.doctor, JSON),
    "config": Command(inspecting.config, option("key", "only this setting", nargs="?"), JSON),
    "logs": Command(inspecting.logs, number("-n --lines", "how many", 50), flag("-f --follow", "and wait for more")),
    "start-mcp": Command(
        worker.start_mcp, option("--profile", "core, full, or tools with commas between; by default, toolProfile")
    ),
    "agents-md": Command(worker.agents_md),
    "completion": Command(inspecting.completion, choice("shell", "one of", ("bash", "zsh", "fish", "powershell"))),
    "uninstall": Command(
        uninstall.uninstall,
        flag("--project", "only from this repository", dest="for_project"),
        flag("--purge", "delete the memory too, for good"),
        YES,
    ),
}

GROUPS = {"Look": LOOKING, "Change": CHANGING, "Keep": KEEPING, "Share": SHARING, "Set up": RUNNING}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}
