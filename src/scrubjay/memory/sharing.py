from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import get_args

from filelock import FileLock, Timeout

from scrubjay.errors import BadInput, SyncFailed
from scrubjay.memory.base import Base, StrPath, check, listed
from scrubjay.record import UNSHARED_KINDS, ChosenKind, Record, Space
from scrubjay.sharing.client import Client
from scrubjay.sharing.exchange import Exchange, Synced
from scrubjay.store.sharing import Choice

LOCK_SECONDS = 120


@dataclass(frozen=True)
class Choices:
    choices: list[Choice]
    shared: int
    """The records that have just been marked."""


class Sharing(Base):
    def share(self, ids: Sequence[str], *, personal: bool = False) -> list[Record]:
        """Marks records for the team, or for your own machines alone, where all that is in user scope goes."""
        self._for_a_person("share a record")
        records = [self._in_sight(id) for id in self._known(ids)]
        for record in records:
            if reason := unshareable(record, personal):
                raise BadInput(f"{record.id} {reason} Nothing was shared.")
        spaces: dict[str, Space] = {
            each.id: "personal" if personal or each.scope == "user" else "team" for each in records
        }
        for space in set(spaces.values()):
            self._store.sharing.mark([id for id in spaces if spaces[id] == space], space)
        return self.get(list(spaces))

    def share_always(
        self,
        kinds: Sequence[ChosenKind] = (),
        *,
        personal: bool = False,
        everywhere: bool = False,
        remove: bool = False,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Choices:
        """A standing choice to share your records of these kinds: those there are, and those to come.

        For your own machines, no kinds means all, and `everywhere` is every project and user scope.
        """
        self._for_a_person("choose what is shared")
        for kind in listed(kinds):
            check(kinds=(kind, ChosenKind))
        if not personal and (everywhere or not (kinds or remove)):
            raise BadInput("For a team, name the kinds to share, such as decision, in one project at a time.")
        within = None if everywhere else self._place(project, directory).project
        chosen = [kind for kind in get_args(ChosenKind) if kind in listed(kinds) or not kinds]
        # What was saved under the choice is shared, whether or not a sync came between.
        shared = self._store.sharing.follow_choices()
        self._store.sharing.choose(within, chosen, "personal" if personal else "team", not remove)
        return Choices(self._store.sharing.choices(), shared + self._store.sharing.follow_choices())

    def share_list(self) -> list[Choice]:
        return self._store.sharing.choices()

    def sync(self, *, progress: Callable[[Synced], None] = lambda _: None) -> Synced:
        """Pull from the hub and push to it, now. A running worker does this by itself."""
        self._for_a_person("sync with the hub")
        self._store.sharing.try_again()
        return self._exchange(progress, LOCK_SECONDS)

    def _exchange(self, progress: Callable[[Synced], None], patience: float) -> Synced:
        try:
            with FileLock(self._home.sync_lock, timeout=patience, mode=0o600):
                synced = self._exchange_alone(progress)
        except Timeout as error:
            raise SyncFailed("Another sync is still running. `scrubjay status` shows how far it is.") from error
        synced.problems = self._store.sharing.problems()
        return synced

    def _exchange_alone(self, progress: Callable[[Synced], None]) -> Synced:
        settings, sharing = self._settings(), self._store.sharing
        try:
            with closing(Client(settings, self._home)) as client:
                return Exchange(self._store, settings, client, progress).run()
        except SyncFailed as error:
            if (position := sharing.position()).problem != str(error):
                sharing.note(position.model_copy(update={"problem": str(error)}))
            raise
        finally:
            if not self._store.erasure.is_swept():
                self._store.erasure.sweep()
            self._publish()


def unshareable(record: Record, personal: bool) -> str | None:
    if record.author:
        return f"is {record.author}'s, and came from the hub."
    if record.kind in UNSHARED_KINDS or (record.kind, record.origin) == ("summary", "inferred"):
        return f"is a {record.kind}, which changes in place or is part of something else. Save a note, and share that."
    if personal and record.shared == "team":
        return "is shared with the team already. To take it back, forget it."
    return None
