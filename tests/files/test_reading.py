from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clusterlib.files import plain, reading
from clusterlib.files.reading import read_table

PEOPLE = {"name": ["Ann", "Bo", "Cy"], "age": [31, 45, 28], "spend": [1234.5, 80.25, 7.0]}
HEADER, ROWS = "name,age,spend\n", "Ann,31,1234.5\nBo,45,80.25\nCy,28,7\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


@pytest.fixture
def column(read):
    """Read cells as the column x of a semicolon file, from line 2 on."""

    def column(*cells, **options):
        return read("name;x\n" + "".join(f"row;{cell}\n" for cell in cells), **options)["x"]

    return column


@pytest.mark.parametrize(
    "content",
    [
        HEADER + ROWS,
        "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
        (HEADER + ROWS).replace("\n", "\r"),
        (HEADER + ROWS).replace(",", "\t"),
        (HEADER + ROWS).replace(",", " | "),
        (HEADER + ROWS).replace("\n", ",,\n"),
        "sep=;\nname;age;spend\nAnn;31;1.234,5\nBo;45;80,25\nCy;28;7",
        "Sales, 2024\nNorth, south\nname;age;spend\nAnn;31;1 234,5\nBo;45;80,25\nCy;28;7,0",
        'name, age ,spend\n Ann ,31, "$1,234.50"\n\n,,\nBo,45,$80.25\nCy,28,$7',
        "Customers,,\n\n" + HEADER + ROWS,
        "Exported,2024-01-05\nBy,Sales\n" + HEADER + ROWS,
        HEADER + ROWS + ",,1321.75\n",
        HEADER + ",years,(EUR)\n" + ROWS,
        "```csv\n" + HEADER + ROWS + "```\n",
        HEADER + ROWS + "Total,,1321.75\n",
        HEADER + ROWS + "\n合计,104,1321.75\n\nMade by the sales desk\nin May\n",
        HEADER + ROWS + "Source: a survey, 2024\n",
        HEADER + ROWS.replace("Cy", "Subtotal,,1314.75\nCy") + "Subtotal,,7\nTotal,,1321.75",
        HEADER + ROWS.replace("Cy", HEADER + "Cy"),
    ],
)
def test_layouts_give_the_same_table(read, content):
    pd.testing.assert_frame_equal(read(content), pd.DataFrame(PEOPLE))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "5,6"], [1.234, 5.6]),
        (["1,234", "5.6"], [1234, 5.6]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["0,234", "1,234"], [0.234, 1.234]),
        (["1'234.5", "12,34,567.5"], [1234.5, 1234567.5]),
        (["1\u202f234,5 €", "-3 €"], [1234.5, -3]),
        (["($5.50)", "-$2", "3-", "−4", "+1"], [-5.5, -2, -3, -4, 1]),
        (["12.5%", "7 %", "0"], [0.125, 0.07, 0]),
        (["1.5万", "2万"], [15000, 20000]),
        (["70 kg", "82.5 kg"], [70, 82.5]),
        (["5.2 mmol/L", "7 mmol/L", "NA"], [5.2, 7, np.nan]),
        (["120 mmHg", "135 mmHg"], [120, 135]),
        (["23℃", "-4℃"], [23, -4]),
        (["500ml", "750ml"], [500, 750]),
        (["170厘米", "165厘米"], [170, 165]),
        (["22,5 kg/m2", "30 kg/m2"], [22.5, 30]),
        (["800 sq ft", "950 sq ft"], [800, 950]),
        (["1 star", "3 stars", "5 Stars"], [1, 3, 5]),
        (["6.5 L/100km", "7 L/100km"], [6.5, 7]),
        (["3.5A", "4A"], [3.5, 4]),
        (["5 IU", "10 IU"], [5, 10]),
        (["$5/h", "$7/h"], [5, 7]),
        (["Rs 500", "Rs. 1,200.50"], [500, 1200.5]),
        (["１２", "3"], [12, 3]),
        (["1e-3", ".5", "inf"], [0.001, 0.5, np.inf]),
        (["1", "NA", "", "-", "n/a"], [1, *[np.nan] * 4]),
    ],
)
def test_numbers(column, cells, expected):
    np.testing.assert_array_equal(column(*cells), expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "120"],
        ["007", "120", "A12"],
        ["110101199003071234", "110101199003071235"],
        ["11010119900307123X", "110101199003071235", "110101199003071236"],
        ["+4915112345678", "+4915112345679"],
        ["NA", "DE", "None", "null"],
        ["NO", "NO"],
        ["yes", "no", "maybe"],
        ["1.2.10", "1.3.11"],
        ["10.0.0.1", "10.0.0.2"],
        ["18-25", "26-35", "65"],
        ["<18", "18-64", "65+"],
        ["<=50K", ">50K"],
        ["3A", "12b"],
        ["120/80", "130/80"],
        ["1/3", "2/3"],
        ["3A", "4A", "5A"],
        ["12b", "14b", "7"],
        ["SW1A 1AA", "EC1A 1BB"],
        ["1234 AB", "1011 AB", "5678 CD"],
        ["M", "2XL", "3XL"],
        ["42L", "44L", "42R"],
        ["7.5 UK", "8 UK"],
        ["4th", "5th"],
        ["3班", "4班"],
        ["12 Main St", "14 Main St"],
        ["1.jpg", "2.jpg"],
        ["1.6 TDI", "2.0 TSI"],
        ["none", "none", "none", "1", "2"],
    ],
)
def test_codes_and_words_stay_as_written(column, cells):
    assert column(*cells).tolist() == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-02-13"],
        ["2024/2/1", "2024/2/13"],
        ["01/02/2024", "13/02/2024"],
        ["2/1/24", "2/13/24"],
        ["1.2.2024", "13.2.2024"],
        ["1 Feb 2024", "February 13, 2024"],
        ["2024年2月1日", "2024年2月13日"],
        ["2/1/2024 12:00 AM", "2/13/2024 0:00"],
        ["2024/2/1 0:00", "2024-02-13T00:00:00"],
    ],
)
def test_dates(column, cells):
    assert column(*cells).tolist() == [datetime(2024, 2, 1), datetime(2024, 2, 13)]


def test_offsets_give_one_instant(column):
    assert column("2024-02-01T12:00+01:00", "2024-02-01T11:00Z").nunique() == 1


def test_yes_and_no(column):
    assert column("Yes", "no").dtype == bool
    assert column("是", "否", "").tolist() == [True, False, pd.NA]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "abc"], r"Line 4, column 'x': 'abc' is not a number.*missing=.*text=\['x'\]"),
        (["1", "None", "2"], "Line 3.*'None'"),
        (["1.5", "2.5", "3,5"], "Line 4.*'3,5'"),
        (["1.5", "2.5", "3..5"], "Line 4.*'3..5'"),
        (["1.5", "2.5", "007"], "Line 4.*code"),
        (["$1", "€2"], "Line 3.*'€2'"),
        (["5%", "0.3"], "Line 3.*'0.3'"),
        (["5 kg", "300 g"], "Line 3.*'300 g'"),
        (["500ml", "2L"], "Line 3.*'2L' is not in 'ml'"),
        (["30 mph", "45 mph", "50 km/h"], "Line 4.*'50 km/h' is not in 'mph'"),
        (["1.2M", "3.4M", "800000"], "Line 4.*'800000' is not in 'M'"),
        (["5 mol", "6 mol", "lost"], "Line 4.*'lost' is not a number"),
        (["7.2", "<5", "<5", "<5"], r"Line 3.*'<5' is not one exact.*missing=\['<5'\].*text="),
        (["<0.1 mg/L", "<0.5 mg/L"], "Line 2.*not one exact"),
        (["5'11", "6'0"], "Line 2"),
        (["1h 30min", "2h 5min"], "Line 2.*not one exact"),
        (["ND", "ND", "ND", "0.5", "0.7"], r"Line 2.*'ND'.*missing=\['ND'\]"),
        ([f"{n}A" for n in range(1, 12)], "Line 2.*'1A' may have a unit or be a code.*text="),
        (["12", "1,234"], "Line 3.*decimal="),
        (["1.234"], "Line 2.*decimal="),
        (["01/02/2024"], "Line 2.*day_first="),
        (["13/02/2024", "02/13/2024"], "Line 3.*not a date"),
        (["13/02/2024 1:00 PM", "02/13/2024 1:00 PM"], "Line 3.*not a date"),
        (["2024-02-01", "2024-02-30"], "Line 3.*not a date"),
        (["2024-02-01", "2024-02-02", "soon"], "Line 4.*not a date"),
    ],
)
def test_stray_and_ambiguous_cells_are_named(column, cells, message):
    with pytest.raises(ValueError, match=message):
        column(*cells)


def test_long_columns(column):
    with pytest.raises(ValueError, match="Line 3002.*'oops'"):
        column(*range(3000), "oops")
    names = [f"C{number}" for number in range(3000)]
    assert column(*names, "12").tolist() == [*names, "12"]


def test_a_long_column_that_is_mostly_below_a_limit(column):
    with pytest.raises(ValueError, match="'<5' is not one exact"):
        column(*["<5"] * 9000, *np.arange(5, 500, 0.25))


def outcome(read, content, **options):
    try:
        table = read(content, **options)
    except ValueError as error:
        return str(error)
    return table.dtypes.to_dict(), table.to_csv()


@pytest.mark.parametrize(
    "last",
    [
        *("5;1.5;a", "5;;a", ";;", "NA;1.5;a", "5.0;1.5;a", "1.000;1.5;a", "5;1,5;a", "x;1.5;a"),
        *("007;1.5;a", '5;"007";a', "5;1.5;007", "+4915112345678;1.5;a", "5;Infinity;a"),
        *("1234567890123456789;1.5;a", "-999;-999;a", "n;x;word", "5;1.5;a;b", "Total;7;"),
        *("Total;31375;", ";31375;", "\nSource: a survey", '5;1.5;"a\nb"\n5;y;a'),
    ],
)
@pytest.mark.parametrize("options", [{}, {"missing": [-999], "text": ["n"]}, {"index": "n"}])
def test_a_long_file_reads_as_if_every_cell_were_examined(read, monkeypatch, last, options):
    content = "Title\n\nn;x;word\n" + "".join(f"{n};{n + 1}.0;a\n" for n in range(250)) + last
    quick = outcome(read, content, **options)
    monkeypatch.setattr(reading, "convertible", lambda *_: [])
    assert quick == outcome(read, content, **options)


def test_plain_columns_are_left_to_pandas_and_are_evidence(read, monkeypatch):
    verdicts, is_plain = [], plain.is_plain
    monkeypatch.setattr(plain, "is_plain", lambda *a: verdicts.append(is_plain(*a)) or verdicts[-1])
    table = read("n;x;y;code\n" + "7;0,25;1.234;007\n" * 300)
    assert verdicts == [True, True]
    assert table.iloc[-1].tolist() == [7, 0.25, 1234, "007"]


def test_the_named_remedies_work(column):
    assert column("<5", "<5", "7.5", missing=["<5"]).sum() == 7.5
    assert column("1.5", "-999.0", missing=[-999]).isna().tolist() == [False, True]
    assert column("1", "2", "abc", missing=["abc"]).sum() == 3
    assert column("1", "-999", missing=[-999]).isna().tolist() == [False, True]
    assert column("1", "2", "abc", text=["x"]).tolist() == ["1", "2", "abc"]
    assert [column("1,234", decimal=mark)[0] for mark in ".,"] == [1234, 1.234]
    assert [column("01/02/2024", day_first=first)[0].month for first in (True, False)] == [2, 1]
    with pytest.raises(ValueError, match="'1.5' is not a number with decimal=','"):
        column("1.5", decimal=",")


def test_other_columns_are_evidence(read):
    row = read("a;b;c;d\n1.234;0,5;01/02/2024;02/20/2024").iloc[0]
    assert (row["a"], row["c"]) == (1234, datetime(2024, 1, 2))
    assert read("a,b\n1.234,5")["a"][0] == 1.234


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        (HEADER, "no rows"),
        (ROWS, "header_line=0"),
        ("a,a\n1,2", "two columns 'a'"),
        ("a,,c\nx,y,z\nu,v,w", "Line 2 has 'y'"),
        (HEADER + ROWS + "Di,50,1,200", "Line 5 has '200'"),
        (HEADER + ROWS * 100 + "Di,50,1,200,300", "line 302"),
        (HEADER + ROWS + '"Di,50,1', "quotation mark"),
        (HEADER + ROWS + "Total,5,9", "last_line=4.*last_line=5"),
        (HEADER + '"A\nB",1,2\n\nC,2,3\nD,x,4', "Line 6, column 'age'"),
        ("城市,人数\n北京,1".encode("gb18030"), "gb18030.*cp1252"),
        ((HEADER + ROWS).encode("utf-16-le"), "utf-16"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_faulty_files_are_explained(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_rows_that_only_look_like_totals_or_notes_are_kept(read):
    assert len(read("firm,staff\nShell,90\nTotal,100\nBP,70")) == 3
    assert len(read(HEADER + ROWS + "Total,5,9", last_line=5)) == 4
    assert len(read(HEADER + ROWS + "Di,,")) == 4
    assert len(read(HEADER + ROWS + ",50,9")) == 4
    assert len(read("a,b\n1,2\n\n3,")) == 2


def test_a_separator_that_pandas_cannot_use_is_named(read):
    with pytest.raises(ValueError, match="split at '，'. Replace"):
        read("a，b\n1，2", separator="，")


def test_headers(read):
    assert read("城市,人数\n北京,1".encode("gb18030"), encoding="gb18030")["城市"][0] == "北京"
    assert list(read("land,2023,2024\nA,1,5")) == ["land", "2023", "2024"]
    assert read(ROWS, header_line=0)["column 2"].tolist() == PEOPLE["age"]
    assert list(read("x,y\nland,2023\nA,1", header_line=2)) == ["land", "2023"]
    assert list(read("name,tags\nAnn,a;b\nBo,c;d")) == ["name", "tags"]


def test_index(read):
    assert read(HEADER + ROWS, index="name").loc["Bo", "age"] == 45
    assert read("id,x\n1,5\n2,6\n2a,7", index="id").index.tolist() == ["1", "2", "2a"]
    assert read(",x\n4,5\n7,6").index.tolist() == [4, 7]
    with pytest.raises(ValueError, match="no column 'id'.*'name'"):
        read(HEADER + ROWS, index="id")


def workbook_of(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def test_excel_with_merged_cells_padded_codes_and_a_total(tmp_path):
    day = datetime(2024, 2, 1)
    workbook = workbook_of(
        ["Sales"],
        ["region", "code", "rate", "day", "typed"],
        ["North", 7, 1.234, day, "1,5"],
        [None, 120, 2.345, day, "2,5"],
        ["Total", None, 3.579],
    )
    workbook.active.merge_cells("A1:E1")
    workbook.active.merge_cells("A3:A4")
    workbook.active["B3"].number_format = "000"
    workbook.create_sheet("Empty")
    workbook.create_sheet("Read me", 0)["A3"] = "Figures are provisional."
    workbook.save(tmp_path / "sales.xlsx")
    assert read_table(tmp_path / "sales.xlsx").to_numpy().tolist() == [
        ["North", "007", 1.234, day, 1.5],
        ["North", "120", 2.345, day, 2.5],
    ]


def test_excel_sheets_and_formulas(tmp_path):
    workbook, path = workbook_of(["x"], [1]), tmp_path / "book.xlsx"
    workbook.copy_worksheet(workbook.active)["A2"] = "=1+1"
    workbook.save(path)
    assert read_table(path, sheet="Sheet")["x"].tolist() == [1]
    for sheet, message in [(None, "several sheets"), ("B", "no sheet"), ("Sheet Copy", "A2")]:
        with pytest.raises(ValueError, match=message):
            read_table(path, sheet=sheet)
