"""Find each point's nearest centre, round after round, while measuring as little as possible.

A point's *lead* is how much nearer its own centre is than any other. When centres move, the lead
shrinks by at most the move of its own centre plus the longest other move (Hamerly's bounds), and
while some lead is left the point needs no look. The other points are screened by one matrix
product in single precision, with a margin for rounding. What that leaves open, every tie included,
is decided by `nearest_centres`, so the answer is always that function's.
"""

from typing import Any

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.compiled import compile_when_large, kernel_helper
from clusterlib.core.ties import tie_limit
from clusterlib.partitioning.centres import nearest_centres

UNDECIDED = -1
WORTH_BOUNDS = 15_000  # below this many pairs of point and centre, measuring them all is quicker
_TILE = 256
_ROUNDING = float(np.finfo(np.float32).eps)
_UNDERFLOW = 1e-30
_TINY_UNIT = 1e-150  # centres are scaled to size 1, to stay within single precision's range


class NearestCentres:
    """The nearest centre of each point, kept up to date as the centres move."""

    def __init__(self, points: Floats) -> None:
        self.points = points
        self.labels = np.full(len(points), UNDECIDED)
        self._leads = np.zeros(len(points))
        self._centres: Floats | None = None

    def update(self, centres: Floats) -> tuple[Integers, Integers]:
        """Relabel the points; return the rows whose label changed, and their former labels."""
        if len(self.points) * len(centres) < WORTH_BOUNDS:
            rows, found = np.arange(len(self.points)), nearest_centres(self.points, centres)[0]
        else:
            rows, found = self._screen(centres)
            if len(unsure := np.flatnonzero(found == UNDECIDED)):
                found[unsure] = nearest_centres(self.points[rows[unsure]], centres)[0]
        former = self.labels[rows]
        self.labels[rows] = found
        changed = found != former
        return (rows, former) if changed.all() else (rows[changed], former[changed])

    def override(self, placed: dict[int, int]) -> tuple[Integers, Integers]:
        """Like `update`, with {row: label} whatever is nearest. It holds until the next update."""
        rows = np.array(list(placed))
        former = self.labels[rows]
        self.labels[rows], self._leads[rows] = list(placed.values()), 0.0
        return rows, former

    def _screen(self, centres: Floats) -> tuple[Integers, Integers]:
        before, self._centres = centres if self._centres is None else self._centres, centres
        state = self.points, self.labels, self._leads
        rows, labels = np.hstack(_screen_rows.in_blocks(len(self.points), *state, before, centres))
        return rows, labels


def nearest_labels(points: Floats, centres: Floats) -> Integers:
    """The nearest centre of each point, when the centres do not move."""
    nearest = NearestCentres(points)
    nearest.update(centres)
    return nearest.labels


def _screening_work(start: int, stop: int, points: Floats, *rest: Any) -> float:
    return len(points) * (1 + rest[3].size / 200)  # matrix products are far quicker than loops


@compile_when_large(work=_screening_work, calls=1000)
def _screen_rows(
    start: int,
    stop: int,
    points: Floats,
    labels: Integers,
    leads: Floats,
    before: Floats,
    centres: Floats,
) -> Integers:
    """The rows that may change cluster, above their new labels (UNDECIDED where unsure)."""
    points, labels, leads = points[start:stop], labels[start:stop], leads[start:stop]
    doubtful = _spend_leads(leads, labels, _largest_losses(before, centres))
    n_doubtful = len(doubtful)

    unit, margin = max(np.abs(centres).max(), _TINY_UNIT), (points.shape[1] + 8) * _ROUNDING
    pulls, lengths = np.empty(centres.shape, np.float32), np.empty(len(centres))
    _gather(centres, np.arange(len(centres), dtype=np.uint64), 1 / unit, pulls, lengths)
    pulls *= np.float32(-2)
    offsets = ((1 - margin) * lengths).astype(np.float32)
    tile, tile_lengths = np.zeros((_TILE, points.shape[1]), np.float32), np.empty(_TILE)
    products = np.empty((len(centres), _TILE), np.float32)
    changes, n_changes = np.empty((2, n_doubtful), np.int64), 0
    for first in range(0, n_doubtful, _TILE):
        rows = doubtful[first : min(first + _TILE, n_doubtful)]
        _gather(points, rows, 1 / unit, tile, tile_lengths)
        np.dot(pulls, tile.T, products)
        winners, lowest, second = _two_lowest(products, offsets)
        for slot in range(len(rows)):
            # |x - c|² = |x|² + |c|² - 2 x·c, rounded up for the winner and down for the rest.
            row, winner, length = rows[slot], winners[slot], tile_lengths[slot]
            own = lowest[slot] + (1 + margin) * length + 2 * margin * lengths[winner] + _UNDERFLOW
            other = second[slot] + (1 - margin) * length - _UNDERFLOW
            is_sure = 0 <= own < other
            leads[row] = (np.sqrt(other) - np.sqrt(own)) * unit if is_sure else 0.0
            changes[0, n_changes], changes[1, n_changes] = (
                start + np.int64(row),
                winner if is_sure else UNDECIDED,
            )
            n_changes += 0 if is_sure and winner == labels[row] else 1
    return changes[:, :n_changes]


@kernel_helper
def _largest_losses(before: Floats, after: Floats) -> Floats:
    """How much of its lead a point of each cluster can have lost."""
    moves, longest, runner_up = np.empty(len(after)), 0.0, 0.0
    for centre in range(len(after)):
        total = 0.0
        for column in range(after.shape[1]):
            total += (after[centre, column] - before[centre, column]) ** 2
        moves[centre] = move = tie_limit(np.sqrt(total))
        longest, runner_up = max(longest, move), max(runner_up, min(longest, move))
    for centre in range(len(after)):
        moves[centre] += runner_up if moves[centre] == longest else longest
    return moves


@kernel_helper
def _spend_leads(leads: Floats, labels: Integers, losses: Floats) -> Any:
    """Take the losses off the leads; return the rows that have none left."""
    # Unsigned positions spare the test for a negative index, here and below.
    rows, count = np.empty(len(leads), np.uint64), np.uint64(0)
    for row in range(len(leads)):
        leads[row] = lead = leads[row] - losses[np.uint64(max(labels[row], 0))]
        rows[count] = row
        count += np.uint64(not lead > 0)
    return rows[:count]


@kernel_helper
def _gather(points: Floats, rows: Integers, scale: float, tile: Any, lengths: Floats) -> None:
    for slot in range(len(rows)):
        row, total = rows[slot], 0.0
        for column in range(points.shape[1]):
            value = points[row, column] * scale
            tile[slot, column] = value
            total += value * value
        lengths[slot] = total


@kernel_helper
def _two_lowest(products: Any, offsets: Any) -> tuple[Any, Any, Any]:
    """For each point of a tile: the centre of lowest score, that score, and the next lowest."""
    winners = np.zeros(_TILE, np.uint32)
    lowest, second = np.full(_TILE, np.inf, np.float32), np.full(_TILE, np.inf, np.float32)
    for centre in range(len(offsets)):
        offset = offsets[centre]
        for slot in range(products.shape[1]):
            score, best, runner_up = products[centre, slot] + offset, lowest[slot], second[slot]
            beaten = best if score < best else score
            second[slot] = beaten if beaten < runner_up else runner_up
            winners[slot] = centre if score < best else winners[slot]
            lowest[slot] = score if score < best else best
    return winners, lowest, second
