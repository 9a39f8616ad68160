"""Constrained k-means in pictures."""

from collections.abc import Iterator
from functools import partial

from matplotlib.axes import Axes

from clusterlib.core.wording import RowNames, cluster_name, shortened
from clusterlib.partitioning.constrained import ConstrainedKMeans
from clusterlib.partitioning.kmeans import RoundDetails
from clusterlib.plot.partitioning.kmeans import draw_assignment, draw_update, plane_of, tell_update
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import add_legend, draw_links, draw_points, ring
from clusterlib.plot.style import ACCENT, INK, axes_or_new, literal


def frames(model: ConstrainedKMeans, steps: list[int]) -> Iterator[Frame]:
    """The frames of k-means, with the constraints drawn on each assignment."""
    plane, table = plane_of(model), model.step_table(steps)

    def draw(details: RoundDetails, step: int, ax: Axes) -> None:
        _draw_constraints(ax, plane, model)
        _ring_held(ax, plane, details)
        draw_assignment(plane, details, step, ax)

    for step in steps:
        details, row = model.round_details(step), table.loc[[step]]
        told = _tell_assignment(details, model.row_names_)
        yield Frame(partial(draw, details, step), row, f"Round {step}: {told}")
        told = tell_update(details, is_last=step == model.n_iter_)
        yield Frame(partial(draw_update, plane, details, step), row, f"Round {step}: {told}")


def links(model: ConstrainedKMeans, *, title: str = "Clusters", ax: Axes | None = None) -> Axes:
    """The clusters, with must-links as solid lines and cannot-links as dashed ones."""
    ax, plane = axes_or_new(ax), plane_of(model)
    draw_points(ax, plane, model.labels_)
    _draw_constraints(ax, plane, model)
    _ring_held(ax, plane, model.round_details(model.n_iter_))
    ax.set_title(literal(title))
    add_legend(ax)
    return ax


def _draw_constraints(ax: Axes, plane: Plane, model: ConstrainedKMeans) -> None:
    for pairs, style in (
        (model.constraints_.must, {"label": "must", "color": INK}),
        (model.constraints_.cannot, {"label": "cannot", "color": ACCENT, "linestyle": "--"}),
    ):
        if len(pairs):
            draw_links(ax, plane.xy[pairs[:, 0]], plane.xy[pairs[:, 1]], linewidth=1.8, **style)


def _ring_held(ax: Axes, plane: Plane, details: RoundDetails) -> None:
    if details.placed:
        ring(ax, plane.xy[list(details.placed)], "held")


def _tell_assignment(details: RoundDetails, names: RowNames) -> str:
    if not details.placed:
        return "every point joins its nearest centre, and no constraint is broken."
    held = [f"{names[row]} joins {cluster_name(label)}" for row, label in details.placed.items()]
    return f"points join their nearest centre, except that {shortened(held, ' and ', 'points')}."
