from collections.abc import Callable
from typing import Any

import numkong
import numpy as np
from numpy.typing import NDArray

from scrubjay.embedding import Vector, quantized, unit

Positions = NDArray[np.intp]

# Rows are written into blocks of one size. A block that grew by copying would leave large holes in the heap.
BLOCK = 4096


class Vectors:
    """One model's vectors, in a quarter of the memory of floats. A long record has a row for each chunk."""

    def __init__(self, model: str | None) -> None:
        self.model, self.last = model, 0
        self._blocks: list[NDArray[np.int8]] = []
        self._room = np.empty((0, 0), np.int8)
        self._owners: Positions = np.empty(0, np.intp)
        self._scales: Vector = np.empty(0, np.float32)
        self._dimensions = 0
        self._known: tuple[tuple[bytes, int, int], Vector] | None = None

    def add(self, owners: Positions, values: bytes) -> None:
        rows = np.frombuffer(values, np.int8).reshape(len(owners), -1)
        self._dimensions = rows.shape[1]
        self._owners = np.concatenate([self._owners, owners])
        self._scales = np.concatenate([self._scales, 1 / lengths_of(rows)])
        while len(rows):
            if not self._blocks or len(self._blocks[-1]) == BLOCK:
                self._room = np.empty((BLOCK, self._dimensions), np.int8)
                self._blocks.append(self._room[:0])
            used = len(self._blocks[-1])
            fitting, rows = np.split(rows, [BLOCK - used])
            self._blocks[-1] = self._room[: used + len(fitting)]
            self._blocks[-1][used:] = fitting

    def cosines(self, queries: Vector, records: int) -> Vector:
        """For each query, each record's best chunk. NaN for a record that is not embedded yet."""
        # A prompt may be asked for again at once, with its clauses.
        narrow, known = quantized(queries), self._known
        if known and known[0] == (narrow[0].tobytes(), records, len(self._owners)):
            return np.concatenate([known[1], self._cosines(narrow[1:], records)])
        best = self._cosines(narrow, records)
        self._known = (narrow[0].tobytes(), records, len(self._owners)), best[:1].copy()
        return best

    def _cosines(self, narrow: NDArray[np.int8], records: int) -> Vector:
        best = np.full((len(narrow), records), -np.inf, np.float32)
        if self._blocks and len(narrow):
            scores = np.concatenate(list(map(multiplier(narrow), self._blocks))).T
            for row, chunks, length in zip(best, scores, lengths_of(narrow), strict=True):
                np.maximum.at(row, self._owners, chunks.astype(np.float32) * self._scales / length)
        best[np.isinf(best)] = np.nan
        return best

    def of(self, positions: list[int]) -> Vector:
        """A unit vector for each of these records, or zeros."""
        sums = {position: np.zeros(self._dimensions, np.float32) for position in positions}
        for row in np.flatnonzero(np.isin(self._owners, positions)).tolist():
            sums[int(self._owners[row])] += self._blocks[row // BLOCK][row % BLOCK] * self._scales[row]
        return unit(np.array([sums[position] for position in positions]))


def lengths_of(rows: NDArray[np.int8]) -> Vector:
    lengths: Vector = np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32)), 1)
    return lengths


def multiplier(queries: NDArray[np.int8]) -> Callable[[NDArray[np.int8]], NDArray[Any]]:
    """numpy has no fast product for int8. A packed one costs as much for one query as for four."""
    if len(queries) == 1:
        return lambda block: np.asarray(numkong.cdist(block, queries, metric="dot"))
    packed = numkong.dots_pack(queries)
    return lambda block: np.asarray(numkong.dots_packed(block, packed))
