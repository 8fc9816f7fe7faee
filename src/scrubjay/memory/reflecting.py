from scrubjay.errors import BadInput
from scrubjay.llm.call import CallFailed
from scrubjay.memory.base import StrPath
from scrubjay.memory.finding import Finding
from scrubjay.recall.reflection import EVIDENCE, Reflection, reflect


class Reflecting(Finding):
    def reflect(self, query: str, *, project: str | None = None, directory: StrPath | None = None) -> Reflection:
        """Answer a question from many records, citing ids. With no model, give the best evidence, and say so."""
        if not query.strip():
            raise BadInput("`query` is empty. Give the question.")
        if not (hits := self.search(query, limit=EVIDENCE, project=project, directory=directory)):
            return Reflection(None, [], [], "Nothing in memory matches.")
        try:
            return reflect(self._query(query).text, hits, self._asker(self._place(project, directory)), self._door())
        except CallFailed as failure:
            return Reflection.unanswered(hits, str(failure))
