import logging

from scrubjay.search.embedder import Embedder
from scrubjay.store import Store

log = logging.getLogger(__name__)

BATCH = 16


def embed_some(store: Store, embedder: Embedder) -> bool:
    """False when nothing was due."""
    jobs = store.jobs.due("embed", BATCH)
    records, results = store.records.numbered([job.record for job in jobs]), {}
    for job in jobs:
        try:
            results[job] = embedder.embed_record(records[job.record])
        # One record that the model cannot take must not hold up those behind it.
        except Exception as error:  # noqa: BLE001
            log.warning("Embedding %s failed with %s", records[job.record].id, type(error).__name__)
            store.jobs.postpone(job, error)
    if results:
        store.index.put_vectors(embedder.name, results)
    return bool(jobs)
