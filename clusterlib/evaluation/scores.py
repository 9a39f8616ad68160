"""The internal indices of a clustering, side by side, alone or as a line of `choose_k`."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from clusterlib.core.arrays import Integers, TableLike
from clusterlib.core.table import as_table
from clusterlib.evaluation.clustering import Clustering, space_of
from clusterlib.evaluation.labels import Labels
from clusterlib.evaluation.pairwise import Pairs
from clusterlib.evaluation.refitting import metric_options
from clusterlib.evaluation.silhouette import mean_silhouette
from clusterlib.evaluation.squares import Scatter
from clusterlib.similarity.space import Space

_PAIRS_MEASURED, _SMALLEST_SAMPLE = 10**8, 2000


def internal_scores(
    X: TableLike, labels: Any, *, metric: str | None = None, **options: Any
) -> pd.Series:
    """The number of clusters, the share of rows in them, and each index that suits the metric.

    Under Euclidean distance these include `sse`, `davies_bouldin` and `calinski_harabasz`. An
    index that is undefined, as the silhouette is for one cluster, is NaN, so that a table of many
    clusterings can still be made. The metric and options are as in `silhouette_score`.

    >>> scores = internal_scores([[0], [1], [10], [11], [60]], [0, 0, 1, 1, -1])
    >>> scores[["share_clustered", "dunn"]].tolist()
    [0.8, 9.0]
    """
    clustering = Clustering.of(X, labels, metric, **options)
    is_defined = clustering.labels.can_be_compared
    dunn = Pairs.of(clustering, "Dunn's index").dunn() if is_defined else np.nan
    return pd.Series(clustering.labels.coverage | _quick_scores(clustering) | {"dunn": dunn})


def _quick_scores(
    clustering: Clustering, sample_size: int | None = None, random_state: Any = 0
) -> dict[str, float]:
    """The indices that take linear time, once the silhouette is averaged over a sample."""
    space, labels = clustering
    of_means = ["sse", "davies_bouldin", "calinski_harabasz"] if space.is_euclidean else []
    scores = dict.fromkeys(["silhouette", *of_means], np.nan)
    if labels.can_be_compared:
        scores["silhouette"] = mean_silhouette(clustering, sample_size, random_state)
    if of_means and len(labels.names):
        scatter = Scatter.of(space.points, labels)
        scores["sse"] = scatter.within
        if labels.can_be_compared:
            scores["davies_bouldin"] = scatter.davies_bouldin()
            scores["calinski_harabasz"] = scatter.calinski_harabasz()
    return scores


class Judge(NamedTuple):
    """The rows `judged` of the table `X`, under a metric."""

    X: TableLike
    space: Space
    judged: Any

    @classmethod
    def of(cls, model: Any, X: TableLike, metric: str | None) -> Self:
        """`model` is fitted to `X`, and gives the metric unless one is named."""
        if metric is None and hasattr(model, "space_"):
            return cls(X, model.space_, slice(None))
        options = metric_options(model)
        if metric is not None:
            options = {"metric": metric, "categorical": options.get("categorical")}
        try:
            return cls(X, space_of(X, **options), slice(None))
        except ValueError:
            # Methods with centres can cluster two rows that have no column in common, and so no
            # distance. Rows that are more than half full always have one.
            frame = as_table(X).frame
            is_full_enough = (frame.notna().mean(axis=1) > 0.5).to_numpy()
            if is_full_enough.all() or not is_full_enough.any():
                raise
        return cls(X, space_of(frame[is_full_enough], **options), is_full_enough)

    def scores(self, model: Any, labels: Integers, seed: int) -> dict[str, Any]:
        """One line of `choose_k`'s table."""
        found = Labels.of_clusters(labels)
        judged = Labels.of_clusters(labels[self.judged])
        sample_size = max(_PAIRS_MEASURED // len(self.space), _SMALLEST_SAMPLE)
        indices = _quick_scores(Clustering(self.space, judged), sample_size, seed)
        cost = indices.pop("sse", getattr(model, "cost_", getattr(model, "inertia_", None)))
        line = found.coverage | {"smallest": min(found.sizes, default=0)}
        line |= indices if cost is None else {"cost": cost} | indices
        if hasattr(model, "bic"):
            collapsed = bool(getattr(model, "collapsed_", False))
            line |= {"bic": np.inf if collapsed else model.bic(self.X), "collapsed": collapsed}
        return line
