"""Reading rows: their values, their faults, and the chunks that they come in."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signrec.graph import InputError, SignedGraph
from signrec.graph.csv_text import guard
from signrec.loaders import read_table

from support import real

AWKWARD = ["007", "7", "7.0", "NA", "null", "nan", "-1", "#1", "%1", "a b", "a,b", "a;b", "a|b", '"', "'", "=1", "a\nb"]
IDS = st.sampled_from([*AWKWARD, "book", "é", "名"]) | st.text("ab1 ,;|\t\"'\r\n=é", min_size=1, max_size=5).map(
    lambda text: text.strip() or "0"
)
NUMBERS = st.floats(-1e6, 1e6) | st.integers(-10, 10)
TIMES = st.integers(10**8, 2 * 10**9).map(lambda seconds: pd.Timestamp(seconds, unit="s", tz="UTC"))
ROWS = {
    "ratings": {"user": IDS, "item": IDS, "rating": NUMBERS, "at": TIMES},
    "links": {"source": IDS, "target": IDS, "weight": NUMBERS},
    "choices": {"user": IDS, "winner": IDS, "loser": IDS},
    "items": {"item": IDS, "title": IDS},
    "pairs": {"user": IDS, "item": IDS},
}


@pytest.mark.parametrize("kind", ROWS)
@given(data=st.data(), separator=st.sampled_from(",;\t| "), quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_what_a_csv_writer_wrote_is_read_back(rows, monkeypatch, kind, data, separator, quoting):
    written = data.draw(st.lists(st.fixed_dictionaries(ROWS[kind]), min_size=1, max_size=6))
    text = io.StringIO()
    writer = csv.DictWriter(text, data.draw(st.permutations(list(ROWS[kind]))), delimiter=separator, quoting=quoting)
    writer.writeheader()
    writer.writerows({name: guard(str(value)) for name, value in row.items()} for row in written)
    monkeypatch.setattr("signrec.loaders.rows.CHUNK_CELLS", 4 * data.draw(st.sampled_from([2, 100])))
    assert rows(text.getvalue(), kind) == written


@pytest.mark.parametrize("size", [1, 2, 3, 5, 6, 7])
def test_the_size_of_a_chunk_leaves_no_trace(read, monkeypatch, size):
    text = "user,item,rating,at\na,x,1,\nb,x,,\n\nb,y,3,2024-01-31\nc,z,4,5\na,z,5,\nd,x,1,\n"
    whole = read(text)
    monkeypatch.setattr("signrec.loaders.rows.CHUNK_CELLS", 4 * size)
    pd.testing.assert_frame_equal(read(text).astype(object), whole.astype(object))


@pytest.mark.parametrize("before", [1, 70])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"b,y,good,", "the rating 'good' is not a finite number"),
        (b"b,y,inf,", "the rating 'inf' is not a finite number"),
        (b"b,y,1,yesterday", "the .* 'yesterday' is not a time"),
        (b",y,1,", "the user is empty"),
        (b"b,y", "expected 4 fields but found 2"),
        (b"b,y,1,,more", "expected 4 fields but found 5"),
        (b'b,"y,1,', "a quotation mark is misplaced or never closed"),
        (b"b,caf\xe9,1,", "this is not utf-8 text.*--encoding"),
    ],
)
def test_a_bad_row_is_named_by_file_line_and_cause(read, monkeypatch, before, row, cause):
    monkeypatch.setattr("signrec.loaders.rows.CHUNK_CELLS", 4 * 16)
    start = b'Title\n\nuser,item,rating,at\na,"two\nlines",1,\n\n' + b"a,x,1,\n" * before
    with pytest.raises(InputError, match=f"table.csv, line {7 + before}: {cause}"):
        read(start + row + b"\nc,z,1,\n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_when_named_and_never_guessed(read, rows, encoding):
    data = "user,item\nZoë,x\n".encode(encoding)
    assert rows(data, encoding=encoding) == [{"user": "Zoë", "item": "x"}]
    with pytest.raises(InputError, match="--encoding"):
        read(data)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("\n \n",), "table.csv is empty"),
        (("1,2\n", "ratings", None, "klingon"), "no encoding 'klingon'"),
        (("1,2\n", "votes"), "no kind of table 'votes'"),
    ],
)
def test_what_cannot_be_read_at_all_says_why(read, arguments, cause):
    with pytest.raises(InputError, match=cause):
        read(*arguments)


def test_among_tabs_a_quotation_mark_may_be_text(rows):
    titles = ["Low", '"Heroes" (live)', '"Open']
    text = "item\ttitle\n" + "".join(f"{n}\t{title}\n" for n, title in enumerate(titles))
    assert [row["title"] for row in rows(text, "items")] == titles


def test_a_header_alone_is_a_table_with_no_rows(rows):
    assert rows("user,item,rating,at\n") == []


def test_a_row_with_neither_rating_nor_count_is_set_aside_and_counted(rows, caplog):
    assert rows("user,item,rating,count\na,x,NA,\na,y,,2\na,z,,\n") == [{"user": "a", "item": "y", "count": 2}]
    assert "Set aside 2 rows with no rating, the first on line 2" in caplog.text


def test_a_comment_among_the_rows_is_counted(rows, caplog):
    assert rows("user,item\n#a,x\n# b,y\n") == [{"user": "#a", "item": "x"}]
    assert "Left out 1 comment among the rows, the first on line 3" in caplog.text


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["4,5", "-0,125", "3"], [4.5, -0.125, 3]),
        (["1.250", "0,5", "1,250"], [1250, 0.5, 1.25]),
        (["1,250", "0.5", "1.250"], [1250, 0.5, 1.25]),
        (["1.250", "2"], [1.25, 2]),
        (["4,5", "3.5"], [4.5, 3.5]),
        (["\N{MINUS SIGN}1", "1\xa0250", "1E+02", "+2"], [-1, 1250, 100, 2]),
    ],
)
def test_a_number_means_what_its_column_shows(read, cells, numbers):
    assert read("source;target;weight\n" + "".join(f"a;b;{c}\n" for c in cells), "links")["weight"].tolist() == numbers


@pytest.mark.parametrize("count", ["1,250", "1.250"])
def test_a_mark_that_nothing_explains_is_refused_and_any_row_may_explain_it(read, monkeypatch, count):
    monkeypatch.setattr("signrec.loaders.rows.CHUNK_CELLS", 3)
    text = f"user;item;count\na;x;{count}\na;y;3\n"
    with pytest.raises(InputError, match=f"line 2: the count '{count}' could have a decimal mark or a thousands mark"):
        read(text)
    assert read(f"{text}a;z;{count}{count[1]}000\n")["count"].tolist() == [1250, 3, 1_250_000]


def test_purchases_become_events_with_a_count_and_returns_are_set_aside(read, caplog):
    table = read("order_id,customer,sku,quantity\n1,a,x,2\n2,a,x,3\n3,a,y,\n4,a,z,-1\n5,a,z,0\n")
    events = SignedGraph.from_frames(ratings=table).ratings
    assert events[["item", "count"]].to_numpy().tolist() == [["x", 5], ["y", 1]]
    assert events["rating"].isna().all()
    assert "Set aside 2 rows with a count of 0 or less, the first on line 5" in caplog.text


def test_items_have_typed_properties(rows):
    text = 'id,Title,Genres,Available,price,stock,zip\n1,007,A|B,Yes,"9,5",3,01234\n2,,,FALSE,1.2E+01,n/a,99\n'
    first, second = rows(text, "items")
    ours = {"item": "1", "title": "007", "genres": ["A", "B"], "available": True}
    assert first == {**ours, "price": 9.5, "stock": 3, "zip": "01234"}
    assert second == {"item": "2", "available": False, "price": 12, "zip": "99"}
    assert type(first["stock"]) is int


@pytest.mark.parametrize(
    ("text", "kind", "word"),
    [
        ("user,item\nann,x\nANN,x\n", "ratings", "'ann' and 'ANN' differ only"),
        ("user,winner,loser\na,café,x\na,x,cafe\u0301\n", "choices", "are two items"),
        ("user,item\n1,10.0\n", "pairs", "The item '10.0' looks like a number that a program has reformatted"),
        ("user,item\n1.23E+11,1\n", "pairs", "The user '1.23E+11' looks like"),
        ("user,item\na,#N/A\n", "pairs", "The item '#N/A' looks like a spreadsheet's error"),
        ("user,item,date\na,x,12\n", "ratings", "Every time falls in 1970"),
        ("source,target,sign\na,b,-1\na,c,\n", "links", "1 link with no weight as trust, the first on line 3"),
        ("item,price\nx,1\nTotal,1\n", "items", "Line 3, 'Total', is read as a row"),
        ("item,price\nx,1\ny,2\nz,#DIV/0!\n", "items", "'price' is kept as text, because of '#DIV/0!' on line 4"),
    ],
)
def test_what_is_probably_a_mistake_is_read_as_written_and_pointed_out(read, caplog, text, kind, word):
    assert len(read(text, kind)) == text.count("\n") - 1
    assert word in caplog.text


def test_a_clean_table_draws_no_remark_but_its_layout(read, caplog):
    read("user,item,rating,at\n007,x,1,2024-01-31\n7,y,2,\n")
    assert len(caplog.records) == 1


@pytest.mark.parametrize(
    ("name", "links", "negative", "own"),
    [("soc-sign-epinions.txt.gz", 841_372, 123_705, 573), ("soc-sign-bitcoinotc.csv.gz", 35_592, 3_563, 0)],
)
def test_snaps_signed_graphs_need_no_options(name, links, negative, own):
    found = read_table(real(f"snap/{name}"), "links")
    assert (len(found), (found["weight"] < 0).sum()) == (links, negative)
    assert ("at" in found) == ("bitcoin" in name)
    assert SignedGraph.from_frames(links=found).set_aside.get("self-links", 0) == own


def test_filmtrust_needs_no_options():
    archive = real("filmtrust/filmtrust.zip")
    ratings, links = read_table(archive / "ratings.txt", "ratings"), read_table(archive / "trust.txt", "links")
    assert (len(ratings), ratings["rating"].min(), ratings["rating"].max(), len(links)) == (35_497, 0.5, 4, 1_853)
    assert SignedGraph.from_frames(ratings=ratings, links=links).set_aside == {"repeated ratings": 3}
