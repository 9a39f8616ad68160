"""What every kind of exercise shares: its statement, its answers, its solution and its checker."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count, islice
from numbers import Integral
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd

from clusterlib import plot
from clusterlib.core.arrays import NOISE, Floats
from clusterlib.core.estimator import Clusterer
from clusterlib.exercises.answers import Groups, Names
from clusterlib.exercises.dice import Dice
from clusterlib.exercises.marking import Question, Step, Verdict, first_miss, key_of, reason
from clusterlib.exercises.naming import Naming
from clusterlib.exercises.page import Block, Heading, Page
from clusterlib.exercises.reading import as_text
from clusterlib.similarity.estimator import MetricClusterer

Rows: TypeAlias = tuple[int, ...]

_LONGEST_ANSWER = 5000
_WIDEST_TABLE = 15
_HOW_TO_WRITE = "Give numbers exactly, or right to two decimals. Keep four while you work."


class Exercise(ABC):
    """A problem to work by hand. `generate` and `homework` make one.

    Attributes
    ----------
    data : DataFrame
        The problem's table.
    model : estimator or None
        The fitted method that the solution is read from.
    """

    title: ClassVar[str]
    asks: dict[str, str]  # what is asked, in order, by the names that `Naming` reads
    final: str  # the name of the final answer
    forms: ClassVar[tuple[str, ...]] = ()
    most_rows: ClassVar[int] = 20
    is_upright: ClassVar[bool] = False  # whether the statement speaks of rows and columns
    model: Any = None

    def __init__(self, data: pd.DataFrame) -> None:
        self.data, self.names = data, tuple(map(str, data.index))

    @classmethod
    @abstractmethod
    def _draw(cls, dice: Dice, form: Any) -> "Exercise | None":
        """A random problem, or None if this attempt came out trivial or untidy."""

    @abstractmethod
    def _task(self) -> str:
        """What to do with the data."""

    @abstractmethod
    def _steps(self, state: Any, number: int) -> Iterator[Step]:
        """Every valid way to take a step, the library's own first. Step 1 has the state None."""

    @abstractmethod
    def _working(self) -> Iterator[Block]:
        """The arithmetic, written out from the fitted model."""

    @property
    def statement(self) -> Page:
        """The problem, as text that a notebook shows with its table."""
        asks = [f"{self._naming.spelt_out(name)}: {what}" for name, what in self.asks.items()]
        closing = f"Your final answer is the {self.final}. {_HOW_TO_WRITE}"
        return Page.of([*self._givens(), "Find:", asks, closing])

    @property
    def answers(self) -> dict[str, str]:
        """The answer to every question, by name, as a student might type it."""
        return {question.name: str(question.answer) for question in self._questions}

    @property
    def answer(self) -> str:
        """The final answer."""
        return self.answers[self.final]

    @property
    def solution(self) -> Page:
        """The arithmetic, the step table and the answer; in a notebook, the player as well."""
        blocks = list(self._working())
        if self.model is not None:
            blocks += [Heading("Step table"), self._step_table()]
        return Page.of([*blocks, Heading("Answer"), f"{self.final}: {self.answer}"], self._player)

    def check(self, answer: Any = None, /, **steps: Any) -> Verdict:
        """Mark the final answer, or any of the steps that the statement names.

        The verdict is true if all that was given is right. Otherwise it names the first wrong step
        and says why. Where the problem has ties, every way of breaking them is right.

        Parameters
        ----------
        answer : str, list, number or dict
            The final answer. Or several answers: a dict by name, or lines of ``name: answer``.
        **steps
            Answers by name, such as ``means_1="(1.5, 1), (3.5, 3)"``.

        Examples
        --------
        >>> import clusterlib as cl
        >>> exercise = cl.exercises.homework("kmeans", [0, 2, 10], init=["A", "B"])
        >>> exercise.check("{c}, {b, a}")
        Right.
        >>> exercise.check(clusters_1="A | B C", means_1="0, 5").wrong_step
        'means 1'
        """
        pairs = [*self._naming.pairs(answer), *steps.items()]
        named = {self._naming.key(name): (str(name), value) for name, value in pairs}
        given = self._in_steps({key: self._typed(key, value) for key, (_, value) in named.items()})
        if not given:
            raise ValueError(f"There is no answer to check. Give the {self.final}, or some steps.")
        if (miss := first_miss(self._steps, given)) is None:
            if key_of(self.final) in given:
                return Verdict("Right.", is_solved=True)
            return Verdict(f"Right so far. Still to find: the {self.final}.")
        if miss.question is None:
            name = next(name for key, (name, _) in named.items() if key in miss.unmatched)
            return Verdict(f"Wrong at {name}. The method has stopped before that step.", name)
        name = miss.question.name
        why = reason(miss.question, miss.fault, given[key_of(name)])
        return Verdict(f"Wrong at {name}. {why}", name)

    def __repr__(self) -> str:
        return str(self.statement)

    def _repr_html_(self) -> str:
        return self.statement._repr_html_()

    @property
    def _naming(self) -> Naming:
        return Naming(self.asks, self.final, self.names)

    @cached_property
    def _matrix(self) -> Floats:
        """The distances between the rows, for a method that takes a metric."""
        return self.model.space_.matrix()

    @cached_property
    def _questions(self) -> list[Question]:
        """The questions along the library's own branch."""
        taken = [next(self._steps(None, 1))]
        while taken[-1].state is not None:
            taken.append(next(self._steps(taken[-1].state, len(taken) + 1)))
        return [question for step in taken for question in step.questions]

    def _givens(self) -> list[Block]:
        tables = [self.data]
        if self.data.shape[1] <= 2 and len(self.data) > 4 and not self.is_upright:
            # A long, narrow table is laid on its side, to save the page.
            rows = np.array_split(range(len(self.data)), math.ceil(len(self.data) / _WIDEST_TABLE))
            tables = [self.data.iloc[part].astype(object).T for part in rows]
        return [Heading(self.title), self._task() + _measured_by(self.model), *tables]

    def _distances_unless_given(self) -> Iterator[Block]:
        if not self.model.space_.is_precomputed:
            yield from (Heading("Distances"), pd.DataFrame(self._matrix, self.names, self.names))

    def _has_ties(self) -> bool:
        state = None
        for number in count(1):
            first, *others = islice(self._steps(state, number), 2)
            if others or (state := first.state) is None:
                break
        return bool(others)

    def _step_table(self) -> pd.DataFrame:
        if isinstance(self.model, Clusterer):
            return self.model.step_table(range(1, max(self.model.chosen_steps(), default=0) + 1))
        return self.model.step_table()

    def _player(self) -> str:
        return plot.steps(self.model).html if isinstance(self.model, Clusterer) else ""

    def _typed(self, key: str, value: Any) -> str:
        if key.startswith("clusters") and _are_labels(value, len(self.names)):
            value = [self._called(rows) for rows in members_of(value)]
        if len(text := as_text(value)) > _LONGEST_ANSWER:
            raise ValueError(f"An answer may have {_LONGEST_ANSWER:,} characters at most.")
        return text

    def _in_steps(self, given: dict[str, str]) -> dict[str, str]:
        """The given answers, and any others that they imply."""
        return given

    def _called(self, rows: Iterable[Any]) -> list[str]:
        return [self.names[row] for row in rows]

    def _listed(self, rows: Iterable[Any]) -> str:
        return f"{{{', '.join(self._called(rows))}}}"

    def _points(self, rows: Iterable[Any]) -> Names:
        return Names(self._called(sorted(rows)), self.names)

    def _groups(self, groups: Iterable[Iterable[Any]], may_omit_singles: bool = False) -> Groups:
        return Groups([self._called(sorted(rows)) for rows in groups], self.names, may_omit_singles)

    def _clusters(self, labels: Any) -> Groups:
        return self._groups(members_of(labels))


def members_of(labels: Any) -> list[Rows]:
    """The rows of each cluster, in the order of the labels and without noise."""
    members: dict[int, list[int]] = {}
    for row, label in enumerate(np.asarray(labels).tolist()):
        members.setdefault(label, []).append(row)
    return [tuple(members[label]) for label in sorted(members) if label != NOISE]


def _measured_by(model: Any) -> str:
    """How a method that takes a metric measures distance, as a sentence."""
    if not isinstance(model, MetricClusterer):
        return ""
    if model.space_.is_precomputed:
        return " The table gives the dissimilarities."
    return f" Use the {model.space_.name.capitalize()} distance."


def _are_labels(values: Any, count: int) -> bool:
    """Whether these are labels, as in `labels_`. A list of row names would have no repeats."""
    is_flat = isinstance(values, list | np.ndarray) and all(isinstance(v, Integral) for v in values)
    return is_flat and len(set(values)) < len(values) == count
