from scrubjay.search.searcher import Hit, Searcher

__all__ = ["Hit", "Searcher"]
