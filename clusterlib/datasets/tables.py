"""The stored data sets, each read with the column kinds that it is meant to have."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from clusterlib.core.parameters import check_choice

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Entry:
    """What a data set is about, and how to read its file."""

    description: str
    named_rows: bool = True
    dtypes: dict[str, Any] = field(default_factory=dict)
    dates: tuple[str, ...] = ()


def _ordered(*levels: str) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(list(levels), ordered=True)


def _binary(columns: str) -> dict[str, Any]:
    return dict.fromkeys(columns.split(), bool)


COURSE = {
    "baskets": Entry("Two shopping baskets, as (basket, item) pairs", named_rows=False),
    "cards": Entry("Sixteen playing cards"),
    "customers_banded": Entry(
        "Seven customers, in ordered bands",
        dtypes={
            "age": _ordered("young", "middle-aged", "old"),
            "income": _ordered("low", "medium", "high"),
            "monthly_spend": _ordered("low", "medium", "high"),
        },
    ),
    "customers_binary": Entry(
        "Seven customers, two-state attributes",
        dtypes=_binary(
            "gender married e71_phone battery dissatisfied complained returned cancelled"
        ),
    ),
    "customers_intro": Entry("Seven customers, for a first clustering"),
    "customers_mixed": Entry("Seven customers, numbers and categories"),
    "customers_nominal": Entry("Seven customers, categories"),
    "customers_nominal_zh": Entry("The same categories, in Chinese"),
    "customers_numeric": Entry("Seven customers, numbers in unlike units"),
    "dbscan_points": Entry("Twelve points for DBSCAN"),
    "dogs": Entry(
        "Twelve dogs; label: dangerous or safe",
        dtypes={"size": _ordered("small", "medium", "large")},
    ),
    "hierarchy_points": Entry("Eight points for AGNES and DIANA"),
    "kmeans_exercise": Entry("Eight points for the k-means exercise"),
    "kmeans_points": Entry("Eight points for k-means"),
    "pam_distances": Entry("Distances between five objects, for PAM"),
    "patients": Entry(
        "Three patients' symptoms and tests",
        dtypes=_binary("fever cough test_1 test_2 test_3 test_4"),
    ),
}
REAL = {
    "cdnow_orders": Entry("Orders at an online music shop", named_rows=False, dates=("date",)),
    "credit_applicants": Entry("Loan applicants; label: credit status", named_rows=False),
    "house_votes_84": Entry("Votes in the 1984 US House; label: party", named_rows=False),
    "karate_edges": Entry("Ties between members of a karate club", named_rows=False),
    "karate_members": Entry("Its members; label: club after the split"),
    "mushroom": Entry("Mushrooms; label: edible or poisonous", named_rows=False),
    "old_faithful": Entry("A geyser's eruptions and waits, in minutes", named_rows=False),
    "penguins": Entry("Penguins' measurements; label: species", named_rows=False),
}
ENTRIES = COURSE | REAL


def names() -> list[str]:
    """Return the names that `load` takes."""
    return list(ENTRIES)


def load(name: str) -> pd.DataFrame:
    """Return one of the course's tables, or a real data set.

    A known class is in the column ``label``: drop it before clustering.

    Parameters
    ----------
    name : str
        One of `names`; `catalogue` describes them.

    Examples
    --------
    >>> import clusterlib as cl
    >>> cl.datasets.load("kmeans_points").loc[5].tolist()
    [4, 3]
    """
    check_choice("name", name, ENTRIES)
    entry = ENTRIES[name]
    return pd.read_csv(
        FOLDER / ("real" if name in REAL else "course/data") / f"{name}.csv",
        index_col=0 if entry.named_rows else None,
        dtype=entry.dtypes,
        parse_dates=list(entry.dates),
    )


def catalogue() -> pd.DataFrame:
    """Return the origin, size and subject of every data set.

    Examples
    --------
    >>> import clusterlib as cl
    >>> int(cl.datasets.catalogue().loc["penguins", "rows"])
    344
    """
    rows = [
        (name, "real" if name in REAL else "course", *load(name).shape, entry.description)
        for name, entry in ENTRIES.items()
    ]
    columns = ["name", "origin", "rows", "columns", "description"]
    return pd.DataFrame(rows, columns=columns).set_index("name")


def credit(name: str) -> str:
    """Return who made a data set, where it was taken from, and its licence.

    Examples
    --------
    >>> import clusterlib as cl
    >>> cl.datasets.credit("penguins")[:34]
    'Gorman, Williams and Fraser (2014)'
    """
    check_choice("name", name, ENTRIES)
    wanted = name if name in REAL else "The course's tables"
    notice = (FOLDER / "NOTICE.md").read_text(encoding="utf-8")
    sections = (section.split("\n", 1) for section in notice.split("\n## "))
    text = next(text for heading, text in sections if wanted in heading.split(", "))
    return " ".join(text.split())
