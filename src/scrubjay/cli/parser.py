"""With argparse: cyclopts and rich take longer to load than all of `--help` may."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, get_args

from scrubjay.cli import (
    backups,
    doctor,
    forgetting,
    history,
    projects,
    records,
    registry,
    review,
    setup,
    thinking,
    truth,
    uninstall,
    worker,
)
from scrubjay.cli.output import warn
from scrubjay.record import KINDS, KNOWLEDGE_KINDS, Area, Scope, Strategy
from scrubjay.version import __version__

Option = tuple[tuple[str, ...], dict[str, Any]]


def option(names: str, help: str, **more: Any) -> Option:
    return tuple(names.split()), {"help": help, **more}


def choice(name: str, help: str, choices: tuple[str, ...], default: str | None = None) -> Option:
    return option(name, f"{help}: %(choices)s", choices=choices, default=default, metavar=name.strip("-").upper())


PROJECT = option("--project", "a project's name; by default, the current folder's project")
JSON = option("--json", "print JSON", dest="as_json", action="store_true")
TAGS: dict[str, Any] = {"dest": "tags", "action": "append", "default": [], "metavar": "TAG"}
IDS = option("ids", "as `search` prints them", nargs="+")
YES = option("-y --yes", "do not ask first", action="store_true")
HARD = option("--hard", "erase from every file, with what was derived from it", action="store_true")
SESSION = option("--session", "only this session: an id, or `last` for this project's latest")
WHOSE = choice("--scope", "for this project, or for all of yours", get_args(Scope))
CHANGES = "activate", "deactivate", "delete"

COMMANDS: dict[str, tuple[Callable[..., None], list[Option]]] = {
    "init": (
        setup.init,
        [
            YES,
            option("--project", "install in this repository, for it alone", dest="for_project", action="store_true"),
            option("--print", "only show what would be done", dest="only_print", action="store_true"),
            option(
                "--careful",
                "inject nothing unasked, review what a model saves, record no tool runs",
                action="store_true",
            ),
            option("--no-import", "leave this repository's history out", action="store_true"),
            option("--no-badge", "leave tui.json alone, so OpenCode 1 shows no badge", action="store_true"),
        ],
    ),
    "uninstall": (
        uninstall.uninstall,
        [
            option("--project", "only from this repository", dest="for_project", action="store_true"),
            option("--purge", "delete the memory too, for good", action="store_true"),
            YES,
        ],
    ),
    "start": (
        worker.start,
        [
            option("--no-launch", "start the worker only", action="store_true"),
            option("arguments", "passed on to `opencode`", nargs="*"),
        ],
    ),
    "stop": (worker.stop, []),
    "status": (worker.status, [option("-v --verbose", "add previews of the latest records", action="store_true")]),
    "start-mcp": (
        worker.start_mcp,
        [option("--profile", "core, full, or tools with commas between; by default, toolProfile")],
    ),
    "agents-md": (worker.agents_md, []),
    "doctor": (doctor.doctor, []),
    "search": (
        records.search,
        [
            option(
                "query", 'a question or some words; may hold a "quoted phrase", or a date like last week', nargs="+"
            ),
            option("--limit", "the most hits to show (%(default)s)", type=int, default=10),
            choice("--kind", "only this kind", KINDS),
            choice("--area", "only this area", get_args(Area)),
            choice("--scope", "only this scope", get_args(Scope)),
            option("--tag", "only records with this tag; can be repeated", **TAGS),
            option("--file", "only records about this file, or a file in this folder"),
            option("--source", "only records from this source, such as opencode, git or save"),
            option("--session", "only records from this session"),
            option("--since", "only from this day on", metavar="YYYY-MM-DD"),
            option("--until", "only up to and including this day", metavar="YYYY-MM-DD"),
            choice("--strategy", "whether a language model searches further", get_args(Strategy), "deterministic"),
            PROJECT,
            JSON,
        ],
    ),
    "reflect": (thinking.reflect, [option("query", "the question", nargs="+"), PROJECT, JSON]),
    "save": (
        records.save,
        [
            option("text", "what to remember", nargs="+"),
            option("--title", "a short heading"),
            choice("--kind", "a rule or a preference is given to every session", KNOWLEDGE_KINDS),
            choice("--scope", "every project sees what is the user's", get_args(Scope), "project"),
            option("--tag", "a label to filter by; can be repeated", **TAGS),
            option(
                "--file",
                "show it when the agent opens this; can be repeated",
                **TAGS | {"dest": "files", "metavar": "PATH"},
            ),
            PROJECT,
        ],
    ),
    "review": (
        review.review,
        [
            option("action", "%(choices)s, without being asked", choices=("approve", "reject"), nargs="?"),
            option("ids", "of the proposals", nargs="*"),
            PROJECT,
            option("--all", "of every project", dest="everywhere", action="store_true"),
        ],
    ),
    "audit": (
        truth.audit,
        [option("--limit", "the most of each sort (%(default)s)", type=int, default=50), PROJECT, JSON],
    ),
    "guards": (
        truth.guards,
        [
            option("action", "%(choices)s", choices=("list", "lift"), nargs="?", default="list"),
            option("ids", "of the guards to lift", nargs="*"),
            PROJECT,
        ],
    ),
    "skills": (
        registry.skills,
        [
            option("action", "%(choices)s", choices=("list", "add", "show", *CHANGES), nargs="?", default="list"),
            option("name", "a skill's; for add, its folder", nargs="?"),
            WHOSE,
            PROJECT,
        ],
    ),
    "servers": (
        registry.servers,
        [
            option("action", "%(choices)s", choices=("list", "import", *CHANGES), nargs="?", default="list"),
            option("name", "a server's; for import, an opencode.json or a file with mcpServers", nargs="?"),
            WHOSE,
            PROJECT,
        ],
    ),
    "forget": (forgetting.forget, [IDS, HARD, YES]),
    "forget-source": (
        forgetting.forget_source,
        [
            option("source", f"an imported file or folder, or {', '.join(forgetting.NAMED_SOURCES)}", nargs="?"),
            option("--session", "only from this session"),
            PROJECT,
            HARD,
            option("-y --yes", "do it, and not only show it", action="store_true"),
        ],
    ),
    "trash": (forgetting.trash, [option("--empty", "erase all that is in it", action="store_true"), PROJECT]),
    "restore": (forgetting.restore, [IDS]),
    "why": (
        records.why,
        [
            option("prompt", "a prompt to try", nargs="*"),
            option("--limit", "how many earlier prompts to show (%(default)s)", type=int, default=1),
            PROJECT,
            JSON,
        ],
    ),
    "import": (
        history.import_,
        [
            option("what", f"JSON Lines, a Markdown file or folder, or {', '.join(history.SOURCES[:4])}"),
            option("paths", "more files, or where that history is if not in its usual place", nargs="*"),
            option("--project", "put it all in this project, not in those that it came from"),
        ],
    ),
    "compress": (
        thinking.compress,
        [
            option("--since", "only from this day on", metavar="YYYY-MM-DD"),
            option("--limit", "the most turns, newest first", type=int),
            option("--cancel", "empty the queue", action="store_true"),
            PROJECT,
            option("--all", "of every project", dest="everywhere", action="store_true"),
            YES,
        ],
    ),
    "export": (history.export, [option("file", "such as memory.jsonl", type=Path)]),
    "off": (projects.off, [SESSION, PROJECT]),
    "on": (projects.on, [SESSION, PROJECT]),
    "projects": (
        projects.projects,
        [
            option("action", "%(choices)s", choices=("list", "rename", "merge"), nargs="?", default="list"),
            option("names", "OLD NEW to rename, FROM INTO to merge", nargs="*"),
            YES,
            JSON,
        ],
    ),
    "backup": (backups.backup, []),
    "restore-backup": (
        backups.restore_backup,
        [
            option("name", "as --list shows it", nargs="?"),
            option("--list", "only list the backups", dest="only_list", action="store_true"),
        ],
    ),
}


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        warn(f"{message}. See `{self.prog} --help`.")
        self.exit(2)


def make_parser() -> Parser:
    parser = Parser("scrubjay", description="Long-term memory for the OpenCode coding agent.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(run=parser.print_help)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (run, options) in COMMANDS.items():
        command = commands.add_parser(name, help=run.__doc__, description=run.__doc__, allow_abbrev=False)
        command.set_defaults(run=run)
        for names, details in options:
            command.add_argument(*names, **details)
    return parser
