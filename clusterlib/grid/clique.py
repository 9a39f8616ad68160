"""CLIQUE: find the dense units of a grid in every subspace, connect them, and describe them.

R. Agrawal, J. Gehrke, D. Gunopulos and P. Raghavan, "Automatic subspace clustering of high
dimensional data for data mining applications", SIGMOD 1998. Each subspace that has candidates takes
time n, and the fit takes memory n·d besides the dense units. Dense means strictly above the
threshold, and units are connected by faces, never by corners.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import KW_ONLY
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import NOISE, Integers, TableLike
from clusterlib.core.estimator import Clusterer, StepRow, with_parameters
from clusterlib.core.parameters import check_integer, check_number
from clusterlib.core.table import Table
from clusterlib.core.ties import tie_limit
from clusterlib.core.wording import cluster_name, shortened
from clusterlib.grid.clusters import Cluster, find_clusters
from clusterlib.grid.intervals import MOST_INTERVALS, Grid
from clusterlib.grid.labels import first_holding, leading, mostly_unclaimed
from clusterlib.grid.subspaces import Count, Counter, search


@with_parameters
class CLIQUE(Clusterer):
    """Find clusters that are dense in some of the columns, and describe each in a line.

    Clusters of different subspaces overlap, so the result is `clusters_`. In `labels_`, a row
    takes the cluster with most dimensions, and then most rows, among those that hold it. A cluster
    is passed over if it says nothing new:

    - it has an idle column: it is the whole of a single column, or it holds at most a quarter more
      rows than an even spread along one of its columns would put there;
    - it is the projection of a cluster that has no idle column; or
    - clusters of more dimensions have labelled most of its rows.

    A search that meets more than 100,000 pairs of columns, 30,000 larger subspaces or 500,000 dense
    units is refused as soon as that is known. Constant columns are left out. A step is the count
    of one subspace, or the description of one cluster.

    Parameters
    ----------
    n_intervals : int
        ξ, the number of equal intervals in each column, from 2 to 1,000. They are open on the
        right, except the last.
    density_threshold : float
        τ: a unit is dense if its share of all the rows is above this.
    bounds : dict, pair, or list of pairs, optional
        Where the grid begins and ends, as in ``{"age": (20, 70)}``; by default at a column's least
        and greatest value. A value outside the bounds is in no unit.
    max_dimensions : int, optional
        Search no subspace with more dimensions than this.
    prune : bool
        Whether each level drops the subspaces that cover few rows, by minimum description length
        (MDL). That is quicker, and can lose clusters.

    Attributes
    ----------
    clusters_ : list of Cluster
        Every cluster, each with `dimensions`, `members`, `size`, `description` and `regions`. Those
        that label some row come first.
    record_ : list
        For each step, the subspace that it counted or the cluster that it described.
    labels_ : array of int
        The position in `clusters_` of each row's cluster, or -1.

    Examples
    --------
    >>> import clusterlib as cl, pandas as pd
    >>> points = pd.DataFrame({"x": [0, 0, 0, 0, 9], "y": [0, 3, 6, 9, 9]})
    >>> model = cl.CLIQUE(3, density_threshold=0.4).fit(points)
    >>> model.clusters_
    [Cluster(4 rows: (0 ≤ x < 3)), Cluster(3 rows: (6 ≤ y ≤ 9))]
    >>> model.labels_
    array([0, 0, 0, 0, 1])
    """

    n_intervals: int = 10
    _: KW_ONLY
    density_threshold: float = 0.02
    bounds: Any = None
    max_dimensions: int | None = None
    prune: bool = False

    def _fit(self, table: Table) -> None:
        n_intervals = check_integer("n_intervals", self.n_intervals, at_least=2)
        check_number("n_intervals", n_intervals, at_most=MOST_INTERVALS)
        threshold = check_number("density_threshold", self.density_threshold, at_least=0, below=1)
        deepest = self.n_features_in_ if self.max_dimensions is None else self.max_dimensions
        check_integer("max_dimensions", deepest)
        if not isinstance(self.prune, bool | np.bool_):
            raise ValueError(f"prune must be True or False, not {self.prune!r}.")
        self.points_ = points = self._coordinates(table).copy()
        self.grid_ = grid = Grid.of(table, self.schema_, points, n_intervals, self.bounds)
        self._cells = cells = grid.cells(points)
        self.fewest_rows_ = int(tie_limit(threshold * len(points))) + 1

        counter = Counter(cells, grid.varying, n_intervals, self.fewest_rows_)
        if not self.prune:
            counter.refuse_deep_unit(deepest)
        subspaces = search(counter, deepest, self.prune)
        self._kept = set(subspaces)
        clusters = find_clusters(subspaces, grid, cells)
        self._label(clusters, mostly_unclaimed(leading(clusters, subspaces, n_intervals), cells))
        self.record_: list[Count | Cluster] = [*counter.record, *self.clusters_]

    def _label(self, clusters: list[Cluster], leaders: list[Cluster]) -> None:
        firsts = first_holding(leaders, self._cells)
        is_used = np.bincount(firsts[firsts != NOISE], minlength=len(leaders)) > 0
        self._labelling = [leaders[position] for position in np.flatnonzero(is_used)]
        self.clusters_ = list(dict.fromkeys([*self._labelling, *clusters]))
        self.labels_ = np.append(np.cumsum(is_used) - 1, NOISE)[firsts]

    def predict(self, X: TableLike) -> Integers:
        """For each row of `X`, the first cluster that holds it among those in `labels_`, or -1."""
        table = self._new_rows(X)
        return first_holding(self._labelling, self.grid_.cells(self.schema_.numbers(table)))

    def cluster_table(self) -> pd.DataFrame:
        """Every cluster: its subspace, its rows, how many it labels, and its description."""
        check_is_fitted(self)
        labelled = np.bincount(self.labels_[self.labels_ != NOISE], minlength=len(self.clusters_))
        columns = {
            "subspace": [self.grid_.subspace_name(c.subspace.dimensions) for c in self.clusters_],
            "rows": [cluster.size for cluster in self.clusters_],
            "labelled": labelled,
            "description": [cluster.description for cluster in self.clusters_],
        }
        names = pd.Index(map(cluster_name, range(len(self.clusters_))), name="cluster")
        return pd.DataFrame(columns, names)

    def unit_table(self, columns: Hashable | Iterable[Hashable]) -> pd.DataFrame:
        """The arithmetic of any subspace, searched or not: each unit that holds a row, with its
        count, its selectivity, and whether it is dense."""
        check_is_fitted(self)
        dimensions = self.grid_.dimensions_of(columns)
        counts = pd.DataFrame(self._cells[list(dimensions)].T).value_counts().sort_index()
        counts = counts[[self.grid_.n_intervals not in unit for unit in counts.index]]
        names = [self.grid_.unit_name(dimensions, unit) for unit in counts.index]
        rows = counts.set_axis(pd.Index(names, name="unit"))
        shares, is_dense = rows / len(self.labels_), rows >= self.fewest_rows_
        return pd.DataFrame({"rows": rows, "selectivity": shares, "dense": is_dense})

    def _count_steps(self) -> int:
        return len(self.record_)

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        n_counts = len(self.record_) - len(self.clusters_)
        for step in steps:
            if isinstance(found := self.record_[step - 1], Count):
                yield {"step": step, "action": "count"} | self._count_row(found)
            else:
                yield {
                    "step": step,
                    "action": f"describe {cluster_name(step - 1 - n_counts)}",
                    "subspace": self.grid_.subspace_name(found.subspace.dimensions),
                    "candidates": "",
                    "dense_units": len(found.numbers),
                    "rows": found.size,
                    "result": found.description,
                }

    def _count_row(self, count: Count) -> StepRow:
        dimensions, n_candidates, dense = count
        units: Any = dense.units if dense else []
        result = shortened(units, "; ", "units", partial(self.grid_.unit_name, dimensions))
        is_pruned = dense and dimensions not in self._kept
        return {
            "subspace": self.grid_.subspace_name(dimensions),
            "candidates": n_candidates,
            "dense_units": len(units),
            "rows": int(dense.counts.sum()) if dense else 0,
            "result": "pruned" if is_pruned else result or "none dense",
        }
