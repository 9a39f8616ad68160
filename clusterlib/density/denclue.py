"""DENCLUE: every row climbs the density to an attractor, and dense paths join the attractors.

A. Hinneburg and D. Keim, "An efficient approach to clustering in large multimedia databases with
noise", KDD 1998; the climb is that of A. Hinneburg and H.-H. Gabriel, "DENCLUE 2.0", IDA 2007.
One move of all rows takes time n²·d at worst; memory is n·d. The kernel is Gaussian, and the
density integrates to 1. Inside, lengths are in bandwidths and densities are sums of bumps.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import (
    NOISE,
    Floats,
    Integers,
    TableLike,
    number_by_first_row,
)
from clusterlib.core.estimator import Clusterer, StepRow, Steps, with_parameters
from clusterlib.core.parameters import check_number, unless_auto
from clusterlib.core.table import Table
from clusterlib.core.ties import is_at_most
from clusterlib.core.wording import cluster_name, format_point
from clusterlib.density.climbing import (
    Hills,
    find_hills,
    find_passes,
    hills_reached,
    join_hills,
    trails,
)
from clusterlib.density.defaults import choose_bandwidth, choose_level
from clusterlib.density.landscape import Landscape

_MOST_BANDWIDTHS = 1e150  # squares of larger lengths overflow


class Relief(NamedTuple):
    """All that a fit decides."""

    landscape: Landscape
    hills: Hills
    passes: pd.Series
    level: float
    groups: Integers  # of the hills


def denclue(points: Floats, level: float | None) -> Relief:
    """Climb to the attractors, find the passes between them, and join them above the level."""
    landscape = Landscape(points)
    hills = find_hills(landscape)
    passes = find_passes(landscape, hills)
    if level is None:
        level = choose_level(landscape, hills, passes)
    return Relief(landscape, hills, passes, level, join_hills(hills, passes, level))


@with_parameters
class DENCLUE(Clusterer):
    """Find clusters of any shape as the high ground of a smooth density.

    Each row climbs to a local maximum of the density, its attractor. Rows whose attractor lies
    below `min_density` are noise; attractors linked by a path that stays at or above it share a
    cluster. Of more than 1,000 distinct rows, those in a cube half a bandwidth wide are pooled,
    and a climb that comes near a higher row ends where that row's does.

    Parameters
    ----------
    bandwidth : float or "auto"
        The standard deviation h of each row's bump. "auto" is about half the typical distance to
        the √n-th nearest row.
    min_density : float or "auto"
        The noise level ξ, on the scale of `density`, which integrates to 1. "auto" starts at up to
        two thirds of the typical density, and falls while the main clusters stay well apart.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0; noise is -1.
    attractors_ : array
        Every attractor, noise included. Tables call the first A1.
    attractor_of_ : array of int
        The attractor that each row climbs to.
    attractor_labels_ : array of int
        Each attractor's cluster.
    bandwidth_, min_density_ : float
        The values used.

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.DENCLUE(1, min_density=0.1).fit([[0], [1], [10], [11], [30]])
    >>> model.labels_.tolist(), model.attractors_.round(2).ravel().tolist()
    ([0, 0, 1, 1, -1], [0.5, 10.5, 30.0])
    """

    bandwidth: float | str = "auto"
    _: KW_ONLY
    min_density: float | str = "auto"

    def _fit(self, table: Table) -> None:
        bandwidth = unless_auto(check_number, "bandwidth", self.bandwidth, above=0)
        min_density = unless_auto(check_number, "min_density", self.min_density, at_least=0)
        centred, self._origin = self._centred_coordinates(table)
        self.bandwidth_ = bandwidth or choose_bandwidth(centred)
        self._starts = self._in_bandwidths(centred)
        # The logarithm of n·hᵈ·(2π)^(d/2), which itself can overflow.
        bump_width = self.bandwidth_ * np.sqrt(2 * np.pi)
        self._log_divisor = np.log(len(table)) + self.n_features_in_ * np.log(bump_width)
        level = None if min_density is None else _times_exp(min_density, self._log_divisor)
        self._relief = relief = denclue(self._starts, level)

        self.min_density_ = float(min_density or self._as_density(relief.level))
        hills = hills_reached(relief.landscape, relief.hills, self._starts)
        self._hill_order = order = pd.unique(np.append(hills, range(len(relief.groups))))
        self._numbers = np.argsort(order)
        self.attractors_ = self._unscaled(relief.hills.tops[order])
        self.attractor_labels_ = number_by_first_row(relief.groups[order])
        self.attractor_of_ = self._numbers[hills]
        self.labels_ = self.attractor_labels_[self.attractor_of_]

    def predict(self, X: TableLike) -> Integers:
        """The cluster that each row climbs to; noise if it is over six bandwidths from all rows."""
        points = self._in_bandwidths(self._numbers_of(X) - self._origin)
        hills = hills_reached(self._relief.landscape, self._relief.hills, points)
        return np.where(hills == NOISE, NOISE, self.attractor_labels_[self._numbers[hills]])

    def density(self, X: TableLike) -> Floats:
        """The fitted density at each row of `X`."""
        return self.density_at(self._numbers_of(X))

    def density_at(self, points: Floats) -> Floats:
        """The fitted density at bare coordinates, in the fitted order of the columns."""
        return self._as_density(self._heights(self._in_bandwidths(points - self._origin)))

    @property
    def points_(self) -> Floats:
        """The fitted rows."""
        check_is_fitted(self)
        return self._unscaled(self._starts)

    def climb_paths(self, steps: Steps = None) -> Floats:
        """Positions by climb, move and column. Step 1 is the first row's climb."""
        return self._unscaled(self._trails(steps))

    def climb_table(self, step: int) -> pd.DataFrame:
        """The arithmetic of one row's climb: at each position, the sum of bumps and the density."""
        path = self._trails(step)[0]
        heights = self._heights(path)
        columns = [*self.schema_.names, "sum_of_bumps", "density"]
        cells = np.column_stack([self._unscaled(path), heights, self._as_density(heights)])
        return pd.DataFrame(cells, columns=columns).rename_axis("move")

    def pass_table(self) -> pd.DataFrame:
        """For neighbouring attractors, the lowest density on the best path found between them."""
        check_is_fitted(self)
        passes = self._relief.passes
        pairs = np.sort(self._numbers[passes.index.to_frame().to_numpy(int)])
        table = pd.DataFrame(pairs + 1, columns=["attractor", "other"])
        table["lowest_density"] = self._as_density(passes.to_numpy())
        table["joined"] = is_at_most(self._relief.level, passes.to_numpy())
        table = table.set_index(["attractor", "other"]).sort_index()
        return table.rename(index="A{}".format)

    def _numbers_of(self, X: TableLike) -> Floats:
        table = self._new_rows(X)
        return self.schema_.numbers(table)

    def _trails(self, steps: Steps) -> Floats:
        rows = np.array(self.chosen_steps(steps)) - 1
        return trails(self._relief.landscape, self._starts[rows]).swapaxes(0, 1)

    def _heights(self, points: Floats) -> Floats:
        return self._relief.landscape.survey(points).heights

    def _in_bandwidths(self, centred: Floats) -> Floats:
        if np.abs(centred).max() / _MOST_BANDWIDTHS > self.bandwidth_:
            raise ValueError(
                f"Rows lie over {_MOST_BANDWIDTHS:g} times bandwidth={self.bandwidth_:g} apart. "
                "Raise the bandwidth, or drop the outliers."
            )
        return centred / self.bandwidth_

    def _unscaled(self, points: Floats) -> Floats:
        return points * self.bandwidth_ + self._origin

    def _as_density(self, heights: Any) -> Any:
        return _times_exp(heights, -self._log_divisor)

    def _count_steps(self) -> int:
        return len(self.labels_)

    def _step_rows(self, steps: list[int]) -> Iterator[StepRow]:
        top_densities = self._as_density(self._relief.hills.heights[self._hill_order])
        for step in steps:
            attractor = self.attractor_of_[step - 1]
            yield {
                "step": step,
                "point": self.row_names_[step - 1],
                "density": self._as_density(self._heights(self._starts[[step - 1]])[0]),
                "attractor": f"A{attractor + 1}",
                "at": format_point(self.attractors_[attractor]),
                "attractor_density": top_densities[attractor],
                "cluster": cluster_name(self.labels_[step - 1]),
            }


@np.errstate(divide="ignore", over="ignore")
def _times_exp(values: Any, exponent: float) -> Any:
    return np.exp(np.log(values) + exponent)
