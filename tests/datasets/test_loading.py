import pandas as pd
import pytest

from clusterlib import datasets
from clusterlib.datasets.tables import FOLDER


def test_the_catalogue_lists_every_stored_file():
    files = [*FOLDER.glob("real/*.csv"), *FOLDER.glob("course/data/*.csv")]
    assert sorted(datasets.catalogue().index) == sorted(path.stem for path in files)


@pytest.mark.parametrize("name", datasets.names())
def test_every_set_has_unique_row_names_and_a_licence(name):
    assert datasets.load(name).index.is_unique
    assert "Licence: " in datasets.credit(name)


def test_columns_have_their_kinds():
    assert (datasets.load("customers_binary").dtypes == "bool").all()
    assert datasets.load("patients").loc["Jim"].tolist() == ["M", True, True] + [False] * 4
    assert datasets.load("customers_banded")["age"].cat.codes.tolist() == [2, 0, 0, 1, 1, 0, 1]
    assert datasets.load("dogs")["size"].max() == "large"
    assert pd.api.types.is_string_dtype(datasets.load("customers_nominal")["education"])
    assert datasets.load("cdnow_orders")["date"].max() == pd.Timestamp("1998-06-30")
    assert list(datasets.load("baskets").columns) == ["basket", "item"]


def test_only_empty_cells_are_missing():
    mushroom = datasets.load("mushroom")
    assert mushroom.shape == (8124, 23)
    assert mushroom.isna().to_numpy().sum() == 2480


@pytest.mark.parametrize("function", [datasets.load, datasets.credit])
def test_an_unknown_name_lists_the_known_ones(function):
    with pytest.raises(ValueError, match="penguins.*not 'iris'"):
        function("iris")
