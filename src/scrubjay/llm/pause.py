"""A provider's trouble holds for every job, in every process, and across restarts."""

import random
from datetime import datetime, timedelta

from pydantic import BaseModel

from scrubjay.llm.call import BadReply, Busy, CallFailed, Paused
from scrubjay.record import now
from scrubjay.store import Store

MARK = "provider"
FIRST_SECONDS, MAX_SECONDS, PAUSED_SECONDS = 5, 900, 3600
# One bad reply may be that text's fault. So many in a row are the model's, and each is paid for.
BAD_IN_A_ROW = 3


class Pause(BaseModel):
    stamp: str
    """Of the settings and the key. Once the user changes any, the pause is over."""
    strikes: int = 0
    until: datetime | None = None
    reason: str = ""
    needs_user: bool = False
    was_asked_for: bool = False

    @classmethod
    def of(cls, store: Store, stamp: str) -> "Pause":
        kept = store.marks.get(MARK)
        return found if kept and (found := cls.model_validate_json(kept)).stamp == stamp else cls(stamp=stamp)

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
