from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from scrubjay.errors import BadInput
from scrubjay.memory.base import StrPath, check_range
from scrubjay.memory.links import Links, Step
from scrubjay.privacy import well_formed
from scrubjay.record import KINDS, Record, now
from scrubjay.repository import Place
from scrubjay.search.dates import span_of
from scrubjay.store import Filter
from scrubjay.store.graph import Way

MAX_DAYS, MAX_BLAMED, TURN_SHOWN, MAX_VERSIONS = 366, 1000, 40, 30
OF_HISTORY = "revises", "supersedes"


@dataclass(frozen=True)
class Shown:
    record: Record
    turn: list[Record]
    """What was said and done in the turn that it came from, or else the record that it is part of."""
    earlier: list[Record]
    """What it corrected, and what that did, oldest first."""
    later: list[Record]
    links: list[Step]


@dataclass(frozen=True)
class Day:
    day: date
    records: int
    prompts: int
    recalls: int
    tokens_injected: int
    tokens_spent: int
    """On the language model, for all projects."""


@dataclass(frozen=True)
class Stats:
    days: list[Day]
    """Oldest first, in local time."""
    kinds: dict[str, int]


class Browsing(Links):
    def show(self, id: str, *, directory: StrPath | None = None) -> Shown:
        """A record with all that bears on it. Its flags are against this checkout, or else its project's first."""
        self._for_a_person("browse memory")
        [record] = self._whole([id])
        here = self._locate(None, directory) if directory else None
        place = here if here and here.project.name == record.project else self._checkout_of(record.project or "")
        links = (
            [each for each in self.walk(id, depth=1) if each.relation not in OF_HISTORY] if record.is_in_sight else []
        )
        history = self._history(id, "out"), self._history(id, "in")
        return Shown(self._currency(place).marked([record])[0], self._turn_of(place, record), *history, links)

    def blame(
        self, file: str, *, limit: int = 20, project: str | None = None, directory: StrPath | None = None
    ) -> list[Record]:
        """The notes on a file or a folder, and then its commits and edits. It follows renames."""
        check_range(limit=(limit, 1, MAX_BLAMED))
        currency = self._currency(place := self._place(project, directory))
        path = place.relative(well_formed(file), Path(directory or ".").absolute())
        about = Filter(place.project, file=path, names_now=currency.inquiry.names_now())
        return currency.marked(self._store.overview.about(about, limit))

    def pin(self, ids: Sequence[str], *, remove: bool = False) -> None:
        """A pinned record is in every briefing, after the rules, and does not expire. It stays evidence."""
        self._for_a_person("pin a record to the briefing")
        known = self._known(ids)
        for record in [] if remove else map(self._in_sight, known):
            if record.status == "superseded" and self._store.versions.is_revised(record.id):
                raise BadInput(f"{record.id} is an old version. Pin the current one, which `scrubjay show` names.")
        self._store.overview.pin(known, not remove)

    def stats(self, *, days: int = 30, project: str | None = None, directory: StrPath | None = None) -> Stats:
        """With no project named, of them all. Lookups go back only as far as the last 10,000."""
        check_range(days=(days, 1, MAX_DAYS))
        within, store, today = self._named(project, directory), self._store, now().astimezone().date()
        store.traces.flush()
        since = span_of(today - timedelta(days - 1))[0]
        records, lookups = (
            store.overview.records_by_day(within, KINDS, since),
            store.overview.lookups_by_day(within, since),
        )
        dates = [today - timedelta(back) for back in reversed(range(days))]
        counted = [
            Day(day, records.get(str(day), 0), *lookups.get(str(day), (0, 0, 0)), store.spending.on(str(day))[1])
            for day in dates
        ]
        return Stats(counted, store.overview.kinds(within))

    def _checkout_of(self, name: str) -> Place:
        project = self._existing(name)
        places = (
            self._locator.locate(each) for each in map(Path, self._store.projects.folders(project)) if each.is_dir()
        )
        return next((place for place in places if place.project == project), Place(project))

    def _turn_of(self, place: Place, record: Record) -> list[Record]:
        source = next(iter(self.get([record.parent] if record.parent else [])), record)
        is_talk = source.kind in ("prompt", "reply", "run")
        turn = (
            self._store.sessions.turn_of(place.project, source) if source.session and (is_talk or source.turn) else []
        )
        found = [each for each in turn or [source] if each.text and not each.trashed_at]
        return [] if found == [record] else found[:1] + found[1:][1 - TURN_SHOWN :]

    def _history(self, id: str, way: Way) -> list[Record]:
        found, left = dict[str, None](), [id]
        while left and len(found) < MAX_VERSIONS:
            one = left.pop(0)
            near = (
                other for each in OF_HISTORY for other in self._store.graph.neighbours(one, each, way, MAX_VERSIONS)
            )
            left += (new := [other for other in near if other not in found and other != id])
            found |= dict.fromkeys(new)
        records = self.get(list(found))
        # A note stands for the talk that it was drawn from.
        sources = {each.parent for each in records}
        return sorted((each for each in records if each.id not in sources), key=lambda each: each.happened_at)
