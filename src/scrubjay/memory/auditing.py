from dataclasses import dataclass
from typing import Literal

from scrubjay.errors import BadInput, NotFound
from scrubjay.memory.base import Base, StrPath, check
from scrubjay.record import KNOWLEDGE_KINDS, Record
from scrubjay.store import Project
from scrubjay.store.versions import PART, Relation
from scrubjay.upkeep.statement import is_stated

NOTES_CHECKED, GIT_SECONDS = 2000, 30
Keep = Literal["later", "earlier", "both"]


@dataclass(frozen=True)
class Pair:
    earlier: Record
    later: Record


@dataclass(frozen=True)
class Audit:
    conflicts: list[Pair]
    """They may not both be true. Both are kept."""
    duplicates: list[Pair]
    superseded: list[Pair]
    """`restore` puts the earlier back."""
    stale: list[Record]
    """Notes that git has left behind. See their `flags`."""


class Auditing(Base):
    def audit(self, *, limit: int = 50, project: str | None = None, directory: StrPath | None = None) -> Audit:
        """What may need a person's eye: up to `limit` of each sort, newest first. It changes nothing."""
        if limit < 1:
            raise BadInput("`limit` should be 1 or more.")
        place = self._place(project, directory)
        notes = self._currency(place, GIT_SECONDS).marked(
            self._store.records.notes_in_git(place.project, NOTES_CHECKED)
        )
        relations: tuple[Relation, ...] = "conflicts", "repeats", "supersedes"
        conflicts, duplicates, superseded = (self._pairs(place.project, each, limit) for each in relations)
        return Audit(conflicts, duplicates, superseded, [note for note in notes if note.flags][:limit])

    def resolve(self, earlier: str, later: str, keep: Keep) -> None:
        """Settles a conflict. What is not kept is superseded by the other, and `restore` undoes that."""
        self._for_a_person("settle a conflict")
        check(keep=(keep, Keep))
        # Each may have been said as a prompt, and be kept as a note too.
        old, new = (self._family(self._in_sight(id)) for id in (earlier, later))
        graph = self._store.graph
        pairs = [(one, other) for one in new for other in graph.neighbours(one, "conflicts", "out", NOTES_CHECKED)]
        if (later, earlier) not in pairs:
            raise NotFound(f"{earlier} and {later} are in no open conflict. `audit` lists those that are.")
        kept, lost, side = (earlier, later, new) if keep == "earlier" else (later, earlier, old)
        twins = [each for each in self._store.records.with_twins([lost]) if each in side]
        pairs = [(one, other) for one, other in pairs if other in old and not {one, other}.isdisjoint(twins)]
        if keep != "both":
            losers = self.get([*twins, *(id for pair in pairs for id in pair if id in side)])
            weights = {each.id: 1 if each.kind in KNOWLEDGE_KINDS or is_stated(each) else PART for each in losers}
            self._store.versions.link(kept, "supersedes", weights)
        for one, other in pairs:
            graph.unlink(one, "conflicts", other)
        self._follow([earlier, later])

    def _family(self, record: Record) -> set[str]:
        source = record.parent or record.id
        return {source, *(each.id for each in self._store.sessions.children(source))}

    def _pairs(self, project: Project, relation: Relation, limit: int) -> list[Pair]:
        """One for each two things said, though each may be both a prompt and a note, and be repeated by a reply."""
        linked = self._store.versions.pairs(project, relation, 8 * limit)
        records = {each.id: each for each in self._store.records.get([id for pair in linked for id in pair])}
        pairs = [Pair(records[earlier], records[later]) for later, earlier in linked]
        others = {(pair.later.id, pair.earlier.session) for pair in pairs if pair.earlier.kind != "reply"}
        best: dict[tuple[str, str], Pair] = {}
        for pair in pairs:
            if pair.earlier.kind != "reply" or (pair.later.id, pair.earlier.session) not in others:
                key = pair.earlier.parent or pair.earlier.id, pair.later.parent or pair.later.id
                best[key] = min(best.get(key, pair), pair, key=prompts_in)
        return list(best.values())[:limit]


def prompts_in(pair: Pair) -> int:
    return (pair.earlier.kind == "prompt") + (pair.later.kind == "prompt")
