import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, Self, get_args

from scrubjay import fence
from scrubjay.capture.jsonl import import_jsonl
from scrubjay.capture.loader import Imported, Loader
from scrubjay.capture.opencode.sync import Sync
from scrubjay.embedding import Keeper
from scrubjay.errors import BadInput, BadSettings, NotFound
from scrubjay.home import Home
from scrubjay.privacy import MAX_CHARS, Door, well_formed
from scrubjay.recall.briefing import briefing
from scrubjay.recall.context import Context, InView
from scrubjay.recall.prompt import Recaller
from scrubjay.recall.why import Explanation, explain
from scrubjay.record import Area, Draft, Kind, KnowledgeKind, Origin, Record, Scope
from scrubjay.repository import Locator, Place
from scrubjay.search import Hit, Query, Searcher
from scrubjay.search.dates import span_of
from scrubjay.search.timeline import around_record, around_time
from scrubjay.settings import PROJECT_VARIABLE, VARIABLES, Settings, SettingsFile, pick
from scrubjay.store import Filter, Store
from scrubjay.store.traces import Trace
from scrubjay.upkeep.embed import embed_some
from scrubjay.upkeep.notice import notice_some

Folder = str | os.PathLike[str]

MAX_QUERY_CHARS = 6_000
NOTICED_AT_ONCE = 500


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
    project: str | None = None
    """If set, other projects' records do not exist, even by id."""
    may_save: bool = True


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
        self._keeper = Keeper(home.embedding_key)
        self._searcher = Searcher(self._store, self._keeper)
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
        self._keeper.close()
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
        area: Area | None = None,
        tags: Sequence[str] = (),
        importance: float | None = None,
        project: str | None = None,
        directory: Folder | None = None,
    ) -> Record:
        """Returns the record as it was stored, without secrets. It is on the disk and can be found."""
        check(kind=(kind, KnowledgeKind), scope=(scope, Scope), area=(area, Area))
        if importance is not None and not 0 <= importance <= 1:
            raise BadInput("`importance` should be from 0 to 1.")
        if not self._caller.may_save:
            raise BadInput("The user made this turn private, so nothing from it is saved.")
        if len(text) > MAX_CHARS:
            raise BadInput(f"The text is over the limit of {MAX_CHARS:,} characters. Save it in parts.")
        place, caller = self._place(project, directory), self._caller
        draft = Draft(
            kind=kind,
            text=text,
            title=title,
            scope=scope,
            files=tuple(place.relative(file, Path(directory or ".").absolute()) for file in listed(files)),
            area=area,
            tags=tuple(listed(tags)),
            importance=importance,
            source="save",
            origin=caller.origin,
            session=caller.session,
            turn=caller.turn,
        )
        with self._searcher.urgent():
            added = self._store.records.add(place.project, [self._door().admit(draft)])
        if not added:
            raise BadInput("There is nothing to save: the text is empty, or all of it is private. Give some text.")
        return self.get([draft.id])[0]

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        kind: Kind | None = None,
        area: Area | None = None,
        scope: Scope | None = None,
        tags: Sequence[str] = (),
        file: str | None = None,
        source: str | None = None,
        session: str | None = None,
        since: date | None = None,
        until: date | None = None,
        project: str | None = None,
        directory: Folder | None = None,
    ) -> list[Hit]:
        """Best first. A record must pass every filter. `since` and `until` are days or moments, and both count."""
        check(kind=(kind, Kind), scope=(scope, Scope), area=(area, Area))
        if limit < 1:
            raise BadInput("`limit` should be 1 or more.")
        place = self._place(project, directory)
        filter = Filter(
            place.project,
            [kind] if kind else (),
            session and well_formed(session),
            area=area,
            scope=scope,
            tags=tuple(listed(tags)),
            file=file and place.relative(well_formed(file)),
            source=source and well_formed(source),
            since=span_of(since)[0] if since else None,
            before=span_of(until)[1] if until else None,
        )
        return self._searcher.search(self._query(query), filter, limit, self._settings().recency_window_days)

    def timeline(
        self,
        id: str | None = None,
        *,
        session: str | None = None,
        time: datetime | None = None,
        query: str | None = None,
        depth_before: int = 5,
        depth_after: int = 5,
        project: str | None = None,
        directory: Folder | None = None,
    ) -> list[Record]:
        """A record with those around it, oldest first: this one, a query's best hit, or the nearest to a time."""
        depths = max(depth_before, 0), max(depth_after, 0)
        if not (id or query or session or time):
            raise BadInput("Say where to look: give `id`, `session`, `time` or `query`.")
        if id:
            owner = self.get(self._known([id]))[0].project
            project, directory = self._caller.project or owner, None
        elif query:
            if not (hits := self.search(query, limit=1, session=session, project=project, directory=directory)):
                return []
            id = hits[0].record.id
        with self._searcher.corpus(self._place(project, directory).project) as corpus:
            if id:
                return around_record(corpus, self._store.records.number(id), *depths)
            return around_time(corpus, time and span_of(time)[0], session, *depths)

    def get(self, ids: Sequence[str]) -> list[Record]:
        """From any project, and from the trash. Unknown ids are left out."""
        records, only = self._store.records.get(listed(ids)), self._caller.project
        return [record for record in records if only in (None, record.project) or record.scope == "user"]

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

    def why(
        self,
        prompt: str | None = None,
        *,
        session: str | None = None,
        id: str | None = None,
        limit: int = 5,
        project: str | None = None,
        directory: Folder | None = None,
    ) -> list[Explanation]:
        """For a prompt, what would happen. Else what did, newest first: in a session, with an id, or in the project."""
        if prompt is not None:
            traces = [self._consider(self._place(project, directory), prompt, InView(session))[1]]
        else:
            anywhere = (id or session) and project is None and directory is None
            within = None if anywhere else self._place(project, directory).project
            traces = self._store.traces.newest(limit, project=within, session=session, id=id)
        return [explain(self._store, trace) for trace in traces]

    def import_jsonl(self, path: Folder, progress: Callable[[Imported], None] = lambda _: None) -> Imported:
        """Good lines are kept, and bad ones are reported in the result. It is safe to repeat."""
        with Loader(self._store, self._settings(), progress) as loader:
            import_jsonl(loader, Path(path))
        # So that a short history's rules hold at once. A long one's are left to the worker.
        if self._store.jobs.count_due("notice") <= NOTICED_AT_ONCE:
            while self._notice_some():
                pass
        return loader.result

    def catch_up(self) -> None:
        """Capture and embed all that is waiting. A running worker does this by itself."""
        self._sync.run()
        while self._notice_some() or self._embed_some():
            pass

    def status(self) -> Status:
        # Work moves from markers, through noticing, to embedding, so it is counted in that order.
        semantic, turns = self._is_semantic(), self._sync.pending()
        jobs = self._store.jobs.count_due("notice") + (self._store.jobs.count_due("embed") if semantic else 0)
        problems = list(dict.fromkeys(filter(None, self._problems())))
        return Status(self._store.records.count(), turns + jobs, semantic, problems)

    def _is_semantic(self) -> bool:
        """Not until the model that the settings name is loaded, and its work is queued."""
        embedder = self._keeper.embedder
        with suppress(BadSettings):
            if not self._keeper.serves(self._settings()):
                return False
        return embedder is not None and embedder.model.name == self._store.index.model()

    def _problems(self) -> list[str | None]:
        failed = self._store.jobs.count_failed()
        unembedded = f"{failed:,} records could not be embedded. They are found by keyword, and will be tried again."
        return [
            *self._settings_problems(),
            self._keeper.problem,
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

    def _query(self, text: str) -> Query:
        return Query(self._door().scrub_ends(text, MAX_QUERY_CHARS))

    def _known(self, ids: Sequence[str]) -> list[str]:
        known = [record.id for record in self.get(ids)]
        if unknown := [id for id in listed(ids) if id not in known]:
            raise NotFound(f"No record has the id {unknown[0][:40]!r}, so nothing was changed. Search gives the ids.")
        return known

    def _briefing(self, place: Place, view: InView, compacted: bool = False) -> Context:
        settings = self._settings()
        tokens = settings.context_token_budget if settings.retrieval_enabled else 0
        context = briefing(self._store, place.project, view, tokens, compacted)
        if context.text:
            reason = "Spoke: the session had no briefing in view."
            self._store.traces.add(place.project, Trace(view.session, "briefing", reason, context.tokens, context.ids))
        return context

    def _recall(self, place: Place, prompt: str, view: InView) -> Context:
        context, trace = self._consider(place, prompt, view)
        self._store.traces.add(place.project, trace)
        return context

    def _consider(self, place: Place, prompt: str, view: InView) -> tuple[Context, Trace]:
        return Recaller(self._store, self._searcher, place.project, view, self._settings()).recall(self._query(prompt))

    def _load_model(self) -> None:
        self._keeper.follow(self._settings())
        if embedder := self._keeper.embedder:
            self._store.index.adopt(embedder.model.name)

    def _embed_some(self) -> bool:
        # Each time: the model may have been downloaded, changed or switched off since the last.
        self._load_model()
        return embed_some(self._store, self._keeper, self._searcher.give_way)

    def _notice_some(self) -> bool:
        return notice_some(self._store, self._door(), self._searcher.give_way)


def check(**given: tuple[str | None, Any]) -> None:
    for name, (value, literal) in given.items():
        if value is not None and value not in get_args(literal):
            raise BadInput(f"`{name}` should be one of {', '.join(get_args(literal))}.")


def listed(texts: Sequence[str]) -> list[str]:
    """One text is a list of one, not of its letters."""
    return [well_formed(text) for text in ([texts] if isinstance(texts, str) else texts)]
