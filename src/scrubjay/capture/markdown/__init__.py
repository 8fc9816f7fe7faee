"""Imports Markdown. A document is evidence and not orders, so nothing in it ever becomes a rule."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from scrubjay.capture.intake import take_in
from scrubjay.capture.loader import Loader
from scrubjay.capture.markdown.decisions import parts_in
from scrubjay.capture.markdown.document import Part, parse
from scrubjay.capture.markdown.earlier import Earlier
from scrubjay.capture.markdown.files import SUFFIXES, fault_of, files_in, read
from scrubjay.capture.markdown.notes import pieces
from scrubjay.embedding.embedder import chunks
from scrubjay.errors import BadInput
from scrubjay.privacy import Clean, Door
from scrubjay.privacy.door import MAX_SCANNED, bare, digest
from scrubjay.privacy.private import split_private
from scrubjay.record import Draft, now
from scrubjay.repository import Place
from scrubjay.repository.git import git

SOURCE = "markdown"
# Recall shows a note of this size whole. A decision stays in one record, short of the door's cut.
NOTE_CHARS, DECISION_CHARS = 2000, 60_000


def import_markdown(loader: Loader, place: Place, path: Path) -> None:
    path = Path(os.path.realpath(path))
    if not os.path.exists(path):  # noqa: PTH110 - Path's raises on long names
        raise BadInput(f"Cannot find {path}. Give a Markdown file, or a folder of them.")
    earlier = Earlier(loader.store, place)
    if not path.is_dir():
        import_file(loader, place, path, earlier)
        return
    file = None
    for file in files_in(path, loader.result.problems):
        import_file(loader, place, file, earlier)
    earlier.retire_missing(path)
    if file is None:
        loader.result.problems.append(f"{path}: holds no {SUFFIXES[0]} file, but for any that are hidden or ignored.")


def import_file(loader: Loader, place: Place, file: Path, earlier: Earlier) -> None:
    """A file that cannot be read keeps the records that it had."""
    door = Door(loader.settings)
    try:
        text, changed = read(file), datetime.fromtimestamp(file.stat().st_mtime, UTC)
    except (BadInput, OSError) as error:
        loader.result.problems.append(fault_of(file, error) if isinstance(error, OSError) else str(error))
        return
    # Named before the door learns any echo, or the name would change with the text.
    source = Source(door, file, door.name(str(file)), place.relative(str(file)), min(changed, now()))
    keys = []
    for part in parts_in(parse(without_private(text, door)), file):
        for clean in source.records(part):
            loader.add(place.project, [clean])
            keys.append(clean.key)
    if not keys:
        loader.add(place.project, [])
    back = earlier.keep_only(source.stored_as, set(keys))
    loader.result.added += back
    loader.result.skipped -= back


def without_private(text: str, door: Door) -> str:
    """Before any split, since a block may span headings and be echoed anywhere."""
    text, blocks = split_private(bare(text))
    for block in blocks:
        door.echoes.add_block(block)
    return text


@dataclass(frozen=True)
class Source:
    door: Door
    file: Path
    stored_as: str
    name: str
    changed: datetime

    def records(self, part: Part) -> Iterator[Clean]:
        """Known by the text as it was written, so that a new secret pattern cannot bring back an erased record."""
        anchor = re.sub(r"[^\w -]", "", self.door.scrub(part.heading).lower()).strip().replace(" ", "-")
        ref = self.door.name(self.name) + (f"#{anchor}" if anchor else "")
        date = part.date or (part.is_decision and self._committed()) or self.changed
        identity = digest("\n".join([part.lead, part.body])).hex()
        for number, body in enumerate(self._bodies(part)):
            is_decision = part.is_decision and not number
            draft = Draft(
                kind="decision" if is_decision else "fact",
                area="decisions" if part.is_decision else None,
                status="active" if part.in_force else "superseded",
                title=part.title,
                text=f"{part.lead}\n{body}",
                origin="user",
                source=SOURCE,
                source_file=self.stored_as,
                ref=ref,
                files=(self.name,),
                happened_at=date,
            )
            yield from take_in(self.door, draft, SOURCE, self.name, identity, str(number))

    def _bodies(self, part: Part) -> Iterator[str]:
        if len(part.body) <= NOTE_CHARS:
            yield part.body
            return
        size = DECISION_CHARS if part.is_decision else NOTE_CHARS
        # Redact first: a cut could leave a key beyond recognition. Of a longer text the door keeps only the ends.
        for stretch in chunks(part.body, MAX_SCANNED):
            yield from pieces(self.door.scrub(stretch), size)

    def _committed(self) -> datetime | None:
        """In a fresh clone every file seems to be from today, and old decisions would fill the briefing."""
        seconds = git(self.file.parent, "--literal-pathspecs", "log", "-1", "--format=%at", "--", self.file.name)
        return datetime.fromtimestamp(int(seconds), UTC) if seconds and seconds.isdigit() else None
