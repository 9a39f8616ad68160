"""Find identical rows, so that each is measured once however often it occurs."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large

Hashes: TypeAlias = NDArray[np.uint64]
_SCRAMBLER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


class Copies(NamedTuple):
    """Which rows repeat an earlier one."""

    originals: Integers  # for each row, the first that equals it
    distinct: Integers  # the rows that are their own originals

    @classmethod
    def of(cls, points: Floats) -> Self:
        rows, hashes = np.arange(len(points)), np.empty(len(points), np.uint64)
        _hash_rows.in_blocks(len(points), points, hashes)
        if np.diff(np.sort(hashes)).all():
            return cls(rows, rows)
        originals = rows.copy()
        _find_originals(points, hashes, np.full(2 * len(points), -1), originals)
        return cls(originals, np.flatnonzero(originals == rows))

    def counts(self) -> Integers:
        """How often each distinct row occurs."""
        return np.bincount(self.originals)[self.distinct]


@compile_when_large(work=lambda start, stop, points, hashes: 40 * points.size)
def _hash_rows(start: int, stop: int, points: Floats, hashes: Hashes) -> None:
    for row in range(start, stop):
        total = np.uint64(0)
        for column in range(points.shape[1]):
            value = points[row, column]
            # Each of NaN and zero can be written in several ways.
            bits = np.float64(np.inf if np.isnan(value) else value + 0.0).view(np.uint64)
            total += _scramble(_scramble(bits + np.uint64(column) * _SCRAMBLER))
        hashes[row] = total


@borrowing_helper
def _scramble(bits: np.uint64) -> np.uint64:
    product = (bits ^ (bits >> _HALF)) * _SCRAMBLER
    return product ^ (product >> _HALF)


@compile_when_large(work=lambda points, *_: 40 * points.size)
def _find_originals(points: Floats, hashes: Hashes, table: Integers, originals: Integers) -> None:
    """Enter the rows in a hash table; a row that meets its equal there is a copy."""
    for row in range(len(points)):
        place = np.int64(hashes[row] % np.uint64(len(table)))
        while table[place] >= 0 and not (
            hashes[table[place]] == hashes[row] and _are_equal(points, table[place], row)
        ):
            place = (place + 1) % len(table)
        if table[place] < 0:
            table[place] = row
        originals[row] = table[place]


@borrowing_helper
def _are_equal(points: Floats, row: int, other: int) -> bool:
    for column in range(points.shape[1]):
        ours, theirs = points[row, column], points[other, column]
        if ours != theirs and not (np.isnan(ours) and np.isnan(theirs)):
            return False
    return True
