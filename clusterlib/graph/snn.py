"""Core points, border points and noise in the graph of shared neighbours.

L. Ertöz, M. Steinbach and V. Kumar, "Finding clusters of different sizes, shapes, and densities in
noisy, high dimensional data", SDM, 2003. The method by link strength follows the course.
After the neighbour search, time n·k² and memory n·k.
"""

import math
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import NOISE, Flags, Integers, number_by_first_row
from clusterlib.core.disjoint_sets import components
from clusterlib.core.estimator import StepRow, with_parameters
from clusterlib.core.parameters import check_choice, check_number, integer_or_auto
from clusterlib.core.table import Table
from clusterlib.core.ties import tie_limit
from clusterlib.graph.lists import listed_pairs
from clusterlib.graph.shared import SharedNeighbourClusterer

_OWN_PARAMETERS = {"dbscan": ["min_samples"], "link_strength": ["core_fraction", "noise_fraction"]}


def grow_from_cores(neighbours: Integers, is_link: Flags, is_core: Flags) -> Integers:
    """DBSCAN: linked cores form the clusters, and a border point joins the first to reach it."""
    to_core = is_link & is_core[neighbours]
    between_cores = to_core & is_core[:, None]
    groups = components(len(is_core), listed_pairs(neighbours, between_cores))
    labels = number_by_first_row(np.where(is_core, groups, NOISE))
    # Of the cores that a point is linked to, the earliest cluster takes it.
    earliest = labels[neighbours].min(axis=1, where=to_core, initial=len(labels))
    return np.where(to_core.any(axis=1), earliest, labels)


def connect_through_cores(
    neighbours: Integers, is_link: Flags, is_core: Flags, is_weak: Flags
) -> Integers:
    """Link strength: keep the links that have a core at one end and no weak point at the other."""
    is_kept = is_link & is_core[neighbours] & ~is_weak[:, None]
    groups = components(len(is_core), listed_pairs(neighbours, is_kept))
    is_clustered = is_core | is_kept.any(axis=1)
    return number_by_first_row(np.where(is_clustered, groups, NOISE))


@with_parameters
class SNN(SharedNeighbourClusterer):
    """Find clusters of unequal density, and noise, from shared nearest neighbours.

    Two rows are linked if each lists the other as a neighbour and they share at least
    `min_shared` neighbours. Identical rows take one place on a list, but each counts towards a
    density or a strength. Of points tied for the last place on a list, the earlier is listed.

    Parameters
    ----------
    n_neighbors : int or "auto"
        The length k of each list. "auto" is √n for n distinct rows, at most 20.
    min_shared : int or "auto"
        The shared neighbours that make a link. "auto" is a fifth of k, rounded down. R's
        ``sNNclust`` counts one more, so its ``eps`` is ``min_shared + 1``.
    method : "dbscan" or "link_strength"
        "dbscan" runs DBSCAN on the links. "link_strength" ranks the rows by the sum of their
        similarities, takes the strongest as cores and the weakest as noise, and joins the rest
        along the links that touch a core.
    min_samples : int or "auto"
        For "dbscan": a core has this many rows linked to it, itself included. "auto" is three
        quarters of k plus one, or the lower number that makes 70 % of the points cores.
    core_fraction, noise_fraction : float
        For "link_strength": the shares of the rows taken as cores and as noise. Rows of equal
        strength are treated alike: as the better kind, if a share ends among them.
    metric, p, asymmetric, categorical
        As for `pairwise_distances`; or ``metric="precomputed"``. Euclidean by default.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster; -1 is noise.
    core_sample_indices_ : array of int
        The positions of the core rows.
    n_neighbors_, min_shared_, min_samples_ : int
        The values that were used.

    Examples
    --------
    >>> import clusterlib as cl
    >>> X = [[0], [1], [3], [50], [60], [80], [200]]
    >>> cl.SNN(2, min_shared=1, min_samples=3).fit_predict(X)
    array([ 0,  0,  0,  1,  1,  1, -1])
    """

    _: KW_ONLY
    method: str = "dbscan"
    min_samples: int | str = "auto"
    core_fraction: float = 0.7
    noise_fraction: float = 0.1

    def _fit(self, table: Table) -> None:
        self._check_method()
        is_link = self._link(table, usual_share=0.2)
        labels = (self._by_density if self.method == "dbscan" else self._by_strength)(is_link)
        of_row = self.graph_.points.of_row
        self.labels_ = labels[of_row]
        self.core_sample_indices_ = np.flatnonzero(self._is_core[of_row])

    def _check_method(self) -> None:
        check_choice("method", self.method, _OWN_PARAMETERS)
        for method, names in _OWN_PARAMETERS.items():
            for name in names:
                if method != self.method and getattr(self, name) != getattr(SNN, name):
                    raise ValueError(f"{name} has no effect here. Use method={method!r}.")

    def _by_density(self, is_link: Flags) -> Integers:
        densities = self.graph_.densities(is_link)
        # In many dimensions few neighbours are mutual, and a fixed bar would leave no cores.
        usual = min(max(int(np.quantile(densities, 0.3)), 2), int(0.75 * self.graph_.k) + 1)
        self.min_samples_ = integer_or_auto("min_samples", self.min_samples, usual)
        self._totals, self._is_core = {"density": densities}, densities >= self.min_samples_
        return grow_from_cores(self.graph_.neighbours, is_link, self._is_core)

    def _by_strength(self, is_link: Flags) -> Integers:
        cores = check_number("core_fraction", self.core_fraction, above=0, at_most=1)
        noise = check_number("noise_fraction", self.noise_fraction, at_least=0, below=1)
        if cores + noise > tie_limit(1.0):
            raise ValueError("core_fraction and noise_fraction add up to more than 1. Lower one.")
        strengths = self.graph_.strengths()
        ranked = np.sort(strengths[self.graph_.points.of_row])
        weakest_core, weakest_kept = (
            ranked[min(math.floor(tie_limit(share * len(ranked))), len(ranked) - 1)]
            for share in (1 - cores, noise)
        )
        # A row that is similar to no other is no core, however many are like it in that.
        least = max(weakest_core, min(1, self.graph_.k))
        self._totals, self._is_core = {"strength": strengths}, strengths >= least
        is_weak = strengths < weakest_kept
        return connect_through_cores(self.graph_.neighbours, is_link, self._is_core, is_weak)

    @property
    def kinds_(self) -> np.ndarray:
        """Whether each row is a core, border or noise point."""
        check_is_fitted(self)
        return self._kinds(self.graph_.points.of_row)

    def _kinds(self, points: Any) -> Any:
        is_clustered = self.labels_[self.graph_.points.first_rows[points]] != NOISE
        return np.array(["noise", "border", "core"])[1 * is_clustered + self._is_core[points]]

    def _verdict(self, point: int) -> StepRow:
        totals = {heading: totals[point] for heading, totals in self._totals.items()}
        return totals | {"kind": str(self._kinds(point))}
