"""Jarvis-Patrick: link points that share enough neighbours; the connected groups are the clusters.

R. A. Jarvis and E. A. Patrick, "Clustering using a similarity measure based on shared near
neighbors", IEEE Transactions on Computers 22(11), 1973.
After the neighbour search, time n·k² and memory n·k.
"""

from clusterlib.core.disjoint_sets import components
from clusterlib.core.table import Table
from clusterlib.graph.lists import listed_pairs
from clusterlib.graph.shared import SharedNeighbourClusterer


class JarvisPatrick(SharedNeighbourClusterer):
    """Join rows that list each other as neighbours and have enough neighbours in common.

    There is no noise: a row without a link is a cluster of its own. Identical rows count as one
    point, and of points tied for the last place on a list the earlier is listed.

    Parameters
    ----------
    n_neighbors : int or "auto"
        The length k of each list. "auto" is √n for n distinct rows, at most 20.
    min_shared : int or "auto"
        The shared neighbours that make a link. "auto" is 35 % of k, rounded down. R's
        ``jpclust`` counts one more, so its ``kt`` is ``min_shared + 1``.
    metric, p, asymmetric, categorical
        As for `pairwise_distances`; or ``metric="precomputed"``. Euclidean by default.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, numbered by first row.
    n_neighbors_, min_shared_ : int
        The values that were used.

    Examples
    --------
    >>> import clusterlib as cl
    >>> cl.JarvisPatrick(2, min_shared=1).fit_predict([[0], [1], [3], [50], [60], [80], [200]])
    array([0, 0, 0, 1, 1, 1, 2])
    """

    def _fit(self, table: Table) -> None:
        is_link = self._link(table, usual_share=0.35)
        clusters = components(len(is_link), listed_pairs(self.graph_.neighbours, is_link))
        self.labels_ = clusters[self.graph_.points.of_row]
