"""The types of answer. Each writes itself, and finds the fault in what a student typed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from clusterlib.core.wording import format_number
from clusterlib.exercises.reading import (
    Unreadable,
    has_labels,
    read_groups,
    read_names,
    read_numbers,
)

_TOLERANCE = 0.005  # right to two decimals
_SHARE_IF_SMALL = 0.05  # right to two digits, where two decimals would say nothing
_MISCOUNT = 10_000  # the size of this fault: more than any list has wrong entries


class Fault(NamedTuple):
    """Where an answer goes wrong, in words that do not give the right one away."""

    size: int  # tells which of several valid answers the student was nearest to
    sentence: str


class Answer(Protocol):
    """A right answer. `str` writes it as a student might."""

    def fault(self, typed: str) -> Fault | None:
        """What is wrong with the typed answer, if anything."""


@dataclass(frozen=True)
class Numbers:
    """One number, a list of them, or a list of points; `labels` name the list's entries."""

    values: Any
    labels: Sequence[str] = ()
    any_order: bool = False
    hides_labels: bool = False  # from a student who has not used them: they answer an earlier step

    def __str__(self) -> str:
        entries = [", ".join(map(format_number, row)) for row in self._rows()]
        entries = [f"({entry})" if ", " in entry else entry for entry in entries]
        if self.labels:
            entries = [f"{a}: {b}" for a, b in zip(self.labels, entries, strict=True)]
        return ", ".join(entries)

    def fault(self, typed: str) -> Fault | None:
        rows, numbers = self._rows(), read_numbers(typed, tuple(self.labels))
        if len(numbers) != rows.size:
            # How many entries there are may be part of the answer.
            sentence = f"It should have {'more' if len(numbers) < rows.size else 'fewer'} numbers."
            return Fault(_MISCOUNT, f"{sentence} It has {len(numbers)}.")
        errors = self._errors(np.reshape(numbers, rows.shape), rows)
        if not len(wrong := np.flatnonzero(~(errors <= 1))):
            return None
        subject = f"Entry {wrong[0] + 1}" if len(rows) > 1 else "The value"
        if self.labels and (not self.hides_labels or has_labels(typed, self.labels)):
            subject = f"The value for {self.labels[wrong[0]]}"
        verdict = "is close: keep more decimals" if errors[wrong[0]] < 8 else "is not right"
        return Fault(rows[wrong].size, f"{subject} {verdict}.")

    def _rows(self) -> np.ndarray:
        values = np.atleast_1d(np.asarray(self.values, dtype=float))
        return np.where(np.abs(values) < 1e-13, 0.0, values).reshape(len(values), -1)

    def _errors(self, typed: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """How far each typed entry is out, in tolerances."""
        largest = np.abs(rows[np.isfinite(rows)]).max(initial=0.0) or 1.0
        tolerance = min(_TOLERANCE, _SHARE_IF_SMALL * largest) * (1 + 1e-6)
        with np.errstate(invalid="ignore"):
            gaps = np.where(typed[:, None] == rows, 0.0, np.abs(typed[:, None] - rows))
        errors = gaps.max(axis=2) / tolerance  # [typed entry, right entry]
        if not self.any_order:
            return errors.diagonal()
        for entry, error in enumerate(errors):
            if error.min() <= 1:
                errors[entry + 1 :, error.argmin()] = np.inf  # each may be claimed once
        return errors.min(axis=1)


class Layouts:
    """Numbers that may be typed in several orders, such as a table's by row or by column."""

    def __init__(self, *layouts: Numbers) -> None:
        self._layouts = layouts

    def __str__(self) -> str:
        return str(self._layouts[0])

    def fault(self, typed: str) -> Fault | None:
        meant = [layout for layout in self._layouts if has_labels(typed, layout.labels)]
        return _least([layout.fault(typed) for layout in meant or self._layouts])


@dataclass(frozen=True)
class Names:
    """Some of the `known` names, in any order."""

    members: Sequence[str]
    known: tuple[str, ...]

    def __str__(self) -> str:
        return _listed(self.members, self.known) or "none"

    def fault(self, typed: str) -> Fault | None:
        differing = set(read_names(typed, self.known)) ^ set(self.members)
        first = min(differing, key=self.known.index, default=None)
        return Fault(len(differing), f"Look again at {first}.") if differing else None


class Choice(Names):
    """The name that comes next. To point at it would give it away."""

    def fault(self, typed: str) -> Fault | None:
        chosen = read_names(typed, self.known)
        if set(chosen) == set(self.members):
            return None
        return Fault(1, f"It is not {_listed(chosen, self.known) or 'empty'}.")


class Order(Names):
    """Names in one order."""

    def fault(self, typed: str) -> Fault | None:
        if sorted(order := read_names(typed, self.known)) != sorted(self.members):
            raise Unreadable("Give every point once.")
        return None if order == list(self.members) else Fault(1, "The order is not right.")


@dataclass(frozen=True)
class Groups:
    """Groups of the `known` names. The order of the groups, and within them, does not matter."""

    groups: Sequence[Sequence[str]]
    known: tuple[str, ...]
    may_omit_singles: bool = False

    def __str__(self) -> str:
        return " | ".join(_listed(group, self.known) for group in self.groups) or "none"

    def fault(self, typed: str) -> Fault | None:
        return _least([self._compare(groups) for groups in read_groups(typed, self.known)])

    def _compare(self, typed: list[set[str]]) -> Fault | None:
        if self.may_omit_singles:
            typed = [*typed, *({name} for name in set(self.known).difference(*typed))]
        if set(map(frozenset, typed)) == set(map(frozenset, self.groups)):
            return None
        ours, theirs = self._companions(self.groups), self._companions(typed)
        differences = {name: len(ours[name] ^ theirs[name]) for name in self.known}
        worst = max(self.known, key=differences.__getitem__)
        if not (total := sum(differences.values())):
            return Fault(0, "The groups are not divided as asked.")
        aside = "" if theirs[worst] else ", which is in none of your groups"
        return Fault(total, f"Look again at {worst}{aside}.")

    def _companions(self, groups: Iterable[Iterable[str]]) -> dict[str, set[str]]:
        companions: dict[str, set[str]] = {name: set() for name in self.known}
        for group in groups:
            for name in group:
                companions[name].update(group)
        return companions


@dataclass(frozen=True)
class Modes:
    """Rows of categories, with one word for each column. The rows may come in any order."""

    rows: Sequence[Sequence[str]]
    known: tuple[str, ...]
    columns: Sequence[str]

    def __str__(self) -> str:
        return ", ".join(f"({', '.join(row)})" for row in self.rows)

    def fault(self, typed: str) -> Fault | None:
        words, width = read_names(typed, self.known), len(self.columns)
        if len(words) != width * len(self.rows):
            raise Unreadable(f"Give {len(self.rows)} modes, each with a value for every column.")
        unclaimed, faults = list(self.rows), []
        for start in range(0, len(words), width):
            differs = np.array(unclaimed) != words[start : start + width]
            unclaimed.pop(nearest := int(differs.sum(axis=1).argmin()))
            faults += [
                f"Look again at {self.columns[column]} in your mode {start // width + 1}."
                for column in np.flatnonzero(differs[nearest]).tolist()
            ]
        return Fault(len(faults), faults[0]) if faults else None


def _least(faults: list[Fault | None]) -> Fault | None:
    """The fault of the kindest way to read an answer."""
    return min(faults, key=lambda fault: fault.size if fault else -1)


def _listed(members: Iterable[str], known: tuple[str, ...]) -> str:
    return (", " if " " in "".join(known) else " ").join(members)
