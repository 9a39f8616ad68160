"""OPTICS: order the points so that the clusters at every radius are valleys in one bar chart.

M. Ankerst, M. Breunig, H.-P. Kriegel and J. Sander, "OPTICS: ordering points to identify the
clustering structure", SIGMOD 1999.
Time n² at worst, and much less in few dimensions; memory n·MinPts. MinPts counts the point
itself, an undefined distance is infinite, and of tied seeds the earlier row goes first.
"""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import Floats, Integers, TableLike
from clusterlib.core.compiled import compile_when_large
from clusterlib.core.estimator import StepRow, with_parameters
from clusterlib.core.kdtree import KDTree, thinned
from clusterlib.core.parameters import check_integer, check_number
from clusterlib.core.progress import progress
from clusterlib.core.table import Table
from clusterlib.core.ties import is_at_most, is_less, is_tied, tie_limit
from clusterlib.core.wording import format_number, shortened
from clusterlib.density.dbscan import Cores
from clusterlib.density.reach import work_of_searches
from clusterlib.density.seeds import Seeds, offer, take_best
from clusterlib.density.valleys import find_valleys, innermost_labels
from clusterlib.similarity.estimator import MetricClusterer
from clusterlib.similarity.metrics import Metric
from clusterlib.similarity.neighbours import has_boxes, nearest_neighbours, search_tree
from clusterlib.similarity.space import Space

_WORK_BETWEEN_PAUSES = 200_000_000
_LARGEST_BLOCK = 2**22


class Ordering(NamedTuple):
    """The rows in the order taken; and, by row, the distances and who offered them."""

    rows: Integers
    core_distances: Floats
    reachability: Floats
    predecessors: Integers


class SeedList(NamedTuple):
    """The waiting rows that have been reached, best first."""

    rows: Integers
    reachability: Floats


def core_distances(space: Space, min_samples: int, tree: KDTree | None = None) -> Floats:
    """The smallest radius at which each row is a core point."""
    if not 1 < min_samples <= len(space):
        return np.full(len(space), 0.0 if min_samples == 1 else np.inf)
    return nearest_neighbours(space, min_samples - 1, tree=tree)[1][:, -1].copy()


@compile_when_large(work=lambda _, metric, tree, *rest: 1.5 * work_of_searches(metric, tree))
def take_points(
    steps: tuple[int, int],
    metric: Metric,
    tree: KDTree,
    points: Floats,
    limit: float,
    seeds: Seeds,
    ordering: Ordering,
) -> None:
    """Take the best seed; if it is a core point, let it lower its neighbours' reachability."""
    for step in range(steps[0], steps[1]):
        row, reachability, predecessor = take_best(seeds, tree)
        ordering.rows[step] = row
        ordering.reachability[row] = reachability
        ordering.predecessors[row] = predecessor
        core_distance = ordering.core_distances[row]
        # Among coordinates, a point reached at 0 is a copy, and would repeat earlier offers.
        is_copy = reachability == 0 and has_boxes(metric)
        if core_distance < np.inf and not is_copy:
            offer(seeds, tree, metric, row, points[row], core_distance, limit)


def offered_reachability(distances: Floats, core_distance: Floats, max_eps: float) -> Floats:
    """What a point offers at these distances; infinite beyond `max_eps`, or if it is no core."""
    return np.where(is_at_most(distances, max_eps), np.maximum(distances, core_distance), np.inf)


def optics(space: Space, tree: KDTree, min_samples: int, max_eps: float) -> Ordering:
    """Order all the rows, pausing now and then to show progress."""
    n_rows, seeds, limit = len(space), Seeds.of(tree), tie_limit(max_eps)
    cores = core_distances(space, min_samples, tree)
    cores[cores > limit] = np.inf
    ordering = Ordering(np.arange(n_rows), cores, np.empty(n_rows), np.arange(n_rows))
    stride = max(100, _WORK_BETWEEN_PAUSES // tree.columns.size)
    for start in progress(range(0, n_rows, stride), "ordering points"):
        steps = start, min(start + stride, n_rows)
        take_points(steps, space.metric, tree, space.points, limit, seeds, ordering)
    return ordering


@with_parameters
class OPTICS(MetricClusterer):
    """Order the rows by density, and read clusters of different densities from that order.

    With `eps`, the labels are those of `DBSCAN` at that radius, border points included. Without
    it they are the innermost valleys of the reachability plot; see `plot.reachability`.

    Parameters
    ----------
    min_samples : int
        MinPts, the fewest points in a core point's neighbourhood, itself included.
    max_eps : float
        The largest radius considered, the course's ε.
    eps : float, optional
        The height at which to cut the plot, at most `max_eps`.
    xi : float
        Without `eps`: the least relative drop or rise, ξ, that makes the side of a valley.
    min_cluster_size : int, optional
        Without `eps`: the fewest rows in a valley; `min_samples` by default. On hundreds of rows
        or more, raise it, or chance dips inside the clusters become the innermost valleys.
    metric : str, optional
        A metric of `pairwise_distances`, or ``"precomputed"``. Euclidean by default.
    p, asymmetric, categorical
        As for `pairwise_distances`.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0; noise is -1.
    ordering_ : array of int
        The positions of the rows, in the order in which they were taken.
    reachability_, core_distances_ : array
        By row; infinite where undefined. The plot's bars are ``reachability_[ordering_]``.
    predecessor_ : array of int
        The position of the row from which each row was reached, or -1.
    cluster_hierarchy_ : array of int
        Without `eps`: each valley's first and last place in `ordering_`, inner valleys first.

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.OPTICS(2).fit([[0], [10], [1], [12]])
    >>> model.ordering_.tolist(), model.reachability_[model.ordering_].tolist()
    ([0, 2, 1, 3], [inf, 1.0, 9.0, 2.0])
    >>> model.labels_.tolist(), model.cut(1.5).tolist()
    ([0, 1, 0, 1], [0, -1, 0, -1])
    """

    min_samples: int = 5
    _: KW_ONLY
    max_eps: float = math.inf
    eps: float | None = None
    xi: float = 0.05
    min_cluster_size: int | None = None
    _cores: Cores | None = field(init=False)

    def _fit(self, table: Table) -> None:
        min_samples = check_integer("min_samples", self.min_samples)
        self._max_eps = check_number("max_eps", self.max_eps, at_least=0, at_most=math.inf)
        eps = None if self.eps is None else self._checked_height(self.eps)
        xi = check_number("xi", self.xi, at_least=0, below=1)
        size = max(min_samples, 2) if self.min_cluster_size is None else self.min_cluster_size
        size = check_integer("min_cluster_size", size, at_least=2)
        self._tree = search_tree(self._measure(table))
        ordering = optics(self.space_, self._tree, min_samples, self._max_eps)
        self.ordering_, self.core_distances_, self.reachability_, self.predecessor_ = ordering
        self._cores, self.labels_ = (
            (None, self._extract(xi, min_samples, size)) if eps is None else self._cut(eps)
        )

    def cut(self, eps: float) -> Integers:
        """The labels that `DBSCAN` gives at the radius `eps`, read from the ordering."""
        check_is_fitted(self)
        return self._cut(self._checked_height(eps))[1]

    @available_if(lambda model: model.eps is not None)
    def predict(self, X: TableLike) -> Integers:
        """With `eps`, label rows as `DBSCAN` does. Valleys give no rule for a new row."""
        points = self._new_points(X)
        return (self._cores or self._cut(self._checked_height(self.eps))[0]).first_to_reach(points)

    def _checked_height(self, eps: float | None) -> float:
        height = check_number("eps", eps, at_least=0)
        if is_less(self._max_eps, height):
            raise ValueError(
                f"eps={height:g} lies above max_eps={self._max_eps:g}, where the ordering knows "
                "nothing. Lower eps, or fit with a larger max_eps."
            )
        return height

    def _cut(self, eps: float) -> tuple[Cores, Integers]:
        groups = np.empty_like(self.ordering_)
        groups[self.ordering_] = np.cumsum(is_less(eps, self.reachability_[self.ordering_])) - 1
        is_core = is_at_most(self.core_distances_[self._tree.order], eps)
        tree = thinned(self._tree, is_core)
        cores = Cores.numbered(self.space_, eps, tree, groups[tree.order])
        return cores, cores.label_all(others=self._tree.order[~is_core])

    def _extract(self, xi: float, min_samples: int, min_size: int) -> Integers:
        places, rows = np.argsort(self.ordering_), self.ordering_
        sources = np.append(places, -1)[self.predecessor_[rows]]
        valleys = find_valleys(self.reachability_[rows], sources, xi, min_samples, min_size)
        self.cluster_hierarchy_ = valleys
        return innermost_labels(valleys, len(rows))[places]

    def offers(self, step: int) -> pd.DataFrame:
        """The arithmetic of a step: what its point offers each waiting point within `max_eps`."""
        row = self.ordering_[self.chosen_steps(step)[0] - 1]
        waiting = np.sort(self.ordering_[step:])
        (distances,), (offered,) = self._offers([row], waiting)
        columns = {"distance": distances, "reachability": offered}
        return pd.DataFrame(columns, self.row_names_.index[waiting])[offered < np.inf]

    def seed_lists(self, steps: list[int]) -> Iterator[SeedList]:
        """The seed list after each of these steps, worked out from the ordering."""
        best, done = np.full(len(self.ordering_), np.inf), 0
        for step in self.chosen_steps(steps):
            waiting = np.sort(self.ordering_[step:])
            stride = max(1, _LARGEST_BLOCK // max(len(waiting), self.space_.points.shape[1]))
            for start in progress(range(done, step, stride), "seed list"):
                taken = self.ordering_[start : min(start + stride, step)]
                _, offered = self._offers(taken, waiting)
                best[waiting] = np.minimum(best[waiting], offered.min(axis=0))
            seeds, done = waiting[best[waiting] < np.inf], step
            seeds = seeds[_rising_with_ties(best[seeds])]
            yield SeedList(seeds, best[seeds])

    def _offers(self, rows: Integers | list[int], waiting: Integers) -> tuple[Floats, Floats]:
        distances = self.space_.between(self.space_.points[rows], waiting)
        cores = self.core_distances_[rows, None]
        return distances, offered_reachability(distances, cores, self._max_eps)

    def _count_steps(self) -> int:
        return len(self.ordering_)

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        names = self.row_names_
        for step, (seeds, reach) in zip(steps, self.seed_lists(steps), strict=True):
            row = self.ordering_[step - 1]
            tied = seeds[is_tied(reach, reach[:1])]
            yield {
                "step": step,
                "point": names[row],
                "reachability": self.reachability_[row],
                "from": names[self.predecessor_[row]] if self.predecessor_[row] >= 0 else "",
                "core_distance": self.core_distances_[row],
                "seeds": self._written(seeds, reach),
                "ties": names.members(tied) if len(tied) > 1 else "",
            }

    def _written(self, rows: Integers, reach: Floats) -> str:
        def write(place: int) -> str:
            return f"{self.row_names_[rows[place]]} ({format_number(reach[place])})"

        return shortened(range(len(rows)), ", ", "seeds", write)


def _rising_with_ties(values: Floats) -> Integers:
    """The positions that sort `values`, with tied values in the order given."""
    order = np.argsort(values)
    ranks = np.empty_like(order)
    ranks[order] = np.cumsum(is_less(np.roll(values[order], 1), values[order]))
    return np.argsort(ranks, kind="stable")
