"""Decide what each column of text holds, and convert it or say why that is unsafe."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from clusterlib.files import dates, numbers, units, words

FEWEST_WHOLE_NUMBERS = 5  # for each word; fewer may be categories, such as 1, 2 and "none"


@dataclass
class Conventions:
    """How a file writes numbers and dates, as far as the user or its other columns tell."""

    decimal: str | None
    day_first: bool | None
    comma_separated: bool = False
    is_workbook: bool = False
    decimals_shown: set[str] = field(default_factory=set)
    orders_shown: set[bool] = field(default_factory=set)

    def learn(self, columns: Collection["Column"]) -> None:
        """Note what the unambiguous columns show. A workbook's true numbers show nothing."""
        if not self.is_workbook:
            self.decimals_shown |= {only(column.decimals) for column in columns} - {None}
            self.orders_shown |= {only(column.orders) for column in columns} - {None}


def only(options: Collection[Any]) -> Any:
    return next(iter(options)) if len(options) == 1 else None


class Column:
    """A column of cells. The work is done on its distinct values, which are often few."""

    def __init__(self, cells: pd.Series, missing: Collection[str]) -> None:
        self.cells, self.missing = cells, missing
        self.codes, self.distinct = pd.factorize(cells.to_numpy())
        gaps = [*words.BLANKS, *words.GAPS, *missing]
        self.present = ~pd.Series(self.distinct, dtype=object).isin(gaps).to_numpy()
        self.values: list[str] = self.distinct[self.present].tolist()
        self.lines = "\n".join(self.values)
        self.decimals: set[str] = set()
        self.orders: set[bool] = set()
        self.exponent = ""
        self.kind = self.find_kind() if self.values else "text"

    def find_kind(self) -> str:
        if words.word_for_true(self.values):
            return "truth"
        if self.lines.count("\n") < len(self.values) and self.find_decimals():
            return "text" if self.holds_codes() else "number"
        if self.mostly([bool(dates.DATE.fullmatch(value)) for value in self.values], "a date"):
            self.orders = dates.possible_orders(self.lines)
            return "date"
        return "number" if self.strip_units() else "text"

    def find_decimals(self) -> set[str]:
        self.decimals = {mark for mark in ".," if numbers.all_well_formed(self.lines, mark)}
        return self.decimals

    def holds_codes(self) -> bool:
        code = numbers.CODE.search(self.lines)
        if code and re.search("[.,]", self.lines):
            if code[0].startswith("0"):
                self.refuse(code[0], "looks like a code, in a column of numbers")
            return False
        return bool(code)

    def strip_units(self) -> bool:
        """Whether the column holds numbers; if so, leave them bare in ``lines``."""
        if numbers.CODE.search(self.lines) and not units.FRACTION.search(self.lines):
            return False
        bare, endings = zip(*map(numbers.split_unit, self.values), strict=True)
        sure, doubtful = units.judge_endings(self.values, bare, endings)
        has_unit = np.array([ending in sure for ending in endings])
        patterns = [re.compile(numbers.well_formed(mark)) for mark in ".,"]
        fits = [has_unit & [bool(pattern.fullmatch(n)) for n in bare] for pattern in patterns]
        is_number = fits[0] | fits[1]
        self.refuse_inexact(is_number)
        if self.share(is_number) < 0.5:
            self.refuse_doubtful([ending in doubtful for ending in endings])
            self.refuse_outnumbered(is_number)
            return False
        unit = next(filter(None, compress(endings, is_number)), "")
        if unit:
            self.require_unit(unit, bare, endings)
        self.mostly(is_number, "a number")
        self.mostly(max(fits, key=self.share), "written like the other numbers")
        self.lines, self.exponent = "\n".join(bare), units.exponent(unit)
        return bool(self.find_decimals()) and (bool(unit) or not self.holds_codes())

    def refuse_inexact(self, is_number: np.ndarray) -> None:
        """Refuse cells such as <5, unless they are bands, such as <18, 18-64 and 65+."""
        is_inexact = np.zeros_like(is_number)
        others = compress(self.values, ~is_number)
        is_inexact[~is_number] = [bool(numbers.INEXACT.fullmatch(value)) for value in others]
        if not is_inexact.any() or self.share(is_inexact | is_number) < 0.5:
            return
        if not numbers.are_bands(self.lines, has_exact=bool(is_number.any())):
            value = self.values[is_inexact.argmax()]
            remedy = (
                f"Replace such cells with numbers, pass missing=[{value!r}] to leave them empty, "
                f"or pass text=[{self.cells.name!r}] if they are categories."
            )
            self.refuse(value, "is not one exact number", remedy)

    def refuse_doubtful(self, is_doubtful: list[bool]) -> None:
        if self.share(is_doubtful) >= 0.5:
            remedy = f"Move a unit to the header, or pass text=[{self.cells.name!r}] for codes."
            self.refuse(self.values[np.argmax(is_doubtful)], "may have a unit or be a code", remedy)

    def refuse_outnumbered(self, is_number: np.ndarray) -> None:
        """Refuse measurements beside a word that fills most cells, such as "not detected"."""
        has_fractions = units.FRACTION.search("\n".join(compress(self.values, is_number)))
        if is_number.sum() >= (1 if has_fractions else FEWEST_WHOLE_NUMBERS) * (~is_number).sum():
            self.refuse(self.values[is_number.argmin()], "is not a number, as other cells are")

    def require_unit(self, unit: str, bare: Sequence[str], endings: Sequence[str]) -> None:
        """Zero needs no unit, and a currency is often marked on the first row only."""
        alike = {other for other in set(endings) if units.spelling(other) == units.spelling(unit)}
        if units.LISTED.fullmatch(unit) and not units.exponent(unit):  # Others may multiply: 1.2M.
            alike.add("")
        for value, number, other in zip(self.values, bare, endings, strict=True):
            if number and other not in alike and (other or number != "0"):
                self.refuse(value, f"is not in {unit!r}, as other cells are")

    def share(self, fitting: Any) -> float:
        return np.average(fitting, weights=np.bincount(self.codes)[self.present])

    def mostly(self, fitting: Any, kind: str) -> bool:
        """Whether half the cells or more are of a kind, in which case all of them must be."""
        if self.share(fitting) < 0.5:
            return False
        if not all(fitting):
            self.refuse(self.values[np.argmin(fitting)], f"is not {kind}")
        return True

    def refuse(self, value: str, problem: str, remedy: str = "") -> NoReturn:
        name, line = self.cells.name, (self.cells == value).idxmax()
        remedy = remedy or (
            f"Correct the cell, pass missing=[{value!r}] if it means no value, "
            f"or pass text=[{name!r}] to keep the column as text."
        )
        raise ValueError(f"Line {line}, column {name!r}: {value!r} {problem}. {remedy}")

    def convert(self, conventions: Conventions) -> pd.Series:
        """The typed column."""
        if self.kind == "number":
            return self.spread(self.as_numbers(conventions))
        if self.kind == "date":
            return self.spread(self.as_dates(conventions))
        if self.kind == "truth":
            yes = words.word_for_true(self.values)
            truths = [value.lower() == yes for value in self.values]
            dtype = bool if self.present.all() else "boolean"
            return self.spread(pd.Series(truths, dtype=dtype))
        return pd.Series(words.as_words(self.distinct, self.missing).array.take(self.codes))

    def spread(self, values: Any) -> pd.Series:
        """One value for each row, from one for each of `values`."""
        positions = np.where(self.present, self.present.cumsum() - 1, -1)[self.codes]
        return pd.Series(pd.Series(values).array.take(positions, allow_fill=True))

    def as_numbers(self, conventions: Conventions) -> np.ndarray:
        decimal = conventions.decimal or only(self.decimals) or only(conventions.decimals_shown)
        if decimal is None and ("," in self.lines or not conventions.comma_separated):
            for value in self.values if re.search("[.,]", self.lines) else []:
                if re.search("[.,]", value):
                    remedy = "Pass decimal='.' or decimal=',' to name the decimal mark."
                    self.refuse(value, "may hold decimals or thousands", remedy)
        decimal = decimal or "."
        if decimal not in self.decimals:
            for value, bare in zip(self.values, self.lines.split("\n"), strict=True):
                if not numbers.all_well_formed(bare, decimal):
                    self.refuse(value, f"is not a number with decimal={decimal!r}")
        scaled = self.lines.replace("\n", self.exponent + "\n") + self.exponent
        return numbers.to_numbers(scaled, decimal)

    def as_dates(self, conventions: Conventions) -> pd.Series:
        choices = (conventions.day_first, only(self.orders), only(conventions.orders_shown))
        day_first = next((choice for choice in choices if choice is not None), None)
        if day_first is None:
            for value in filter(dates.DAY_AND_MONTH.match, self.values):
                remedy = "Pass day_first=True or day_first=False."
                self.refuse(value, "may be day/month or month/day", remedy)
        converted = dates.to_dates(self.lines, bool(day_first))
        if converted.isna().any():
            order = {None: "", True: " with the day first", False: " with the month first"}
            self.refuse(self.values[converted.isna().argmax()], f"is not a date{order[day_first]}")
        return converted
