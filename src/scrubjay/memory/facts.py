from datetime import UTC, date, datetime, timedelta

from scrubjay.errors import BadInput, NotFound
from scrubjay.memory.base import StrPath, check, check_range
from scrubjay.memory.keeping import Keeping
from scrubjay.record import MILLISECOND, Record, Scope, now
from scrubjay.search.dates import span_of
from scrubjay.store import Project
from scrubjay.store.graph import entity_key

MAX_PART_CHARS, MAX_FACTS = 500, 1000


class Facts(Keeping):
    def fact_add(
        self,
        subject: str,
        predicate: str,
        object: str,
        *,
        since: date | None = None,
        until: date | None = None,
        scope: Scope = "project",
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Record:
        """It holds from `since`, or now, up to `until`, or until it is ended. One that holds already is returned."""
        check(scope=(scope, Scope))
        place, (subject, predicate, object) = self._place(project, directory), self._parts(subject, predicate, object)
        start, end = span(since)[0] if since else now(), span(until)[0] if until else None
        if end and end <= start:
            raise BadInput("`until` should be after `since`, which is now unless you give it.")
        for fact in self._holding(place.project, subject, predicate, object, start):
            if fact.scope in (scope, "user") and (fact.valid_until is None or (end and end <= fact.valid_until)):
                return fact
        data = {
            "subject": subject,
            "predicate": predicate,
            "object": object,
            "ends": [entity_key(subject), entity_key(object)],
        }
        text, times = f"{subject} {predicate.replace('_', ' ')} {object}", {"happened_at": start, "valid_until": end}
        draft = self._draft("triple", text, data=data, scope=scope, status=self._status_of("triple"), **times)
        self._store.records.add(place.project, [self._admit(place, draft)])
        return self.get([draft.id])[0]

    def fact_end(
        self,
        id: str | None = None,
        *,
        subject: str | None = None,
        predicate: str | None = None,
        object: str | None = None,
        at: date | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Record]:
        """By its id, or by its subject and predicate, and perhaps its object. It is kept, for questions of the past."""
        # Today is not over, and the fact may have begun in it.
        end = now() if at is None or at == now().astimezone().date() else span(at)[0]
        if id:
            facts = [fact for fact in [self._in_sight(id, "triple")] if holds(fact, end)]
        elif subject and predicate:
            subject, predicate, other = self._parts(subject, predicate, object or subject)
            within = self._place(project, directory).project
            facts = self._holding(within, subject, predicate, other if object else None, end)
        else:
            raise BadInput("Say which fact: give its `id`, or its `subject` and `predicate`.")
        if not facts:
            raise NotFound("No such fact held at that time. `fact_query` with `history` shows when each did.")
        if not self.is_for_a_person and any(fact.is_users_word or fact.shared for fact in facts):
            raise BadInput("That fact is the user's own word, and only they can end it. Tell them.")
        self._store.graph.end([fact.id for fact in facts], end)
        return self.get([fact.id for fact in facts])

    def fact_query(
        self,
        entity: str,
        *,
        at: date | None = None,
        predicate: str | None = None,
        history: bool = False,
        limit: int = 50,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Record]:
        """The facts with this at either end, newest first: those that hold now, at the end of a day, or ever did."""
        check_range(limit=(limit, 1, MAX_FACTS))
        within, entity = self._place(project, directory).project, self._door().scrub_ends(entity, 2 * MAX_PART_CHARS)
        when = None if history else span(at)[1] - MILLISECOND if at else now()
        return self._store.graph.triples(within, entity_key(entity), when, predicate and worded(predicate), None, limit)

    def _parts(self, subject: str, predicate: str, object: str) -> tuple[str, str, str]:
        if max(map(len, given := (subject, predicate, object))) > MAX_PART_CHARS:
            raise BadInput(f"Each part of a fact is up to {MAX_PART_CHARS} characters. Save a note instead.")
        door = self._door()
        # A secret may be known only by the words before it, and a private block may be echoed in an earlier part.
        for text in (" ".join(given), f"{subject} {predicate}: {object}"):
            door.scrub(text, typed=self.is_for_a_person)
        subject, predicate, object = (" ".join(door.scrub(each, typed=self.is_for_a_person).split()) for each in given)
        if not (subject and predicate and object):
            raise BadInput("A part of the fact is empty, or all private. Give a subject, a predicate and an object.")
        return subject, worded(predicate), object

    def _holding(
        self, project: Project, subject: str, predicate: str, object: str | None, at: datetime
    ) -> list[Record]:
        other = None if object is None else entity_key(object)
        facts = self._store.graph.triples(project, entity_key(subject), at, predicate, other, MAX_FACTS)
        return [fact for fact in facts if fact.data["ends"][0] == entity_key(subject)]


def span(when: date) -> tuple[datetime, datetime]:
    """Where there is no local time, by whole days in UTC."""
    if 1970 < when.year < 3000:
        return span_of(when)
    if not 1000 <= when.year < 9999:
        raise BadInput("A fact's dates should be from the year 1000 to 9998.")
    start = datetime(when.year, when.month, when.day, tzinfo=UTC)
    return start, start + timedelta(1)


def holds(fact: Record, at: datetime) -> bool:
    return fact.happened_at <= at and (fact.valid_until is None or at < fact.valid_until)


def worded(predicate: str) -> str:
    return "_".join(predicate.lower().replace("-", " ").split())
