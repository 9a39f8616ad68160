"""Ways to choose the first centres."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clusterlib.core.arrays import Floats, Integers, kernel_ready
from clusterlib.core.compiled import compile_when_large
from clusterlib.core.parameters import integer_or_auto
from clusterlib.core.schema import Schema
from clusterlib.core.table import Table
from clusterlib.core.ties import first_smallest
from clusterlib.core.wording import counted
from clusterlib.similarity.metrics import squared_distances_from

_TILE = 512


def random_rows(points: Floats, n_clusters: int, rng: np.random.Generator) -> Integers:
    """Rows drawn with equal chances."""
    return rng.choice(len(points), n_clusters, replace=False)


def kmeans_plus_plus(points: Floats, n_clusters: int, rng: np.random.Generator) -> Integers:
    """Rows drawn with chances in proportion to their squared distance from the centres so far."""
    columns = kernel_ready(points.T)

    def errors_with_each(candidates: Integers, errors: Floats) -> Floats:
        after = np.empty((len(candidates), len(errors)))
        _lower_errors.in_blocks(len(errors), points[candidates], columns, errors, after)
        return after

    return spread_out(len(points), n_clusters, rng, errors_with_each)


def spread_out(
    n_rows: int,
    n_clusters: int,
    rng: np.random.Generator,
    errors_with_each: Callable[[Integers, Floats], Floats],
) -> Integers:
    """k-means++ under any distance. Each centre is the best of a few candidates.

    `errors_with_each(candidates, errors)` gives every row's distance to its nearest centre, were
    each candidate to become one.
    """
    chosen, n_candidates = [rng.integers(n_rows)], 2 + int(np.log(n_clusters))
    errors = errors_with_each(np.array(chosen), np.full(n_rows, np.inf))[0]
    while len(chosen) < n_clusters:
        running_total = np.cumsum(errors)
        candidates = np.searchsorted(running_total, rng.random(n_candidates) * running_total[-1])
        errors_after = errors_with_each(candidates, errors)
        best = first_smallest(errors_after.sum(axis=1))
        chosen.append(candidates[best])
        errors = errors_after[best]
    return np.array(chosen)


STRATEGIES: dict[str, Callable[[Floats, int, np.random.Generator], Integers]] = {
    "k-means++": kmeans_plus_plus,
    "random": random_rows,
}


def count_starts(n_init: Any, n_rows: int) -> int:
    """How many starts `n_init` asks for. "auto" is ten, falling to one between 20,000 and
    200,000 rows, where each start costs a noticeable wait."""
    return integer_or_auto("n_init", n_init, usual=min(10, max(1, 200_000 // n_rows)))


def given_start(init: Any, schema: Schema, n_clusters: int, name: str = "n_clusters") -> Table:
    """The starting rows that the user passed as `init`, with their columns in the fitted order."""
    try:
        table = schema.align(init, "the fit")
    except ValueError as error:
        raise ValueError(
            f"init must be a strategy's name or the starting rows, as in X.loc[[1, 3]]. {error}"
        ) from None
    if len(table) != n_clusters:
        raise ValueError(
            f"init has {counted(len(table), 'row')}, but {name}={n_clusters}. Make the two agree."
        )
    return table


@compile_when_large(lambda start, stop, candidates, *_: stop * candidates.size / 4, calls=100)
def _lower_errors(
    start: int, stop: int, candidates: Floats, columns: Floats, errors: Floats, after: Floats
) -> None:
    for first in range(start, stop, _TILE):
        last = min(first + _TILE, stop)
        for candidate in range(len(candidates)):
            lowered = after[candidate, first:last]
            squared_distances_from(candidates[candidate], columns, first, last, lowered)
            present = errors[first:last]
            for row in range(len(lowered)):
                lowered[row] = min(lowered[row], present[row])
