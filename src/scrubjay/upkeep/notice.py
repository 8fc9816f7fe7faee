from collections.abc import Callable

from scrubjay.capture.intake import rules_in
from scrubjay.privacy import Door
from scrubjay.store import Store

BATCH = 100


def notice_some(store: Store, door: Door, give_way: Callable[[], None]) -> bool:
    """Looks for requests to remember in imported prompts, which takes ten times as long as storing them."""
    jobs = store.jobs.due("notice", BATCH)
    for record in store.records.numbered([job.record for job in jobs]).values():
        give_way()
        if record.project and not record.trashed_at:
            store.records.add(store.projects.named(record.project), rules_in(door, record))
    store.jobs.finish(jobs)
    return bool(jobs)
