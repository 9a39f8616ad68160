"""k-modes: k-means for categories, with mismatches for distance and modes for centres.

Z. Huang, "Extensions to the k-means algorithm for clustering large data sets with categorical
values", Data Mining and Knowledge Discovery 2(3), 1998.
The modes are renewed once a round, as k-means renews its means; Huang renews them after every
move, and may end elsewhere. With v categories in all, a round takes time n·k·d + k·v.
"""

from typing import Any

from clusterlib.core.table import Table
from clusterlib.partitioning.mixed_centres import CentreRule
from clusterlib.partitioning.mixed_estimator import RelocatingClusterer
from clusterlib.partitioning.mixed_rows import MixedRows


class KModes(RelocatingClusterer):
    """Divide rows of categories into k clusters with few mismatches against their modes.

    Every column is taken as categories, whatever its type, and a missing cell is skipped. A row
    equally near two modes joins the earlier one. Of equally frequent values, the mode is the one
    that comes first in the table, or first in a declared order.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    init : "auto", "k-means++", "cao", "random", or k rows
        How to start: from well-spread rows; from rows that have common categories and lie far
        apart, with nothing left to chance; from rows drawn with equal chances; or from the given
        centres, such as ``X.loc[["c1", "c3"]]``. "auto" is "k-means++", except that a table of
        categories alone gets "cao" for its first start.
    n_init : int or "auto"
        How many random starts to try; the one of least cost is kept. "auto" is ten, falling to
        one between 20,000 and 200,000 rows. "cao" and given centres are run once.
    max_iter : int
        The most rounds that one start may take.
    random_state : int, Generator or None
        The seed of the random starts.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0. Step tables call cluster 0 ``cluster_1`` or C1.
    cluster_centers_ : DataFrame
        The mode of each cluster, in the table's own words.
    cost_ : float
        The number of cells that differ from their cluster's mode.
    n_iter_ : int
        The rounds that the kept start took.
    converged_ : bool
        Whether the centres came to rest.

    Examples
    --------
    >>> import clusterlib as cl
    >>> customers = cl.datasets.load("customers_banded")
    >>> model = cl.KModes(2, init=customers.loc[["c2", "c4"]]).fit(customers)
    >>> model.cluster_centers_.values.tolist(), model.cost_
    ([['young', 'high', 'low'], ['middle-aged', 'low', 'medium']], 6.0)
    """

    centre_name = "mode"

    def _categorical_columns(self, table: Table) -> Any:
        return table.frame.columns

    def _centre_rule(self, rows: MixedRows) -> CentreRule:
        return CentreRule(rows, self._coding, keeps_counts=False)
