"""The loop of k-modes, k-prototypes and k-summary: assign the rows, then renew the centres."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.progress import progress
from clusterlib.partitioning.centres import fill_empty_clusters
from clusterlib.partitioning.mixed_centres import CentreRule
from clusterlib.partitioning.summaries import Summaries


class Round(NamedTuple):
    """One round in full."""

    before: Summaries
    labels: Integers
    distances: Floats  # from each row to the nearest of the centres before
    tied: Integers  # the rows that had two nearest centres
    donated: dict[int, int]  # {row: the empty cluster that received it}
    after: Summaries
    is_still: bool  # whether the centres stayed as they were

    def cost(self, rule: CentreRule) -> float:
        """The sum of the distances from the rows to their own new centres."""
        if self.is_still and not self.donated:
            return float(self.distances.sum())
        terms = rule.centres(self.after).terms(rule.rows, self.labels)
        return float(sum(part.sum() for part in terms))


def relocate(rule: CentreRule, before: Summaries, max_iter: int) -> Iterator[Round]:
    """Improve the centres until they are ones that we have had before."""
    centres, n_clusters = rule.centres(before), len(before.sizes)
    seen = [centres.fingerprint()]
    for _ in progress(range(max_iter), "rounds"):
        labels, distances, is_tied = centres.nearest(rule.rows)
        donated = fill_empty_clusters(labels, distances, n_clusters)
        after = rule.summarise(labels, n_clusters)
        centres = rule.centres(after)
        latest, tied = centres.fingerprint(), np.flatnonzero(is_tied)
        yield Round(before, labels, distances, tied, donated, after, latest == seen[-1])
        if latest in seen:
            return
        before, seen = after, [*seen, latest]
