import hashlib
import re
from collections.abc import Collection, Container, Iterator
from dataclasses import InitVar, dataclass, replace
from typing import Any

from scrubjay import fence
from scrubjay.privacy.private import Echoes, has_closing_tag, split_private
from scrubjay.privacy.secrets import blank, find_secrets, screen, tokens_in
from scrubjay.record import Anchor, Draft, Record
from scrubjay.settings import Settings

MAX_CHARS = 64_000
MAX_RUN_CHARS = 8_000
MAX_LABEL_CHARS = 1_000
LABELS, NAMES = ("name", "title", "tags", "files", "anchors", "branch", "data"), ("ref", "session", "source_file")
SCANNED, MAX_QUERY_BLOCKS = 4, 20
# Of a longer text only the ends are ever kept, so only they are searched for secrets.
MAX_SCANNED = 8 * MAX_CHARS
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


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def key_of(*identity: str) -> bytes:
    return digest(well_formed("\x1f".join(identity)))


def cut_middle(text: str, limit: int) -> str:
    """A command and a question come first; an error and a conclusion come last."""
    if len(text) <= limit:
        return text
    gap = f"\n{fence.CUT.strip()}\n"
    half = (limit - len(gap)) // 2
    return text[:half] + gap + text[-half:]


def screen_records(records: Collection[Record]) -> set[str]:
    """For a door that is to readmit them all."""
    fields = [getattr(record, name) for record in records for name in ("text", "title", "branch", *NAMES)]
    listed = [(record.tags, record.files, record.data) for record in records]
    return screen(list(set(texts_in([*fields, *listed]))))


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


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

    def __init__(
        self,
        settings: Settings,
        echoes: Echoes | None = None,
        screened: Container[str] = (),
        passed: Container[int] = (),
    ) -> None:
        """`passed` has the hashes of labels that are known to pass a door of these settings."""
        self._screened, self._passed = screened, passed
        self.settings = settings
        self.echoes = Echoes() if echoes is None else echoes
        self._patterns = [each.pattern for each in settings.secret_patterns]

    def scrub(self, text: str, *, env_file: bool = False, typed: bool = False) -> str:
        """`typed` is for the user's own words. In any others, an unclosed tag is only a mention, and has no echoes."""
        text, blocks = split_private(whole := bare(text))
        if blocks and (typed or has_closing_tag(whole)):
            for block in blocks:
                self.echoes.add_block(cut_middle(block, MAX_SCANNED))
        if len(text) > MAX_SCANNED:
            text = self._ends(text, MAX_SCANNED // SCANNED)
        spans = self._spans(text)
        if env_file and self.settings.secret_detection_enabled:
            values = find_secrets(text, env_file=True, builtin=False)
            self.watch(" ".join(text[start:end] for start, end in values))
            spans += values
        return blank(text, spans)

    def watch(self, secrets: str) -> None:
        """For the contents of a file of secrets. Plain names in it, of hosts and databases, are the stuff of work."""
        for value in tokens_in(secrets[:MAX_CHARS]):
            self.echoes.add_secret(value)

    def name(self, name: str) -> str:
        """What a source calls something. Two names stay apart, even if both had to be blanked."""
        scrubbed = self.scrub(name)
        return name if scrubbed == name else f"{scrubbed.strip()}#{digest(name).hex()[:6]}"

    def names(self, names: Collection[str]) -> dict[str, str]:
        return {name: name for name in names} if self.passes(names) else {name: self.name(name) for name in names}

    def passes(self, texts: Collection[str]) -> bool:
        """Whether one pass can tell that none needs blanking. A user's pattern may match only a text alone."""
        joined = "\n".join(texts)
        return not self._patterns and len(joined) <= MAX_SCANNED and self.scrub(joined) == joined

    def scrub_ends(self, text: str, limit: int) -> str:
        """For a query, which cannot wait for all of a huge paste to be scanned."""
        text, blocks = split_private(bare(text))
        for block in list(dict.fromkeys(blocks))[:MAX_QUERY_BLOCKS]:
            self.echoes.add_block(cut_middle(block, limit))
        return cut_middle(self.scrub(text), limit) if len(text) <= SCANNED * limit else self._ends(text, limit)

    def _ends(self, text: str, limit: int) -> str:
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
        typed = draft.origin == "user"
        if draft.title:
            # A private block in the title may be echoed in the text.
            self.scrub(draft.title, typed=typed)
        # Redact first: a cut could leave a key beyond recognition.
        text = cut_middle(self.scrub(draft.text, typed=typed), MAX_RUN_CHARS if draft.kind == "run" else MAX_CHARS)
        cleaned: dict[str, Any] = {"text": text if draft.kind == "file" else text.strip("\r\n") * bool(text.strip())}
        for name in LABELS:
            if value := getattr(draft, name):
                cleaned[name] = self._label(value, MAX_SCANNED if draft.kind == "checkpoint" else MAX_LABEL_CHARS)
        # These are looked up again, so they stay as they are. One from outside has been through `name`.
        for name in NAMES:
            if value := getattr(draft, name):
                cleaned[name] = well_formed(value)
        clean = draft if cleaned.items() <= vars(draft).items() else replace(draft, **cleaned)
        return Clean(clean, key_of(*identity or [draft.id]), _SEAL)

    def readmit(self, record: Record, key: bytes) -> Clean:
        """For what was stored before, here or elsewhere, and under other rules."""
        names: dict[str, Any] = {name: self.name(value) for name in NAMES if (value := getattr(record, name))}
        names["author"] = self._label(record.author)
        renamed = record if names.items() <= vars(record).items() else replace(record, **names)
        return Clean(self.admit(renamed).draft, key, _SEAL)

    def _label(self, value: Any, limit: int = MAX_LABEL_CHARS) -> Any:
        match value:
            case str():
                return fence.shorten(value if hash(value) in self._passed else self.scrub(value), limit)
            case Anchor():
                return Anchor(self._label(value.path), self._label(value.symbol), value.digest)
            case dict():
                return {name: self._label(each, limit) for name, each in value.items()}
            case list() | tuple():
                return tuple(self._label(each, limit) for each in value)
        return value
