import numpy as np
from numpy.typing import NDArray

from scrubjay.search.embedder import DIMENSIONS, SCALE, Vector

Positions = NDArray[np.intp]

# numpy has no fast product for int8, so rows are widened a block at a time, few enough to stay in the CPU's cache.
BLOCK = 256


class Vectors:
    """A quarter of the memory of floats, with no loss of recall. A long record has a row for each chunk."""

    def __init__(self) -> None:
        self._blocks: list[NDArray[np.int8]] = []
        self._owners: Positions = np.empty(0, np.intp)

    def add(self, owners: Positions, values: bytes) -> None:
        rows = np.frombuffer(values, np.int8).reshape(-1, DIMENSIONS)
        if self._blocks and len(self._blocks[-1]) < BLOCK:
            rows = np.concatenate([self._blocks.pop(), rows])
        self._blocks += [rows[at : at + BLOCK].copy() for at in range(0, len(rows), BLOCK)]
        self._owners = np.concatenate([self._owners, owners])

    def cosines(self, queries: Vector, records: int) -> Vector:
        """For each query, each record's best chunk. NaN for a record that is not embedded yet."""
        scores = np.empty((len(self._owners), len(queries)), np.float32)
        wide, columns = np.empty((BLOCK, DIMENSIONS), np.float32), np.ascontiguousarray(queries.T / SCALE)
        for number, block in enumerate(self._blocks):
            wide[: len(block)] = block
            np.dot(wide[: len(block)], columns, out=scores[number * BLOCK : number * BLOCK + len(block)])
        best = np.full((len(queries), records), -np.inf, np.float32)
        for row, column in zip(best, np.ascontiguousarray(scores.T), strict=True):
            np.maximum.at(row, self._owners, column)
        best[np.isinf(best)] = np.nan
        return best

    def of(self, positions: Positions) -> Vector:
        """A unit vector for each of these records, or zeros."""
        sums = {position: np.zeros(DIMENSIONS, np.float32) for position in positions.tolist()}
        for row in np.flatnonzero(np.isin(self._owners, positions)).tolist():
            sums[int(self._owners[row])] += self._blocks[row // BLOCK][row % BLOCK]
        return unit(np.array([sums[position] for position in positions.tolist()]))


def unit(vectors: Vector) -> Vector:
    result: Vector = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return result
