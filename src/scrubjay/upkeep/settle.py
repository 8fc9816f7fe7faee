"""One call for the conflicts that a turn or a note has left open. The model chooses only what the rules could have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from scrubjay.llm.asking import Asker
from scrubjay.llm.call import BadReply
from scrubjay.privacy import Door
from scrubjay.record import Record
from scrubjay.search import Searcher
from scrubjay.store import Project, Store
from scrubjay.store.errands import Errand
from scrubjay.upkeep.retiring import Correction
from scrubjay.upkeep.statement import Statement, statements_of

MAX_PAIRS, MAX_TOKENS, USUAL_TOKENS = 12, 1500, 700
TASK = """\
Each of `pairs` is two statements from one software project's memory, an earlier and a later. Give a verdict for each \
pair, with its `id`:
- replaces: they are about the very same thing, they cannot both hold, and so the later has put the earlier out of date.
- both: both can hold. They are about different things, services, places or cases, or the later only adds or repeats.
- unsure: you cannot tell. Choose this rather than guess, since a wrong `replaces` hides something true."""
UNANSWERED = "The model gave no verdict on the conflicts that it was shown. If this repeats, change aiModel."


class Verdict(BaseModel):
    id: str
    verdict: Literal["replaces", "both", "unsure"]


class Verdicts(BaseModel):
    verdicts: list[Verdict]


@dataclass(frozen=True)
class Settler:
    store: Store
    searcher: Searcher
    project: Project
    door: Door

    def run(self, errands: Sequence[Errand], asker: Asker) -> None:
        """The first job, and as many of the others as one call has room for."""
        # A prompt and the note that was drawn from it say the same, and are asked about once.
        texts: dict[tuple[str, str], None] = {}
        taken: dict[Errand, Record] = {}
        for errand in errands:
            record = self.store.records.numbered([errand.record])[errand.record]
            own = dict.fromkeys((each.earlier.claim.text, each.later.claim.text) for each in self.open(record))
            if taken and len(texts | own) > MAX_PAIRS:
                break
            texts, taken[errand] = texts | own, record
        if texts:
            self._settle(list(taken.values()), list(texts)[:MAX_PAIRS], asker)
        self.store.errands.drop(*taken)

    def _settle(self, records: list[Record], texts: list[tuple[str, str]], asker: Asker) -> None:
        cases = {f"p{number}": pair for number, pair in enumerate(texts, 1)}
        scrub = self.door.scrub
        pairs = [{"id": id, "earlier": scrub(old), "later": scrub(new)} for id, (old, new) in cases.items()]
        given = asker.ask(Verdicts, TASK, {"pairs": pairs}, MAX_TOKENS).verdicts
        if not (verdicts := {cases[each.id]: each.verdict for each in given if each.id in cases}):
            raise BadReply(UNANSWERED)
        # Anew, since the user may have forgotten one meanwhile.
        for each in [each for record in records for each in self.open(record)]:
            if verdict := verdicts.get((each.earlier.claim.text, each.later.claim.text)):
                if verdict == "replaces":
                    each.apply()
                self.store.errands.close_conflict(each.later.record.id, each.earlier.record.id, verdict != "unsure")

    def open(self, record: Record) -> Iterator[Correction]:
        turn = self.store.sessions.turn_of(self.project, record) if record.kind in ("prompt", "reply") else []
        for ids in self.store.errands.conflicts_of([each.id for each in (record, *turn)]):
            later, earlier = self.store.records.get(ids)
            if "guard" not in earlier.data and (pair := closest(earlier, later)):
                correction = Correction(self.store, self.searcher, self.project, self.door.settings, *pair, False)
                if correction.is_allowed:
                    yield correction


def closest(earlier: Record, later: Record) -> tuple[Statement, Statement] | None:
    correcting = [each for each in statements_of(later) if each.may_correct]
    pairs = [(old, new) for old in statements_of(earlier) for new in correcting if old.may_meet(new)]
    return max(pairs, key=lambda pair: len(pair[0].terms & pair[1].terms), default=None)
