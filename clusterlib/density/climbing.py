"""Climb a density landscape to its attractors, and find the passes between them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from clusterlib.core.arrays import NOISE, Floats, Integers
from clusterlib.core.disjoint_sets import components
from clusterlib.core.progress import progress
from clusterlib.core.ties import is_at_most, is_less
from clusterlib.density.landscape import REACH, Landscape

# Lengths are in bandwidths.
SHORTEST_MOVE = 1e-4
MOST_MOVES = 1000
SAME_TOP = 0.25
NO_GUIDE = -1
_NEIGHBOURS = 8
_CROSSINGS = 2  # tried between each two hills
_PROBES, _HALVINGS = 9, 4


class Hills(NamedTuple):
    """The attractors, and which of them each source of the landscape climbs to."""

    tops: Floats
    heights: Floats
    of_sources: Integers


def climb(landscape: Landscape, starts: Floats) -> tuple[Floats, Integers]:
    """Move each point to the weighted mean around it, until it stops or finds a guide."""
    positions, guides = starts.copy(), np.full(len(starts), NO_GUIDE)
    moving = np.arange(len(starts))  # the points that have yet to stop
    for move in progress(range(MOST_MOVES), "climbing"):
        heights, means = landscape.survey(positions[moving])
        if move == 0:
            start_heights = heights
        lengths = np.linalg.norm(means - positions[moving], axis=1)
        positions[moving] = means
        guides[moving] = _guides(landscape, means, start_heights[moving])
        moving = moving[(lengths > SHORTEST_MOVE) & (guides[moving] == NO_GUIDE)]
        if not len(moving):
            break
    return positions, guides


def _guides(landscape: Landscape, positions: Floats, start_heights: Floats) -> Integers:
    """In a large table, a climber follows the nearest source if that is above its own start."""
    if landscape.is_exact:
        return np.full(len(positions), NO_GUIDE)
    nearest = landscape.nearest_source(positions)[1]
    is_guide = is_less(start_heights, landscape.heights[nearest]) & (start_heights > 0)
    return np.where(is_guide, nearest, NO_GUIDE)


def find_hills(landscape: Landscape) -> Hills:
    """Climb from every source, and take climbs that end close together for one attractor."""
    ends, guides = climb(landscape, landscape.sources)
    leaders, followers = np.flatnonzero(guides == NO_GUIDE), np.flatnonzero(guides != NO_GUIDE)
    close = leaders[KDTree(ends[leaders]).query_pairs(SAME_TOP, output_type="ndarray")]
    hills = components(
        len(ends), np.vstack([close, np.column_stack([followers, guides[followers]])])
    )
    heights = pd.Series(landscape.survey(ends[leaders]).heights, leaders)
    highest = heights.groupby(hills[leaders]).idxmax().to_numpy()
    return Hills(ends[highest], heights[highest].to_numpy(), hills)


def hills_reached(landscape: Landscape, hills: Hills, points: Floats) -> Integers:
    """Each point's hill, or -1. A point that a source stands for need not climb again."""
    gaps, nearest = landscape.nearest_source(points)
    found, strangers = hills.of_sources[nearest], np.flatnonzero(gaps > landscape.slack)
    if len(strangers):
        ends, guides = climb(landscape, points[strangers])
        gaps, tops = KDTree(hills.tops).query(ends)
        unguided = np.where(gaps <= 1, tops, NOISE)
        found[strangers] = np.where(guides == NO_GUIDE, unguided, hills.of_sources[guides])
    return found


def trails(landscape: Landscape, starts: Floats) -> Floats:
    """The positions of some unguided climbs after each move."""
    positions = [starts]
    for _ in range(MOST_MOVES):
        positions.append(landscape.survey(positions[-1]).means)
        if np.linalg.norm(positions[-1] - positions[-2], axis=1).max() <= SHORTEST_MOVE:
            break
    return np.array(positions)


def find_passes(landscape: Landscape, hills: Hills) -> pd.Series:
    """For neighbouring hills: the lowest height on the best path found from top to top.

    A path descends one climb, crosses on a straight line, and ascends the other. The lines tried
    join the two tops, or the highest neighbouring rows of the two hills.
    """
    lines = [
        _crossings(hills.tops, hills.heights, np.arange(len(hills.tops))),
        _crossings(landscape.sources, landscape.heights, hills.of_sources),
    ]
    pairs, starts, ends = map(np.concatenate, zip(*lines, strict=True))
    return pd.Series(_lowest_on_lines(landscape, starts, ends)).groupby([*pairs.T]).max()


def _lowest_on_lines(landscape: Landscape, starts: Floats, ends: Floats) -> Floats:
    """Probe each line evenly, then ever more closely on either side of its lowest probe."""
    shares = np.linspace(0, np.ones(len(starts)), _PROBES)  # of the way: by probe, then by line
    heights = np.empty((0, len(starts)))
    for halving in range(1, _HALVINGS + 2):
        probes = starts + shares[len(heights) :, :, None] * (ends - starts)
        found = landscape.survey(np.concatenate(probes)).heights
        heights = np.vstack([heights, found.reshape(len(probes), -1)])
        lowest = shares[heights.argmin(axis=0), np.arange(len(starts))]
        step = 1 / (_PROBES - 1) / 2**halving
        shares = np.vstack([shares, np.clip([lowest - step, lowest + step], 0, 1)])
    return heights.min(axis=0)


def _crossings(points: Floats, heights: Floats, hills: Integers) -> tuple[Integers, Floats, Floats]:
    """The highest lines between near points on different hills: the two hills and the two ends."""
    found = KDTree(points).query(points, _NEIGHBOURS + 1, distance_upper_bound=2 * REACH)[1]
    lines = np.column_stack([np.arange(len(points)).repeat(_NEIGHBOURS + 1), found.ravel()])
    lines = lines[lines[:, 1] < len(points)]
    lines = np.unique(np.sort(lines[hills[lines[:, 0]] != hills[lines[:, 1]]]), axis=0)
    lines = lines[np.argsort(-heights[lines].min(axis=1), kind="stable")]
    lines = lines[pd.DataFrame(np.sort(hills[lines])).groupby([0, 1]).cumcount() < _CROSSINGS]
    return np.sort(hills[lines]), points[lines[:, 0]], points[lines[:, 1]]


def join_hills(hills: Hills, passes: pd.Series, level: float) -> Integers:
    """Each hill's group: hills are joined by passes at `level` or above, and noise below it."""
    pairs = passes.index.to_frame().to_numpy(int)[is_at_most(level, passes.to_numpy())]
    return np.where(is_at_most(level, hills.heights), components(len(hills.tops), pairs), NOISE)
