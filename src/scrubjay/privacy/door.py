import hashlib
import json
import re
from collections.abc import Container
from dataclasses import InitVar, dataclass, replace
from typing import Any

from scrubjay import fence
from scrubjay.privacy.private import Echoes, split_private
from scrubjay.privacy.secrets import blank, find_secrets
from scrubjay.record import Draft
from scrubjay.settings import Settings

MAX_CHARS = 64_000
MAX_RUN_CHARS = 8_000
MAX_LABEL_CHARS = 1_000
LABELS = ("title", "tags", "files", "data")
SCANNED, MAX_QUERY_BLOCKS = 4, 20
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
# A terminal's code ends in a letter, which would join the word or the secret after it and hide that.
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_SEAL = object()


def well_formed(text: str) -> str:
    """NUL and lone surrogates break SQLite and the tokenizer."""
    return text if text.isascii() and "\0" not in text else UNSTORABLE.sub("\ufffd", text)


def bare(text: str) -> str:
    """Without a terminal's codes, and without memory that was given earlier."""
    return fence.remove(COLOUR.sub("", well_formed(text)))


def cut_middle(text: str, limit: int) -> str:
    """A command and a question come first; an error and a conclusion come last."""
    if len(text) <= limit:
        return text
    gap = f"\n{fence.CUT.strip()}\n"
    half = (limit - len(gap)) // 2
    return text[:half] + gap + text[-half:]


@dataclass(frozen=True)
class Clean:
    """A draft that has passed the door. The store takes nothing else."""

    draft: Draft
    key: bytes
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("Only Door.admit makes a Clean.")


class Door:
    """Takes private text and secrets out. It remembers them, in memory only, to catch their echoes."""

    def __init__(self, settings: Settings, echoes: Echoes | None = None, screened: Container[str] = ()) -> None:
        self._screened = screened
        self.settings = settings
        self.echoes = Echoes() if echoes is None else echoes
        self._patterns = [each.pattern for each in settings.secret_patterns]

    def scrub(self, text: str, *, env_file: bool = False) -> str:
        text, blocks = split_private(bare(text))
        for block in blocks:
            self.echoes.add_block(block)
        spans = self._spans(text)
        if env_file and self.settings.secret_detection_enabled:
            # Not watched for echoes: most of these values are names of hosts and databases that work is full of.
            spans += find_secrets(text, env_file=True)
        return blank(text, spans)

    def scrub_ends(self, text: str, limit: int) -> str:
        """For a query, which cannot wait for all of a huge paste to be scanned."""
        text, blocks = split_private(bare(text))
        for block in list(dict.fromkeys(blocks))[:MAX_QUERY_BLOCKS]:
            self.echoes.add_block(cut_middle(block, limit))
        if len(text) <= SCANNED * limit:
            return cut_middle(self.scrub(text), limit)
        # Each end is scanned with a wide margin, and cut only then, so that no key is cut beyond recognition.
        margin, kept = SCANNED * limit // 2, limit // 2
        head, tail = text[:margin], text[-margin:]
        head_spans = [(start, min(end, kept)) for start, end in self._spans(head) if start < kept]
        dropped = margin - kept
        tail_spans = [(max(start - dropped, 0), end - dropped) for start, end in self._spans(tail) if end > dropped]
        return f"{blank(head[:kept], head_spans)}\n{blank(tail[-kept:], tail_spans)}"

    def _spans(self, text: str) -> list[tuple[int, int]]:
        builtin, screened = self.settings.secret_detection_enabled, text in self._screened
        spans = find_secrets(text, patterns=self._patterns, builtin=builtin, screened=screened)
        for start, end in spans:
            self.echoes.add_secret(text[start:end])
        return spans + self.echoes.spans(text)

    def admit(self, draft: Draft, *identity: str) -> Clean:
        """Drafts with the same identity are stored once. With none given, the draft is new."""
        # Redact first: a cut could leave a key beyond recognition.
        text = cut_middle(self.scrub(draft.text), MAX_RUN_CHARS if draft.kind == "run" else MAX_CHARS)
        cleaned = {
            "text": text.strip("\r\n") if text.strip() else "",
            **{name: self._label(value) for name in LABELS if (value := getattr(draft, name))},
            # Names given by a source are looked up again, so they stay as they are.
            **{name: well_formed(value) for name in ("ref", "session") if (value := getattr(draft, name))},
        }
        clean = draft if cleaned.items() <= vars(draft).items() else replace(draft, **cleaned)
        key = hashlib.blake2b(json.dumps(identity or draft.id).encode(), digest_size=16).digest()
        return Clean(clean, key, _SEAL)

    def _label(self, value: Any) -> Any:
        match value:
            case str():
                return fence.shorten(self.scrub(value), MAX_LABEL_CHARS)
            case dict():
                return {name: self._label(each) for name, each in value.items()}
            case list() | tuple():
                return tuple(map(self._label, value))
        return value
