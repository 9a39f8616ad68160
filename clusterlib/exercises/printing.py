"""A worksheet with a different problem for each student, and a separate answer key."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from html import escape
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from clusterlib.core.parameters import check_integer
from clusterlib.core.progress import progress
from clusterlib.exercises.catalogue import generate
from clusterlib.exercises.dice import Dice
from clusterlib.exercises.exercise import Exercise
from clusterlib.exercises.page import Heading, Page

_MOST_STUDENTS = 1000


class Sheet(NamedTuple):
    """One student's problem of one kind."""

    variant: int
    student: str
    kind: str
    form: str | None
    seed: int
    exercise: Exercise


def worksheets(
    kinds: Any,
    students: Any,
    folder: str | PathLike[str],
    *,
    title: str = "Cluster analysis",
    seed: int = 0,
) -> pd.DataFrame:
    """Write worksheet.html and key.html, which print with each problem on a new page.

    Both are self-contained. The worksheet holds no answer and no seed. Files of these names are
    replaced, but only once both new ones are complete.

    Parameters
    ----------
    kinds : str, list or dict
        One of `KINDS`, or several. A dict such as ``{"agnes": "single", "pam": None}`` also fixes
        the `form`, so that all the students use the same rule.
    students : int or list of str
        The size of the class, up to 1,000, or the names.
    folder : str or path
        Where to write. It is made if need be.
    title : str
        The heading of every page.
    seed : int
        Decides all the problems. Whoever knows it can make the key.

    Returns
    -------
    DataFrame
        For each problem: its variant number, student, kind, form, seed and final answer.
        ``generate(kind, seed, form=form)`` makes the problem again.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     worksheets("kmeans", 3, folder).shape
    (3, 5)
    """
    forms, names = _forms(kinds), _names(students)
    dice = Dice(check_integer("seed", seed, at_least=0))
    paths = [Path(folder).expanduser() / name for name in ("worksheet.html", "key.html")]
    if paths[0].parent.is_file() or any(path.is_dir() for path in paths):
        raise ValueError(f"folder must be a folder that can take {paths[0]} and {paths[1].name}.")
    sheets = list(_deal(forms, names, dice))
    rows = [(*sheet[:-1], sheet.exercise.answer) for sheet in sheets]
    summary = pd.DataFrame(rows, columns=[*Sheet._fields[:-1], "answer"], dtype=object)
    summary = summary.astype({"variant": int, "seed": int}).set_index("variant")
    worksheet = _document(title, [_problem(title, sheet) for sheet in sheets])
    _write(dict(zip(paths, (worksheet, _key(f"{title}: key", summary, sheets)), strict=True)))
    return summary


def _forms(kinds: Any) -> dict[str, str | None]:
    listed = kinds if pd.api.types.is_list_like(kinds) else [kinds]
    forms = dict(kinds) if isinstance(kinds, Mapping) else dict.fromkeys(map(str, listed))
    if not forms or len(forms) < len(listed):
        raise ValueError(f"kinds must name one kind or more, each once, not {kinds!r}.")
    return forms


def _names(students: Any) -> list[str]:
    if isinstance(students, pd.DataFrame | set):
        raise ValueError("students must be a number, or one list or column of names.")
    is_list = pd.api.types.is_list_like(students)
    names = [str(name) for name in students] if is_list else []
    count = len(names) if is_list else check_integer("students", students)
    if not 1 <= count <= _MOST_STUDENTS:
        raise ValueError(f"students must number 1 to {_MOST_STUDENTS:,}, not {count:,}.")
    return names or [""] * count


def _deal(forms: dict[str, str | None], names: list[str], dice: Dice) -> Iterator[Sheet]:
    """Student by student, so that a name added at the end changes nobody else's problems."""
    dealt = set()
    for variant, student in enumerate(progress(names, "variants"), start=1):
        for kind, form in forms.items():
            while True:
                exercise = generate(kind, seed := dice.between(0, 10**9), form=form)
                if (problem := (kind, repr(exercise.data.to_numpy().tolist()))) not in dealt:
                    break
            dealt.add(problem)
            yield Sheet(variant, student, kind, form, seed, exercise)


def _problem(title: str, sheet: Sheet) -> str:
    name = escape(sheet.student) or "_" * 24
    space = f'<div class="working">Working</div><p class="answer">{sheet.exercise.final}:</p>'
    heading = _header(title, f"Variant {sheet.variant} · Name: <bdi>{name}</bdi>")
    return f'<section class="problem">{heading}{sheet.exercise.statement.html}{space}</section>'


def _key(title: str, summary: pd.DataFrame, sheets: list[Sheet]) -> str:
    answers = Page.of([summary.fillna("")]).html
    sections = [f'<section class="summary">{_header(title, "Final answers")}{answers}</section>']
    for sheet in sheets:
        who = f"Variant {sheet.variant} <bdi>{escape(sheet.student)}</bdi> · seed {sheet.seed}"
        exercise = sheet.exercise
        lines = [f"{name}: {answer}" for name, answer in exercise.answers.items()]
        steps = Page.of([Heading("The answer to each step"), lines])
        sections.append(
            f'<section class="solution">{_header(title, who)}<div class="pair">'
            f"<div>{Page.of(exercise._givens()).html}</div><div>{steps.html}</div></div>"
            f"{exercise.solution.html}</section>"
        )
    return _document(title, sections)


def _header(title: str, html: str) -> str:
    return f"<header><h1>{escape(str(title))}</h1><p>{html}</p></header>"


def _document(title: str, sections: list[str]) -> str:
    style = files("clusterlib.exercises").joinpath("printing.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<title>{escape(str(title))}</title><style>{style}</style></head>\n"
        f"<body>{''.join(sections)}</body></html>\n"
    )


def _write(pages: dict[Path, str]) -> None:
    folder = next(iter(pages)).parent
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as drafts:
        for path, html in pages.items():
            Path(drafts, path.name).write_text(html, encoding="utf-8")
            if path.exists():  # a key that was private stays private
                shutil.copymode(path, Path(drafts, path.name))
        for path in pages:
            Path(drafts, path.name).replace(path)
