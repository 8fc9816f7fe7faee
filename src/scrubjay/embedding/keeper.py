import time
from collections.abc import Sequence
from pathlib import Path

from scrubjay.embedding import model_files
from scrubjay.embedding.embedder import Embedder
from scrubjay.embedding.local import LocalModel
from scrubjay.embedding.model import Model, Vector
from scrubjay.errors import ModelBusy, ModelMissing, ModelSlow, TextRefused
from scrubjay.settings import Settings

FIRST_PAUSE, LAST_PAUSE = 2.0, 60.0


class Keeper:
    """Holds the embedder that the settings ask for, while it works. Without one, search goes by keyword."""

    def __init__(self, key_file: Path) -> None:
        self._key_file = key_file
        self._wanted: tuple[bool, str, str | None] | None = None
        self._model: Model | None = None
        self._pause, self._retry_at = FIRST_PAUSE, 0.0
        # A deadline that was just missed is not tried again at once: two misses would outlast the prompt's own.
        self._too_short = self._hurry_at = 0.0
        self.embedder: Embedder | None = None
        self.problem: str | None = None

    def follow(self, settings: Settings) -> None:
        """Call it often. It loads, swaps or tries again only when it is time to."""
        if (
            wanted := (settings.semantic_search_enabled, settings.embedding_model, settings.embedding_url)
        ) != self._wanted:
            self.embedder, self.problem, self._pause, self._retry_at = None, None, FIRST_PAUSE, 0
            self._wanted = wanted
            self.close()
        if settings.semantic_search_enabled and self.embedder is None and time.monotonic() >= self._retry_at:
            try:
                self.close()
                self._model = self._open(settings)
                self.embedder, self.problem = Embedder(self._model), None
            except ModelMissing as error:
                self.failed(error)

    def serves(self, settings: Settings) -> bool:
        return self.embedder is not None and self._wanted == (True, settings.embedding_model, settings.embedding_url)

    def failed(self, error: ModelMissing) -> None:
        pause = max(self._pause, error.seconds) if isinstance(error, ModelBusy) else self._pause
        # A request that was already under way must not cut short a wait that another was asked for.
        if (retry_at := time.monotonic() + pause) >= self._retry_at:
            self.embedder, self.problem, self._retry_at = None, str(error), retry_at
        self._pause = min(2 * self._pause, LAST_PAUSE)

    def embed_query(self, embedder: Embedder, texts: Sequence[str], seconds: float) -> Vector | None:
        if seconds <= self._too_short and time.monotonic() < self._hurry_at:
            return None
        try:
            vectors = embedder.model.embed(texts, seconds)
        except ModelSlow as error:
            self._too_short, self._hurry_at = seconds, time.monotonic() + FIRST_PAUSE
            self._note(embedder, str(error))
        except TextRefused as error:
            self._note(embedder, str(error))
        except ModelMissing as error:
            self.failed(error)
        else:
            self._pause = FIRST_PAUSE
            self._note(embedder, None)
            return vectors
        return None

    def close(self) -> None:
        if self._model:
            self._model.close()
        self._model = None

    def _note(self, embedder: Embedder, problem: str | None) -> None:
        """A late reply must not hide why its embedder has been dropped since."""
        if embedder is self.embedder:
            self.problem = problem

    def _open(self, settings: Settings) -> Model:
        if settings.embedding_url is None:
            return LocalModel(model_files.find(settings.embedding_model))
        # Its HTTP client takes a tenth of a second to import.
        from scrubjay.embedding.endpoint import Endpoint

        return Endpoint(settings.embedding_url, settings.embedding_model, self._key_file)
