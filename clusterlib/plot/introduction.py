"""The introduction's pictures: playing cards and dogs."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from clusterlib.plot.style import GREY, INK, axes_or_new, literal

_SUITS = {"spades": "♠", "hearts": "♥", "clubs": "♣", "diamonds": "♦"}
_INKS = {"red": "#C8102E", "black": INK, "brown": "#B5762F"}
_DOG_SIZES = {"small": 130, "medium": 330, "large": 640}


def cards(table: pd.DataFrame, labels: Any, *, title: str, ax: Axes | None = None) -> Axes:
    """The course's cards, dealt into one row for each cluster."""
    ax, groups = axes_or_new(ax), table.groupby(pd.factorize(pd.Series(labels))[0])
    for row, (_, hand) in enumerate(groups):
        for place, (rank, suit, colour) in enumerate(hand[["rank", "suit", "colour"]].to_numpy()):
            ax.add_patch(Rectangle((place - 0.43, row - 0.4), 0.86, 0.8, fc="white", ec=GREY))
            face = f"{rank}\n{_SUITS[suit]}"
            ax.text(place, row, face, color=_INKS[colour], ha="center", va="center", size=10)
    ax.set(xlim=(-0.6, 7.6), ylim=(3.5, -0.5), xticks=[], title=literal(title), frame_on=False)
    ax.set_yticks(range(len(groups)), [f"cluster {row}" for row in range(len(groups))])
    ax.tick_params(length=0)
    return ax


def dogs(table: pd.DataFrame, groups: Any, *, title: str, ax: Axes | None = None) -> Axes:
    """The course's dogs in one row for each group; a curly coat has a spiky outline."""
    ax, grouped = axes_or_new(ax), table.groupby(groups, observed=True)
    for row, (_, pack) in enumerate(grouped):
        for place, (name, dog) in enumerate(pack.iterrows()):
            shape: Any = (12, 1, 0) if dog["coat"] == "curly" else "o"
            size = _DOG_SIZES[dog["size"]] * (1.5 if dog["coat"] == "curly" else 1)
            ax.scatter(place, row, size, _INKS[dog["colour"]], marker=shape, linewidths=0)
            below: Any = {"xytext": (0, -22), "textcoords": "offset points"}
            ax.annotate(literal(name), (place, row), ha="center", va="center", size=9, **below)
    ax.set(xlim=(-0.6, 5.6), ylim=(len(grouped) - 0.4, -0.5), xticks=[], frame_on=False)
    ax.set_yticks(range(len(grouped)), [literal(name) for name, _ in grouped])
    ax.tick_params(length=0)
    ax.set_title(literal(title))
    return ax
