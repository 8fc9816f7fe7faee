"""The log has one entry for each record. A change moves that to the end, so nothing erased is left further back."""

import time
from collections.abc import Collection
from typing import Any, NamedTuple

from scrubjay.errors import HistoryUnknown
from scrubjay.hub.database import Database, Session
from scrubjay.hub.wire import (
    MAX_CHANGES,
    MAX_SEQ,
    REPLACING,
    Change,
    Entry,
    Member,
    Outcome,
    Pull,
    Pulled,
    Push,
    Pushed,
    State,
    name_in,
)
from scrubjay.record import Scope, Space

PAGE_CHARS, IDS_AT_ONCE = 4_000_000, 5000
ADD = "insert into entry values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
MOVE = """
update entry set seq = ?, space = ?, state = ?, size = ?, edition = ?, content = case when ? then content end
where id = ?
"""
PULLED = "id", "seq", "author", "space", "scope", "project", "remote", "edition", "state", "content"
PAGE = """
select {columns} from entry where seq in (
    select seq from (
        select seq, sum(size) over (order by seq) - size as earlier from (
            select seq, size from entry where seq > ? and seq <= ? and (space = 'team' or author = ?) {limited}
            order by seq limit ?
        ) as page
    ) as summed where earlier < ?
) order by seq
"""


class Held(NamedTuple):
    """An entry, less its content."""

    id: str
    seq: int
    author: str
    space: Space
    scope: Scope
    project: str
    remote: str | None
    label: str
    size: int
    edition: int
    state: str | None


class Log:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pull(self, member: Member, asked: Pull) -> Pulled:
        """The head is read first. An entry that moves meanwhile moves past it, and comes with the next pull."""
        marks = ", ".join("?" * len(names := member.projects))
        limited = f"and (scope = 'user' or label in ({marks}) or remote in ({marks}))" * bool(names)
        with self._database.reading() as db:
            head = head_of(db, asked.seen)
            values = asked.after, head, member.name, *names, *names, MAX_CHANGES, PAGE_CHARS
            entries = [
                entry_of(*row) for row in db.rows(PAGE.format(columns=", ".join(PULLED), limited=limited), values)
            ]
        return Pulled(member=member, head=head, entries=entries, after=entries[-1].seq if entries else head)

    def push(self, member: Member, asked: Push) -> Pushed:
        ids = {each.id for each in asked.changes} | {id for each in asked.changes for id in replaced_by(each.state)}
        with self._database.writing() as db:
            batch = Batch(member, head := head_of(db, asked.seen), held(db, ids))
            outcomes = [batch.take(change) for change in asked.changes]
            db.each(ADD, batch.added)
            db.each(MOVE, batch.moved)
            if batch.added or batch.moved:
                db.rows("insert into head values (?)", [head := batch.seq])
        if any(change.state is None for change in asked.changes):
            self._database.wipe()
        return Pushed(head=head, outcomes=outcomes)


class Batch:
    def __init__(self, member: Member, head: int, entries: dict[str, Held]) -> None:
        self._member, self._held = member, entries
        # By the clock, so that a hub that was restored from a backup never gives a number twice.
        self.seq = max(head, time.time_ns() // 1000)
        self.added: list[tuple[Any, ...]] = []
        self.moved: list[tuple[Any, ...]] = []

    def take(self, change: Change) -> Outcome:
        old = self._held.get(change.id)
        if reason := self._refusal(change, old):
            return Outcome(refused=reason)
        if old is None:
            return self._add(change)
        space, state = self._wanted(change, old)
        if (space, state) == (old.space, old.state) or old.state is state is None:
            return Outcome(seq=old.seq, edition=old.edition)
        # An erasure is never stale, and is never undone.
        if state is not None and (old.state is None or change.base != old.seq):
            return Outcome()
        self.seq += 1
        size = old.size - len(old.state or "") + len(state) if state else 0
        edition = min(max(old.edition + 1, change.edition), MAX_SEQ)
        self._held[old.id] = old._replace(seq=self.seq, space=space, state=state, size=size, edition=edition)
        self.moved.append((self.seq, space, state, size, edition, state is not None, old.id))
        return Outcome(seq=self.seq, edition=edition)

    def _add(self, change: Change) -> Outcome:
        state, content = (change.state.model_dump_json(), change.content or "") if change.state else (None, None)
        label, (name, names) = label_of(change), (self._member.name, self._member.projects)
        # Members fall back on the name, so it must not lead into a project that the token is not for.
        project = (
            label if names and change.scope == "project" and change.project.lower() not in names else change.project
        )
        self.seq += 1
        place = change.space, change.scope, project, change.remote, label
        new = self._held[change.id] = Held(
            change.id, self.seq, name, *place, len(state or "") + len(content or ""), change.edition, state
        )
        self.added.append((*new, content))
        return Outcome(seq=self.seq, edition=change.edition)

    def _wanted(self, change: Change, old: Held) -> tuple[Space, str | None]:
        """What a team has seen cannot become personal. An admin can trash or erase another's record, and no more."""
        if old.author == self._member.name:
            space: Space = "team" if "team" in (old.space, change.space) else "personal"
            return space, change.state.model_dump_json() if change.state else None
        if change.state is None:
            return old.space, None
        kept = State.model_validate_json(old.state or "{}")
        return old.space, kept.model_copy(update={"trashed_at": change.state.trashed_at}).model_dump_json()

    def _refusal(self, change: Change, old: Held | None) -> str | None:
        member, scope = self._member, old.scope if old else change.scope
        if member.read_only:
            return "The token is read-only. Ask for one that can write."
        if old and not self._may_change(old):
            return "Only its author or an admin may change it."
        if not self._reaches(scope, *((old.label, old.remote) if old else (label_of(change), change.remote))):
            return f"The token is not for the project {label_of(change)[:100]!r}. Ask for one that is."
        if (change.space, scope) == ("team", "user"):
            return "What is in user scope can go only to your personal space."
        if old is None and change.state and not change.content:
            return "The hub does not have it, and only its author can send it."
        # One who was an admin keeps the links that they drew then.
        drawn = (
            replaced_by(State.model_validate_json(old.state))
            if old and old.state and change.state and change.state.links
            else []
        )
        targets = [self._held[id] for id in replaced_by(change.state) if id in self._held and id not in drawn]
        is_allowed = all(
            self._may_change(each) and self._reaches(each.scope, each.label, each.remote) for each in targets
        )
        if not (is_allowed or (old and old.author != member.name)):
            return "It would replace a record that only its author or an admin may change."
        return None

    def _may_change(self, entry: Held) -> bool:
        return entry.author == self._member.name or (self._member.admin and entry.space == "team")

    def _reaches(self, scope: Scope, label: str, remote: str | None) -> bool:
        names = self._member.projects
        return not names or scope == "user" or label in names or remote in names


def label_of(change: Change) -> str:
    """What a token's limit goes by. A folder's name differs between members, and a remote does not."""
    return (name_in(change.remote) if change.remote else change.project).lower()


def replaced_by(state: State | None) -> list[str]:
    return [link.dst for link in state.links if link.relation in REPLACING] if state else []


def head_of(db: Session, seen: int) -> int:
    [(head, is_known)] = db.rows("select max(seq), (select 1 from head where seq = ?) from head", [seen])
    if seen and not is_known:
        raise HistoryUnknown("This is another hub, or it was restored from a backup. Sync again from the start.")
    return int(head or 0)


def held(db: Session, ids: Collection[str]) -> dict[str, Held]:
    listed, found = list(ids), dict[str, Held]()
    for part in (listed[at : at + IDS_AT_ONCE] for at in range(0, len(listed), IDS_AT_ONCE)):
        sql = f"select {', '.join(Held._fields)} from entry where id in ({', '.join('?' * len(part))})"
        found |= {row[0]: Held(*row) for row in db.rows(sql, part)}
    return found


def entry_of(*row: Any) -> Entry:
    fields = dict(zip(PULLED, row, strict=True))
    return Entry.model_validate(fields | {"state": fields["state"] and State.model_validate_json(fields["state"])})
