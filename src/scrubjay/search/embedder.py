import re

import numpy as np
from numpy.typing import NDArray

from scrubjay.errors import ModelMissing
from scrubjay.record import Record
from scrubjay.search import model_files

Vector = NDArray[np.float32]

DIMENSIONS = 384
MAX_TOKENS = 256
CHUNK_CHARS = 1000
# A part of a unit vector from this model stays well within 127 / SCALE.
SCALE = 400
BREAKS = [re.compile(pattern) for pattern in (r"(?s:.*)\n\s*\n", r"(?s:.*)(?:[.!?]\s|[\n。])", r"(?s:.*)\s")]
LETTER = re.compile(r"[^\W\d_]")
LATIN = re.compile("[A-Za-z\u00c0-\u024f]")


class Embedder:
    name = model_files.MODEL

    def __init__(self) -> None:
        tokenizer_file, model_file = model_files.cached()
        try:
            import onnxruntime
        except ImportError as error:
            raise ModelMissing(f"ONNX Runtime does not run here ({error}), so search goes by keyword.") from error
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        # The editor and the user's builds need the other cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            tokenizer = Tokenizer.from_file(str(tokenizer_file))
            self._session = onnxruntime.InferenceSession(str(model_file), options, ["CPUExecutionProvider"])
        # Neither library gives its errors a base of their own.
        except Exception as error:
            folder = tokenizer_file.parents[2]
            raise ModelMissing(f"The embedding model is damaged. Delete {folder} and run `scrubjay init`.") from error
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

    def embed(self, text: str) -> Vector:
        """One text at a time: batches are slower, take far more memory, and change the vectors."""
        ids = np.array([self._tokenizer.encode(text[: 8 * MAX_TOKENS]).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def embed_record(self, record: Record) -> list[bytes]:
        pieces = chunks(f"{record.title}\n{record.text}" if record.title else record.text)
        if record.kind == "run":
            # The command and how it ended. What lies between is found by keyword.
            pieces = pieces[:1] + pieces[1:][-1:]
        return [pack(self.embed(piece)) for piece in pieces]

    def reads(self, text: str) -> bool:
        """To this model, any two texts in another script look alike."""
        return 2 * len(LATIN.findall(text)) > len(LETTER.findall(text))


def pack(vector: Vector) -> bytes:
    return np.clip(np.rint(vector * SCALE), -127, 127).astype(np.int8).tobytes()


def chunks(text: str, size: int = CHUNK_CHARS) -> list[str]:
    """Cut at a paragraph, else a sentence, else a word."""
    pieces, at = [], 0
    while len(text) - at > size:
        found = (pattern.match(text, at + size // 2, at + size) for pattern in BREAKS)
        end = next((match.end() for match in found if match), at + size)
        pieces.append(text[at:end])
        at = end
    return [*pieces, text[at:]]
