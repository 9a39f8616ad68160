"""k-prototypes: k-means on the numbers and k-modes on the categories, with one distance for both.

Z. Huang, "Extensions to the k-means algorithm for clustering large data sets with categorical
values", Data Mining and Knowledge Discovery 2(3), 1998.
The prototypes are renewed once a round. With v categories in all, a round takes time n·k·d + k·v.
"""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from clusterlib.core.estimator import with_parameters
from clusterlib.core.parameters import check_number, unless_auto
from clusterlib.partitioning.mixed_centres import CentreRule
from clusterlib.partitioning.mixed_estimator import RelocatingClusterer
from clusterlib.partitioning.mixed_rows import MixedRows


@with_parameters
class KPrototypes(RelocatingClusterer):
    """Divide rows of numbers and categories into k clusters around means and modes.

    The distance is the sum of the squared differences of the scaled numbers, plus `gamma` for each
    category that differs. Dates are numbers; so are ordered categories, spaced evenly from 0 to 1
    before scaling. A missing cell is skipped. Ties fall as in `KModes`.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    init, n_init, max_iter, random_state
        The starts and the most rounds, as in `KModes`.
    gamma : float or "auto"
        The price of one mismatch. "auto" is half the mean variance of the scaled numeric columns,
        which is 1/2 for z-scores; or 1, if no number varies.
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
        The prototypes, in the table's own words and units. A mean of ordered categories is shown
        as the nearest one.
    cost_ : float
        The sum of the distances from the rows to their prototypes.
    gamma_ : float
        The price that was used.
    scale_ : Series
        The divisor of each numeric or ordered column.
    n_iter_ : int
        The rounds that the kept start took.
    converged_ : bool
        Whether the centres came to rest.

    Examples
    --------
    >>> import clusterlib as cl, pandas as pd
    >>> people = pd.DataFrame({"age": [20, 24, 60, 66], "job": ["cook", "cook", "vet", None]})
    >>> cl.KPrototypes(2, init=people.loc[[0, 2]]).fit(people).cluster_centers_.values.tolist()
    [[22.0, 'cook'], [63.0, 'vet']]
    """

    centre_name = "prototype"

    _: KW_ONLY
    gamma: float | str = "auto"
    scale: Any = "z_score"
    categorical: Any = None

    def _centre_rule(self, rows: MixedRows) -> CentreRule:
        gamma = unless_auto(check_number, "gamma", self.gamma, at_least=0)
        if gamma is None:
            variances = [
                np.nanvar(values) / scale**2
                for values, scale in zip(rows.numbers, self._coding.scale, strict=True)
                if np.fmin.reduce(values) < np.fmax.reduce(values)
            ]
            gamma = float(np.mean(variances)) / 2 if variances else 1.0
        self.gamma_ = gamma
        return CentreRule(rows, self._coding, keeps_counts=False, gamma=self.gamma_)
