import logging
from collections.abc import Callable

from scrubjay.embedding import Embedder, Keeper
from scrubjay.errors import ModelMissing, TextRefused
from scrubjay.record import Record
from scrubjay.store import Job, Store

log = logging.getLogger(__name__)

BATCH = 32


def embed_some(store: Store, keeper: Keeper, give_way: Callable[[], None]) -> bool:
    """False when nothing was due, or the model is not there."""
    if (embedder := keeper.embedder) is None:
        return False
    jobs = store.jobs.due("embed", BATCH)
    records = store.records.numbered([job.record for job in jobs])
    results: dict[Job, list[bytes]] = {job: [] for job in jobs if not is_searched(records[job.record])}
    jobs = [job for job in jobs if job not in results]
    try:
        for at in range(0, len(jobs), embedder.model.batch):
            give_way()
            results.update(
                embed(store, embedder, {job: records[job.record] for job in jobs[at : at + embedder.model.batch]})
            )
    except ModelMissing as error:
        keeper.failed(error)
    if results:
        store.index.put_vectors(embedder.model.name, results)
    return bool(records)


def is_searched(record: Record) -> bool:
    """A session's summary is found through its session, and is rewritten after each turn."""
    is_summary = (record.kind, record.origin) == ("summary", "inferred")
    return bool(record.text) and not is_summary and record.kind not in ("session", "checkpoint")


def embed(store: Store, embedder: Embedder, batch: dict[Job, Record]) -> dict[Job, list[bytes]]:
    try:
        return dict(zip(batch, embedder.embed_records(list(batch.values())), strict=True))
    # One record that the model cannot take must not hold up the others.
    except Exception as error:
        if isinstance(error, ModelMissing) and not isinstance(error, TextRefused):
            raise
        if len(batch) > 1:
            return {done: value for job in batch for done, value in embed(store, embedder, {job: batch[job]}).items()}
        for job, record in batch.items():
            log.warning("Embedding %s failed with %s", record.id, type(error).__name__)
            store.jobs.postpone(job, error)
        return {}
