import json
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from scrubjay.embedding.model import Vector, unit
from scrubjay.embedding.model_files import POOLING, TOKENIZER, ModelFiles
from scrubjay.errors import ModelMissing

MAX_TOKENS = 256
# With less time than this, a prompt is waiting, and its clauses may have a second core.
HURRY_SECONDS = 1
# Each run needs up to 7 MB, and ONNX Runtime keeps for good the most that it has ever needed at once.
MAX_RUNS = 2


class LocalModel:
    """An ONNX sentence encoder."""

    batch = 1

    def __init__(self, files: ModelFiles) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise ModelMissing(f"ONNX Runtime does not run here ({error}), so search goes by keyword.") from error
        from tokenizers import Tokenizer, Truncation

        self.name = files.name
        self._last: dict[str, Vector | None] = {}
        self._threads = ThreadPoolExecutor(MAX_RUNS)
        # Prompts have turns of their own, so that a few long searches do not hold one up.
        self._turns = {in_a_hurry: threading.Semaphore(MAX_RUNS) for in_a_hurry in (True, False)}
        options = onnxruntime.SessionOptions()
        # The editor and the user's builds need the other cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # It would keep a plan, and a block of memory, for each length of text, and run no faster.
        options.enable_mem_pattern = False
        try:
            tokenizer = Tokenizer.from_file(str(files.folder / TOKENIZER))
            tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(str(files.weights), options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            pooling = files.folder / POOLING
            self._by_first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
            self._encode("Does it run?")
        # Neither library gives its errors a base of their own.
        except Exception as error:
            raise ModelMissing(
                f"The model in {files.folder} is damaged, or is no sentence encoder ({type(error).__name__}). "
                "Delete it and run `scrubjay init`, or choose another embeddingModel."
            ) from error

    def embed(self, texts: Sequence[str], seconds: float) -> Vector:
        """One text at a time: batches are slower, take far more memory, and change the vectors."""
        # A prompt may be asked for again at once, with its clauses.
        encoded = {text: self._last.get(text) for text in texts}
        new = [text for text, vector in encoded.items() if vector is None]
        in_a_hurry = seconds < HURRY_SECONDS
        each = self._threads.map if in_a_hurry and len(new) > 1 else map
        encoded.update(zip(new, each(partial(self._encode, in_a_hurry=in_a_hurry), new), strict=True))
        self._last = encoded
        return unit(np.array([encoded[text] for text in texts], np.float32))

    def close(self) -> None:
        """Its threads end when it is dropped. A query may still be using them."""

    def _encode(self, text: str, in_a_hurry: bool = False) -> Vector:
        ids = np.array([self._tokenizer.encode(text[: 8 * MAX_TOKENS]).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        with self._turns[in_a_hurry]:
            output: Vector = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        if output.ndim == 1:
            return output
        pooled: Vector = output[0] if self._by_first_token else output.mean(axis=0)
        return pooled
