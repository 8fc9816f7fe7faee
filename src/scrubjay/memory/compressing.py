"""The work that a language model does in the background."""

import math
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from scrubjay.errors import BadInput
from scrubjay.llm.asking import Asker
from scrubjay.llm.call import BadReply, CallFailed, Refused
from scrubjay.llm.gateway import model_of
from scrubjay.memory.base import Base, Folder
from scrubjay.privacy import Door
from scrubjay.record import Record
from scrubjay.repository import Place
from scrubjay.search.dates import span_of
from scrubjay.store.errands import Errand
from scrubjay.upkeep import settle
from scrubjay.upkeep.compress import Compressor

SAMPLE = 60


@dataclass(frozen=True)
class Estimate:
    provider: str
    model: str
    turns: int
    conflicts: int
    """Records that have one open."""
    tokens: int
    days: int | None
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
        directory: Folder | None = None,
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
        turns, conflicts = errands.undone("compress", *bounds), errands.undone("settle", *bounds)
        sample = self._store.records.numbered(turns[:: len(turns) // SAMPLE + 1]).values()
        tokens = sum(self._compressor(first).estimate() for first in sample) * len(turns) // max(len(sample), 1)
        tokens += settle.USUAL_TOKENS * len(conflicts)
        if not dry_run:
            errands.add("compress", turns)
            errands.add("settle", conflicts)
        days = math.ceil(tokens / daily) if (daily := settings.ai_daily_token_limit) else None
        return Estimate(settings.ai_provider, model_of(settings), len(turns), len(conflicts), tokens, days, not dry_run)

    def compress_cancel(self, *, project: str | None = None, directory: Folder | None = None) -> int:
        """Empty the queue, and return how many turns were in it. With no project, of them all."""
        self._for_a_person("cancel compression")
        return self._store.errands.cancel(self._named(project, directory))

    def _consult_some(self) -> bool:
        """One job. The provider's trouble is not the job's, so then it stays as it is."""
        settings, errands = self._settings(), self._store.errands
        if (projects := self._gateway.open_to(settings)) in ((), []) or not (errand := errands.next(projects)):
            return False
        try:
            self._run(errand)
        except (BadReply, Refused) as failure:
            again = isinstance(failure, BadReply) and errand.attempts < settings.ai_compression_max_retries
            errands.fail(errand, str(failure), again)
        except CallFailed:
            return False
        # Or a fault of ours after the call would have it paid for again and again.
        except Exception as error:
            errands.fail(errand, f"It failed with {type(error).__name__}. See worker.log.", again=False)
            raise
        return True

    def _run(self, errand: Errand) -> None:
        record = self._store.records.numbered([errand.record])[errand.record]
        project, top = self._store.projects.named(record.project or ""), self._store.errands.top_of(record.id)
        place, asker = Place(project, Path(top) if top else None), Asker(self._gateway, self._settings(), project.id)
        if not record.is_in_sight or self._is_off(place, record.session):
            self._store.errands.drop(errand)
        elif errand.kind == "compress":
            self._compressor(record).run(errand, asker, place.top)
        else:
            settle.Settler(self._store, self._searcher, project, Door(asker.settings)).run(record, asker)
            self._store.errands.drop(errand)

    def _compressor(self, first: Record) -> Compressor:
        return Compressor(self._store, self._store.projects.named(first.project or ""), Door(self._settings()), first)
