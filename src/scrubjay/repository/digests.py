"""What a file, or one definition in it, is like now."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scrubjay.repository.head import algorithm_in

MAX_BYTES, MAX_LINE, MAX_DEFINITIONS = 2_000_000, 400, 20
PRESENT = "present"
"""In place of a digest, for what can go but is not watched for changes."""

KEYWORD = (
    r"(?:def|class|function\*?|func|fun|fn|struct|enum|interface|trait|impl|type|module|record|object|defp|defmodule"
    r"|protocol|macro_rules!|#define|(?i:create (?:or replace )?(?:table|view|function)(?: if not exists)?))"
)
MODIFIERS = r"(?:(?!(?:return|await|yield|new|throw|else|if|while|for|case|not|in|go|defer)\b)[\w<>\[\],.:*&?@()]+ +)"
# Each is tried on a line that has the name.
DECLARED = rf"\s*{MODIFIERS}{{0,4}}{KEYWORD} +(?:\([^)]*\) *)?(?:self\.)?NAME\b"
ASSIGNED = r"""(?:(?:export|pub|const|let|var|val|static|final|readonly) +)*["']?NAME["']? *(?::|=(?!=))"""
SET_INSIDE = r"\s+(?:\w+ +){0,5}NAME *(?::[^=]*)?=(?!=)"
METHOD = rf"\s*{MODIFIERS}{{0,5}}(?:\*|\w+::)?NAME *(?:<[^>]*>)?\((?:(?!=>|function)[^;])*[{{(,)]\s*$"
CLOSES = re.compile(r"[)\]}]|end\b|\{$")
ANNOTATES = ("@", "#[")


@dataclass(frozen=True)
class Content:
    data: bytes
    algorithm: str = "sha1"

    @cached_property
    def digest(self) -> str:
        """The name that git gives it, so that it can be found in a commit."""
        return hashlib.new(
            self.algorithm, b"blob %d\0%b" % (len(self.data), self.data), usedforsecurity=False
        ).hexdigest()

    @cached_property
    def lines(self) -> list[str]:
        return self.data.decode("utf-8-sig", "replace").split("\n")

    def digest_of(self, symbol: str) -> str | None:
        """None if it is not defined here. Moving it, or indenting all of it anew, is no change."""
        if symbol.encode() not in self.data or not (blocks := [self._block(at) for at in self._definitions(symbol)]):
            return None
        return hashlib.blake2b("\n".join(sorted(blocks)).encode(), digest_size=10).hexdigest()

    def _definitions(self, symbol: str) -> list[int]:
        having = [at for at, line in enumerate(self.lines) if symbol in line[:MAX_LINE]]
        # Indented, a lower-case name is most often a local variable or an argument.
        for form in (DECLARED, ASSIGNED, METHOD, *[SET_INSIDE] * symbol.isupper()):
            is_such = re.compile(form.replace("NAME", re.escape(symbol))).match
            found = [at for at in having if is_such(self.lines[at][:MAX_LINE]) and (form != METHOD or self._opens(at))]
            if found:
                return found[:MAX_DEFINITIONS]
        return []

    def _opens(self, start: int) -> bool:
        """A call looks like a method's first line, but has no body."""
        depth = 0
        for line in self._body(start):
            depth += line.count("(") - line.count(")")
            if depth <= 0 and line.rstrip().endswith("{"):
                return True
        return False

    def _block(self, start: int) -> str:
        first, indent = start, indent_of(self.lines[start])
        while first and self.lines[first - 1].lstrip().startswith(ANNOTATES):
            first -= 1
        lines = [*self.lines[first:start], *self._body(start)]
        return "\n".join(line.removeprefix(self.lines[start][:indent]).rstrip() for line in lines)

    def _body(self, start: int) -> Iterator[str]:
        """By indentation, which holds in any language that is laid out as people do."""
        indent, in_text = indent_of(self.lines[start]), False
        for at in range(start, len(self.lines)):
            if not (bare := (line := self.lines[at]).strip()):
                continue
            is_inside = indent_of(line) > indent or (indent_of(line) == indent and CLOSES.match(bare))
            if not (at == start or in_text or is_inside):
                return
            in_text ^= bool((line.count('"""') + line.count("'''")) % 2)
            yield line


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def content_of(top: Path, file: str) -> Content | None:
    """None for all but a plain file of modest size. A checkout may change its line endings, which is no change."""
    try:
        if (path := top / file).is_file() and path.stat().st_size <= MAX_BYTES:
            return Content(path.read_bytes().replace(b"\r\n", b"\n"), algorithm_in(top))
    except (OSError, ValueError):
        pass
    return None
