import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scrubjay import fence
from scrubjay.capture.jsonl import Imported, import_jsonl
from scrubjay.capture.opencode.sync import Sync
from scrubjay.errors import BadInput, BadSettings, NotFound
from scrubjay.home import Home
from scrubjay.privacy import MAX_CHARS, Door, cut_middle, well_formed
from scrubjay.recall.briefing import briefing
from scrubjay.recall.context import Context, InView
from scrubjay.recall.prompt import recall
from scrubjay.record import KINDS, KNOWLEDGE_KINDS, Draft, Kind, KnowledgeKind, Origin, Record, Scope
from scrubjay.repository import Locator, Place
from scrubjay.search import Hit, Searcher
from scrubjay.settings import PROJECT_VARIABLE, VARIABLES, Settings, SettingsFile, pick
from scrubjay.store import Store
from scrubjay.upkeep.embed import embed_some

Folder = str | os.PathLike[str]

MAX_QUERY_CHARS = 8_000


@dataclass(frozen=True)
class Status:
    records: int
    pending: int
    """Finished turns and jobs that are waiting."""
    semantic: bool
    """False while search goes by keyword alone."""
    problems: list[str]


@dataclass(frozen=True)
class Caller:
    """Who is asking. Set by the door that a request came through, never by its arguments."""

    origin: Origin = "user"
    session: str | None = None
    turn: str | None = None
    door: Door | None = None


class Memory:
    """All that one user's scrubjay remembers. Threads may share it, and a worker may be running beside it.

    Where a method takes `project` (a name) or `directory` (any folder of a checkout), give one or neither. With
    neither, the project is the current folder's.
    """

    def __init__(self, home: Home, environ: Mapping[str, str]) -> None:
        """Use `Memory.open`. This leaves the embedding model unloaded."""
        home.create()
        self._file = SettingsFile(home.settings)
        self._environ = pick(environ, (PROJECT_VARIABLE, *VARIABLES))
        self._caller = Caller()
        self._store = Store(home.database)
        self._locator = Locator(self._store)
        self._searcher = Searcher(self._store)
        self._sync = Sync(home.markers, self._store, self._locator, self._file)

    @classmethod
    def open(cls, home: Folder | None = None) -> Self:
        """The memory in this folder, by default the user's own. It is created if need be."""
        memory = cls(Home(home), os.environ)
        try:
            memory._load_model()
        except BadSettings:
            memory.close()
            raise
        return memory

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def save(
        self,
        text: str,
        *,
        title: str | None = None,
        kind: KnowledgeKind = "fact",
        scope: Scope = "project",
        files: Sequence[str] = (),
        project: str | None = None,
        directory: Folder | None = None,
    ) -> Record:
        """Returns the record as it was stored, without secrets. It is on the disk and can be found."""
        check("kind", kind, KNOWLEDGE_KINDS)
        check("scope", scope, ("project", "user"))
        if len(text) > MAX_CHARS:
            raise BadInput(f"The text is over the limit of {MAX_CHARS:,} characters. Save it in parts.")
        place, caller = self._place(project, directory), self._caller
        draft = Draft(
            kind=kind,
            text=text,
            title=title,
            scope=scope,
            files=tuple(place.relative(file, Path(directory or ".").absolute()) for file in files),
            source="save",
            origin=caller.origin,
            session=caller.session,
            turn=caller.turn,
        )
        if not self._store.records.add(place.project, [self._door().admit(draft)]):
            raise BadInput("There is nothing to save: the text is empty, or all of it is private. Give some text.")
        return self.get([draft.id])[0]

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        kind: Kind | None = None,
        project: str | None = None,
        directory: Folder | None = None,
    ) -> list[Hit]:
        """Best first."""
        if kind:
            check("kind", kind, KINDS)
        if limit < 1:
            raise BadInput("`limit` should be 1 or more.")
        place = self._place(project, directory)
        return self._searcher.search(place.project, self._query(query), [kind] if kind else [], limit)

    def get(self, ids: Sequence[str]) -> list[Record]:
        """From any project, and from the trash. Unknown ids are left out."""
        return self._store.records.get(listed(ids))

    def forget(self, ids: Sequence[str]) -> None:
        """Move records to the trash, where neither search nor recall finds them."""
        self._store.records.trash(self._known(ids))

    def restore(self, ids: Sequence[str]) -> None:
        self._store.records.restore(self._known(ids))

    def briefing(self, *, project: str | None = None, directory: Folder | None = None) -> Context:
        """What a new session is told."""
        return self._briefing(self._place(project, directory), InView(self._caller.session))

    def recall(self, prompt: str, *, project: str | None = None, directory: Folder | None = None) -> Context:
        """What would be added to this prompt. Most often, nothing."""
        return self._recall(self._place(project, directory), prompt, InView(self._caller.session))

    def import_jsonl(self, path: Folder, progress: Callable[[Imported], None] = lambda _: None) -> Imported:
        """Good lines are kept, and bad ones are reported in the result. It is safe to repeat."""
        return import_jsonl(self._store, self._settings(), Path(path), progress)

    def catch_up(self) -> None:
        """Capture and embed all that is waiting. A running worker does this by itself."""
        self._sync.run()
        while self._embed_some():
            pass

    def status(self) -> Status:
        # Work moves from markers to jobs, so it is counted in that order.
        semantic, turns = self._searcher.embedder is not None, self._sync.pending()
        jobs = self._store.jobs.count_due("embed") if semantic else 0
        problems = list(dict.fromkeys(filter(None, self._problems())))
        return Status(self._store.records.count(), turns + jobs, semantic, problems)

    def _problems(self) -> list[str | None]:
        failed = self._store.jobs.count_failed()
        unembedded = f"{failed:,} records could not be embedded. They are found by keyword, and will be tried again."
        return [
            *self._settings_problems(),
            self._searcher.problem,
            *self._sync.problems,
            unembedded if failed else None,
        ]

    def _settings(self) -> Settings:
        return self._file.load(self._environ)

    def _settings_problems(self) -> list[str]:
        try:
            self._settings()
            return self._file.warnings()
        except BadSettings as error:
            return [str(error)]

    def _door(self) -> Door:
        return self._caller.door or Door(self._settings())

    def _place(self, project: str | None, directory: Folder | None) -> Place:
        if project is not None and directory is not None:
            raise BadInput("Give `project` or `directory`, not both.")
        if project is not None:
            if not project.strip():
                raise BadInput("`project` is empty. Give the project's name.")
            return Place(self._store.projects.named(well_formed(project.strip())))
        if not os.path.isdir(folder := Path(directory or ".").absolute()):  # noqa: PTH112 - Path's raises on long names
            raise BadInput(f"{fence.shorten(str(folder), 300)!r} is not a folder. Give a folder of the project.")
        return self._locator.locate(folder, self._environ.get(PROJECT_VARIABLE))

    def _query(self, text: str) -> str:
        return cut_middle(self._door().scrub(text), MAX_QUERY_CHARS)

    def _known(self, ids: Sequence[str]) -> list[str]:
        known = [record.id for record in self.get(ids)]
        if unknown := [id for id in listed(ids) if id not in known]:
            raise NotFound(f"No record has the id {unknown[0][:40]!r}, so nothing was changed. Search gives the ids.")
        return known

    def _briefing(self, place: Place, view: InView, compacted: bool = False) -> Context:
        settings = self._settings()
        tokens = settings.context_token_budget if settings.retrieval_enabled else 0
        return briefing(self._store, place.project, view, tokens, compacted)

    def _recall(self, place: Place, prompt: str, view: InView) -> Context:
        if not (settings := self._settings()).retrieval_enabled:
            return Context()
        return recall(self._store, self._searcher, place.project, self._query(prompt), view, settings)

    def _load_model(self) -> None:
        self._searcher.load_model(self._settings().semantic)

    def _embed_some(self) -> bool:
        return (embedder := self._searcher.embedder) is not None and embed_some(self._store, embedder)


def check(name: str, value: str, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise BadInput(f"`{name}` should be one of {', '.join(allowed)}.")


def listed(ids: Sequence[str]) -> list[str]:
    return [well_formed(id) for id in ([ids] if isinstance(ids, str) else ids)]
