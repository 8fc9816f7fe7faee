"""Cut a prompt into sentences, hiding whatever the user is only showing: code, quotations and logs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

HIDDEN = "§"

_FENCE = re.compile(r"(`{3,}+|^[ \t]*+~{3,}+|\"\"\").*?(?:```++|~~~++|\"\"\"|\Z)", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"(?<!\S)/\*(?=[\s*]).*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_QUOTED = re.compile(
    r"""``[^`\n]++`` | `[^`\n]++` | (?<!\d)"[^"]{1,600}+"
      | “[^“”]{1,600}+” | „[^„“”"]{1,600}+[“”"] | «[^«»]{1,600}+» | »\w[^«»]{1,600}+«
      | 「[^「」]{1,600}+」 | 『[^『』]{1,600}+』
      | (?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300}+['’](?!\w)""",
    re.VERBOSE,
)
_SHOWN_LINE = re.compile(
    r"""^(?:[ \t]*+(?:>|//|/\*|--\ |\$\ |@@|\||<\w|\#(?!\#))
          | (?!\A)(?:\ {4}|\t)[ \t]*+(?![-*•]\ |\d++[.)]\ )\S
          | \+?\[?\d{2,4}[-:/]\d\d[-:/]\d\d
          | \[?(?:npm\ (?:WARN|ERR|warn|notice)|WARN|ERROR|INFO|DEBUG|FATAL|TRACE)
          | (?i:\[?(?:warning|warn|error|hint|help|remote|fatal|info)[:\]\[])
          | [\w.]{0,80}(?:Error|Exception|Warning):
          | [\w./-]{1,200}+:\d++[:(]
        ).*+
      | (?<=\S)\ ++(?://|\#)\ .*+""",
    re.VERBOSE | re.MULTILINE,
)
_END = re.compile(r"(?<![.!?])[.!?]++[\"”'’)*_]*+(?=\s|\Z)|[。！？]++[」”）]*+|[!?](?=[^\x00-\xff])|\n")
_ABBREVIATION = re.compile(
    r"(?i)(?:(?<![\w.])(?:e\.g|i\.e|eg|ie|vs|cf|incl|approx|mrs?|dr|p\.s|z|z\. ?b|d\.h|bzw|ggf|ca|inkl|p|ej|ex"
    r"|т|т\. ?[екн]|напр)|^[ \t]*\d\d?)\Z",
    re.MULTILINE,
)
_OPEN_ENDED = re.compile(r"(?:\b(?:etc|usw|т\. ?[дп])\.|[.\s]\.|[\"”'’])\Z")
_BULLET = re.compile(r"\s*+(?:(?:[-*+•]|#++|\d\d?[.)])[ \t]++(?:\[[ x]\] )?|・)?")
_WRAP_WIDTH = 65


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    text: str  # With HIDDEN in place of each character that is only shown
    breaks: int  # Line breaks since the sentence before
    listed: bool

    @property
    def shown(self) -> bool:
        return not self.text.strip(HIDDEN)

    def part(self, start: int, end: int) -> "Sentence":
        text = self.text[start:end]
        return Sentence(self.start + start, self.start + start + len(text), text, self.breaks, self.listed)


def sentences_in(prompt: str) -> Iterator[Sentence]:
    prompt = prompt.replace("\r", " ")
    masked = _mask(prompt)
    start = last = 0
    for end in _ends(prompt, masked):
        bullet = _BULLET.match(masked, start, end)
        first = bullet.end() if bullet else start
        if text := masked[first:end].rstrip():
            listed = masked[start:first].strip() != ""
            yield Sentence(first, first + len(text), text, masked.count("\n", last, first), listed)
            last = first + len(text)
        start = end


def _mask(prompt: str) -> str:
    for block in _FENCE, _COMMENT:
        prompt = block.sub(lambda found: _hide_lines(found[0]), prompt)
    prompt = _QUOTED.sub(lambda found: found[0][0] + HIDDEN * (len(found[0]) - 2) + found[0][-1], prompt)
    return _SHOWN_LINE.sub(lambda found: HIDDEN * len(found[0]), prompt)


def _hide_lines(block: str) -> str:
    # Blank lines are hidden too, or they would end the paragraph.
    return re.sub(r"[^\n]|(?<=\n)\n", HIDDEN, block)


def _ends(prompt: str, masked: str) -> Iterator[int]:
    for mark in _END.finditer(prompt):
        if masked[mark.end() - 1] != HIDDEN and not _runs_on(masked, mark.start(), mark.end()):
            yield mark.end()
    yield len(prompt)


def _runs_on(text: str, start: int, end: int) -> bool:
    following = text[end : end + 8].lstrip(" ")[:1]
    if text[start] == "\n":
        line = text[max(0, start - _WRAP_WIDTH) : start]
        full = len(line) == _WRAP_WIDTH and "\n" not in line and line.rstrip()[-1:].isalpha()
        return following.islower() and (full or line.rstrip().endswith(","))
    if text[start:end] == "." and _ABBREVIATION.search(text, max(0, start - 8), start):
        return True
    return following.islower() and _OPEN_ENDED.search(text, max(0, start - 8), end) is not None
