"""DIANA in pictures."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from clusterlib.core.arrays import NOISE
from clusterlib.core.wording import format_number
from clusterlib.hierarchical.diana import DIANA, MoveDetails
from clusterlib.plot.plane import Plane
from clusterlib.plot.player import Frame
from clusterlib.plot.scatter import draw_points, ring
from clusterlib.plot.style import INK, Panels, colour_of, legend_below, literal, panels

_SIDES = ("old party", "splinter group")
_MOST_BARS = 10


def frames(model: DIANA, steps: list[int]) -> Iterator[Frame]:
    """One frame a step: the two parties, and the mean distances that decide who moves."""
    plane, table = Plane.of_space(model.space_), model.step_table(steps)
    for step in steps:
        details, means = model.move_details(step), _deciding_means(model, step)
        draw = partial(_draw_step, plane, details, means, step)
        told = f"Step {step:,}: {_tell(model, details, means)}"
        yield Frame(draw, table.loc[[step]], told, panels=2, size=(6.4, 3.5))


def stages(model: DIANA, steps: list[int]) -> Panels:
    """The two parties after each of these steps, side by side."""
    plane, several = Plane.of_space(model.space_), panels(len(steps), size=(3.3, 2.6))
    for ax, step in zip(several, steps, strict=True):
        _draw_parties(ax, plane, model.move_details(step), step)
    return several


def _deciding_means(model: DIANA, step: int) -> pd.DataFrame:
    """The mean distances of the row that moves and of its closest rivals, indexed by position."""
    details, table = model.move_details(step), model.distance_table(step)
    moved = [] if details.moved is None else [details.moved]
    table.index = pd.Index(np.sort([*details.old_party, *moved]))
    rivals = table.iloc[:, -1].drop(moved).nlargest(_MOST_BARS - len(moved)).index
    return table.loc[sorted([*moved, *rivals])]


def _draw_step(
    plane: Plane, details: MoveDetails, means: pd.DataFrame, step: int, left: Axes, right: Axes
) -> None:
    _draw_parties(left, plane, details, step)
    bars, places = means.iloc[:, :2], np.arange(len(means))
    width, is_mover = 0.8 / bars.shape[1], means.index == details.moved
    for side, (_, heights) in enumerate(bars.items()):
        style: Any = {"color": colour_of(side), "hatch": "///" * side, "edgecolor": "white"}
        name = f"to the {_SIDES[side]}" if bars.shape[1] > 1 else "to the other points"
        right.bar(places + width * (side + 0.5) - 0.4, heights, width, label=name, **style)
    right.scatter(places[is_mover], 1.07 * bars[is_mover].max(axis=1), c=INK, marker="v")
    names = [literal(name) for name in plane.index[means.index]]
    right.set_xticks(places, names, rotation=90 * (sum(map(len, names)) > 24))
    right.set(title="Before the move" if is_mover.any() else "Nobody gains", xlabel="row")
    right.set_ylabel("mean distance")
    legend_below(right, columns=1)


def _draw_parties(ax: Axes, plane: Plane, details: MoveDetails, step: int) -> None:
    sides = np.full(len(plane.xy), NOISE)
    sides[details.old_party], sides[details.splinter_group] = 0, 1
    draw_points(ax, plane, sides, shown=sides != NOISE, name_of=_SIDES.__getitem__)
    if details.moved is None:
        ax.set_title(f"Step {step:,}: the split is final")
    else:
        ring(ax, plane.xy[details.moved])
        ax.set_title(f"Step {step:,}: point {literal(plane.index[details.moved])} moves")
    legend_below(ax, columns=2)


def _tell(model: DIANA, details: MoveDetails, means: pd.DataFrame) -> str:
    names = model.row_names_
    if details.moved is None:
        new, old = names.members(np.sort(details.splinter_group)), names.members(details.old_party)
        return f"nobody else gains by moving. The cluster splits into {{{new}}} and {{{old}}}."
    mover, figures = names[details.moved], [format_number(x) for x in means.loc[details.moved]]
    if len(details.splinter_group) == 1:
        told = (
            f"the widest cluster has diameter {format_number(details.diameter)}. Point {mover} has "
            f"the largest mean distance to the others, {figures[0]}, and starts the splinter group."
        )
    else:
        told = (
            f"point {mover} is on average {figures[0]} from the rest of the old party and only "
            f"{figures[1]} from the splinter group, so it moves."
        )
    if len(details.tied):
        told += f" Tied with it, but later: {names.members(details.tied)}."
    return told
