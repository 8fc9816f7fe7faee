"""With argparse: cyclopts and rich take longer to load than all of `--help` may."""

import re
from argparse import Action, ArgumentParser
from collections.abc import Callable
from typing import Any, NoReturn

from scrubjay.cli.commands import COMMANDS, GROUPS
from scrubjay.cli.output import warn
from scrubjay.version import __version__

OnOption = Callable[[str, Action], None]


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        warn(f"{message}. See `{self.prog} --help`.")
        self.exit(2)


class Top(Parser):
    def format_help(self) -> str:
        lines = ["Long-term memory for the OpenCode coding agent.", "", "usage: scrubjay [--version] COMMAND [--help]"]
        for heading, commands in GROUPS.items():
            lines += ["", f"{heading}:", *(f"  {name:<15} {summary(name)}" for name in commands)]
        return "\n".join([*lines, ""])


def summary(name: str) -> str:
    return re.split(r"[.:](?: |$)", COMMANDS[name].run.__doc__ or "")[0]


def command_parser(name: str, parser: ArgumentParser, on_option: OnOption = lambda *_: None) -> ArgumentParser:
    parser.description, parser.allow_abbrev = COMMANDS[name].run.__doc__, False
    parser.set_defaults(run=COMMANDS[name].run)
    for names, details in COMMANDS[name].options:
        on_option(name, parser.add_argument(*names, **details))
    return parser


def make_parser(on_option: OnOption = lambda *_: None) -> Parser:
    parser = Top("scrubjay", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(run=parser.print_help)
    commands = parser.add_subparsers(metavar="COMMAND", parser_class=Parser)
    for name in COMMANDS:
        command_parser(name, commands.add_parser(name, help=summary(name)), on_option)
    return parser


def parse(tokens: list[str]) -> dict[str, Any]:
    name, *rest = tokens or ["--help"]
    if name not in COMMANDS:
        if not name.startswith("-") and name != "help":
            import difflib

            nearest = difflib.get_close_matches(name, COMMANDS, n=1, cutoff=0)[0]
            Top("scrubjay").error(f"There is no command {name[:40]!r}. The nearest is {nearest!r}")
        return parse([*rest[:1], "--help"]) if name == "help" else vars(make_parser().parse_args([name, *rest]))
    parser = command_parser(name, Parser(f"scrubjay {name}"))
    # All that follows `start` is OpenCode's, even `--help`, unless it begins with a flag of our own.
    if name == "start" and rest[:1] not in ([], ["--no-launch"], ["--help"], ["-h"], ["--"]):
        rest = ["--", *rest]
    # Options may stand between words. Before Python 3.12, that way of reading loses a `--`.
    return vars(parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest))


def in_its_terms(message: str, tokens: list[str]) -> str:
    """An operation names a wrong argument as JSON has it, and lists them all."""
    faults, found, _ = message.partition(". Send a JSON object with")
    if not found or tokens[0] not in COMMANDS:
        return message
    if tokens[0] == "call":
        return f"{faults}. `--describe` lists the arguments."
    for names, details in COMMANDS[tokens[0]].options:
        faults = re.sub(rf"(?:^|(?<=; )){details.get('dest', names[-1].lstrip('-'))}[.\w]*(?=:)", names[-1], faults)
    return f"{faults}. See `scrubjay {tokens[0]} --help`."
