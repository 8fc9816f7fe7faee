from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from scrubjay.capture import commits
from scrubjay.capture.export import RecordLine, export_lines
from scrubjay.capture.history import import_sessions
from scrubjay.capture.jsonl import import_jsonl
from scrubjay.capture.loader import Imported, Loader
from scrubjay.capture.opencode.backfill import Backfill
from scrubjay.capture.opencode.database import Listing, databases
from scrubjay.errors import BadInput
from scrubjay.home import replacing
from scrubjay.memory.base import Base, StrPath, check
from scrubjay.repository import Place
from scrubjay.repository.checkout import nearest_git
from scrubjay.settings import PROJECT_VARIABLE
from scrubjay.upkeep import notice, supersede

Source = Literal["jsonl", "markdown", "git", "opencode", "claude-code", "codex"]
Progress = Callable[[Imported], None]

NOTICED_AT_ONCE = 500


class History(Base):
    def import_from(
        self,
        source: Source,
        path: StrPath | None = None,
        *,
        project: str | None = None,
        directory: StrPath | None = None,
        progress: Progress = lambda _: None,
    ) -> Imported:
        """What is good is kept, and what is bad is reported in the result. It is safe to repeat, and to cut short.

        With no path, an agent's history is read from where it keeps it, and commits from the current folder. Each
        record goes to the project that it came from, unless one is named.
        """
        check(source=(source, Source))
        self._for_a_person("import, since that takes a file at its word for who said what")
        file = None if path is None else Path(path).expanduser().absolute()
        chosen = self._chosen(project, directory, in_window=source in ("git", "markdown"))
        with self._loading(progress) as loader:
            if source == "opencode":
                self._import_opencode(loader, file, chosen)
            elif source in ("claude-code", "codex"):
                self._import_agent(loader, source, file, chosen)
            elif source == "git":
                top = top_of(file or Path(directory or ".").absolute())
                commits.import_commits(loader, self._home_of(top, chosen), top, follow=self._is_own(chosen, top))
            elif file is None:
                raise BadInput("Give the path of the file to import.")
            elif source == "markdown":
                self._import_markdown(loader, file, chosen)
            elif chosen:
                raise BadInput("Each line of such a file names its own project. Leave `project` out.")
            else:
                import_jsonl(loader, file)
        return loader.result

    def export(self, path: StrPath) -> int:
        """Writes everything to a file that only you can read. Returns how many records it holds."""
        self._for_a_person("export, since that gives every project and every proposal")
        target, count = Path(path).expanduser().resolve(), 0
        if target.is_relative_to(self._home.path.resolve()):
            raise BadInput(f"Erasing could not reach an export in {self._home.path}. Choose another folder.")
        if target.exists() and not target.is_file():
            raise BadInput(f"{target} is not a file. Give a file's name, such as memory.jsonl.")
        while self._notice_some() or self._compare_some():
            pass
        try:
            with replacing(target) as file:
                for line in export_lines(self._store, self._off):
                    file.write(line.model_dump_json(exclude_none=True) + "\n")
                    count += isinstance(line, RecordLine) and line.record.status != "erased"
        except OSError as error:
            raise BadInput(f"Cannot write {target}: {error.strerror}. Choose another place.") from error
        return count

    def _import_agent(self, loader: Loader, source: str, file: Path | None, chosen: Place | None) -> None:
        # These readers, and the Markdown parser, would slow the worker's start.
        from scrubjay.capture.agents import claude_code, codex

        agent = codex if source == "codex" else claude_code
        found = agent.transcripts(file or agent.default_folder(), loader.result.problems)
        import_sessions(loader, ((each, self._home_of(each.directory, chosen)) for each in found))

    def _import_markdown(self, loader: Loader, file: Path, chosen: Place | None) -> None:
        from scrubjay.capture.markdown import import_markdown

        folder = file if file.is_dir() else file.parent
        place = self._home_of(folder if nearest_git(folder) or chosen else Path.cwd(), chosen)
        if not loader.is_off(place):
            import_markdown(loader, place, file)

    def _import_opencode(self, loader: Loader, file: Path | None, chosen: Place | None) -> None:
        found = databases() if file is None else sorted(file.glob("opencode*.db")) if file.is_dir() else [file]
        if not (found and found[0].exists()):
            raise BadInput("There is no OpenCode database there. Give the path that `opencode db path` prints.")
        self._back_fill(loader, found, chosen)

    def _back_fill(self, loader: Loader, found: list[Path], chosen: Place | None = None, since: int = 0) -> None:
        def place_of(listing: Listing) -> Place:
            return self._home_of(next(filter(Path.exists, listing.directories), listing.directories[-1]), chosen)

        Backfill(loader, self._home.markers, place_of).run(found, since)

    def _chosen(self, project: str | None, directory: StrPath | None, in_window: bool) -> Place | None:
        """One window's project holds for what is imported from its repository, but not for a history of many."""
        if project is None and directory is None and not (in_window and self._environ.get(PROJECT_VARIABLE)):
            return None
        return self._place(project, directory)

    def _home_of(self, folder: Path, chosen: Place | None) -> Place:
        """The folder may be gone by now."""
        return Place(chosen.project, nearest_git(folder.resolve())) if chosen else self._locator.locate(folder)

    def _is_own(self, chosen: Place | None, top: Path) -> bool:
        """The worker puts new commits in the checkout's own project, so only that one is followed."""
        return chosen is None or chosen.project == self._locator.locate(top).project

    @contextmanager
    def _loading(self, progress: Progress) -> Iterator[Loader]:
        settings = self._settings()
        with Loader(self._store, settings, self._off, progress) as loader:
            yield loader
        if self._settings() != settings:
            self._scrubber.doubt(settings)
        # So that a short history's rules hold at once. A long one's are left to the worker.
        while self._store.jobs.count_due("notice") <= NOTICED_AT_ONCE and self._notice_some():
            pass
        self._publish()

    def _notice_some(self) -> bool:
        return notice.notice_some(self._store, self._settings(), self._searcher.give_way)

    def _compare_some(self) -> bool:
        return supersede.compare_some(self._store, self._searcher, self._keeper.embedder, self._settings())


def top_of(folder: Path) -> Path:
    if not folder.is_dir() or (top := nearest_git(folder.resolve())) is None:
        raise BadInput(f"{folder} is not in a git repository with a working tree. Give a folder of one.")
    return top
