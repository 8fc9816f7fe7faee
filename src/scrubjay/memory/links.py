import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from scrubjay.errors import BadInput, NotFound
from scrubjay.memory.base import Base, StrPath, check, check_range, listed
from scrubjay.record import UNRECALLED_KINDS, Kind, Record
from scrubjay.store import Project
from scrubjay.store.graph import Edge, Way
from scrubjay.store.versions import OWN_RELATIONS

Direction = Literal["both", "out", "in"]

MAX_DEPTH, MAX_STEPS = 10, 1000
# With a filter on kinds, a walk passes through records that it does not return.
MAX_PASSED = 1000
RELATION = re.compile(r"[^\W\d_]\w{0,39}")
MAY_BE_DRAWN = ("supersedes", "conflicts")


@dataclass(frozen=True)
class Step:
    record: Record
    depth: int
    via: str
    """The id of the record that it was reached from."""
    relation: str
    direction: Way
    """`out` if the link runs from `via` to this one."""
    weight: float


class Links(Base):
    def link(self, src: str, relation: str, dst: str, *, weight: float = 1, remove: bool = False) -> str:
        """Reads as "src solves dst". Linking again changes the weight. Returns the relation as it is kept."""
        check_range(weight=(weight, 0, 1))
        self._check_may_save()
        relation, one, other = self._relation(relation), self._in_sight(src), self._in_sight(dst)
        if relation in OWN_RELATIONS and relation not in MAY_BE_DRAWN:
            raise BadInput(f"`{relation}` is a link that memory draws by itself. Choose another word.")
        if src == dst or (one.project != other.project and "user" not in (one.scope, other.scope)):
            raise BadInput("A link joins two records of one project, or one to a record in user scope. Choose others.")
        if relation in MAY_BE_DRAWN and not {one.kind, other.kind}.isdisjoint([*UNRECALLED_KINDS, "triple"]):
            raise BadInput(f"`{relation}` is for notes and talk. End a fact with fact_end, and delete anything else.")
        if relation == "supersedes":
            self._supersede(one, other, remove)
        elif not remove:
            self._store.graph.link(src, relation, [dst], weight)
        elif not self._store.graph.unlink(src, relation, dst):
            raise NotFound(f"No `{relation}` link runs from {src} to {dst}. `walk` shows those that do.")
        return relation

    def walk(
        self,
        id: str,
        *,
        depth: int = 2,
        relations: Sequence[str] = (),
        direction: Direction = "both",
        kinds: Sequence[Kind] = (),
        min_weight: float = 0,
        limit: int = 50,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Step]:
        """Each record once, by a shortest way: the nearest first, and of those the most heavily linked."""
        check(direction=(direction, Direction))
        check_range(depth=(depth, 1, MAX_DEPTH), min_weight=(min_weight, 0, 1), limit=(limit, 1, MAX_STEPS))
        for kind in (wanted := listed(kinds)):
            check(kinds=(kind, Kind))
        start, records = self._in_sight(id), self._store.records
        place = self._named(project, directory) if start.scope == "user" else None
        within = place or self._existing(self._caller.project or start.project or "")
        ways: list[Way] = ["out", "in"] if direction == "both" else [direction]
        named, most = list(map(self._relation, listed(relations))), MAX_PASSED if wanted else limit
        edges = list(self._reached(within, records.number(id), depth, ways, named, min_weight, most))
        if wanted:
            fitting = self._store.graph.of_kinds([edge.far for _, edge in edges], wanted)
            edges = [each for each in edges if each[1].far in fitting][:limit]
        found = records.numbered([n for _, edge in edges for n in (edge.near, edge.far)])
        return [
            Step(found[edge.far], hops, found[edge.near].id, edge.relation, edge.way, edge.weight)
            for hops, edge in edges
        ]

    def _reached(
        self, project: Project, start: int, depth: int, ways: list[Way], relations: list[str], weight: float, most: int
    ) -> Iterator[tuple[int, Edge]]:
        seen, frontier = {start}, [start]
        for hops in range(1, depth + 1):
            here, frontier = frontier, []
            # Several links may lead to one record, so a full page may not be all that is needed.
            while here and (room := most + 1 - len(seen)):
                pages = [self._store.graph.edges(project, here, way, seen, relations, weight, room) for way in ways]
                full = [page[-1].weight for page in pages if len(page) == room]
                for edge in sorted((edge for page in pages for edge in page), key=lambda edge: -edge.weight):
                    if edge.far not in seen and len(seen) <= most and edge.weight >= max(full, default=0):
                        seen.add(edge.far)
                        frontier.append(edge.far)
                        yield hops, edge
                here = here if full else []

    def _relation(self, given: str) -> str:
        relation = "_".join(given.lower().replace("-", " ").split())
        if not RELATION.fullmatch(relation) or self._door().scrub(given) != given:
            raise BadInput("A relation is a word or two, of up to 40 letters and not private, such as `solves`.")
        return relation

    def _supersede(self, later: Record, earlier: Record, remove: bool) -> None:
        """As a correction does, and under the same rules."""
        if remove:
            raise BadInput(f"To undo that, restore {earlier.id}.")
        if not self.is_for_a_person and (
            earlier.was_settled_by_user or earlier.shared or self._settings().approved_only
        ):
            raise BadInput(f"Only the user can put {earlier.id} out of date. Link it with `conflicts`, and tell them.")
        if later.status != "active" or (earlier.scope, later.scope) == ("user", "project"):
            raise BadInput(f"{later.id} is itself superseded, or holds in fewer projects. Choose another.")
        self._store.graph.unlink(later.id, "stands_with", earlier.id)
        self._store.versions.link(later.id, "supersedes", {earlier.id: 1})
        self._follow([earlier.id])
