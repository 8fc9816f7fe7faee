"""Reads a shell command well enough to compare it with another. It is never run."""

import re
import shlex
from dataclasses import dataclass
from itertools import groupby

REDIRECTION = re.compile(r"\s*(?:\d?>&\d|[\d&]?>>?\s*(?P<file>[^\s;|&]+))")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
OPERATORS = ";|&\n"
# Each of these runs the command that follows it.
LAUNCHER = re.compile(
    r"(?:[A-Za-z_]\w*=\S*|env|sudo|time|timeout \S+|npx|bunx|uvx|xvfb-run|(?:ba|z)?sh(?= [^-])|uv(?= pip)"
    r"|(?:uv|poetry|pipenv|pdm|hatch|pipx|pixi) run|(?:bundle|pnpm|yarn|npm|mise) exec(?: --)?"
    r"|\S*python[\d.]* -m|docker(?:[ -]compose)? (?:exec|run)(?: -\S+)* \S+) (?=\S)"
)
# These change what a command says, not what it does.
NOISE = re.compile(
    r"-[vqxs]+|--(?:verbose|quiet|silent|debug|nocapture|no-header|(?:no-)?colou?r|tb|reporter|durations)(?:=.*)?"
    r"|(?:RUST_BACKTRACE|RUST_LOG|DEBUG|VERBOSE|NO_COLOR|FORCE_COLOR)=.*|--"
)
NOISE_WITH_VALUE = {"--tb", "--reporter", "--durations"}
NEUTRAL_LAUNCHER = re.compile(r"env|time|timeout \S+")
LOOKING_TEXT = """
[ awk bat cat cd cmp command cut diff du echo egrep fd file find grep head jq less ls lsof pgrep printenv printf ps pwd
rg sed sleep sort stat tail tee test tree true type uname uniq wc whereis which whoami
"""
LOOKING = frozenset(LOOKING_TEXT.split())
LOOKING_GIT = {"blame", "diff", "grep", "log", "ls-files", "rev-parse", "show", "status"}
PROBES = {"--help", "-help", "-h", "help", "--version", "version", "--dry-run", "--collect-only", "--list"}
WRITING = re.compile(r"\bsed\b.*\s(?:-\w*i|--in-place)|\btee\b|\s-(?:delete|exec)\b")


@dataclass(frozen=True)
class Step:
    """One command of a chain."""

    launchers: tuple[str, ...]
    """What comes before the program, such as `sudo`, `uv run` or a variable."""
    program: str
    arguments: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.program.rpartition("/")[2]

    @property
    def looks(self) -> bool:
        """When such a step fails it has found nothing, which teaches nothing."""
        is_git = self.name == "git" and not LOOKING_GIT.isdisjoint(self.arguments[:2])
        return self.name in LOOKING or is_git or not PROBES.isdisjoint(self.arguments)


def steps_of(command: str) -> list[Step]:
    """Empty unless the exit code is sure to be the last step's."""
    lexer = shlex.shlex(REDIRECTION.sub("", command).replace("\\\n", " "), posix=True, punctuation_chars=OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:
        return []
    if any(word.strip() in ("||", "&") or word.startswith("<<") for word in words):
        return []
    groups = groupby(words, lambda word: not word.strip(OPERATORS))
    return [step_of(said) for is_operator, group in groups if not is_operator and (said := without_noise([*group]))]


def without_noise(words: list[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not NOISE.fullmatch(word) and before not in NOISE_WITH_VALUE
    ]


def step_of(words: list[str]) -> Step:
    launchers = []
    # Spaces inside a word are hidden, so that the pattern can count words.
    while found := LAUNCHER.match(" ".join(re.sub(r"\s", "_", word) for word in words)):
        launchers.append(found[0].strip())
        words = words[found[0].count(" ") :]
    kept = tuple(launcher for launcher in launchers if not NEUTRAL_LAUNCHER.fullmatch(launcher))
    return Step(kept, words[0], tuple(words[1:]))


def is_option(word: str) -> bool:
    return word.startswith("-") or bool(ASSIGNMENT.match(word))


def only_looks(command: str) -> bool:
    writes = WRITING.search(command) or any(
        found["file"] not in (None, "/dev/null") for found in REDIRECTION.finditer(command)
    )
    steps = steps_of(command.replace("||", ";"))
    return bool(steps) and not writes and all(step.looks for step in steps)
