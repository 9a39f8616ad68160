"""k-summary: a cluster keeps the count of every category, where k-modes keeps only the commonest.

The summaries and distances are those of Jiang Shengyi and colleagues, with the columns' differences
added up unsquared. The cost need not fall in every round, so the loop also stops if it comes back
to summaries that it has had before. With v categories in all, a round takes time n·k·d + k·v.
"""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np
import pandas as pd

from clusterlib.core.estimator import with_parameters
from clusterlib.core.wording import cluster_name
from clusterlib.partitioning.mixed_centres import CentreRule
from clusterlib.partitioning.mixed_estimator import RelocatingClusterer
from clusterlib.partitioning.mixed_rows import MixedRows


@with_parameters
class KSummary(RelocatingClusterer):
    """Divide rows of numbers and categories into k clusters, each known by its summary.

    A category adds to a row's distance the share of the cluster's members that differ from it; a
    number adds its scaled distance from the cluster's mean. Dates are numbers; so are ordered
    categories, spaced evenly from 0 to 1. A missing cell is skipped. A row equally near two
    clusters joins the earlier one. `summary_table` shows the counts.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    init, n_init, max_iter, random_state
        The starts and the most rounds, as in `KModes`.
    scale : str, dict or None
        How the numeric columns are made comparable: "z_score", "min_max" or
        "z_score_mean_deviation", as in `Standardizer`; {column: divisor}; or None, to take the
        numbers as they are.
    categorical : list of column names, optional
        Numeric or ordered columns to treat as plain categories.

    Attributes
    ----------
    labels_ : array of int
        Each row's cluster, from 0. Step tables call cluster 0 ``cluster_1`` or C1.
    cluster_centers_ : DataFrame
        Each cluster's means and commonest categories, in the table's own words and units.
    cost_ : float
        The sum of the distances from the rows to their own clusters.
    scale_ : Series
        The divisor of each numeric or ordered column.
    n_iter_ : int
        The rounds that the kept start took.
    converged_ : bool
        Whether the centres came to rest.

    Examples
    --------
    >>> import clusterlib as cl, pandas as pd
    >>> people = pd.DataFrame({"age": [20, 22, 24], "job": ["cook", "cook", "vet"]})
    >>> model = cl.KSummary(1, scale=None).fit(people)
    >>> model.summary_table().values.tolist()
    [[22.0, 'cook 2, vet 1']]
    >>> model.distance_table(people).round(2).values.tolist()
    [[2.33], [0.33], [2.67]]
    """

    centre_name = "summary"

    _: KW_ONLY
    scale: Any = "min_max"
    categorical: Any = None

    def cluster_distances(self) -> pd.DataFrame:
        """The distances between the clusters: how far apart their means are, plus the mean number
        of mismatches between a member of one and a member of the other. So a cluster whose
        categories vary is at some distance from itself."""
        self.chosen_steps(())
        means, prices, weights, _ = self.rule_.centres(self._summaries())
        numeric = [np.nansum(np.abs(means - mean) * weights, axis=1) for mean in means]
        mismatches = self._summaries().shares(self._coding) @ prices.T
        names = [cluster_name(label) for label in range(len(means))]
        return pd.DataFrame(numeric + (mismatches + mismatches.T) / 2, names, names)

    def _centre_rule(self, rows: MixedRows) -> CentreRule:
        return CentreRule(rows, self._coding, keeps_counts=True)
