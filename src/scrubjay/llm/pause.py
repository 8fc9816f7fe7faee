"""A provider's trouble holds for every job, in every process, and across restarts."""

import random
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

from scrubjay.llm.call import BadReply, Busy, CallFailed, Paused
from scrubjay.record import now
from scrubjay.store import Store

MARK = "provider"
FIRST_SECONDS, MAX_SECONDS, PAUSED_SECONDS = 5, 900, 3600
# One bad reply may be that text's fault. So many in a row are the model's, and each is paid for.
BAD_IN_A_ROW = 3


class Stamp(NamedTuple):
    """Digests. Once the user changes what a pause was about, it is over."""

    server: str
    """Of the provider, its address, the model and the key. A wait that it asked for ends with no other change."""
    rest: str


class Pause(BaseModel):
    stamp: Stamp
    strikes: int = 0
    until: datetime | None = None
    reason: str = ""
    needs_user: bool = False
    was_asked_for: bool = False
    has_answered: bool = False
    """The last call worked."""

    @classmethod
    def of(cls, store: Store, stamp: Stamp) -> "Pause":
        kept = store.marks.get(MARK)
        found = cls.model_validate_json(kept) if kept else cls(stamp=stamp)
        is_same = found.stamp == stamp or (found.was_asked_for and found.stamp.server == stamp.server)
        return found.model_copy(update={"stamp": stamp}) if is_same else cls(stamp=stamp)

    @property
    def holds(self) -> bool:
        return self.until is not None and self.until > now()

    def keep(self, store: Store) -> None:
        store.marks.put({MARK: self.model_dump_json()})

    def after(self, failure: CallFailed) -> "Pause":
        strikes, needs_user = self.strikes + 1, isinstance(failure, Paused)
        if needs_user:
            seconds = failure.wait or PAUSED_SECONDS
        elif isinstance(failure, Busy) or (isinstance(failure, BadReply) and strikes >= BAD_IN_A_ROW):
            backed_off = min(FIRST_SECONDS * 2 ** min(self.strikes, 20), MAX_SECONDS) * random.uniform(0.8, 1.2)
            seconds = max(failure.wait or 0, backed_off if self.strikes or not failure.wait else 0)
        else:
            seconds = 0
        until = now() + timedelta(seconds=seconds)
        # Another call may have failed meanwhile, and been told to wait for longer.
        if self.holds and self.was_asked_for and self.until and self.until > until:
            return self
        return Pause(
            stamp=self.stamp,
            strikes=strikes,
            until=until,
            reason=str(failure),
            needs_user=needs_user,
            was_asked_for=bool(failure.wait),
        )
