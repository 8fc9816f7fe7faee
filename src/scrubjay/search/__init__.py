from scrubjay.search.hits import Hit
from scrubjay.search.query import Query
from scrubjay.search.searcher import Searcher

__all__ = ["Hit", "Query", "Searcher"]
