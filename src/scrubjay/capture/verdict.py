"""The tag with which a model says whether memory helped. It is read for the badge, and never stored."""

import re
from typing import Literal

Verdict = Literal["helps", "cited", "no help", "unknown"]

# The plugin matches it too, so it is in the syntax that Python and JavaScript share.
PATTERN = r"[`*_]{0,2}\[memory: ?(helps|helped|cited|no[ _-]help|none|unknown)(?: \d+)?\][`*_.]{0,3}(?=[ \t\r]*$)"
TAG = re.compile(PATTERN, re.IGNORECASE | re.MULTILINE)
MEANINGS: dict[str, Verdict] = {"he": "helps", "ci": "cited", "no": "no help", "un": "unknown"}


def verdict_in(text: str) -> Verdict | None:
    return MEANINGS[found[-1][:2].lower()] if (found := TAG.findall(text)) else None


def without_verdict(text: str) -> str:
    return TAG.sub("", text).rstrip() if TAG.search(text) else text
