import numpy as np
from numpy.typing import NDArray

from scrubjay.embedding import Vector, unit

Positions = NDArray[np.intp]

# numpy has no fast product for int8, so rows are widened a block at a time, few enough to stay in the CPU's cache.
BLOCK = 256


class Vectors:
    """One model's vectors, in a quarter of the memory of floats. A long record has a row for each chunk."""

    def __init__(self, model: str | None) -> None:
        self.model, self.last = model, 0
        self._blocks: list[NDArray[np.int8]] = []
        self._owners: Positions = np.empty(0, np.intp)
        self._scales: Vector = np.empty(0, np.float32)
        self._dimensions = 0

    def add(self, owners: Positions, values: bytes) -> None:
        rows = np.frombuffer(values, np.int8).reshape(len(owners), -1)
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32))
        self._dimensions = rows.shape[1]
        self._owners = np.concatenate([self._owners, owners])
        self._scales = np.concatenate([self._scales, 1 / np.maximum(lengths, 1)])
        if self._blocks and len(self._blocks[-1]) < BLOCK:
            rows = np.concatenate([self._blocks.pop(), rows])
        self._blocks += [rows[at : at + BLOCK].copy() for at in range(0, len(rows), BLOCK)]

    def cosines(self, queries: Vector, records: int) -> Vector:
        """For each query, each record's best chunk. NaN for a record that is not embedded yet."""
        scores = np.empty((len(queries), len(self._owners)), np.float32)
        wide = np.empty((BLOCK, self._dimensions), np.float32)
        for number, block in enumerate(self._blocks):
            rows, start = wide[: len(block)], number * BLOCK
            rows[:] = block
            for query, row in zip(queries, scores, strict=True):
                np.dot(rows, query, out=row[start : start + len(block)])
        best = np.full((len(queries), records), -np.inf, np.float32)
        for row, chunks in zip(best, scores * self._scales, strict=True):
            np.maximum.at(row, self._owners, chunks)
        best[np.isinf(best)] = np.nan
        return best

    def of(self, positions: list[int]) -> Vector:
        """A unit vector for each of these records, or zeros."""
        sums = {position: np.zeros(self._dimensions, np.float32) for position in positions}
        for row in np.flatnonzero(np.isin(self._owners, positions)).tolist():
            sums[int(self._owners[row])] += self._blocks[row // BLOCK][row % BLOCK] * self._scales[row]
        return unit(np.array([sums[position] for position in positions]))
