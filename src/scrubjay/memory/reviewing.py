from collections.abc import Sequence

from scrubjay.errors import BadInput
from scrubjay.memory.base import Base, StrPath
from scrubjay.record import Record


class Reviewing(Base):
    def review(
        self,
        *,
        approve: Sequence[str] = (),
        reject: Sequence[str] = (),
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Record]:
        """The proposals that are left, oldest first: with no project named, of them all.

        What is approved counts as the user's own word. A decision can be changed by making the other.
        """
        self._for_a_person("review proposals")
        within, approved, rejected = self._named(project, directory), self._whole(approve), self._whole(reject)
        for record in (*approved, *rejected):
            if record in approved and record in rejected:
                raise BadInput(f"{record.id} is to be both approved and rejected, so nothing was changed. Choose one.")
            is_approved = record.status == "active" and record.approved_at is not None
            if (
                record.trashed_at
                or (record.valid_until and record.kind != "triple")
                or not (record.status in ("proposed", "rejected") or is_approved)
            ):
                raise BadInput(f"{record.id} is no proposal, so nothing was changed. `scrubjay review` lists them.")
        if approved or rejected:
            self._store.proposals.settle([each.id for each in approved], [each.id for each in rejected])
            self._follow([each.id for each in (*approved, *rejected)])
        return self.get(self._store.proposals.ids("proposed", within))

    def guard_list(self, *, project: str | None = None, directory: StrPath | None = None) -> list[Record]:
        """The guards that bind here, oldest first. `title` says what each stops, and `text` is the user's words."""
        return self.get(self._store.proposals.guards(self._place(project, directory).project, "active"))

    def guard_lift(self, ids: Sequence[str]) -> None:
        """It is not proposed again, but approving its id puts it back."""
        self._for_a_person("lift a guard")
        if others := set(self._known(ids)).difference(self._store.proposals.guards(None, "active", "rejected")):
            raise BadInput(f"{min(others)} is no guard, so nothing was changed. `scrubjay guards` lists them.")
        self.review(reject=ids)
