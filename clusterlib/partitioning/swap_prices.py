"""Keep the cost of every possible swap of PAM up to date, while reading few distances.

Once a newcomer is a medoid, a point costs min(newcomer, nearest medoid) if its own medoid stays,
and min(newcomer, second medoid) if that leaves. So one distance serves all k swaps of a newcomer
(Schubert and Rousseeuw's FastPAM1). A swap changes the two nearest medoids of few points, and
only those points' shares are taken out of the sums and put in again.
"""

from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clusterlib.core.arrays import Flags, Floats, Integers
from clusterlib.core.compiled import borrowing_helper, compile_when_large

Block: TypeAlias = tuple[int, int]  # where a run of newcomers starts and stops
NARROWEST, _WIDEST = 32, 512
_GROUP = _CACHE_LINE = 8
_SAFE_RANGE = 500


class Service(NamedTuple):
    """How the medoids serve each point."""

    places: Integers  # where its nearest medoid stands in the list of medoids
    nearest: Floats
    second: Floats


class _Prices(NamedTuple):
    sums: Floats  # for each medoid, what its leaving adds; then the cost if all stay
    service: Service  # what the sums were added up from
    peak: float  # the largest of the sums since they were last added up afresh


class Medoids:
    """Up to k medoids, their cost, and what each newcomer would make of it.

    Newcomers are priced in `blocks` of rows, and a block only when it is asked for.
    """

    def __init__(self, distances: Floats, n_clusters: int, is_eligible: Flags) -> None:
        n_rows = len(distances)
        self.distances, self._n_clusters = distances, n_clusters
        self.rows: list[int] = []
        self.blocks = _blocks(n_rows)
        self._barred = np.where(is_eligible, 0.0, np.inf)
        free = Service(np.zeros(n_rows, np.int64), np.zeros(n_rows), np.zeros(n_rows))
        self._blank = _Prices(np.zeros((1, 1)), free, 0.0)
        self._prices = dict.fromkeys(self.blocks, self._blank)
        self._now, self.cost = Service(free.places, *np.full((2, n_rows), np.inf)), np.inf

    def add(self, *rows: int) -> None:
        self.rows += rows
        self._barred[list(rows)] = np.inf
        self._serve(list(rows))

    def swap(self, leaving: int, entering: int) -> None:
        self.rows[self.rows.index(leaving)] = entering
        self._barred[leaving], self._barred[entering] = 0.0, np.inf
        self._serve([leaving, entering])

    def costs_after_adding(self) -> Floats:
        """The cost were each row to become one more medoid; infinite if it may not."""
        return np.concatenate([self._sums(block)[-1] for block in self.blocks]) + self._barred

    def costs_after_swapping(self, block: Block | None = None) -> Floats:
        """The cost after each swap: a row for each medoid, in rising order, and a column for each
        newcomer, or for those of one block."""
        if block is None:
            return np.hstack([self.costs_after_swapping(block) for block in self.blocks])
        sums = self._sums(block)
        return sums[np.array(self.rows).argsort()] + (sums[-1] + self._barred[slice(*block)])

    def _serve(self, changed: list[int]) -> None:
        """Serve afresh the points to which a medoid that came or went is one of the nearest two."""
        rows = np.flatnonzero((self.distances[changed] <= self._now.second).any(axis=0))
        self._now = Service._make(map(np.ndarray.copy, self._now))
        _find_two_nearest(self.distances, np.array(self.rows, dtype=np.int64), rows, self._now)
        self.cost = float(self._now.nearest.sum())

    def _sums(self, block: Block) -> Floats:
        known, now = self._prices[block], self._now
        places, nearest, second = map(np.not_equal, known.service, now)
        rows = (places | nearest | second).nonzero()[0]
        # A huge distance that is taken out of a sum takes the sum's last digits along.
        if known.peak >= _SAFE_RANGE * self.cost or 2 * len(rows) > len(self.distances):
            known, rows = self._blank, np.arange(len(self.distances))
        job = rows, self.distances, block, self._n_clusters, now, known.service
        sums = sum(_shares.in_blocks(len(rows), *job), known.sums)
        self._prices[block] = _Prices(sums, now, max(known.peak, sums.max()))
        return sums


def _blocks(n_rows: int) -> list[Block]:
    """Narrow blocks first: that is where the eager rule swaps most, and so prices most often."""
    edges = [0]
    while edges[-1] < n_rows:
        edges.append(min(n_rows, edges[-1] + min(max(edges[-1], NARROWEST), _WIDEST)))
    return list(pairwise(edges))


@compile_when_large(work=lambda distances, *_: distances.size, calls=10)
def _find_two_nearest(distances: Floats, medoids: Integers, rows: Integers, out: Service) -> None:
    for row in rows:
        own, nearest, second = 0, np.inf, np.inf
        for place in range(len(medoids)):
            distance = distances[medoids[place], row]
            own = place if distance < nearest else own
            nearest, second = min(nearest, distance), min(second, max(nearest, distance))
        out.places[row], out.nearest[row], out.second[row] = own, nearest, second


def _pricing_work(
    start: int, stop: int, rows: Integers, _: Floats, block: Any, *rest: Any
) -> float:
    return len(rows) * (block[1] - block[0]) / 2


@compile_when_large(work=_pricing_work, calls=20)
def _shares(
    start: int,
    stop: int,
    rows: Integers,
    distances: Floats,
    block: tuple[int, int],
    n_clusters: int,
    now: Service,
    before: Service,
) -> Floats:
    """What some rows add to the sums of a block `now`, less what they added `before`."""
    sums = np.zeros((n_clusters + 1, block[1] - block[0]))
    for first in range(start, stop, _GROUP):
        group, touched = rows[first : min(first + _GROUP, stop)], 0.0
        for newcomer in range(block[0], block[1], _CACHE_LINE):
            for row in group:  # so that these rows wait for memory together, not one after another
                touched += distances[row, newcomer]
        sums[0, 0] += 0 * touched  # or the compiler would leave those reads out
        for row in group:
            to_newcomers = distances[row, block[0] : block[1]]
            _add(to_newcomers, now, row, 1.0, sums)
            if before.second[row] > 0:
                _add(to_newcomers, before, row, -1.0, sums)
    return sums


@borrowing_helper
def _add(to_newcomers: Floats, service: Service, row: int, sign: float, sums: Floats) -> None:
    nearest, second = service.nearest[row], service.second[row]
    if_all_stay, if_own_leaves = sums[-1], sums[service.places[row]]
    for newcomer in range(len(to_newcomers)):
        distance = to_newcomers[newcomer]
        staying = distance if distance < nearest else nearest
        leaving = distance if distance < second else second
        if_all_stay[newcomer] += sign * staying
        if_own_leaves[newcomer] += sign * (leaving - staying)
