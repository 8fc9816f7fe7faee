from scrubjay.errors import BadInput, NotFound
from scrubjay.memory.base import StrPath, check
from scrubjay.memory.keeping import Keeping
from scrubjay.record import Record, Scope
from scrubjay.repository import Place
from scrubjay.store.registry import Named


class ByName(Keeping):
    """What skills and servers share. A project's own hides the user's of the same name, unless `scope` is given."""

    def _listed(self, kind: Named, scope: Scope | None, place: Place) -> list[Record]:
        check(scope=(scope, Scope))
        return [each for each in self._store.registry.listed(place.project, kind) if scope in (None, each.scope)]

    def _by_name(
        self, kind: Named, name: str, scope: Scope | None, project: str | None, directory: StrPath | None
    ) -> Record:
        for each in self._listed(kind, scope, self._place(project, directory)):
            if name.strip() in (each.name, each.id):
                return each
        raise NotFound(f"There is no {kind} {name[:64]!r} here. List the {kind}s to see their names.")

    def _to_replace(self, kind: Named, name: str, scope: Scope, place: Place) -> Record | None:
        return next((each for each in self._listed(kind, scope, place) if each.name == name), None)

    def _check_may_replace(self, old: Record | None) -> None:
        if old and not self.is_for_a_person and (old.is_users_word or old.activated_at or old.shared):
            raise BadInput(f"Only the user can change the {old.kind} {old.name}. Save yours under another name.")

    def _activate(self, record: Record, active: bool) -> Record:
        self._for_a_person(f"activate or deactivate a {record.kind}")
        self._store.registry.activate(record.id, active)
        self._publish()
        return self.get([record.id])[0]
