"""ROCK in pictures: a few rows as a graph of neighbours, many as a matrix."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from clusterlib.core.arrays import NOISE, Flags, Integers, number_by_first_row
from clusterlib.core.wording import counted, format_number
from clusterlib.hierarchical.rock import ROCK
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import MOST_NAMED, draw_dots, draw_links, draw_points, ring
from clusterlib.plot.style import ACCENT, INK, axes_or_new, colour_of, literal

_MOST_PIXELS = 500
_MOST_LISTED = 8


class Picture:
    """A fit's neighbours, with the rows in an order that keeps every cluster together."""

    def __init__(self, model: ROCK) -> None:
        self.model = model
        order = _merge_order(model)
        self.rows = order[:: math.ceil(len(order) / _MOST_PIXELS)]
        self.neighbours = model.neighbours()[np.ix_(self.rows, self.rows)]

    def draw(self, ax: Axes, clusters: Integers, first: Flags, second: Flags) -> None:
        """Draw the clusters, and mark the links between the rows `first` and `second`."""
        clusters, first, second = clusters[self.rows], first[self.rows], second[self.rows]
        if len(self.rows) <= MOST_NAMED:
            self._draw_graph(ax, clusters, first, second)
        else:
            self._draw_matrix(ax, clusters, first | second)

    def _draw_graph(self, ax: Axes, clusters: Integers, first: Flags, second: Flags) -> None:
        angles = np.pi * (0.85 - 2 * np.arange(len(self.rows)) / len(self.rows))
        xy, neighbours = np.c_[np.cos(angles), np.sin(angles)], self.neighbours
        draw_links(ax, *xy[np.argwhere(np.triu(neighbours)).T])
        # An edge is half of a link if it leads from one cluster to a neighbour of the other.
        is_used = np.outer(first, neighbours[second].any(axis=0))
        is_used |= np.outer(second, neighbours[first].any(axis=0))
        draw_links(ax, *xy[np.argwhere(is_used & neighbours).T], color=ACCENT, linewidth=2)
        is_shown = (clusters == NOISE) | (np.bincount(clusters + 1)[clusters + 1] > 1)
        unnamed = Plane(xy, pd.Index([""] * len(xy)), ("x", "y"), np.asarray)
        draw_points(ax, unnamed, clusters, shown=is_shown)
        for row, (x, y) in zip(self.rows, 1.17 * xy, strict=True):  # clear of the lines
            side = "left" if x > 0 else "right"
            ax.text(x, y, literal(self.model.sample_names[row]), ha=side, va="center")
        ring(ax, xy[first])
        draw_dots(ax, xy[second], s=190, marker="s", fc="none", ec=INK, lw=1.3, zorder=5)
        ax.set_axis_off()

    def _draw_matrix(self, ax: Axes, clusters: Integers, is_marked: Flags) -> None:
        count = len(self.model.sample_indices_)
        ax.imshow(self.neighbours, cmap="Greys", vmin=0, vmax=1.3, extent=(0, count, count, 0))
        scale, labels = count / len(self.rows), number_by_first_row(clusters)
        for label, start, size in zip(
            *np.unique(labels, return_index=True, return_counts=True), strict=True
        ):
            if label != NOISE and (size > 1 or is_marked[start]):
                colour, width = (ACCENT, 3) if is_marked[start] else (colour_of(label), 1.5)
                corner, side = (start * scale, start * scale), size * scale
                ax.add_patch(Rectangle(corner, side, side, fill=False, ec=colour, lw=width))
        ax.set(xlabel="rows, cluster by cluster; noise last", ylabel="the same rows")


def frames(model: ROCK, steps: list[int]) -> Iterator[Frame]:
    """One frame a merge, with the links that made it the best."""
    picture, table = Picture(model), model.step_table(steps)
    for step in steps:
        draw = partial(_draw_merge, picture, step)
        yield Frame(draw, table.loc[[step]], _tell(picture, table.loc[step], step))


def neighbours(model: ROCK, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """Who is whose neighbour, and the final clusters.

    Up to 40 rows are drawn as a graph. More are drawn as a matrix, with a dark cell for each pair
    of neighbours and a square around each cluster.
    """
    ax, clusters = axes_or_new(ax), model.labels_[model.sample_indices_]
    unmarked = np.zeros(len(clusters), bool)
    Picture(model).draw(ax, clusters, unmarked, unmarked)
    ax.set_title(literal(title or f"Neighbours at θ = {model.theta_:.2f}"))
    return ax


def _merge_order(model: ROCK) -> Integers:
    is_noise = model.clusters_after(0) == NOISE
    lists = {row: [row] for row in np.flatnonzero(~is_noise).tolist()}
    for first, second in model.merged_pairs.tolist():
        lists[first] += lists.pop(second)
    return np.concatenate([*lists.values(), np.flatnonzero(is_noise)])


def _draw_merge(picture: Picture, step: int, ax: Axes) -> None:
    model = picture.model
    picture.draw(ax, model.clusters_after(step), *_merging_rows(model, step))
    ax.set_title(f"Step {step:,}: the marked rows merge")


def _merging_rows(model: ROCK, step: int) -> tuple[Flags, Flags]:
    before, (first, second) = model.clusters_after(step - 1), model.merged_pairs[step - 1]
    return before == first, before == second


def _list_links(picture: Picture, step: int) -> str:
    """Each link as a path: a row of the first cluster, the common neighbour, one of the second."""
    rows, names, joined = picture.rows, picture.model.sample_names, picture.neighbours
    first, second = (is_member[rows] for is_member in _merging_rows(picture.model, step))
    paths = np.argwhere((first[:, None] & joined)[:, :, None] & (joined & second))
    return ", ".join("–".join(names[row] for row in rows[path]) for path in paths)


def _tell(picture: Picture, row: pd.Series, step: int) -> str:
    model, links = picture.model, counted(row["links"], "link")
    if len(picture.rows) <= MOST_NAMED and row["links"] <= _MOST_LISTED:
        links += f" ({_list_links(picture, step)})"
    told = (
        f"{{{row['first']}}} and {{{row['second']}}} have {links} "
        f"against {format_number(row['expected'])} expected. "
        f"Their goodness of {format_number(row['goodness'])} is the highest, so they merge."
    )
    if row["ties"]:
        told += " Another pair was as good; the earlier row wins."
    if step == len(model.merged_pairs):
        reason = "No links remain" if model.n_clusters_ > model.n_clusters else "That reaches k"
        told += f" {reason}, and the merging stops."
    return told
