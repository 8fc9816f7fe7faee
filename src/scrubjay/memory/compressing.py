"""The work that a language model does in the background."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from filelock import FileLock, Timeout

from scrubjay.errors import BadInput, ScrubjayError
from scrubjay.llm.asking import Asker
from scrubjay.llm.call import BadReply, Busy, CallFailed, Refused
from scrubjay.llm.gateway import model_of
from scrubjay.memory.base import Base, StrPath
from scrubjay.privacy import Door
from scrubjay.record import Record
from scrubjay.repository import Place
from scrubjay.search.dates import span_of
from scrubjay.store.errands import Errand
from scrubjay.upkeep import settle
from scrubjay.upkeep.compress import Compressor

SAMPLE, NOTES_AT_ONCE = 60, 100


@dataclass(frozen=True)
class Estimate:
    provider: str
    model: str
    turns: int
    conflicts: int
    """Records that have one open."""
    tokens: int
    days_needed: int | None
    """Under aiDailyTokenLimit. None if that is 0."""
    queued: bool


class Compressing(Base):
    def compress(
        self,
        *,
        since: date | None = None,
        limit: int | None = None,
        dry_run: bool = True,
        project: str | None = None,
        directory: StrPath | None = None,
    ) -> Estimate:
        """Queue the turns that no model has seen, and the open conflicts. With no project, of them all."""
        self._for_a_person("send history to a language model")
        settings, errands = self._settings(), self._store.errands
        if not settings.ai_provider:
            raise BadInput(f"Compressing needs a language model. Set aiProvider in {self._home.settings}.")
        if limit is not None and limit < 1:
            raise BadInput("`limit` should be 1 or more.")
        if (project or directory) and self._is_off(self._place(project, directory), None):
            raise BadInput("Memory is off here, so nothing is sent. Run `scrubjay on` first.")
        busy = [marker.session for marker in self._sync.under_way()]
        bounds = self._named(project, directory), span_of(since)[0] if since else None, limit, busy
        turns = errands.undone("compress", *bounds)
        later = self._store.records.numbered(errands.undone("settle", *bounds))
        conflicts = [n for n, record in later.items() if any(self._settler(record).open(record))]
        sample = self._store.records.numbered(turns[:: len(turns) // SAMPLE + 1]).values()
        tokens = sum(self._compressor(first).estimate() for first in sample) * len(turns) // max(len(sample), 1)
        tokens += settle.USUAL_TOKENS * len(conflicts)
        if not dry_run:
            errands.add("compress", turns)
            errands.add("settle", conflicts)
        days = math.ceil(tokens / daily) if (daily := settings.ai_daily_token_limit) else None
        return Estimate(settings.ai_provider, model_of(settings), len(turns), len(conflicts), tokens, days, not dry_run)

    def compress_cancel(self, *, project: str | None = None, directory: StrPath | None = None) -> int:
        """Empty the queue, and return how many turns were in it. With no project, of them all."""
        self._for_a_person("cancel compression")
        return self._store.errands.cancel(self._named(project, directory))

    def _consult_some(self) -> bool:
        """One job, unless another process is doing one: it might be the same, and would be paid for twice."""
        projects = self._gateway.open_to(self._settings())
        if projects == [] or not self._store.errands.next(projects):
            return False
        with suppress(Timeout), FileLock(self._home.model_lock, mode=0o600, blocking=False):
            if errand := self._store.errands.next(projects):
                self._attempt(errand)
                return True
        return False

    def _attempt(self, errand: Errand) -> None:
        settings, errands = self._settings(), self._store.errands
        has_tries = errand.attempts < settings.ai_compression_max_retries
        # The provider's trouble is not the job's, unless this one has failed before and others have got through since.
        is_suspect = errand.error is not None and self._gateway.pause(settings).has_answered
        try:
            self._run(errand)
        except (BadReply, Refused) as failure:
            errands.fail(errand, str(failure), again=has_tries and isinstance(failure, BadReply))
        except CallFailed as failure:
            if is_suspect and isinstance(failure, Busy) and not failure.wait and self._gateway.pause(settings).strikes:
                errands.fail(errand, str(failure), again=has_tries)
            else:
                errands.put_back(errand, str(failure))
        except ScrubjayError as error:
            errands.fail(errand, str(error), again=True)
            raise
        # Or a fault of ours after the call would have it paid for again and again.
        except Exception as error:
            errands.fail(errand, f"It failed with {type(error).__name__}. See `scrubjay logs`.", again=False)
            raise

    def _run(self, errand: Errand) -> None:
        errands, record = self._store.errands, self._store.records.numbered([errand.record])[errand.record]
        project = self._store.projects.named(record.project or "")
        top, usual = errands.setting_of(project, record.id)
        place = Place(project, Path(top) if top else None)
        asker = Asker(self._gateway, self._settings(), project.id, usual)
        if not record.is_in_sight or self._is_off(place, record.session):
            errands.drop(errand)
        elif errand.kind == "compress":
            self._compressor(record).run(errand, asker, place.top)
        else:
            self._settler(record).run([errand, *errands.for_notes(project, NOTES_AT_ONCE)], asker)

    def _settler(self, record: Record) -> settle.Settler:
        project = self._store.projects.named(record.project or "")
        return settle.Settler(self._store, self._searcher, project, Door(self._settings()))

    def _compressor(self, first: Record) -> Compressor:
        return Compressor(self._store, self._store.projects.named(first.project or ""), Door(self._settings()), first)
