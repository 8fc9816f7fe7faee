from datetime import datetime

import numpy as np

from scrubjay.record import Record, to_millis
from scrubjay.search.corpus import NO_SESSION, Corpus


def around_record(corpus: Corpus, number: int, before: int, after: int) -> list[Record]:
    """Within its session if it has one, else within the project."""
    position = int(corpus.positions([number])[0])
    session = corpus.session[position]
    among = corpus.visible & ((corpus.session == session) | (session == NO_SESSION))
    among[position] = True
    ordered = corpus.in_order(np.flatnonzero(among))
    return around(corpus, ordered, ordered.index(position), before, after)


def around_time(corpus: Corpus, time: datetime | None, session: str | None, before: int, after: int) -> list[Record]:
    """Around the record that is nearest in time. With no time, a session is read from its start."""
    among = corpus.visible if session is None else corpus.visible & (corpus.session == corpus.sessions.get(session, -2))
    if not (ordered := corpus.in_order(np.flatnonzero(among))):
        return []
    if time is None:
        return around(corpus, ordered, 0, 0, before + after)
    return around(corpus, ordered, int(np.abs(corpus.time[ordered] - to_millis(time)).argmin()), before, after)


def around(corpus: Corpus, ordered: list[int], at: int, before: int, after: int) -> list[Record]:
    return corpus.records(ordered[max(at - before, 0) : at + after + 1])
