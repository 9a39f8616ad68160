"""AGNES in pictures."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from scipy.spatial import ConvexHull

from clusterlib.core.arrays import NOISE, Floats, Integers, TableLike
from clusterlib.core.ties import first_largest, first_smallest
from clusterlib.core.wording import format_number
from clusterlib.hierarchical.agnes import AGNES, MergeDetails
from clusterlib.plot.hierarchical.trees import Layout, draw_tree, lay_out
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import MOST_NAMED, draw_links, draw_points, ring
from clusterlib.plot.style import FAINT, INK, Panels, colour_of, panels

_MEANINGS = {
    "single": "the closest pair",
    "complete": "the farthest pair",
    "average": "all pairs",
    "centroid": "the two means",
}


def frames(model: AGNES, steps: list[int]) -> Iterator[Frame]:
    """One frame a merge: the points, and the tree so far."""
    plane, table = Plane.of_space(model.space_), model.step_table(steps)
    layout = lay_out(model.linkage_matrix_)
    for step in steps:
        details, row = model.merge_details(step), table.loc[[step]]
        draw = partial(_draw_step, model, plane, layout, details, step)
        yield Frame(draw, row, _tell(model, details, step), panels=2, size=(6.4, 3.2))


def linkages(X: TableLike) -> Panels:
    """What four linkages measure, on a small table that each of them divides in two."""
    four = panels(4, size=(3.2, 2.3))
    for ax, (linkage, meaning) in zip(four, _MEANINGS.items(), strict=True):
        model = AGNES(1, linkage=linkage).fit(X)
        plane, last = Plane.of_space(model.space_), model.merge_details(len(model.labels_) - 1)
        _draw_clusters(ax, plane, model.cut(2))
        _draw_measure(ax, model, plane, last)
        ax.set_title(f"{linkage.capitalize()}: {meaning}, {last.distance:.2f}")
    return four


def _draw_step(
    model: AGNES,
    plane: Plane,
    layout: Layout,
    details: MergeDetails,
    step: int,
    left: Axes,
    right: Axes,
) -> None:
    labels = details.labels
    if len(labels) <= MOST_NAMED:  # colour by first row, so that a cluster keeps its colour
        labels = np.unique(labels, return_index=True)[1][labels]
    labels = np.where(np.bincount(labels)[labels] > 1, labels, NOISE)
    _draw_clusters(left, plane, labels)
    if len(labels) <= MOST_NAMED:
        _draw_measure(left, model, plane, details)
    else:
        ring(left, _means(plane, details))
    left.set_title(f"Step {step:,}: merge at distance {format_number(details.distance)}")
    draw_tree(right, model, layout, labels, step, FAINT if layout.n_hidden else "none")
    if step > layout.n_hidden:
        right.plot(*layout.links[step - 1 - layout.n_hidden, 1:3].T, color=INK, linewidth=3)
    right.set_title("The tree so far")


def _draw_clusters(ax: Axes, plane: Plane, labels: Integers) -> None:
    """Lone rows are hollow. In a small table, each cluster lies on a patch of its colour."""
    draw_points(ax, plane, labels, shown=labels != NOISE)
    for label in set(labels.tolist()) - {NOISE} if len(labels) <= MOST_NAMED else ():
        xy = plane.xy[labels == label]
        # Qhull's joggle lets points on one line have a hull too.
        hull = ConvexHull(np.tile(xy - xy[0], (2, 1)), qhull_options="QJ").vertices
        outline = np.tile(xy, (2, 1))[[*hull, hull[0]]]
        pale = 0.82 + 0.18 * np.array(to_rgb(colour_of(label)))
        ax.fill(*outline.T, color=pale, zorder=0)
        ax.plot(*outline.T, color=pale, linewidth=18, solid_capstyle="round", zorder=0)


def _draw_measure(ax: Axes, model: AGNES, plane: Plane, details: MergeDetails) -> None:
    """Draw the distances that the linkage looks at."""
    if model.linkage_ in ("centroid", "ward"):
        ax.plot(*_means(plane, details).T, color=INK, marker="*", ms=11, mfc="white", zorder=5)
        return
    pairs = np.array([(row, other) for row in details.first for other in details.second])
    if model.linkage_ != "average":
        distances = model.space_.between(model.space_.points[details.first], details.second)
        choose = first_smallest if model.linkage_ == "single" else first_largest
        pairs = pairs[[choose(distances.ravel())]]
    ends = plane.xy[pairs]
    draw_links(ax, ends[:, 0], ends[:, 1], color=INK, linewidth=1.8 / len(pairs) ** 0.4)


def _means(plane: Plane, details: MergeDetails) -> Floats:
    return np.array([plane.xy[rows].mean(axis=0) for rows in (details.first, details.second)])


def _tell(model: AGNES, details: MergeDetails, step: int) -> str:
    first, second = (model.row_names_.members(rows) for rows in (details.first, details.second))
    left = len(details.labels) - step
    return (
        f"Step {step:,}: {{{first}}} and {{{second}}} are the closest clusters, "
        f"{format_number(details.distance)} apart, so they merge."
        + " It is a tie, which the order of the rows decides." * details.is_tied
        + " This is lower than the merge before: an inversion." * details.is_inversion
        + (f" {left:,} clusters are left." if left > 1 else " One cluster is left.")
    )
