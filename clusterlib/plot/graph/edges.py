"""Draw the edges of a graph on the rows."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from clusterlib.core.arrays import Integers
from clusterlib.plot.plane import Plane
from clusterlib.plot.scatter import MOST_NAMED, draw_links
from clusterlib.plot.style import FIGURE_SIZE, GREY

_MOST_DRAWN = 15_000
_STRIP_SIZE = (6.4, 2.6)


def size_for(plane: Plane) -> tuple[float, float]:
    """A figure size: a low strip for points on a line."""
    return FIGURE_SIZE if plane.axis_names[1] else _STRIP_SIZE


def draw_edges(ax: Axes, plane: Plane, rows: Integers, **style: Any) -> None:
    """Join each pair of rows; of very many pairs, an even sample. On a line, edges hang as arcs."""
    if not len(rows):
        return
    starts, ends = plane.xy[rows[:: 1 + len(rows) // _MOST_DRAWN].T]
    width = 1.0 if len(plane.xy) <= MOST_NAMED else 0.4
    usual: Any = {"color": GREY, "linewidth": width, "zorder": 1}
    style = usual | style
    if plane.axis_names[1]:
        draw_links(ax, starts, ends, **style)
        return
    span, angles = np.ptp(plane.xy[:, 0]) or 1.0, np.linspace(0, np.pi, 21)
    widths = (ends - starts)[:, :1]
    x = starts[:, :1] + widths * (1 - np.cos(angles)) / 2
    y = -np.tanh(3 * abs(widths) / span + 0.15) * np.sin(angles)
    ax.add_collection(LineCollection(list(np.stack([x, y], axis=-1)), **style))
    ax.set_ylim(-1.05, 0.3)
    ax.spines["left"].set_visible(False)
