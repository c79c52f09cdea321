import io
import re
import tracemalloc
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from esncore.data import read_series
from esncore.data.readers import limits, source
from esncore.data.time_columns import is_time_column

NAN = float("nan")
QUICK = settings(max_examples=120, derandomize=True, deadline=None, database=None)


def upload(content, name="data.csv"):
    buffer = io.BytesIO(content.encode() if isinstance(content, str) else content)
    buffer.name = name
    return buffer


def assert_columns(frame, expected):
    assert list(frame) == list(expected)
    assert set(frame.dtypes) == {np.dtype(float)}
    for name, values in expected.items():
        assert_array_equal(frame[name], values)


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def npz():
    np.savez(buffer := io.BytesIO(), a=np.ones(3))
    return buffer.getvalue()


def xlsx(cells=None, **sheets):
    book = openpyxl.Workbook()
    for place, value in (cells or {}).items():
        book.active[place] = value
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


AB = {"a": [1.5, 2, 3], "b": [4, 5.25, -6]}
UNNAMED = {"column 1": AB["a"], "column 2": AB["b"]}
BODY = "1.5,4\n2,5.25\n3,-6\n"
READINGS = {
    "semicolons and decimal commas": ("a;b\r\n1,5;4\r\n2;5,25\r\n3;-6", AB),
    "quoted decimal commas": ('a,b\n"1,5",4\n2,"5,25"\n3,-6', AB),
    "blanks and decimal commas": ("a b\n1,5 4\n2 5,25\n3 -6", AB),
    "bars": ("a|b\n1.5|4\n2|5.25\n3|-6", AB),
    "aligning tabs": ("a\t\tb\n1.5\t4\n2\t\t5.25\n3\t\t-6", AB),
    "old Mac line ends": ("a,b\r" + BODY.replace("\n", "\r"), AB),
    "padding and no header": ("  1.5;  4\n 2; 5.25\n 3; -6\n", UNNAMED),
    "title with commas": ("Berlin, Germany, 2020\n\na,b\n" + BODY, AB),
    "title and no header": ("Run 7\n" + BODY, UNNAMED),
    "metadata with numbers": ("Rate,250\nGain,2\na,b\n" + BODY, AB),
    "comments": ("# by 2 people\na,b\n1.5,4\n# pause\n2,5.25\n3,-6\n", AB),
    "header in a comment": ("# made today\n# a b\n1.5 4\n2 5.25\n3 -6\n", AB),
    "units row": ("a,b\ns,mV\n" + BODY, AB),
    "units in words": ("a,b\nseconds,rpm\n" + BODY, AB),
    "units in a comment": ("#a b\n#yr m/s\n1.5 4\n2 5.25\n3 -6\n", AB),
    "Campbell's four rows": ("TOA5,x,CR1000,7\na,b\nVolts,Deg C\n,\n" + BODY, AB),
    "a second row of labels": ("a,b\nAAPL,AAPL\n" + BODY, AB),
    "LabVIEW's comment column": ("a,b,Comment\n" + BODY, AB),
    "a small table first": (
        "lat,lon\n52.5,13.4\n\na,b\n" + BODY * 3,
        {name: values * 3 for name, values in AB.items()},
    ),
    "depths as names": (
        "Date,0.5,1.5\n2020-01-01,3,4\n2020-01-02,5,6\n",
        {"0.5": [3, 5], "1.5": [4, 6]},
    ),
    "years as names": ("Name,2020,2021\nx,3,4\ny,5,6\n", {"2020": [3, 5], "2021": [4, 6]}),
    "a subtotal and a foreign total": (
        "d,a\n2020-01,1\nTotal,1\n2021-01,2\n2021-02,3\n2021-03,4\nGesamt,10\n",
        {"a": [1, 2, 3, 4]},
    ),
    "a total with no label": ("d,a\n2020-01,1\n2020-02,2\n,3\n", {"a": [1, 2]}),
    "extremes below": (
        "a,b\n" + BODY * 2 + "Min,-6\nMax,5.25\n",
        {name: values * 2 for name, values in AB.items()},
    ),
    "underlined header": ("a b\n--- ---\n1.5 4\n2 5.25\n3 -6\n", AB),
    "total and source": ("a,b\n" + BODY + "Total,3.25\n\nSource: us\n,\n,\n", AB),
    "joined files": ("a,b\n1.5,4\na,b\n2,5.25\n3,-6\n", AB),
    "trailing commas": ("a,b\n1.5,4,\n2,5.25,\n3,-6,\n", AB),
    "trailing commas, filled later": (
        "a,b\n1.5,4,\n2,5.25,7\n3,-6,8\n",
        {**AB, "column 3": [NAN, 7, 8]},
    ),
    "row names": (
        '"date","a"\n"14","2015-02-02 14:19",1.5\n"15","2015-02-02 14:20",2\n',
        {"column 1": [14, 15], "a": [1.5, 2]},
    ),
    "dates and times": (
        'Month;Time;a\n"1749-01";18.00.00;1,5\n"1749-02";19.00.00;2',
        {"a": [1.5, 2]},
    ),
    "dates with blanks": ("day,a\nJan 5 2020,3\nJan 6 2020,4\n", {"a": [3, 4]}),
    "text column": ('a,note\n1,"calm; dry"\n2,"two\nlines"\n3,NW\n', {"a": [1, 2, 3]}),
    "gaps first": ("a,b\n***,NA\n-.18,\n#N/A,2\n", {"a": [NAN, -0.18, NAN], "b": [NAN, NAN, 2]}),
    "mostly gaps": ("a\n1\n2\n" + "NA\n" * 200, {"a": [1, 2] + [NAN] * 200}),
    "a step of gaps": ("a,b\n.5,1\n,\n.2,3\n", {"a": [0.5, NAN, 0.2], "b": [1, NAN, 3]}),
    "a spacer between dates": ("d,a\n2020-01,1\n,\n2020-02,3\n", {"a": [1, 3]}),
    "short row": ("a,b\n1,2.5\n3\n5,6\n", {"a": [1, 3, 5], "b": [2.5, NAN, 6]}),
    "one padded column": ("  86 \r\n 141 \r\n  95 \r\n", {"column 1": [86, 141, 95]}),
    "one column with a gap": ("a\n1\n2\n\n4\n", {"a": [1, 2, NAN, 4]}),
    "one double-spaced column": ("a\r\r\n1\r\r\n2\r\r\n4\r\r\n", {"a": [1, 2, 4]}),
    "one column of decimal commas": ("a\n1,5\n2,25\n", {"a": [1.5, 2.25]}),
    "the same with no header": ("1,5\n2,05\n7,1\n", {"column 1": [1.5, 2.05, 7.1]}),
    "two columns of integers": ("a,b\n1,5\n7,25\n", {"a": [1, 7], "b": [5, 25]}),
    "a counter and integers": ("0,5\n1,9\n2,4", {"column 1": [0, 1, 2], "column 2": [5, 9, 4]}),
    "thousands": ('a,b\n"1,234",.5\n12,"2,000.5"\n', {"a": [1234, 12], "b": [0.5, 2000.5]}),
    "German thousands": ("a;b\n1.234;0,5\n12;2.000,5\n", {"a": [1234, 12], "b": [0.5, 2000.5]}),
    "units and signs": ("a;b\n12%;($3.50)\n−4 %;$1D2\n", {"a": [12, -4], "b": [-3.5, 100]}),
    "repeated names": ("a,a\n1.5,2\n", {"a": [1.5], "a (column 2)": [2]}),
    "numbered channels": ("time,1,2\n0,.5,.7\n", {"time": [0], "1": [0.5], "2": [0.7]}),
    "Excel's dashes for zero": (
        'a,b\n -   , $-   \n"1,068.5", $2 \n',
        {"a": [0, 1068.5], "b": [0, 2]},
    ),
    "a bare dash": ("a,b\n-,1\n2,3\n", {"a": [NAN, 2], "b": [1, 3]}),
    "a note at the side": ("a,b\n1.5,4\n2,5.25,,mean:,2\n3,-6\n", AB),
    "settings beside the data": (
        "Points,16,1\nSource,CH1,1\n" + ",,2\n" * 14,
        {"column 3": [1, 1] + [2] * 14},
    ),
    "names with no cells": ("a,b,Start,Step,\n" + BODY.replace("\n", ",\n"), AB),
    "a count as the first name": ("# of visitors,b\n1,2.0\n", {"# of visitors": [1], "b": [2]}),
    "a share as the first name": ("% humidity,b\n1,2.0\n", {"% humidity": [1], "b": [2]}),
    "numpy's header": ("# a,b\n" + BODY, AB),
    "newest first": ("d,a\n2020-01-02,2\n2020-01-01,1\n", {"a": [1, 2]}),
    "pandas' numbering": (",0\n0,.5\n1,.7\n", {"column 1": [0, 1], "0": [0.5, 0.7]}),
}


@pytest.mark.parametrize("case", READINGS)
def test_tables_as_people_save_them(case):
    text, expected = READINGS[case]
    assert_columns(read_series(upload(text)), expected)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["T °C", "µg/m³", "Größe €", "é", "a", "£"])
def test_encodings(encoding, name):
    assert list(read_series(upload(f"{name};b\n1,5;2\n".encode(encoding)))) == [name, "b"]


def test_what_is_set_aside_is_noted():
    frame = read_series(upload("My title\nday;a\n2020-01-01;1,5\n2020-01-02;2\nTotal;3,5\n"))
    notes = " ".join(frame.attrs["notes"])
    for part in ("line 1 ('My title') and 1 more", "decimal marks"):
        assert part in notes
    assert "'day'" not in notes  # it is the index


def test_missing_markers_match_by_text_and_by_value():
    text = "a;b\n-200;ERR (3)\n-200,0;2\n1,5;3\n"
    frame = read_series(upload(text), missing=[-200, "err (3)"])
    assert_columns(frame, {"a": [NAN, NAN, 1.5], "b": [NAN, 2, 3]})


@pytest.mark.parametrize(("decimal", "value"), [(".", 1234), (",", 1.234)])
def test_the_decimal_mark_settles_an_ambiguous_file(decimal, value):
    assert read_series(upload("a\tb\n1,234\t5\n"), decimal=decimal)["a"][0] == value


def test_workbook():
    rows = [["Report"], [], ["day", "a", "b"], [datetime(2020, 1, 1), 1.234, "2,5"]]
    rows.append([datetime(2020, 1, 2), "#DIV/0!", 3])
    frame = read_series(upload(xlsx({"A1": "Cover"}, Data=rows), "mislabelled.csv"))
    assert_columns(frame, {"a": [1.234, NAN], "b": [2.5, 3]})
    assert "'Data'" in frame.attrs["notes"][-1]


def test_the_longest_sheet_is_the_data():
    data = [["time", 0.5], [0, 7.125], [1, 8], [2, 9]]
    frame = read_series(upload(xlsx(Info=[["Serial", 1234], ["Interval", 60]], Data=data)))
    assert_columns(frame, {"time": [0, 1, 2], "0.5": [7.125, 8, 9]})


def test_the_user_can_say_which_sheet():
    book = xlsx(Short=[["a"], [1]], Long=[["b"], [2], [3]])
    assert_columns(read_series(upload(book), sheet="Short"), {"a": [1]})
    with pytest.raises(ValueError, match=r"no sheet 'x'; choose from .*'Short', 'Long'"):
        read_series(upload(book), sheet="x")


def test_stray_formatting_does_not_enlarge_a_sheet():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "a", 1
    book.active["XFD100000"].number_format = "0.00"
    book.save(buffer := io.BytesIO())
    assert_columns(read_series(buffer), {"a": [1]})


@pytest.mark.parametrize(
    ("top", "line", "names"),
    [
        ("a,b,Start,Step\nVolt,Volt,-2e-3,1e-5\n", 1, "ab"),
        ("7,8\n1,2\n", 2, "12"),
        ("# a,b\nc,d\n", 1, "ab"),
    ],
)
def test_the_user_can_say_which_line_is_the_header(top, line, names):
    frame = read_series(upload(top + BODY), header_line=line)
    assert_columns(frame, dict(zip(names, AB.values(), strict=True)))
    with pytest.raises(ValueError, match="no header on line 9"):
        read_series(upload(top + BODY), header_line=9)


def test_a_column_that_is_not_needed_spoils_nothing():
    frame = read_series(upload("a,b,c\n1,2,3\n3,oops,inf\n5,6,7\n"), columns=["a"])
    assert_columns(frame, {"a": [1, 3, 5]})
    assert list(frame.attrs["unreadable"]) == ["b", "c"]


@pytest.mark.parametrize(
    ("style", "step"),
    [
        *(
            (style, "D")
            for style in ("%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y", "%Y/%m/%d", "%y-%m-%d")
        ),
        *((style, "MS") for style in ("%d/%m/%Y", "%m/%d/%Y", "%b-%y", "%Y-%m", "%m/%Y")),
        *((style, "h") for style in ("%d/%m/%Y;%H.%M.%S", "%m/%d/%Y %I:%M %p", "%H:%M;%Y-%m-%d")),
        ("%Y-%m-%dT%H:%M:%SZ", "h"),
    ],
)
def test_dates_become_the_index(style, step):
    dates = pd.date_range("2020-01-01", periods=40, freq=step)
    lines = [f"{date:{style}};{row}" for row, date in enumerate(dates)][::-1]
    frame = read_series(upload("\n".join(["d;" + "t;" * style.count(";") + "a", *lines])))
    assert list(frame.index) == list(dates) and list(frame["a"]) == list(range(40))


@pytest.mark.parametrize("style", ["%d/%m/%Y", "%m/%d/%Y"])
def test_a_long_gap_or_shuffled_rows_do_not_swap_day_and_month(style):
    dates = pd.date_range("2020-01-01", periods=170).delete(slice(100, 140))
    for rows in (range(130), np.random.default_rng(0).permutation(130)):
        text = "d,a\n" + "".join(f"{dates[row]:{style}},{row}\n" for row in rows)
        assert list(read_series(upload(text)).index) == list(dates)


def test_npy():
    assert_columns(read_series(upload(npy(np.array([1, 2], ">i2")))), {"column 1": [1, 2]})
    assert_columns(read_series(upload(npy(np.array(list(AB.values())).T))), UNNAMED)
    records = np.array([(1, "x")], dtype=[("a", "f4"), ("label", "U1")])
    assert_columns(read_series(upload(npy(records))), {"a": [1]})


def test_paths_and_second_reads(tmp_path):
    (path := tmp_path / "data.csv").write_text("a,b\n" + BODY)
    buffer = upload(path.read_bytes())
    for again in (path, str(path), buffer, buffer):
        assert_columns(read_series(again), AB)
    with pytest.raises(ValueError, match=r"'gone\.csv' cannot be opened"):
        read_series(tmp_path / "gone.csv")


REFUSALS = [
    ("", "is empty"),
    ("\n \n", "no column of numbers"),
    ("a b c\n1 x 1\nNA NA\nA\nNA NA -3", "line"),
    ("a,b\n", "no column of numbers"),
    ("a,b\nx,y\nz,w\n", "no column of numbers"),
    ("a,b\n1,2\n3,oops\n5,6\n", "'oops' among the numbers of 'b' on line 3"),
    ("a,b\noops,2\n3,4\n5,6\n", "'oops' among the numbers of 'a' on line 2"),
    ("1.5,oops\n3,4.5\n5,6.5\n", "'oops' among the numbers of 'column 2' on line 1"),
    ("a\n1\n2\noops\n", "'oops'"),
    ("a,b\n1,2\n3,-inf\n", "infinite value in 'b', row 2"),
    ("a\n1\n1e999\n", "infinite"),
    ("a,b\n1,2\n3,4,5\n6,7\n", "3 cells on line 3"),
    ("a b c\n1 2 3\n4 5\n6 7 8\n", "2 cells on line 3"),
    ("a,b\n1,5,2,7\n3,1,4,2\n", "2 names in its header and 4 cells"),
    ("t,a\n0,1.5,7\n1,2.5,8\n", "2 names in its header and 3 cells"),
    ('a,b\n1,2\n3,"4\n5,6\n7,8\n', "quote on line 3"),
    ("1,5\n7,25\n3,1\n", "one number or two"),
    ("a\tb\n1,234\t5\n", "decimals or thousands"),
    ("a;b\n1.234;5\n987;6\n", "decimals or thousands"),
    ("a;b\n1.234;5\n1.987;6\n", "decimals or thousands"),
    ("a;b\n1,5;1\n2.5;1\n", "'2.5' in 'a' on line 3"),
    ("a;b\n5%;1\n0.5;1\n", "mixes units"),
    ("[[1,2,3],\n[4,5,6]]", "is not a CSV"),
    (b"RIFF\0\0\0\0WAVE1,2", "is not a CSV"),
    (b"\xd0\xcf\x11\xe0 1", "old or a locked Excel"),
    (xlsx({"A1": 1})[:900], "not a whole xlsx"),
    (npz(), "such as npz"),
    (npy(np.ones(50))[:200], "not a whole npy"),
    (npy(np.array([{}])), "object values"),
    (npy(np.ones(3, complex)), "complex128 values"),
    (npy(np.ones((2, 2, 2))), "(2, 2, 2)"),
    (npy(np.ones((2, 5000))), "one step a row"),
    (xlsx({"A1": 1, "XFD1048576": 1}), "columns"),
    ("1\n" * 2_100_000, "2,000,000 rows"),
    ("1," * 100_000, "one step a row"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_refusals_name_the_file_the_cause_and_a_remedy(content, cause):
    with pytest.raises(ValueError, match=re.escape(cause)) as error:
        read_series(upload(content))
    assert re.fullmatch(r"'data\.csv' .+; .+\.", str(error.value))


def test_small_files_that_expand_are_refused_before_allocating():
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 900)}
    np.lib.format.write_array_header_1_0(header, claim)
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range((limits.MAX_WORKBOOK_BYTES >> 20) + 1):
            sheet.write(b" " * 2**20)
    tracemalloc.start()
    try:
        for buffer, cause in ((header, "cells"), (packed, "unpacks")):
            with pytest.raises(ValueError, match=cause):
                read_series(buffer)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_a_sheet_that_declares_no_size_is_counted_before_it_is_parsed():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b"<row/>" * 2_100_000)
    with pytest.raises(ValueError, match="2,000,000 rows"):
        read_series(packed)


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(source.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="larger than 200 MB"):
        read_series(tmp_path / "big.csv")


@QUICK
@given(
    rows=st.integers(1, 4).flatmap(
        lambda width: st.lists(
            st.lists(st.floats(-1e9, 1e9) | st.just(NAN), min_size=width, max_size=width),
            max_size=8,
        ).map(lambda rows: [*rows, [0.25] * width, [-0.5] * width])
    ),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from(["", "# logger 3\n", "Résumé of the run\n\n"]),
    gap=st.sampled_from(["NA", "nan", "#N/A"]),
)
def test_what_pandas_writes_is_read_back_exactly(rows, marks, encoding, ending, title, gap):
    table = pd.DataFrame(rows, columns=["Höhe", "b°", "c", "d"][: len(rows[0])])
    text = table.to_csv(sep=marks[0], decimal=marks[1], na_rep=gap, index=False)
    content = (title + text).replace("\r\n", "\n").replace("\n", ending).encode(encoding)
    assert_columns(read_series(upload(content)), dict(table.items()))


PIECES = [*'0123456789,,;;\t  \n\n\n\r."-#e%$(', "NA", "a", "é", "inf", "1.5", "2020-01-01"]


def damaged(content):
    return st.tuples(st.integers(0, len(content)), st.binary(max_size=4)).map(
        lambda hit: content[: hit[0]] + hit[1] + content[hit[0] + len(hit[1]) :]
    )


@settings(QUICK, max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
    | st.binary(max_size=60)
    | damaged(npy(np.ones((3, 2))))
    | damaged(xlsx({"A1": "a", "A2": 1}))
)
def test_any_bytes_give_numbers_or_one_sentence(content):
    try:
        frame = read_series(upload(content))
    except ValueError as error:
        assert re.fullmatch(r"'data\.csv' .+; .+\.", str(error))
    else:
        assert frame.size and frame.columns.is_unique and not np.isinf(frame.to_numpy()).any()


STEPS = np.arange(120.0)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("column 1", STEPS / 250, True),
        ("column 1", 1749 + STEPS // 12, True),
        ("column 2", 1 + STEPS % 12, True),
        ("Time (s)", STEPS**2, True),
        ("t (s)", STEPS**2, True),
        ("time_stamp", STEPS**2, True),
        ("hr", np.round(70 + 9 * np.sin(STEPS / 5)), False),
        ("hr", STEPS % 24, True),
        ("column 2", 12 - STEPS % 12, True),
        ("T", np.sin(STEPS), False),
        ("time", np.sin(STEPS), False),
        ("total", STEPS**2, False),
        ("door", STEPS // 20 % 2, False),
    ],
)
def test_time_columns(name, values, expected):
    assert is_time_column(name, values) == expected
