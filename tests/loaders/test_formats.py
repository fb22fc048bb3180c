"""Workbooks, Parquet, JSON, standard input and a query's rows."""

import csv
import gzip
import io
import json
import sys
from datetime import UTC, date, datetime

import neo4j.time
import pandas as pd
import pytest
import xlsxwriter
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from hypothesis import given, settings
from hypothesis import strategies as st

from signrec.graph import InputError
from signrec.loaders import from_rows, read_table

NOON = pd.Timestamp("2024-01-31 12:00", tz="UTC")
ROWS = [["customer", "product", "stars"], [7, "007", 4.5], [8, "NA", 2]]
RATINGS = [{"user": "7", "item": "007", "rating": 4.5}, {"user": "8", "item": "NA", "rating": 2}]


def workbook(rows=None, **sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for name, cells in (sheets or {"Sheet1": rows}).items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(cells):
                sheet.write_row(number, 0, row)
    return data.getvalue()


def parquet(rows, **types):
    usual = {int: DataType.int64(), float: DataType.float64(), str: DataType.string()}
    columns = {name: Array(cells, usual[type(cells[0])]) for name, *cells in zip(*rows, strict=True)}
    data = io.BytesIO()
    write_parquet(Table.from_pydict(columns | {name: columns[name].cast(to) for name, to in types.items()}), data)
    return data.getvalue()


def objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def json_lines(rows):
    return "".join(f"{json.dumps(record)}\r\n" for record in objects(rows)).encode("utf-8-sig")


def json_array(rows):
    return json.dumps(objects(rows), indent=1).encode()


def text(rows):
    data = io.StringIO()
    csv.writer(data).writerows(rows)
    return data.getvalue().encode()


FORMATS = [text, workbook, parquet, json_lines, json_array]
IDS = st.sampled_from(["007", "7", "7.0", "NA", "1e3", str(2**64), "Zoë", "名", "a,b", 'a"b', "a\nb", "true"])


@pytest.mark.parametrize("save", FORMATS)
@settings(max_examples=8)
@given(cells=st.lists(st.tuples(IDS, st.integers(0, 10**14), st.integers(-9999, 9999)), min_size=1, max_size=5))
def test_every_format_gives_the_same_table(rows, save, cells):
    saved = save([["Stars", "User ID", "item"], *([stars / 1000, user, item] for user, item, stars in cells)])
    assert rows(saved) == [{"user": user, "item": str(item), "rating": stars / 1000} for user, item, stars in cells]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("save", FORMATS)
def test_every_format_may_come_packed_and_on_standard_input(monkeypatch, save, pack):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(save(ROWS)))))
    assert read_table("-", "ratings").to_dict("records") == RATINGS


@pytest.mark.parametrize(
    ("save", "where"),
    [(workbook, "sheet 'Sheet1', row 3"), (parquet, "row 2"), (json_lines, "line 2"), (json_array, "row 2")],
)
def test_every_format_says_where_a_bad_row_is(read, save, where):
    with pytest.raises(InputError, match=f"table.csv, {where}: the rating 'five' is not a finite number"):
        read(save([["user", "item", "rating"], ["a", "x", "5"], ["a", "y", "five"]]))


@pytest.mark.parametrize("save", FORMATS)
def test_every_format_asks_for_columns_and_takes_them(read, rows, save):
    saved = save([["customer", "product", "grade"], *ROWS[1:]])
    with pytest.raises(InputError, match=r"(?s)'grade' could be it.*7,007,4\.5.*--columns"):
        read(saved)
    assert rows(saved, columns="customer,product,grade") == rows(saved, columns="user,item,rating") == RATINGS


@pytest.mark.parametrize("save", FORMATS[1:])
def test_a_file_that_is_cut_short_is_named(read, save):
    with pytest.raises(InputError, match=r"Cannot read .*table\.csv|table\.csv, line \d+: this is not JSON"):
        read(save(ROWS)[:-9])


def test_a_damaged_parquet_file_is_named(read):
    with pytest.raises(InputError, match=r"Cannot read .*table\.csv as Parquet"):
        read(b"PAR1\x15" + b"\xff" * 39 + parquet(ROWS)[44:])


def test_a_sheet_may_have_a_title_margins_and_totals(rows, caplog):
    cells = [[], ["Reviews"], [], [*ROWS[0], None, "date"], [7, "007", 1.125, None, datetime(2024, 1, 31, 12)], []]
    cells += [[8, "NA", "4,5"], ["Total", None, 5.625]]
    assert rows(workbook(cells)) == [RATINGS[0] | {"rating": 1.125, "at": NOON}, RATINGS[1] | {"rating": 4.5}]
    assert "totals on row 8" in caplog.text
    assert rows(workbook([[], *([None, *row] for row in ROWS)])) == RATINGS


@pytest.mark.parametrize("item", [date(2024, 1, 2), 1234567890123456])
def test_an_id_that_a_spreadsheet_has_changed_is_refused(read, item):
    with pytest.raises(InputError, match=r"row 2: the item .* Format the column as text"):
        read(workbook([ROWS[0], [7, item, 5]]))


@pytest.mark.parametrize(("name", "other"), [("Data", []), ("Data", [["By hand"]]), ("Ratings", [ROWS[0], [1, 2, 3]])])
def test_the_sheet_is_the_only_one_that_can_be_meant(rows, caplog, name, other):
    assert rows(workbook(Other=other, **{name: ROWS})) == RATINGS
    assert f"sheet '{name}': user from" in caplog.text
    assert ("not read: 'Other'" in caplog.text) == bool(other)


def test_among_sheets_that_are_alike_one_must_be_named(read, rows):
    saved = workbook(May=ROWS[:2], June=ROWS)
    assert rows(saved, sheet="june") == RATINGS
    with pytest.raises(InputError, match=r"'May', 'June'\. Add --sheet"):
        read(saved)
    with pytest.raises(InputError, match=r"no sheet 'July'.*'May', 'June'"):
        read(saved, sheet="July")
    with pytest.raises(InputError, match="is no workbook"):
        read(text(ROWS), sheet="June")


def test_parquets_types_keep_their_values(rows):
    cells = [["user", "item", "rating", "at"], [str(2**64 - 1), 7.0, 4.1, 1706702400000], ["1", 8.0, None, None]]
    types = {"user": DataType.uint64(), "rating": DataType.float32(), "at": DataType.timestamp("ms", tz="+01:00")}
    assert rows(parquet(cells, **types)) == [{"user": str(2**64 - 1), "item": "7", "rating": 4.1, "at": NOON}]


def test_a_key_may_be_nested_or_first_come_late(read, rows):
    early = '// made by hand\n{"user": {"id": 1}, "item": "x"}\n\n' * 60
    assert rows(early + '{"rating": 3, "item": "y", "user": {"id": 2}}') == [{"user": "2", "item": "y", "rating": 3}]
    with pytest.raises(InputError, match="'grade' could be it"):
        read(early + '{"grade": 3, "item": "y", "user": {"id": 2}}')


def test_typed_properties_keep_their_types_if_neo4j_has_them(rows):
    kept = {"item": "# 1", "genres": ["A|B"], "zip": "12", "price": 12, "new": True, "sizes": [1, 2.5], "f": "'=1"}
    assert rows(json.dumps(kept | {"mixed": [1, "a"], "ean": 2**64}), "items") == [
        kept | {"mixed": '[1, "a"]', "ean": str(2**64)}
    ]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ('"user": [1], "item": 1', r"the user \[1\] is not an id"),
        ('"user": 1, "item": 1, "rating": 1' + "0" * 400, "the rating '1000.* is not a finite number"),
        ('"user": 1, "item": 1, "at": [1, 2]', "is not a time"),
        ('"user": 1, "item": 1, "count": [1, 2]', "is not a number"),
        ('"user": ' + "[" * 100_000, "this is not JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_json_value_of_the_wrong_sort_is_named(read, cells, cause):
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        read(f"{{{cells}}}\n")


def test_a_querys_rows_are_matched_and_checked_like_a_file():
    when = neo4j.time.DateTime(2024, 1, 31, 12, tzinfo=UTC)
    frame = pd.DataFrame({"stars": [4, None], "customer": [2**60 + 1, 2], "product": "x", "date": [when, None]})
    assert from_rows(frame, "ratings").to_dict("records") == [
        {"user": str(2**60 + 1), "item": "x", "rating": 4, "at": NOON}
    ]
    assert from_rows(frame[:0], "ratings").empty
    with pytest.raises(InputError, match="the query, row 2: the user is empty"):
        from_rows(frame.assign(customer=[1, None]), "ratings")
