"""The dendrogram of AGNES or DIANA.

It is laid out here because SciPy's drawing recurses once for each level, which a deep tree
overflows, and colours by height, which ties and inversions defeat.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from sklearn.utils.validation import check_is_fitted

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.parameters import check_integer
from clusterlib.core.ties import is_at_most
from clusterlib.core.wording import counted
from clusterlib.hierarchical.hierarchy import Hierarchy
from clusterlib.plot.scatter import MOST_NAMED
from clusterlib.plot.style import GREY, INK, axes_or_new, colour_of, literal

_LONGEST_NAME = 16


class Layout(NamedTuple):
    """Where the top of a tree is drawn. Clusters are numbered as in the linkage matrix."""

    leaves: list[int]  # from left to right
    leaf_heights: Floats  # 0 for a single row
    first_rows: Integers  # of every cluster
    links: Floats  # the four corners of each of the last merges

    @property
    def n_hidden(self) -> int:
        """How many merges lie inside the leaves."""
        return len(self.first_rows) // 2 - len(self.links)


def dendrogram(
    model: Hierarchy,
    n_clusters: int | None = None,
    *,
    max_leaves: int = MOST_NAMED,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the tree of a fitted AGNES or DIANA, with one colour for each cluster of the cut.

    Parameters
    ----------
    model : AGNES or DIANA
    n_clusters : int, optional
        Where to cut the tree; by default, where the model did.
    max_leaves : int
        Of a tree with more rows than this, only the top is drawn: a triangle then stands for
        a branch, whose size is written in brackets. Up to 40 leaves are labelled.
    title : str, optional
    ax : Axes, optional

    Examples
    --------
    >>> import clusterlib as cl
    >>> model = cl.AGNES(2, linkage="single").fit(cl.datasets.load("hierarchy_points"))
    >>> cl.plot.dendrogram(model).get_title()
    'AGNES: 8 rows in 2 clusters'
    """
    if not isinstance(model, Hierarchy):
        raise ValueError(f"model must be a fitted AGNES or DIANA, not a {type(model).__name__}.")
    check_is_fitted(model)
    labels = model.labels_ if n_clusters is None else model.cut(n_clusters)
    layout = lay_out(model.linkage_matrix_, check_integer("max_leaves", max_leaves, at_least=2))
    ax, count = axes_or_new(ax), labels.max() + 1
    draw_tree(ax, model, layout, labels, len(labels) - count, INK)
    _draw_cut(ax, model.linkage_matrix_[:, 2], len(labels) - count)
    counts = f"{counted(len(labels), 'row')} in {counted(count, 'cluster')}"
    ax.set_title(literal(f"{type(model).__name__}: {counts}" if title is None else title))
    return ax


def lay_out(matrix: Floats, max_leaves: int = MOST_NAMED) -> Layout:
    """Of two branches, the one with the earlier row goes on the left."""
    n_rows, children = len(matrix) + 1, matrix[:, :2].astype(int)
    first_rows = list(range(n_rows))
    for left, right in zip(*children.T.tolist(), strict=True):
        first_rows.append(min(first_rows[left], first_rows[right]))
    lowest_drawn, leaves, waiting = max(n_rows, 2 * n_rows - max_leaves), [], [2 * n_rows - 2]
    while waiting:
        if (cluster := waiting.pop()) < lowest_drawn:
            leaves.append(cluster)
        else:
            waiting += sorted(children[cluster - n_rows], key=lambda part: -first_rows[part])
    heights = np.r_[np.zeros(n_rows), matrix[:, 2]][leaves]
    tops, links = {leaf: (float(place), heights[place]) for place, leaf in enumerate(leaves)}, []
    for step in range(lowest_drawn - n_rows, n_rows - 1):
        (left, right), height = (tops[part] for part in children[step]), matrix[step, 2]
        links.append([left, (left[0], height), (right[0], height), right])
        tops[n_rows + step] = ((left[0] + right[0]) / 2, height)
    return Layout(leaves, heights, np.array(first_rows), np.array(links).reshape(-1, 4, 2))


def draw_tree(
    ax: Axes, model: Hierarchy, layout: Layout, labels: Integers, n_made: int, above: str
) -> None:
    """Draw the first `n_made` merges in their rows' colours, and the rest in the colour `above`."""
    n_rows, width = len(labels), 1.6 if len(layout.leaves) <= MOST_NAMED else 0.8
    below = labels[layout.first_rows[n_rows + layout.n_hidden : n_rows + n_made]].tolist()
    colours = [*map(colour_of, below), *[above] * (len(layout.links) - len(below))]
    ax.add_collection(LineCollection(layout.links[::-1].tolist(), colors=colours[::-1], lw=width))
    _draw_leaves(ax, layout, labels[layout.first_rows[layout.leaves]], layout.n_hidden <= n_made)
    ax.set_xlim(-0.7, len(layout.leaves) - 0.3)
    ax.set_ylim(0, 1.06 * model.linkage_matrix_[:, 2].max(initial=0) or 1)
    ax.set_ylabel(model.height_name)
    _name_leaves(ax, model, layout)


def _draw_leaves(ax: Axes, layout: Layout, labels: Integers, are_whole: bool) -> None:
    """A dot for a row, and a triangle for a branch; grey, if the cut runs through the branches."""
    colours = np.array([colour_of(label) if are_whole else GREY for label in labels.tolist()])
    branches = np.flatnonzero(layout.leaf_heights)
    triangles: Any = [[(x - 0.4, 0), (x, layout.leaf_heights[x]), (x + 0.4, 0)] for x in branches]
    ax.add_collection(PolyCollection(triangles, color=colours[branches].tolist(), alpha=0.45))
    if len(labels) <= MOST_NAMED:
        rows = np.flatnonzero(layout.leaf_heights == 0)
        ax.scatter(rows, 0 * rows, 16, colours[rows].tolist(), zorder=3, clip_on=False)


def _name_leaves(ax: Axes, model: Hierarchy, layout: Layout) -> None:
    n_rows, names = len(model.labels_), []
    ax.set_xlabel("row, or (number of rows)" if layout.n_hidden else "row")
    for leaf in layout.leaves if len(layout.leaves) <= MOST_NAMED else []:
        is_row = leaf < n_rows
        name = (
            model.row_names_[leaf]
            if is_row
            else f"({model.linkage_matrix_[leaf - n_rows, 3]:,.0f})"
        )
        names.append(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")
    is_crowded = sum(len(name) + 1 for name in names) > 36
    style: Any = {"rotation": 90 * is_crowded, "size": 9 if len(names) <= 20 else 7}
    ax.set_xticks(range(len(names)), [literal(name) for name in names], **style)
    ax.tick_params(axis="x", length=0, pad=5)


def _draw_cut(ax: Axes, heights: Floats, n_made: int) -> None:
    """A dashed line between the merges made and the rest, unless an inversion leaves no room."""
    highest_made = heights[:n_made].max(initial=0)
    if n_made < len(heights) and is_at_most(highest_made, lowest_left := heights[n_made:].min()):
        ax.axhline((highest_made + lowest_left) / 2, color=GREY, linestyle="--", linewidth=1)
