"""OpenCode's database holds a slash command's template as if the user had typed it. The plugin knows better at the
time; afterwards it can be told only by its words, as the plugin does for OpenCode 2."""

import json
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from scrubjay.home import opencode_config, opencode_folder

BUILT_IN = (
    "Manage scheduled prompts for this session.",
    "Create or update `AGENTS.md` for this repository.",
    "Please analyze this codebase and create an AGENTS.md file",
    "You are a code reviewer. Your job is to review code changes and provide actionable feedback.",
)
PLACEHOLDER = re.compile(r"\$ARGUMENTS|\$\d+|!`[^`]+`|\{(?:env|file):[^}]+\}")
FETCHING = re.compile(r"!`[^`]+`|\{file:[^}]+\}")
FRONT_MATTER = re.compile(r"\A---\n(?:.*?\n)??---", re.DOTALL)
IN_CONFIG = re.compile(r'"template"\s*:\s*("(?:[^"\\]|\\.)*")')
MIN_CHARS = 40


class Templates:
    def __init__(self, directory: Path) -> None:
        self._above = [directory, *directory.parents]

    def gave(self, prompt: str) -> bool:
        return any(all(piece in prompt for piece in pieces) for pieces in self._pieces)

    @cached_property
    def _pieces(self) -> list[list[str]]:
        folders = [
            *{opencode_config(), opencode_folder()},
            *(folder / ".opencode" for folder in (Path.home(), *self._above)),
        ]
        commands = [path for folder in folders for path in folder.glob("command*/**/*.md")]
        configs = [folder / f"opencode.{end}" for folder in (*folders, *self._above) for end in ("json", "jsonc")]
        templates = [*BUILT_IN, *(FRONT_MATTER.sub("", read(path)) for path in commands)]
        for quoted in IN_CONFIG.findall("\n".join(map(read, configs))):
            with suppress(ValueError):
                templates.append(json.loads(quoted))
        split = [([piece.strip() for piece in PLACEHOLDER.split(each)], FETCHING.search(each)) for each in templates]
        return [pieces for pieces, fetches in split if len("".join(pieces)) >= (1 if fetches else MIN_CHARS)]


def read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text("utf-8-sig", errors="replace")
    return ""
