"""Statements and solutions, as plain text and as HTML, and the way that they write arithmetic."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, Self, TypeAlias

import pandas as pd

from clusterlib.core.wording import format_cell, format_number


class Heading(str):
    """The title of a part."""


Block: TypeAlias = str | list[str] | pd.DataFrame  # a paragraph, lines of arithmetic, or a table


class Page(str):
    """Plain text, which a notebook shows with real tables and then the step player, if any."""

    html: str
    _player: Callable[[], str]

    @classmethod
    def of(cls, blocks: Iterable[Block], player: Callable[[], str] = str) -> Self:
        blocks = [block for block in blocks if len(block)]
        page = cls("\n\n".join(map(_as_text, blocks)))
        page.html, page._player = "\n".join(map(_as_html, blocks)), player
        return page

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        # The classes keep MathJax away from a name such as $x$.
        opening = '<div class="tex2jax_ignore mathjax_ignore" style="margin-bottom: .8em">'
        return f"{opening}{self.html}</div>{self._player()}"


def _cells(table: pd.DataFrame) -> list[list[str]]:
    """The headings and the rows, without the columns that are empty."""
    columns = [[table.index.name or "", *table.index]]
    columns += [[name, *cells] for name, cells in table.items() if (cells != "").any()]
    return [[_cell(cell) for cell in row] for row in zip(*columns, strict=True)]


def _cell(cell: Any) -> str:
    return ("yes" if cell else "no") if pd.api.types.is_bool(cell) else format_cell(cell)


def _as_text(block: Block) -> str:
    if not isinstance(block, pd.DataFrame):
        return block if isinstance(block, str) else "\n".join(f"  {line}" for line in block)
    rows = _cells(block)
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    return "\n".join("".join(map(str.rjust, row, widths)) for row in rows)


def _as_html(block: Block) -> str:
    if isinstance(block, str):
        return _tagged("p", [block]) if not isinstance(block, Heading) else _title(block)
    if isinstance(block, list):
        return f"<ul>{_tagged('li', block)}</ul>"
    head, *rows = _cells(block)
    body = "".join(f"<tr>{_tagged('th', row[:1])}{_tagged('td', row[1:])}</tr>" for row in rows)
    return (
        '<div style="overflow-x: auto; margin-bottom: .8em">'
        '<table class="dataframe" style="white-space: nowrap">'
        f"<thead><tr>{_tagged('th', head)}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _title(text: str) -> str:
    return f'<p class="cl-heading">{_tagged("strong", [text])}</p>'


def _tagged(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def term(value: float) -> str:
    """A number inside a formula: in brackets if it is negative."""
    text = format_number(round(value, 12))
    return f"({text})" if text.startswith("-") else text


def added(values: Iterable[float]) -> str:
    """A sum written out.

    >>> added([1, -2.5])
    '1 + (-2.5)'
    """
    return " + ".join(map(term, values))


def averaged(values: Any) -> str:
    """A mean written out.

    >>> averaged([1, 2])
    '(1 + 2)/2'
    """
    return f"({added(values)})/{len(values)}" if len(values) > 1 else added(values)


def equals(formula: str, value: float) -> str:
    """A formula and its value; only the value, if the formula says no more."""
    result = format_number(round(value, 12))
    return result if formula.strip("()") == result else f"{formula} = {result}"
