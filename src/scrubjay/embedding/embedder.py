import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from scrubjay.embedding.calibration import Calibration, calibrate
from scrubjay.embedding.model import Model, Vector, quantized
from scrubjay.record import Record
from scrubjay.settings import DEFAULT_MODEL

CHUNK_CHARS = 1000
RECORD_SECONDS = 60
PHRASES_KEPT = 4096
BREAKS = [re.compile(pattern) for pattern in (r"(?s:.*)\n\s*\n", r"(?s:.*)(?:[.!?]\s|[\n。])", r"(?s:.*)\s")]
LETTER = re.compile(r"[^\W\d_]")
LATIN = re.compile("[A-Za-z\u00c0-\u024f]")


class Embedder:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.calibration = Calibration() if model.name == DEFAULT_MODEL else calibrate(model)
        # It must end with this object, or it would keep a model that is no longer used.
        self._embed_phrase = lru_cache(PHRASES_KEPT)(lambda text: model.embed([text], RECORD_SECONDS)[0])

    def embed_records(self, records: Sequence[Record]) -> list[list[bytes]]:
        """Each record's chunks, as they are stored."""
        pieces = [pieces_of(record) for record in records]
        vectors = self.model.embed([piece for each in pieces for piece in each], RECORD_SECONDS)
        packed = (row.tobytes() for row in quantized(vectors))
        return [list(islice(packed, len(each))) for each in pieces]

    def embed_phrases(self, texts: Sequence[str]) -> Vector:
        """For words and claims, which are asked for again and again."""
        return np.stack([self._embed_phrase(text) for text in texts])

    def reads(self, text: str) -> bool:
        """To an English model, any two texts in another script look alike."""
        letters = len(LETTER.findall(text))
        return letters > 0 and (self.calibration.multilingual or 2 * len(LATIN.findall(text)) > letters)


def pieces_of(record: Record) -> list[str]:
    pieces = [piece for piece in chunks(f"{record.title or ''}\n{record.text}".strip()) if piece.strip()]
    # Of a run, the command and how it ended. What lies between is found by keyword.
    return pieces[:1] + pieces[1:][-1:] if record.kind == "run" else pieces


def chunks(text: str, size: int = CHUNK_CHARS) -> list[str]:
    """Cut at a paragraph, else a sentence, else a word."""
    pieces, at = [], 0
    while len(text) - at > size:
        found = (pattern.match(text, at + size // 2, at + size) for pattern in BREAKS)
        end = next((match.end() for match in found if match), at + size)
        pieces.append(text[at:end])
        at = end
    return [*pieces, text[at:]]
