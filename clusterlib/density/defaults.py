"""Rules of thumb for DENCLUE's bandwidth and noise level. Neither depends on the unit."""

import math

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from clusterlib.core.arrays import Floats
from clusterlib.core.ties import is_at_most
from clusterlib.density.climbing import Hills, join_hills
from clusterlib.density.landscape import Landscape, distinct_rows

_SAMPLE = 1000
_FEW_PILES = 8
_CURVE_RATIO = 0.455  # a flat cloud's 0.5, less some room for chance
_HIGHEST_SHARE, _LOWEST_START, _LOWEST_SHARE = 0.68, 0.4, 0.1  # of the typical height
_FEWEST_BUMPS = 5.0  # so that a chance clump in a tail stays noise
_DESCENT, _MARGIN = 0.85, 0.7


def choose_bandwidth(points: Floats) -> float:
    """Half the median radius that holds √n of the n distinct rows; less, along thin curves.

    In a flat cloud, a quarter as many rows lie within half that radius. Along a curve they lie
    nearer still, and the bandwidth shrinks to keep neighbouring curves apart.
    """
    rows = distinct_rows(points)
    if len(rows) == 1:
        return 1.0  # any bandwidth gives the same cluster
    if len(rows) <= min(_FEW_PILES, len(points) / 2):  # a few piles of copies are the clusters
        return float(pdist(rows).min() / 6)
    is_line = np.count_nonzero(np.ptp(rows, axis=0)) == 1  # where chance gaps break clusters most
    many = max(2, int(len(rows) ** (2 / 3 if is_line else 1 / 2)))
    few, sample = max(many // 4 + 1, min(many, 5)), _sample(rows)
    near, far = np.median(KDTree(rows, balanced_tree=False).query(sample, [few, many])[0], axis=0)
    return float(far / 2 * (1.0 if is_line else min(near / (_CURVE_RATIO * far), 1.0) ** 2))


def choose_level(landscape: Landscape, hills: Hills, passes: pd.Series) -> float:
    """Start near two thirds of the typical height; go down while the main clusters stay apart.

    A high level parts clusters that touch. A low one keeps sparse clusters from being noise.
    """
    typical = _typical_height(landscape)
    # A height made of few bumps is uneven by chance, by about its square root.
    level = typical * np.clip(1 - 1.5 / np.sqrt(typical), _LOWEST_START, _HIGHEST_SHARE)
    high = np.flatnonzero(is_at_most(typical, hills.heights))
    leaders = high[np.unique(join_hills(hills, passes, level)[high], return_index=True)[1]]
    while (lower := _DESCENT * level) >= max(_LOWEST_SHARE * typical, _FEWEST_BUMPS):
        if len(set(join_hills(hills, passes, _MARGIN * lower)[leaders])) < len(leaders):
            break
        level = lower
    return float(level)


def _typical_height(landscape: Landscape) -> float:
    """The median after one move, since in many columns no row itself lies on high ground."""
    rows = np.arange(len(landscape.counts)).repeat(landscape.counts.astype(int))
    sample = landscape.sources[_sample(rows)]
    return float(np.median(landscape.survey(landscape.survey(sample).means).heights))


def _sample(rows: np.ndarray) -> np.ndarray:
    return rows[:: math.ceil(len(rows) / _SAMPLE)]
