from collections.abc import Set

from scrubjay import fence
from scrubjay.embedding.embedder import chunks
from scrubjay.store.terms import fold, query_terms


def excerpt(text: str, terms: Set[str], limit: int) -> str:
    """The part that has the most of these terms."""
    if len(text) <= limit:
        return text
    pieces = chunks(text, limit // 2)
    # Stemming every piece of a long text is slow, and most hold nothing like a term.
    starts = {fold(term[:3]) for term in terms}
    likely = [at for at, piece in enumerate(map(fold, pieces)) if any(start in piece for start in starts)]
    best = max(likely, key=lambda at: len(terms & set(query_terms(pieces[at]))), default=0)
    lead = f"{fence.CUT.strip()} " if best else ""
    return fence.shorten(lead + "".join(pieces[best : best + 5]), limit)
