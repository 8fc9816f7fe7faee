"""With argparse: cyclopts and rich take longer to load than all of `--help` may."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, get_args

from scrubjay.cli import records, setup, worker
from scrubjay.cli.output import warn
from scrubjay.record import KINDS, KNOWLEDGE_KINDS, Area, Scope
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

COMMANDS: dict[str, tuple[Callable[..., None], list[Option]]] = {
    "init": (setup.init, [option("-y --yes", "do not ask first", action="store_true")]),
    "start": (
        worker.start,
        [
            option("--no-launch", "start the worker only", action="store_true"),
            option("arguments", "passed on to `opencode`", nargs="*"),
        ],
    ),
    "stop": (worker.stop, []),
    "status": (worker.status, []),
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
            option("--source", "only records from opencode, import or save"),
            option("--session", "only records from this session"),
            option("--since", "only from this day on", metavar="YYYY-MM-DD"),
            option("--until", "only up to and including this day", metavar="YYYY-MM-DD"),
            PROJECT,
            JSON,
        ],
    ),
    "save": (
        records.save,
        [
            option("text", "what to remember", nargs="+"),
            option("--title", "a short heading"),
            choice("--kind", "a rule or a preference is given to every session", KNOWLEDGE_KINDS, "fact"),
            choice("--scope", "every project sees what is the user's", get_args(Scope), "project"),
            option("--tag", "a label to filter by; can be repeated", **TAGS),
            PROJECT,
        ],
    ),
    "forget": (records.forget, [IDS]),
    "restore": (records.restore, [IDS]),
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
        records.import_,
        [option("file", "JSON Lines with id, project, session, time, role and text", type=Path)],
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
