"""What the viewer shows beyond the operations. With no project named, each of these covers them all."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from scrubjay.errors import BadSettings, NotFound
from scrubjay.memory import Memory
from scrubjay.memory.auditing import Pair
from scrubjay.recall.context import InView
from scrubjay.recall.why import Explanation, explain
from scrubjay.record import KINDS, Kind, Record
from scrubjay.search import Hit
from scrubjay.store import Project
from scrubjay.store.overview import Session
from scrubjay.store.terms import fold, stem
from scrubjay.store.traces import KEPT

# A summary repeats its session, and a skill stands for its files.
LISTED_KINDS = tuple(kind for kind in KINDS if kind not in ("summary", "file"))
BEGUN_WORD = re.compile(r"[^\W\d_]{2,40}$")
COMPLETIONS, MAX_CONFLICTS = 3, 50
# A prompt's lookup is made as it is sent, or once a worker has started.
LOOKUP_SECONDS = 30


@dataclass(frozen=True)
class Event:
    record: Record
    lookups: list[Explanation] = field(default_factory=list)


class Viewing(Memory):
    def project_names(self) -> list[str]:
        """The one that changed last comes first."""
        return self._store.overview.project_names()

    def change_mark(self) -> int:
        return int(self._store.state("rev"))

    def newest(self, project: str | None, kinds: Sequence[Kind], limit: int) -> list[Record]:
        return self._store.overview.newest(self._among(project), kinds or LISTED_KINDS, limit)

    def trashed(self, project: str | None, limit: int, offset: int) -> list[Record]:
        return self._store.overview.trashed(self._among(project), limit, offset)

    def is_off(self, project: str | None) -> bool:
        """Whether turns are left out on purpose."""
        with suppress(BadSettings):
            if not self._settings().autosave_enabled:
                return True
        return bool(project) and self._is_off(self._checkout_of(project or ""), None)

    def sessions(self, project: str | None, limit: int, offset: int) -> list[Session]:
        return self._store.overview.sessions(self._among(project), limit, offset)

    def proposals(self, project: str | None) -> list[str]:
        return self._store.proposals.ids("proposed", self._among(project))

    def conflicts(self, project: str | None) -> list[Pair]:
        pairs = (pair for each in self._each(project) for pair in self._pairs(each, "conflicts", MAX_CONFLICTS))
        return list({(pair.earlier.id, pair.later.id): pair for pair in pairs}.values())

    def guards(self, project: str | None) -> list[Record]:
        return self.get(self._store.proposals.guards(self._among(project), "active"))

    def place_of(self, project: str) -> dict[str, Any]:
        """As a method takes it: by a checkout if there is one, so that git's flags are worked out."""
        top = self._checkout_of(project).top
        return {"directory": top} if top else {"project": project}

    def known(self, project: str | None) -> str | None:
        """So that a mistyped address makes no new project."""
        return project and self._existing(project).name

    def is_corrected(self, record: Record) -> bool:
        """An old version of a note is superseded too, but `restore` does not put that back."""
        return bool(self._store.versions.successors(record.id)) and not self._store.versions.is_revised(record.id)

    def linked(self, project: str | None, limit: int) -> list[Record]:
        return self._store.overview.linked(self._among(project), limit)

    def facts_about(self, project: str | None, entity: str) -> list[Record]:
        found = (fact for each in self._each(project) for fact in self.fact_query(entity, project=each.name))
        return list({fact.id: fact for fact in found}.values())

    def trial(self, project: str, prompt: str) -> tuple[str, Explanation]:
        """What a new session would be given for this prompt, and why. It leaves no trace."""
        context, trace = self._consider(self._checkout_of(project), prompt, InView())
        return context.text, explain(self._store, trace)

    def search_as_typed(
        self, project: str | None, query: str, kinds: Sequence[Kind], limit: int, filters: dict[str, Any], pinned: bool
    ) -> list[Hit]:
        """With no query, the newest that pass. Scores hold within one project, so several are merged by closeness."""
        lists = []
        for each in self._each(project):
            currency = self._currency(place := self._checkout_of(each.name))
            filter = replace(self._filter(place, currency, kinds or LISTED_KINDS, **filters), pinned=pinned)
            if query.strip():
                lists.append(self._search(filter, currency, self._completed(each, query), limit))
            else:
                lists.append(list(map(Hit.of, currency.marked(self._store.records.newest(filter, limit)))))
        merged = dict[str, Hit]()
        while len(merged) < limit and (lists := [hits for hits in lists if hits]):
            hit = max(lists, key=lambda hits: standing(hits[0])).pop(0)
            merged.setdefault(hit.record.id, hit)
        return list(merged.values())

    def story(self, session: str, limit: int, offset: int) -> list[Event]:
        """A session's records in order. A lookup goes with the prompt or the run that is nearest to it in time."""
        if not (events := list(map(Event, self._store.overview.of_session(session, limit, offset)))):
            raise NotFound("Nothing of that session is in memory. Its turns may have been private, or forgotten.")
        for lookup in reversed(self.why(session=session, limit=KEPT)):
            kind = "run" if lookup.purpose == "action" else "prompt"
            gaps = [
                (abs(each.record.happened_at - lookup.happened_at), each) for each in events if each.record.kind == kind
            ]
            gap, nearest = min(gaps, key=lambda each: each[0], default=(None, None))
            during = events[0].record.happened_at <= lookup.happened_at <= events[-1].record.happened_at
            if nearest and gap is not None and (gap.total_seconds() <= LOOKUP_SECONDS or (during and kind == "run")):
                nearest.lookups.append(lookup)
        return events

    def _completed(self, project: Project, query: str) -> str:
        """With the words that its last may be the start of."""
        if not (begun := BEGUN_WORD.search(query)):
            return query
        with self._searcher.corpus(project) as corpus:
            known, start = corpus.lexicon.words, fold(begun[0])
            if stem(start) in known:
                return query
            # A stem may be shorter than what has been typed of its word.
            words = [word for word in known if word.startswith(start) or (start.startswith(word) and len(word) > 4)]
        return " ".join([query, *sorted(words, key=lambda word: (abs(len(word) - len(start)), word))[:COMPLETIONS]])

    def _among(self, project: str | None) -> Project | None:
        return self._existing(project) if project else None

    def _each(self, project: str | None) -> list[Project]:
        return list(map(self._existing, [project] if project else self.project_names()))


def standing(hit: Hit) -> tuple[bool, float, datetime]:
    return bool(hit.matched), hit.closeness, hit.record.happened_at
