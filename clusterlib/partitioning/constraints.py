"""Must-links and cannot-links: read them, find contradictions, and place rows without breaking any.

Rows joined by must-links form a *bundle*, which moves as one; any other row is a bundle of its own.
Bundles joined by cannot-links form a *web*, whose members have to be placed with an eye on each
other.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.ties import first_smallest, is_less
from clusterlib.core.wording import RowNames

_SEARCH_LIMIT = 2000  # branches of the exact search, which can take exponential time
_UNPLACED = -1


class Web(NamedTuple):
    """Bundles that cannot-links connect."""

    bundles: Integers
    rivals: list[list[int]]  # for each bundle, the places in `bundles` that it must avoid


class Constraints:
    """Checked constraints on the rows of a table."""

    def __init__(self, names: RowNames, must_link: Any, cannot_link: Any) -> None:
        self.names = names
        self.must = _pairs(names, "must_link", must_link)
        self.cannot = _pairs(names, "cannot_link", cannot_link)
        together = _graph(self.must, len(names))
        self.n_bundles, bundle_of = connected_components(together, directed=False)
        self.bundle_of = bundle_of.astype(np.int64)
        self.apart = self.bundle_of[self.cannot]
        for first, second in self.cannot[self.apart[:, 0] == self.apart[:, 1]]:
            raise ValueError(self._contradiction(together, first, second))
        self.webs, self._web_of = _webs(_graph(self.apart, self.n_bundles))

    def webs_in_conflict(self, labels: Integers) -> list[Web]:
        """The webs in which these labels of the bundles break a cannot-link."""
        broken = self.apart[labels[self.apart[:, 0]] == labels[self.apart[:, 1]], 0]
        return [self.webs[web] for web in np.unique(self._web_of[broken])]

    def place(self, web: Web, costs: Floats, before: Integers | None) -> Integers:
        """A cluster for each bundle of a web, that costs no more than its labels `before`."""
        labels = place_in_turn(web, costs)
        if labels is None:
            labels = self._search(web, costs, before)
        rows = np.arange(len(costs))
        if before is None or is_less(costs[rows, labels].sum(), costs[rows, before].sum()):
            return labels
        return before

    def _search(self, web: Web, costs: Floats, before: Integers | None) -> Integers:
        """The cheapest placement, as an integer programme with one 0/1 per bundle and cluster."""
        n_bundles, n_clusters = costs.shape
        links = [(a, b) for a, rivals in enumerate(web.rivals) for b in rivals if a < b]
        ends = sparse.coo_array(
            (np.ones(2 * len(links)), (np.repeat(np.arange(len(links)), 2), np.ravel(links)))
        )
        one_cluster_each = sparse.kron(sparse.eye(n_bundles), np.ones((1, n_clusters)))
        rivals_apart = sparse.kron(ends, sparse.eye(n_clusters))
        result = optimize.milp(
            costs.ravel() / costs.max(),
            integrality=1,
            constraints=[(one_cluster_each, 1, 1), (rivals_apart, 0, 1)],
            options={"node_limit": _SEARCH_LIMIT, "mip_rel_gap": 1e-3},
        )
        if result.x is not None:
            return result.x.reshape(costs.shape).argmax(axis=1)
        if before is not None:
            return before
        rows = np.isin(self.bundle_of, web.bundles[_core(web, n_clusters)])
        verdict = "contradict each other" if result.status == 2 else "are too tangled to satisfy"
        raise ValueError(
            f"The constraints on rows {self.names.members(np.flatnonzero(rows))} {verdict} with "
            f"n_clusters={n_clusters}. Raise n_clusters, or drop a cannot_link among these rows."
        )

    def _contradiction(self, together: Any, first: int, second: int) -> str:
        _, previous = breadth_first_order(together, second, directed=False)
        chain = [first]
        while chain[-1] != second:
            chain.append(previous[chain[-1]])
        pair = f"cannot_link ({self.names[first]}, {self.names[second]})"
        if first == second:
            return f"{pair} asks to part a row from itself. Drop that pair."
        joined = " – ".join(self.names[row] for row in chain)
        return f"{pair} contradicts the must_link chain {joined}. Drop one of these links."


def place_in_turn(web: Web, costs: Floats) -> Integers | None:
    """Each bundle takes its cheapest cluster that holds no rival yet; None if one finds none."""
    labels = np.full(len(costs), _UNPLACED)
    for bundle in _most_to_lose_first(costs):
        taken = labels[web.rivals[bundle]]
        prices = costs[bundle].copy()
        prices[taken[taken != _UNPLACED]] = np.inf
        if prices.min() == np.inf:
            return None
        labels[bundle] = first_smallest(prices)
    return labels


def _most_to_lose_first(costs: Floats) -> Integers:
    """The bundles, in order of what their second choice costs more than their first."""
    cheapest = np.sort(costs, axis=1)
    losses = cheapest[:, min(1, costs.shape[1] - 1)] - cheapest[:, 0]
    # Rounded, so that losses that are equal on paper keep the order of the rows.
    return np.argsort(-np.round(losses / (losses.max() or 1), 9), kind="stable")


def _pairs(names: RowNames, parameter: str, pairs: Any) -> Integers:
    listed = [] if pairs is None else pairs.to_numpy() if hasattr(pairs, "columns") else pairs
    listed = [listed] if np.isscalar(listed) else list(listed)
    for pair in listed:
        if np.isscalar(pair) or len(pair) != 2:
            raise ValueError(
                f"{parameter} must be a list of pairs of row names, such as [('a', 'b')], but it "
                f"holds {pair!r}."
            )
    return names.positions(parameter, [name for pair in listed for name in pair]).reshape(-1, 2)


def _graph(pairs: Integers, size: int) -> Any:
    edges = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), (size, size))
    return edges + edges.T


def _webs(apart: Any) -> tuple[list[Web], Integers]:
    """The webs, and the web of each bundle that is in one."""
    linked = np.flatnonzero(np.diff(apart.indptr))
    webs = []
    web_of, place = np.zeros((2, apart.shape[0]), np.int64)
    web_of[linked] = connected_components(apart[linked][:, linked], directed=False)[1]
    for _, members in pd.Series(linked).groupby(web_of[linked]):
        bundles = members.to_numpy()
        place[bundles] = range(len(bundles))
        rivals = [apart.indices[apart.indptr[b] : apart.indptr[b + 1]] for b in bundles]
        webs.append(Web(bundles, [place[others].tolist() for others in rivals]))
    return webs, web_of


def _core(web: Web, n_clusters: int) -> list[int]:
    """The bundles to blame: one with fewer rivals than clusters can always be placed last."""
    core = set(range(len(web.bundles)))
    while easy := {b for b in core if len(core.intersection(web.rivals[b])) < n_clusters}:
        core -= easy
    return sorted(core)
