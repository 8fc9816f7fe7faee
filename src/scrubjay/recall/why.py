from dataclasses import dataclass
from datetime import datetime

from scrubjay import fence
from scrubjay.recall.gate import GATE
from scrubjay.store import Store
from scrubjay.store.traces import Trace

PREVIEW_CHARS = 120


@dataclass(frozen=True)
class Considered:
    id: str
    kind: str
    score: float
    """Compared with the gate."""
    meaning: float | None
    words: float
    verdict: str
    preview: str


@dataclass(frozen=True)
class Explanation:
    id: str
    session: str | None
    purpose: str
    happened_at: datetime
    reason: str
    tokens: int
    ids: tuple[str, ...]
    """The records that were given."""
    candidates: list[Considered]
    gate: float = GATE


def explain(store: Store, trace: Trace) -> Explanation:
    records, considered = store.records.numbered([each.number for each in trace.candidates]), []
    for each in trace.candidates:
        record = records[each.number]
        preview = "" if record.trashed_at else fence.preview(record.text, PREVIEW_CHARS)
        considered.append(
            Considered(record.id, record.kind, each.score, each.meaning, each.words, each.verdict, preview)
        )
    return Explanation(**{**vars(trace), "candidates": considered})
