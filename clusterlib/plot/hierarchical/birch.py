"""BIRCH in pictures: the subclusters among the points, and the CF-tree."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Circle, Rectangle

from clusterlib.core.wording import format_number
from clusterlib.hierarchical.birch import BIRCH
from clusterlib.hierarchical.cf_tree import CFTree
from clusterlib.hierarchical.insertions import Insertion, entry_name
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import (
    HALO,
    MOST_NAMED,
    add_legend,
    draw_centres,
    draw_dots,
    draw_points,
    point_size,
    ring,
)
from clusterlib.plot.style import FAINT, GREY, INK, axes_or_new, colour_of, literal

_MOST_LABELLED = 10
_BOX, _LEAF_GAP = 0.5, 0.45
_TWO_PANELS = (6.6, 3.2)


def frames(model: BIRCH, steps: list[int]) -> Iterator[Frame]:
    """A frame for each row, one for each rebuild, and after the last row one for the clusters."""
    plane, table = _plane(model), model.step_table(steps)
    for insertion in model.insertions(steps):
        step, row = insertion.step, table.loc[[insertion.step]]
        name = model.row_names_[step - 1]
        draw = partial(_draw_step, model, plane, insertion.inserted, step, insertion)
        yield Frame(draw, row, _tell(insertion, name), 2, _TWO_PANELS)
        if (after := insertion.after) is not insertion.inserted:
            told = (
                f"The tree has more than {after.limits.max_entries:,} subclusters, so it is "
                f"rebuilt at T = {format_number(after.limits.threshold)}, which leaves "
                f"{after.n_entries:,}."
            )
            yield Frame(
                partial(_draw_step, model, plane, after, step, None), row, told, 2, _TWO_PANELS
            )
        if step == len(plane.xy) and model.tree_.n_entries >= (model.n_clusters or np.inf):
            told = (
                "The subclusters are merged by Ward's method, and each row joins the nearest "
                "centre (star)."
            )
            yield Frame(partial(_draw_end, model), row, told, 2, _TWO_PANELS)


def tree(model: BIRCH, *, ax: Axes | None = None) -> Axes:
    """The CF-tree. Each box is an entry, and shows its N if there is room."""
    ax = axes_or_new(ax, (4.8, 2.8))
    _draw_tree(ax, model.tree_)
    return ax


def subclusters(model: BIRCH, *, ax: Axes | None = None) -> Axes:
    """The rows, and each subcluster as a circle of its radius around its mean."""
    ax, plane = axes_or_new(ax), _plane(model)
    draw_points(ax, plane)
    _draw_circles(ax, model, plane, model.tree_)
    ax.set_title(f"{model.tree_.n_entries:,} subclusters, T = {model.threshold_:.3g}")
    return ax


def _plane(model: BIRCH) -> Plane:
    return Plane.of_points(model.points_, model.row_names_.index, model.schema_.names)


def _draw_step(
    model: BIRCH,
    plane: Plane,
    shown: CFTree,
    step: int,
    insertion: Insertion | None,
    left: Axes,
    right: Axes,
) -> None:
    if len(plane.xy) <= MOST_NAMED:
        draw_points(left, plane)
        draw_dots(left, plane.xy[step:], s=1.4 * point_size(len(plane.xy)), c=FAINT, zorder=2)
    else:
        draw_points(left, replace(plane, xy=plane.xy[:step], index=plane.index[:step]))
    left.set_aspect("equal" if plane.axis_names[1] else "auto", adjustable="datalim")
    left.update_datalim([plane.xy.min(axis=0), plane.xy.max(axis=0)])
    _draw_circles(left, model, plane, shown)
    if insertion:
        ring(left, plane.xy[step - 1])
    left.set_title(f"Insert row {literal(plane.index[step - 1])}" if insertion else "Rebuild")
    _draw_tree(right, shown, insertion.entry.numbers if insertion else ())


def _draw_end(model: BIRCH, left: Axes, right: Axes) -> None:
    plane = _plane(model)
    draw_points(left, plane, model.labels_)
    draw_centres(left, plane.place(model.cluster_centers_))
    left.set_title("Phases 3 and 4")
    add_legend(left)
    numbers = model.tree_.subclusters().numbers
    _draw_tree(right, model.tree_, labels=dict(zip(numbers, model.subcluster_labels_, strict=True)))
    right.set_title("Leaf entries, by cluster")


def _draw_circles(ax: Axes, model: BIRCH, plane: Plane, shown: CFTree) -> None:
    if len(plane.xy) > MOST_NAMED:
        ax.collections[0].set(color=FAINT)  # the rows, which must not hide the circles
    entries = shown.subclusters()
    xy, colours = plane.place(entries.means + model.origin_), [*map(colour_of, entries.numbers)]
    circles = [Circle(centre, radius) for centre, radius in zip(xy, entries.radii, strict=True)]
    is_few = len(xy) <= _MOST_LABELLED
    faces = [(colour, 0.2) for colour in colours] if is_few else "none"
    edges, layer = (colours, 1) if is_few else (colour_of(0), 3)
    ax.add_collection(PatchCollection(circles, fc=faces, ec=edges, zorder=layer), autolim=False)
    x, y = xy.T
    ax.scatter(x, y, c=edges, marker="+" if is_few else ".", s=40 if is_few else 2, zorder=3)
    if is_few and len(plane.xy) <= MOST_NAMED:
        style: Any = {"ha": "center", "size": 9, "weight": "bold", "path_effects": HALO}
        for centre, number in zip(xy, entries.numbers, strict=True):
            ax.annotate(entry_name(number), centre, (0, -15), textcoords="offset points", **style)


def _draw_tree(
    ax: Axes, shown: CFTree, marked: Any = (), labels: dict[int, int] | None = None
) -> None:
    """The `marked` leaf entries, and the entries above them, are outlined."""
    is_few, edges, boxes = shown.n_entries <= _MOST_LABELLED, _lay_out(shown), []
    for height, level in enumerate(reversed(shown.levels())):
        counts, _, _, numbers = shown.entries(level)
        sides = [pair for node in level for pair in pairwise(edges[node])]
        for count, number, (left, right) in zip(counts, numbers, sides, strict=True):
            colour = GREY if height else colour_of(labels[number] if labels else number * is_few)
            outline: Any = {"ec": INK, "lw": 2} if number in marked else {"ec": colour, "lw": 0.6}
            boxes.append(Rectangle((left, height), right - left, _BOX, fc=(colour, 0.3), **outline))
            middle, text = (left + right) / 2, f"{count:,.0f}"
            if height:
                ax.plot([middle, edges[number].mean()], [height, height - 1 + _BOX], c=GREY, lw=0.8)
            if is_few:
                text = text if height else f"{entry_name(number)}\n{text}"
                ax.text(middle, height + _BOX / 2, text, ha="center", va="center", size=9)
        marked = [node for node in level if np.isin(shown.entries(node).numbers, marked).any()]
    boxes.sort(key=Rectangle.get_linewidth)
    ax.add_collection(PatchCollection(boxes, match_original=True))
    width = edges[shown.levels()[-1][-1]][-1]
    margin = max(width / 40, (6.5 - width) / 2, 0.1)
    ax.set(xlim=(-margin, width + margin), ylim=(-0.1, max(shown.height, 3) - 0.4))
    ax.set_title(f"CF-tree: {'N of each entry' if is_few else f'{shown.n_entries:,} leaf entries'}")
    ax.set_axis_off()


def _lay_out(shown: CFTree) -> dict[int, Any]:
    """Where each node's boxes begin and end. A node is centred above its children."""
    edges, start, levels = {}, 0.0, shown.levels()
    gap = _LEAF_GAP * max(1, shown.n_entries / len(levels[-1]) / 3)
    for leaf in levels[-1]:
        edges[leaf] = start + np.arange(len(shown.entries(leaf).counts) + 1)
        start = edges[leaf][-1] + gap
    for node in (node for level in levels[-2::-1] for node in level):
        children = shown.entries(node).numbers
        left, right = edges[children[0]][0], edges[children[-1]][-1]
        width = min(right - left, len(children) * max(1, start / 40))
        edges[node] = (left + right) / 2 + np.linspace(-width / 2, width / 2, len(children) + 1)
    return edges


def _tell(insertion: Insertion, name: str) -> str:
    entry, limit = entry_name(insertion.entry.numbers[0]), insertion.inserted.limits.threshold
    if not insertion.descent:
        return f"Row {name} is the first, and founds {entry}."
    leaf = insertion.descent[-1]
    told = (
        f"Row {name} descends to {entry_name(leaf.entries.numbers[leaf.slot])}. Together they "
        f"would have radius {format_number(insertion.merged_radius)}, "
    )
    outcome = (
        "within T = {}, so it joins {}."
        if insertion.is_absorbed
        else "above T = {}, so it founds {}."
    )
    told += outcome.format(format_number(limit), entry)
    if insertion.n_splits:
        told += " The leaf overflows and splits"
        told += "." if insertion.n_splits == 1 else ", and so does the node above it."
    if insertion.inserted.height > len(insertion.descent):
        told += " A new root makes the tree one level taller."
    if insertion.tied_levels:
        told += " Of two equally near entries it took the earlier."
    return told
