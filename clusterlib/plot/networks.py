"""A small network, drawn so that members who are few steps apart lie close together."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.sparse.csgraph import shortest_path

from clusterlib.core.arrays import Floats
from clusterlib.plot.plane import Plane
from clusterlib.plot.scatter import add_legend, coded_labels, draw_links, draw_points
from clusterlib.plot.style import FAINT, axes_or_new, literal

_MOST_MEMBERS = 500
_LAYOUT_ROUNDS = 200


def network(
    ties: pd.DataFrame, labels: Any = None, *, title: str = "Network", ax: Axes | None = None
) -> Axes:
    """Draw up to 500 members and their ties, coloured by cluster.

    `ties` has one row and one column for each member, as `indicator_table` makes it from pairs
    listed both ways. A cell that is true or not zero is a tie.

    >>> import clusterlib as cl
    >>> len(cl.plot.network(cl.indicator_table([("a", "b"), ("b", "a")]), [0, 1]).texts)
    2
    """
    if set(ties.index) != set(ties.columns) or len(ties) > _MOST_MEMBERS:
        raise ValueError(
            f"ties must have the same members as rows and as columns, {_MOST_MEMBERS} at most, but "
            f"its shape is {ties.shape}. List each pair both ways, or draw a part of the network."
        )
    is_tied = ties[ties.index].to_numpy(bool)
    xy = _layout(shortest_path(is_tied, directed=False, unweighted=True))
    codes, name_of = coded_labels(labels, ties)
    ax = axes_or_new(ax, size=(5.6, 4.2))
    draw_links(ax, *xy[np.argwhere(is_tied).T], color=FAINT)
    draw_points(ax, Plane.of_points(xy, ties.index, "xy"), codes, name_of=name_of)
    ax.set(title=literal(title), xticks=[], yticks=[], xlabel="", ylabel="", frame_on=False)
    ax.set_aspect("auto")
    add_legend(ax)
    return ax


def _layout(steps: Floats) -> Floats:
    """Stress majorisation: move each member to where the others would like it, and repeat."""
    steps = np.minimum(steps, steps[np.isfinite(steps)].max() + 1)
    weights = np.divide(1, steps**2, out=np.zeros_like(steps), where=steps > 0)
    xy = Plane.of_table(steps).xy + np.random.default_rng(0).normal(0, 0.1, (len(steps), 2))
    for _ in range(_LAYOUT_ROUNDS * (len(steps) > 1)):
        offsets = xy[:, None] - xy
        lengths = np.linalg.norm(offsets, axis=2) + np.eye(len(xy))
        wishes = xy + offsets * (steps / lengths)[..., None]
        xy = (xy + np.einsum("ij,ijk->ik", weights, wishes) / weights.sum(axis=1)[:, None]) / 2
    return xy
