"""Colours, sizes and settings that every figure shares."""

import functools
import math
import os
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd
import sklearn
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.legend import Legend

from clusterlib.core.arrays import NOISE

# Colours from Okabe and Ito's and Tol's palettes for colour-blind readers. Seven markers against
# nine colours give 63 different pairs, and colour is never the only cue.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9"),
    *("#D55E00", "#332288", "#999933", "#882255"),
)
MARKERS = ("o", "s", "^", "D", "v", "P", "h")
INK, GREY, FAINT, ACCENT = "#222222", "#8a8a8a", "#d9d9d9", "#D55E00"

FIGURE_SIZE = (4.8, 3.6)  # inches; any wider, and labels grow too small on a phone
PANEL_SIZE = (3.3, 2.9)

_CJK_FONTS = (
    *("Noto Sans CJK SC", "Source Han Sans SC", "Microsoft YaHei", "PingFang SC", "SimHei"),
    *("Hiragino Sans GB", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "Noto Sans CJK JP"),
)
_BOOK_SETTINGS: Any = {
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.prop_cycle": mpl.rcsetup.cycler(color=list(COLOURS)),
    "legend.fontsize": 9,
    "legend.frameon": False,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}


class Panels(tuple[Axes, ...]):
    """The axes of one figure, row by row."""


def use_book_style() -> None:
    """Make a notebook's figures and tables look as they do in the book, with no progress bars."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    if shell:
        shell.run_line_magic("matplotlib", "inline")
        shell.run_line_magic("config", "InlineBackend.figure_formats = ['retina']")
        for drawn in (Axes, Panels):  # show the figure, without a line that names its axes
            shell.display_formatter.ipython_display_formatter.for_type(drawn, lambda _: None)
    mpl.rcParams.update(_BOOK_SETTINGS)
    _add_cjk_font()
    sklearn.set_config(display="text")
    os.environ["CLUSTERLIB_PROGRESS"] = "0"
    for option in ("max_columns", "max_colwidth", "width"):
        pd.set_option(f"display.{option}", None)
    pd.set_option("display.precision", 4)


def axes_or_new(ax: Axes | None, size: tuple[float, float] = FIGURE_SIZE) -> Axes:
    """The given axes, or those of a new figure."""
    _add_cjk_font()
    return plt.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def panels(count: int, columns: int = 2, size: tuple[float, float] = PANEL_SIZE) -> Panels:
    """A new figure with `count` axes of `size` inches each, to pass to other figures as `ax`."""
    _add_cjk_font()
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    figure = plt.figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return Panels(figure.add_subplot(rows, columns, place + 1) for place in range(count))


def colour_of(label: int) -> str:
    """A cluster's colour; noise is grey."""
    return GREY if label == NOISE else COLOURS[label % len(COLOURS)]


def marker_of(label: int) -> str:
    """A cluster's marker; noise is a cross."""
    return "x" if label == NOISE else MARKERS[label % len(MARKERS)]


def literal(text: Any) -> str:
    """The user's text, made safe from being read as a formula or as a hidden legend entry."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def legend_below(ax: Axes, columns: int = 4, **options: Any) -> Legend:
    """Put the legend under the axes, where it hides no point."""
    below = ax.transAxes + mpl.transforms.ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
    spacing: Any = {"columnspacing": 1.0, "handletextpad": 0.3, "borderaxespad": 0}
    place: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
    return ax.legend(ncols=columns, frameon=False, **(spacing | place | options))


@functools.cache
def _installed_cjk_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [font for font in _CJK_FONTS if font in installed][:1]


def _add_cjk_font() -> None:
    # Tick labels are made at drawing time, so the fallback font has to be a global setting.
    families = mpl.rcParams["font.family"]
    if missing := [font for font in _installed_cjk_fonts() if font not in families]:
        mpl.rcParams["font.family"] = [*families, *missing]
