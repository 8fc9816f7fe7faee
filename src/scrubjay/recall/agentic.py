"""A model searches for a few rounds, and picks what bears on the question. It sees only what the caller could."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from scrubjay.llm.asking import Asker
from scrubjay.llm.call import BadReply, CallFailed
from scrubjay.llm.forms import Lenient
from scrubjay.privacy import Door
from scrubjay.recall.exhibits import exhibits, ids_in
from scrubjay.search import Hit

ROUNDS, SEARCHES, HITS, MAX_KEPT, RECORD_CHARS, QUERY_CHARS, MAX_TOKENS = 3, 3, 6, 12, 400, 200, 1500
TASK = f"""\
You are searching a software project's memory for what bears on `question`. `records` is what has been found, each \
beginning with its id, and `tried` is the searches so far.
In `keep`, give the ids of the records that really help, the most useful first, or none.
In `searches`, give up to {SEARCHES} new searches of a few words if something is still missing: other words for the \
same thing, or a name, file or error that a record points to. If you have enough, give none."""


class Step(Lenient):
    keep: list[str]
    searches: list[str]


class Hits(list[Hit]):
    """Best first."""

    def __init__(self, hits: Iterable[Hit] = (), warning: str | None = None) -> None:
        super().__init__(hits)
        self.warning = warning
        """If an agentic search was asked for and fell short, why."""


@dataclass(frozen=True)
class Seeker:
    search: Callable[[str, int], list[Hit]]
    asker: Asker
    door: Door

    def seek(self, question: str) -> Hits:
        """Raises a `CallFailed` only if the model has picked nothing yet."""
        tried, kept, new = [question], list[Hit](), self.search(question, 2 * HITS)
        seen: set[str] = set()
        for number in range(1, ROUNDS + 1):
            found = {hit.record.id: hit for hit in (*kept, *new)}
            seen.update(found)
            shown = exhibits((hit.record for hit in found.values()), question, self.door, RECORD_CHARS)
            data = {"question": question, "tried": tried[1:], "records": list(shown.values())}
            try:
                step = self._step(data, shown)
            except CallFailed as failure:
                if not kept:
                    raise
                return Hits(kept, f"The search was cut short. {failure}")
            kept = [found[id] for id in ids_in(step.keep, shown)][:MAX_KEPT]
            wanted = dict.fromkeys(self.door.scrub(each)[:QUERY_CHARS].strip() for each in step.searches[:SEARCHES])
            queries = [each for each in wanted if each and each not in tried and number < ROUNDS]
            tried += queries
            new = [hit for query in queries for hit in self.search(query, HITS) if hit.record.id not in seen]
            if not (new or (queries and not kept)):
                break
        return Hits(kept)

    def _step(self, data: object, shown: Collection[str]) -> Step:
        step = self.asker.ask(Step, TASK, data, MAX_TOKENS)
        if step.keep and not (step.searches or ids_in(step.keep, shown)):
            raise BadReply("The model picked only records that it had not been shown.")
        return step
