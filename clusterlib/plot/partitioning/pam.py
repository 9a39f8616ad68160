"""PAM in pictures."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from clusterlib.core.wording import format_number
from clusterlib.partitioning.pam import MOST_ITEMISED, PAM, listed_swaps
from clusterlib.partitioning.swaps import Effects, swap_effects
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import (
    HALO,
    add_legend,
    draw_arrow,
    draw_centres,
    draw_links,
    draw_points,
    ring,
)
from clusterlib.plot.style import ACCENT, INK, axes_or_new, literal

_MOST_LINKED = 60
_MOST_PLAYED = 8  # swaps of a round that get a frame each


def frames(model: PAM, steps: list[int]) -> Iterator[Frame]:
    """For each round: the clusters, then each swap if they are few, or else the chosen one."""
    plane, names = Plane.of_space(model.space_), model.row_names_
    for step in steps:
        medoids, cost, chosen = model.round_details(step)
        rows, pairs = model.step_table(step), listed_swaps(model, step)
        told = f"Round {step}: each point joins its nearest medoid ({names.members(medoids)})."
        draw = partial(_draw_clusters, model, plane, medoids, f"Round {step}: cost")
        summary = rows.iloc[:1, :2]
        yield Frame(draw, summary, f"{told} The cost is {format_number(cost)}.")
        for position, pair in enumerate(pairs):
            if len(pairs) <= _MOST_PLAYED or pair == chosen[:2]:
                row = rows.iloc[[position]]
                told = _tell_swap(model, step, pair, row)
                yield Frame(partial(_draw_swap, model, plane, medoids, *pair), row, told)


def medoids(model: PAM, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """The fitted clusters, with a star on each medoid."""
    ax, rows = axes_or_new(ax), model.round_details(model.n_iter_).medoids
    _draw_clusters(model, Plane.of_space(model.space_), rows, "Cost", ax)
    ax.set_title(literal(title or ax.get_title()))
    return ax


def swap(
    model: PAM, number: int, medoid_out: Any, point_in: Any, *, ax: Axes | None = None
) -> Axes:
    """One swap of a round, with each point's case written under it."""
    model.case_table(number, medoid_out, point_in)  # refuses a swap that the round cannot make
    leaving, entering = model.row_names_.positions("swap", [medoid_out, point_in])
    ax, rows = axes_or_new(ax), model.round_details(number).medoids
    _draw_swap(model, Plane.of_space(model.space_), rows, leaving, entering, ax)
    return ax


def _draw_clusters(model: PAM, plane: Plane, medoids: list[int], title: str, ax: Axes) -> None:
    found = swap_effects(model.space_, medoids, medoids[0], medoids[0])
    draw_points(ax, plane, np.searchsorted(medoids, found.medoid_before))
    draw_centres(ax, plane.xy[medoids], "medoid")
    if len(plane.xy) <= _MOST_LINKED:
        draw_links(ax, plane.xy, plane.xy[found.medoid_before])
    if model.space_.is_precomputed and len(plane.xy) <= MOST_ITEMISED:  # the map is not to scale
        for row in np.flatnonzero(found.before).tolist():
            _write_between(ax, plane, row, found.medoid_before[row], f"{found.before[row]:.3g}")
        _leave_room_below(ax, plane)  # as in the swaps' frames, so that the map stays still
    ax.set_title(f"{title} {found.before.sum():,.6g}")
    add_legend(ax)


def _draw_swap(
    model: PAM, plane: Plane, medoids: list[int], leaving: int, entering: int, ax: Axes
) -> None:
    found = swap_effects(model.space_, medoids, leaving, entering)
    xy, names = plane.xy, model.row_names_
    after = [entering if row == leaving else row for row in medoids]
    draw_points(ax, plane, pd.Index(after).get_indexer(found.medoid_after), name_of=lambda _: "")
    draw_centres(ax, xy[after], "medoid after")
    ring(ax, xy[leaving], "leaves", ACCENT)
    if len(xy) <= _MOST_LINKED:
        draw_links(ax, xy, xy[found.medoid_before], linestyle=(0, (3, 3)), label="before")
        draw_links(ax, xy, xy[found.medoid_after], color=INK, label="after")
    if len(xy) <= MOST_ITEMISED:
        _write_cases(ax, plane, found, with_distances=model.space_.is_precomputed)
    else:
        draw_arrow(ax, xy[leaving], xy[entering])
    total = f"{found.changes.sum():+,.4g}".replace("-", "−") if found.changes.sum() else "0"
    ax.set_title(literal(f"{names[leaving]} out, {names[entering]} in: change {total}"))
    add_legend(ax)


def _write_cases(ax: Axes, plane: Plane, found: Effects, *, with_distances: bool) -> None:
    place: Any = {"xytext": (0, -10), "textcoords": "offset points", "ha": "center", "va": "top"}
    card = {"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.9}
    for row, xy in enumerate(plane.xy):
        text = f"case {found.cases[row]}"
        if with_distances:
            text += f"\n{found.before[row]:.3g} → {found.after[row]:.3g}"
        ax.annotate(text, xy, size=8, color=INK, bbox=card, zorder=4, **place)
    _leave_room_below(ax, plane)


def _leave_room_below(ax: Axes, plane: Plane) -> None:
    ax.update_datalim([plane.xy.min(axis=0) - np.ptp(plane.xy, axis=0) * [0.1, 0.3]])


def _write_between(ax: Axes, plane: Plane, first: int, second: int, text: str) -> None:
    x, y = plane.xy[[first, second]].mean(axis=0)
    ax.text(x, y, text, size=9, ha="center", va="center", color=INK, path_effects=HALO)


def _tell_swap(model: PAM, step: int, pair: tuple[int, int], row: pd.DataFrame) -> str:
    leaving, entering = (model.row_names_[position] for position in pair)
    change = format_number(row["total_change"].item())
    told = f"Round {step}: swapping {leaving} for {entering} changes the cost by {change}."
    if row["made"].item():
        ties = row["ties"].item()
        return (
            f"{told} This is the swap that the round makes."
            + f" It is the first of a tie with {ties}." * bool(ties)
        )
    listed = listed_swaps(model, step)
    is_last = pair == listed[-1] or len(listed) > _MOST_PLAYED
    return told + " No swap lowers it, so the fit stops." * (step == model.n_iter_ and is_last)
