"""Each row's nearest neighbours, under any metric, in memory linear in the rows.

The search skips every box of a k-d tree that lies too far away. Where boxes say nothing about
distances (categories, a given matrix) none is skipped, and every row is measured, a leaf at a time.
"""

import numpy as np

from clusterlib.core.arrays import Floats, Integers, kernel_ready
from clusterlib.core.compiled import borrowing_helper, compile_when_large, kernel_helper
from clusterlib.core.kdtree import STACK_SIZE, KDTree, build_tree, gap_in_column, pruned_search_work
from clusterlib.core.memory import require_memory
from clusterlib.core.ties import TOLERANCE, is_at_most, is_less, tie_limit
from clusterlib.similarity.metrics import (
    COSINE,
    EUCLIDEAN,
    MANHATTAN,
    MINKOWSKI,
    PER_COLUMN,
    PRECOMPUTED,
    Metric,
    distances_from,
)
from clusterlib.similarity.space import Space

_LEAF_ROWS_PER_COLUMN = 16
_LARGEST_LEAF = 512


def nearest_neighbours(
    space: Space, k: int, points: Floats | None = None, tree: KDTree | None = None
) -> tuple[Integers, Floats]:
    """The positions of each row's `k` nearest other rows, nearest first, and their distances.

    Of tied rows the earlier comes first. Given new encoded `points`, finds the nearest rows to
    those instead. A `tree` from `search_tree` saves building one.
    """
    tree = search_tree(space) if tree is None else tree
    are_own = points is None
    queries = kernel_ready(space.points if points is None else points)
    if k > (available := len(tree.order) - are_own):
        raise ValueError(
            f"There are no {k} neighbours among {available} other rows. Ask for fewer."
        )
    require_memory(16 * len(queries) * k, f"A list of {k:,} neighbours a row", "Ask for fewer.")
    positions, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
    if k:
        turns = tree.order if are_own else np.arange(len(queries))  # near rows share the cache
        arguments = (space.metric, tree, queries, turns, are_own, positions, distances)
        _search.in_blocks(len(queries), *arguments, task="neighbours")
    return positions, distances


def search_tree(space: Space, rows: Integers | None = None) -> KDTree:
    """A tree of the space's rows; or of `rows` alone, which it then numbers 0, 1, 2, ..."""
    points = space.columns.T if space.is_precomputed else space.points
    points = points if rows is None else points[rows]
    if has_boxes(space.metric):
        # The more columns, the fewer boxes can be skipped, and the better long runs of rows pay.
        return build_tree(
            points, leaf_size=min(_LEAF_ROWS_PER_COLUMN * points.shape[1], _LARGEST_LEAF)
        )
    by_position = build_tree(np.arange(len(points), dtype=float).reshape(-1, 1), _LARGEST_LEAF)
    return by_position._replace(order=np.arange(len(points)), columns=kernel_ready(points.T))


@borrowing_helper
def has_boxes(metric: Metric) -> bool:
    """Whether the boxes of a `search_tree` say anything about this metric's distances."""
    return (metric.formula != PER_COLUMN) & (metric.formula != PRECOMPUTED)


def search_work(metric: Metric, tree: KDTree) -> float:
    """Roughly the innermost steps of one search."""
    return pruned_search_work(tree) if has_boxes(metric) else tree.columns.size


@kernel_helper
def leaf_buffer(tree: KDTree) -> Floats:
    """Room for the distances to the rows of any one leaf."""
    return np.empty(min(len(tree.order), _LARGEST_LEAF))


@borrowing_helper
def gap_to_point(metric: Metric, tree: KDTree, node: int, point: Floats) -> float:
    """No row of the node is nearer to `point` than this."""
    total = 0.0
    for column in range(len(point) if has_boxes(metric) else 0):
        value = point[column]
        gap = max(tree.lows[node, column] - value, value - tree.highs[node, column])
        total = _add_gap(metric, total, gap)
    return _as_distance(metric, total)


@borrowing_helper
def gap_between(metric: Metric, tree: KDTree, one: int, other: int) -> float:
    """No row of one node is nearer to a row of the other than this."""
    total = 0.0
    for column in range(len(tree.columns) if has_boxes(metric) else 0):
        total = _add_gap(metric, total, gap_in_column(tree, one, other, column))
    return _as_distance(metric, total)


@borrowing_helper
def _add_gap(metric: Metric, total: float, gap: float) -> float:
    if metric.formula == MINKOWSKI:
        return max(total, gap)  # a bound for every power
    gap = max(gap, 0.0)
    return total + (gap if metric.formula == MANHATTAN else gap * gap)


@borrowing_helper
def _as_distance(metric: Metric, total: float) -> float:
    if metric.formula == EUCLIDEAN:
        return np.sqrt(total)
    return total / 2 if metric.formula == COSINE else total


@compile_when_large(
    work=lambda _, stop, metric, tree, *rest: 1.5 * stop * search_work(metric, tree) + rest[-1].size
)
def _search(
    start: int,
    stop: int,
    metric: Metric,
    tree: KDTree,
    queries: Floats,
    turns: Integers,
    are_own: bool,
    positions: Integers,
    distances: Floats,
) -> None:
    """Walk the tree for each query, nearer child first, keeping the best rows so far in order."""
    waiting, gaps = np.empty(STACK_SIZE, np.int64), np.empty(STACK_SIZE)
    measured = leaf_buffer(tree)
    for query in turns[start:stop]:
        point, rows, best = queries[query], positions[query], distances[query]
        rows[:], best[:] = len(tree.order), np.inf
        waiting[0], gaps[0], n_waiting = 0, 0.0, 1
        while n_waiting:
            n_waiting -= 1
            node = waiting[n_waiting]
            if not precedes(gaps[n_waiting], tree.first_rows[node], best[-1], rows[-1]):
                continue
            if node >= tree.first_leaf:
                first, last = tree.starts[node], tree.stops[node]
                distances_from(metric, point, tree.columns, first, last, measured)
                _keep_best(tree.order[first:last], measured, query if are_own else -1, rows, best)
                continue
            left, right = 2 * node + 1, 2 * node + 2
            left_gap = gap_to_point(metric, tree, left, point)
            right_gap = gap_to_point(metric, tree, right, point)
            is_left_next = int(
                precedes(left_gap, tree.first_rows[left], right_gap, tree.first_rows[right])
            )
            waiting[n_waiting + is_left_next], gaps[n_waiting + is_left_next] = left, left_gap
            waiting[n_waiting + 1 - is_left_next] = right
            gaps[n_waiting + 1 - is_left_next] = right_gap
            n_waiting += 2


@borrowing_helper
def _keep_best(found: Integers, measured: Floats, own: int, rows: Integers, best: Floats) -> None:
    """Insert each row `found` that beats the last of the `best` so far."""
    limit = tie_limit(best[-1])
    for other in range(len(found)):
        distance, row = measured[other], found[other]
        if distance <= limit and row != own and precedes(distance, row, best[-1], rows[-1]):
            place, tied = len(rows) - 1, tie_limit(distance)
            while place and (
                best[place - 1] > tied
                or (distance <= best[place - 1] * (1 + TOLERANCE) and row < rows[place - 1])
            ):
                rows[place], best[place] = rows[place - 1], best[place - 1]
                place -= 1
            rows[place], best[place] = row, distance
            limit = tie_limit(best[-1])


@borrowing_helper
def precedes(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    """Whether the first row is nearer, or as near and earlier."""
    is_earlier_tie = is_at_most(distance, other_distance) & (row < other_row)
    return is_less(distance, other_distance) | is_earlier_tie
