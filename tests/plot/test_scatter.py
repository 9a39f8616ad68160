import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager
from scipy.spatial.distance import pdist

import clusterlib as cl
from clusterlib.plot.plane import Plane


def drawn(ax):
    return {c.get_label(): len(c.get_offsets()) for c in ax.collections}


def test_every_row_is_drawn_in_its_cluster():
    ax = cl.plot.clusters([[0, 0], [1, 1], [5, 5], [9, 0]], [0, 0, 2, -1])
    assert drawn(ax) == {"noise": 1, "cluster 0": 2, "cluster 2": 1}
    assert [text.get_text() for text in ax.texts] == ["0", "1", "2", "3"]


def test_a_mixed_table_with_gaps_and_text_labels():
    penguins = cl.datasets.load("penguins")
    ax = cl.plot.clusters(penguins.drop(columns="label"), penguins["label"])
    assert drawn(ax) == penguins["label"].value_counts().to_dict()
    assert ax.get_xlabel().startswith("component 1")


def test_centres_are_projected_as_the_rows_are():
    X, _ = cl.datasets.blobs(60, 5, 3)
    plane = Plane.of_table(X)
    np.testing.assert_allclose(plane.place(X[:4]), plane.xy[:4])


def test_a_distance_matrix_of_flat_points_is_drawn_true():
    X = np.random.default_rng(0).random((30, 2))
    np.testing.assert_allclose(pdist(Plane.of_table(cl.pairwise_distances(X)).xy), pdist(X))


@pytest.mark.parametrize("X", [[[1]], [[1, 2, 3]], [["a"], ["a"]], [[1, np.nan], [2, 3]]])
def test_degenerate_tables_draw(X):
    ax = cl.plot.clusters(X, np.zeros(len(X), int))
    ax.figure.canvas.draw()
    assert np.isfinite(ax.get_xlim()).all()


def test_names_are_not_read_as_formulas():
    X = pd.DataFrame({r"$\bad$": [0, 1], "y": [0, 1]}, ["$x^$", "<b>"])
    ax = cl.plot.clusters(X, ["_a", r"$\nope$"], title="$^$")
    ax.figure.canvas.draw()  # a broken formula would raise here
    assert len(ax.get_legend().get_texts()) == 2


def test_labels_in_another_row_order_are_refused():
    table = pd.DataFrame({"x": [0.0, 1.0]}, index=["a", "b"])
    with pytest.raises(ValueError, match="same rows in another order"):
        cl.plot.clusters(table, pd.Series([1, 0], index=["b", "a"]))


def test_labels_of_another_table_are_refused():
    with pytest.raises(ValueError, match="labels has 3 entries, but the table has 2 rows"):
        cl.plot.clusters([[0], [1]], [0, 0, 1])


@pytest.mark.filterwarnings("error:Glyph")
def test_chinese_names_are_drawn_where_a_font_is_installed():
    if not any(name.startswith("Noto Sans CJK") for name in font_manager.get_font_names()):
        pytest.skip("no Chinese font")
    table = pd.DataFrame({"收入": [0.0, 5.0], "年龄": [0.0, 4.0]}, index=["张三", "李四"])
    ax = cl.plot.clusters(table, ["甲", "乙"])
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.texts] == ["张三", "李四"]
