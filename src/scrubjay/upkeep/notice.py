from collections.abc import Callable

from scrubjay.capture.knowledge import Noticer
from scrubjay.capture.summary import sessions_of, summarise
from scrubjay.privacy import Door
from scrubjay.settings import Settings
from scrubjay.store import Store

BATCH = 100


def notice_some(store: Store, settings: Settings, give_way: Callable[[], None]) -> bool:
    """For saved notes and imported turns. It takes many times as long as storing them."""
    jobs = store.jobs.due("notice", BATCH)
    records = [each for each in store.records.numbered([job.record for job in jobs]).values() if each.is_in_sight]
    to_compare = []
    for record in records:
        give_way()
        to_compare += Noticer(store, store.projects.named(record.project or ""), Door(settings)).notice(record)
    summarise(store, Door(settings), sessions_of(store, records))
    store.jobs.finish(jobs, to_compare)
    return bool(jobs)
