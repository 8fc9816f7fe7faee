from dataclasses import replace

from scrubjay.errors import BadInput
from scrubjay.memory.base import Base, StrPath
from scrubjay.privacy import well_formed
from scrubjay.repository import Place
from scrubjay.store.projects import ProjectSummary


class Projects(Base):
    def projects(self) -> list[ProjectSummary]:
        """The most lately active first."""
        return [replace(each, off=self._is_listed_off(each)) for each in self._store.projects.summaries()]

    def project_rename(self, name: str, to: str) -> None:
        """The old name goes on working."""
        if not (new := self._door().name(well_formed(to.strip()))):
            raise BadInput("The new name is empty. Give one.")
        self._store.projects.rename(self._existing(name), new)

    def project_merge(self, name: str, into: str) -> None:
        """Its records, its folders and its name become the other's. That cannot be undone."""
        self._for_a_person("merge projects")
        if (project := self._existing(name)) == (target := self._existing(into)):
            raise BadInput("Those are the same project. Name two.")
        if self._is_off(Place(project), None) != self._is_off(Place(target), None):
            raise BadInput("Memory is off for only one of them. Switch both on, or both off, and merge then.")
        choices = self._store.sharing.choices()
        one, other = (
            {(c.space, *sorted(c.kinds)) for c in choices if c.project == each.name} for each in (project, target)
        )
        if one != other:
            raise BadInput(
                "They do not share the same kinds. Make that so with `scrubjay share-always`, and merge then."
            )
        self._store.sharing.follow_choices()
        self._store.traces.flush()
        self._store.revision.merge(project, target)
        self._store.erasure.sweep()
        self._publish()

    def off(self, *, session: str | None = None, project: str | None = None, directory: StrPath | None = None) -> bool:
        """No capture, recall or back-fill for a project, or for one session. False if that was so already."""
        return self._switch(session, project, directory, off=True)

    def on(self, *, session: str | None = None, project: str | None = None, directory: StrPath | None = None) -> bool:
        """What happened meanwhile is never stored. False if it was on already."""
        self._for_a_person("switch memory on")
        return self._switch(session, project, directory, off=False)

    def _switch(self, session: str | None, project: str | None, directory: StrPath | None, off: bool) -> bool:
        if session:
            return self._off.switch(well_formed(session), off)
        return self._off.switch(Place(self._existing(project)) if project else self._place(None, directory), off)

    def _is_listed_off(self, summary: ProjectSummary) -> bool:
        return self._is_off(Place(self._existing(summary.name)), None)
