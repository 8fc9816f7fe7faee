from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class Model(Protocol):
    batch: int
    """How many records to give it at once."""

    @property
    def name(self) -> str:
        """Stored with each vector. Vectors under two names are never compared."""

    def embed(self, texts: Sequence[str], seconds: float) -> Vector:
        """A unit vector for each text. Only a model that is reached over the network gives up at the deadline."""

    def close(self) -> None: ...


def unit(vectors: Vector) -> Vector:
    result: Vector = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return result


def quantized(vectors: Vector) -> NDArray[np.int8]:
    """Only the direction is kept."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    result: NDArray[np.int8] = np.rint(vectors * (127 / largest)).astype(np.int8)
    return result
