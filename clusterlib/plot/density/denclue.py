"""DENCLUE in pictures."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from clusterlib.core.arrays import Floats, Integers
from clusterlib.core.wording import format_number
from clusterlib.density.denclue import DENCLUE
from clusterlib.plot.density.dbscan import draw_level
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import MOST_NAMED, add_legend, draw_points, name_points, ring
from clusterlib.plot.style import ACCENT, FAINT, INK, axes_or_new, literal

_MESH = 120


def frames(model: DENCLUE, steps: list[int]) -> Iterator[Frame]:
    """One frame for each row's climb; after the last row's, one for the joining."""
    table = model.step_table(steps)
    for step, path in zip(steps, model.climb_paths(steps), strict=True):
        row = table.loc[[step]]
        told = _tell_climb(row.iloc[0])
        yield Frame(partial(_draw_climb, model, step, path), row, f"Step {step}: {told}")
    if steps[-1] == len(model.labels_):
        passes = model.pass_table().nlargest(6, "lowest_density").sort_index()
        told = (
            f"Attractors join where a path between them stays at ξ = "
            f"{format_number(model.min_density_)} or above. The clusters are: "
            f"{model.row_names_.partition(model.labels_) or 'none'}."
        )
        yield Frame(lambda ax: landscape(model, title="Join the attractors", ax=ax), passes, told)


def landscape(
    model: DENCLUE, *, climbs: int = 0, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the density, its noise level, the attractors and the clusters.

    `climbs` is how many rows' climbs to trace. Of more than two columns, no density is drawn.
    """
    ax, n_rows = axes_or_new(ax), len(model.labels_)
    _draw_landscape(ax, model, model.labels_)
    if climbs:
        for path in model.climb_paths(np.linspace(1, n_rows, climbs).astype(int)):
            ax.plot(*_placed(model, path).T, color=INK, linewidth=0.8, zorder=4)
    ax.set_title(literal(title or f"h = {model.bandwidth_:.2g}, ξ = {model.min_density_:.2g}"))
    return ax


def _plane(model: DENCLUE) -> Plane:
    return Plane.of_points(model.points_, model.row_names_.index, model.schema_.names)


def _placed(model: DENCLUE, points: Floats) -> Floats:
    """Where to draw positions; those of a single column lie on the density's curve."""
    if points.shape[1] == 1:
        return np.column_stack([points, model.density_at(points)])
    return _plane(model).place(points)


def _draw_landscape(ax: Axes, model: DENCLUE, labels: Integers | None) -> None:
    draw_points(ax, _plane(model), labels)
    points, margin = model.points_, 3 * model.bandwidth_
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    if points.shape[1] == 1:
        _draw_curve(ax, model, np.linspace(low[0], high[0], 600))
    elif points.shape[1] == 2:
        _draw_contours(ax, model, *np.meshgrid(*np.linspace(low, high, _MESH).T))
    x, y = _placed(model, model.attractors_).T
    style: Any = {"marker": "*", "color": "white", "edgecolors": INK, "linewidths": 0.8}
    ax.scatter(x, y, s=110 if len(x) < 15 else 45, label="attractor", zorder=5, **style)
    if points.shape[1] == 1 and len(points) <= MOST_NAMED:
        name_points(ax, np.column_stack([x, y]), [f" A{number + 1}" for number in range(len(x))])
    add_legend(ax)


def _draw_curve(ax: Axes, model: DENCLUE, x: Floats) -> None:
    density, width = model.density_at(x[:, None]), model.bandwidth_
    if len(model.points_) <= MOST_NAMED:
        bumps = np.exp(-0.5 * ((x - model.points_) / width) ** 2)
        ax.plot(x, bumps.T / (len(bumps) * width * np.sqrt(2 * np.pi)), color=FAINT, zorder=0)
    ax.plot(x, density, color=INK, linewidth=1.3)
    draw_level(ax, model.min_density_, "ξ")
    ax.set_ylabel("density")
    ax.margins(y=0.1)
    ax.yaxis.set_major_locator(MaxNLocator(5))


def _draw_contours(ax: Axes, model: DENCLUE, x: Floats, y: Floats) -> None:
    mesh, limits = np.column_stack([x.ravel(), y.ravel()]), ax.dataLim.frozen()
    density = model.density_at(mesh).reshape(x.shape)
    if (peak := density.max()) > 0:
        shades: Any = {"cmap": "Greys", "vmin": -0.1, "vmax": 2.5, "zorder": 0}
        ax.contourf(x, y, density / peak, np.linspace(0.04, 1, 9), **shades)
    if density.min() < model.min_density_ < peak:
        shore: Any = {"colors": INK, "linestyles": "--", "linewidths": 0.8, "zorder": 4}
        ax.contour(x, y, density, [model.min_density_], **shore)
        ax.plot([], [], color=INK, linestyle="--", linewidth=0.8, label="ξ")
    # The view holds the points and the dry land; the whole mesh would make them small.
    ax.dataLim.set(limits)
    ax.update_datalim(mesh[density.ravel() >= model.min_density_])
    ax.autoscale_view()


def _draw_climb(model: DENCLUE, step: int, path: Floats, ax: Axes) -> None:
    _draw_landscape(ax, model, None)
    ax.plot(*_placed(model, path).T, color=ACCENT, marker="o", markersize=4, zorder=6)
    ring(ax, _plane(model).xy[step - 1], colour=ACCENT)
    ax.set_title(literal(f"Step {step}: point {model.row_names_[step - 1]} climbs"))


def _tell_climb(row: pd.Series) -> str:
    start, top = format_number(row["density"]), format_number(row["attractor_density"])
    told = f"point {row['point']} starts at density {start}, and climbs to "
    told += f"{row['attractor']} {row['at']}"
    if row["cluster"] == "noise":
        return f"{told}. The density there, {top}, is below ξ, so the point is noise."
    return f"{told}. The density there, {top}, is at least ξ."
