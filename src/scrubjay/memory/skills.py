from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from scrubjay.errors import BadInput, NotFound
from scrubjay.memory.base import StrPath, check, check_range
from scrubjay.memory.finding import Finding
from scrubjay.memory.keeping import Forgotten
from scrubjay.memory.named import ByName
from scrubjay.privacy import REDACTED, Clean, Door
from scrubjay.privacy.private import has_closing_tag, split_private
from scrubjay.record import Record, Scope
from scrubjay.registry import skills
from scrubjay.repository import Place
from scrubjay.store import Filter

HITS_READ = 200


@dataclass(frozen=True)
class Skill:
    record: Record
    """Its text is SKILL.md, and its title is the description."""
    files: list[Record]
    """Each one's name is its path."""
    left_out: list[str] = field(default_factory=list)
    """The files of a folder that were not saved."""
    blanked: list[str] = field(default_factory=list)
    """Those in which a secret or private text was blanked."""


class Skills(ByName, Finding):
    def skill_save(
        self,
        text: str = "",
        *,
        name: str | None = None,
        description: str | None = None,
        files: Mapping[str, str] | None = None,
        path: StrPath | None = None,
        scope: Scope = "project",
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Skill:
        """`text` is all of SKILL.md, or the instructions to go with `name` and `description`. Or give its `path`.

        It replaces the skill of that name. If it differs from that, it is not active until it is activated.
        """
        check(scope=(scope, Scope))
        place, files, left_out = self._place(project, directory), dict(files or {}), list[str]()
        if path is not None:
            self._for_a_person("save a skill from a folder")
            if text or files:
                raise BadInput("Give `path`, or `text` and `files`, but not both.")
            files, left_out = skills.read_folder(Path(path).expanduser())
            text = files.pop(skills.MAIN)
        if not skills.has_front_matter(text := skills.tidied(text)) and name and description:
            text = skills.written(name, description, text)
        entries = self._skill_entries(text, files, scope, self._door())
        if name not in (None, (main := entries[0].draft).name):
            raise BadInput(f"`name` differs from the one in {skills.MAIN}, which is {main.name}. Give only one.")
        blanked = [
            file
            for (file, given), entry in zip([(skills.MAIN, text), *files.items()], entries, strict=True)
            if entry.draft.text.count(REDACTED) > given.count(REDACTED) or split_private(given)[1]
        ]
        return Skill(*self._put_skill(place, entries), left_out, blanked)

    def skill_list(
        self, *, scope: Scope | None = None, project: str | None = None, directory: StrPath | None = None
    ) -> list[Record]:
        return self._listed("skill", scope, self._place(project, directory))

    def skill_get(
        self, name: str, *, scope: Scope | None = None, project: str | None = None, directory: StrPath | None = None
    ) -> Skill:
        skill = self._by_name("skill", name, scope, project, directory)
        return Skill(skill, self._store.registry.files(skill.id))

    def skill_file(
        self,
        name: str,
        path: str,
        *,
        scope: Scope | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Record:
        skill = self.skill_get(name, scope=scope, project=project, directory=directory)
        files = {skills.MAIN: skill.record} | {each.name: each for each in skill.files}
        if found := files.get(path.removeprefix("./")):
            return found
        raise NotFound(f"The skill has no file {path[:100]!r}. skill_get lists its files.")

    def skill_search(
        self,
        query: str,
        *,
        limit: int = 10,
        scope: Scope | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> list[Record]:
        """Best first. A skill is found by any of its files too."""
        check_range(limit=(limit, 1, HITS_READ))
        place = self._place(project, directory)
        current = {each.id: each for each in self._listed("skill", scope, place)}
        hits = self._searcher.search(self._query(query), Filter(place.project, ("skill", "file")), HITS_READ, 0)
        found = dict.fromkeys(hit.record.parent or hit.record.id for hit in hits)
        return [current[id] for id in found if id in current][:limit]

    def skill_activate(
        self,
        name: str,
        *,
        active: bool = True,
        scope: Scope | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Record:
        """OpenCode has it as a skill from its next start."""
        return self._activate(self._by_name("skill", name, scope, project, directory), active)

    def skill_delete(
        self,
        name: str,
        *,
        hard: bool = False,
        scope: Scope | None = None,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Forgotten:
        """As `forget` does, with its files and its earlier versions."""
        return self.forget([self._by_name("skill", name, scope, project, directory).id], hard=hard)

    def _skill_entries(self, text: str, files: Mapping[str, str], scope: Scope, door: Door) -> list[Clean]:
        if len(files) > skills.MAX_FILES or sum(map(len, files.values())) > skills.MAX_TOTAL_CHARS:
            raise BadInput(
                f"A skill has up to {skills.MAX_FILES} files, of {skills.MAX_TOTAL_CHARS:,} characters in all."
            )
        paths = skills.checked(files)
        for path, content in (skills.MAIN, text), *files.items():
            if split_private(content)[1] and not has_closing_tag(content):
                raise BadInput(f"{path} has an unclosed private tag, which would cut off the rest. Close or reword it.")
        if any(door.scrub(path) != path for path in paths):
            raise BadInput("A file's path holds a secret, or something private. Rename it.")
        manifest = skills.manifest_of(self._admitted(self._draft("skill", text), door).draft.text)
        if not skills.instructions_in(manifest.text).strip():
            raise BadInput("The skill has no instructions. Give them as `text`.")
        main = self._draft("skill", manifest.text, name=manifest.name, title=manifest.description, scope=scope)
        drafts = [
            self._draft("file", content, name=path, title=path, parent=main.id, source="skill", scope=scope)
            for path, content in zip(paths, files.values(), strict=True)
        ]
        return [door.admit(draft) for draft in (main, *drafts)]

    def _put_skill(self, place: Place, entries: list[Clean]) -> tuple[Record, list[Record]]:
        main, registry = entries[0].draft, self._store.registry
        if old := self._to_replace("skill", main.name or "", main.scope, place):
            files = registry.files(old.id)
            if {(each.name, each.text) for each in (old, *files)} == {(e.draft.name, e.draft.text) for e in entries}:
                return old, files
        self._check_may_replace(old)
        registry.put(place.project, entries, self._space_after(old, main.scope))
        self._publish()
        return self.get([main.id])[0], registry.files(main.id)
