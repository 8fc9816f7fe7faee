from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class Model(Protocol):
    name: str
    """Stored with each vector. Vectors under two names are never compared."""
    batch: int
    """How many records to give it at once."""

    def embed(self, texts: Sequence[str], seconds: float) -> Vector:
        """A unit vector for each text. Only a model that is reached over the network heeds the deadline."""

    def close(self) -> None: ...


def unit(vectors: Vector) -> Vector:
    result: Vector = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return result
