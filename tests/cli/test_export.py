"""Tables on their way out, and users' text in them."""

import json
import sys

import pandas as pd
import pytest

from signrec.cli.output import Format, show
from signrec.graph import InputError, SignedGraph

from support import assert_same_graph, graph

IDS = [
    "007",
    "7",
    "NA",
    "=1+1",
    "'=1",
    "-1",
    "a,b",
    'say "hi"',
    "two\nlines",
    "c\rr",
    "Zoë 名",
    "# 1",
    "a;=1",
    "\x1b[31mred",
]
ESCAPE = "\x1b]0;title\x07\x9b2J[bold]"


@pytest.mark.parametrize("suffix", ["csv.gz", "json", "jsonl"])
def test_what_is_exported_loads_as_the_same_graph(signrec, store, tmp_path, suffix):
    others, size = IDS[1:] + IDS[:1], len(IDS)
    at = pd.Series(pd.date_range("2024-01-31", periods=size - 1, freq="1001ms", tz="UTC")).reindex(range(size))
    values = [1 / 3, -2.5, 1e-7, 1.25, *range(1, size - 3)]
    ratings = pd.DataFrame({"user": IDS, "item": others, "rating": [None, *values[1:]], "at": at, "count": None})
    original = SignedGraph.from_frames(
        ratings=ratings,
        links=pd.DataFrame({"source": IDS, "target": others, "weight": values, "at": at}),
        choices=pd.DataFrame({"user": IDS, "winner": others, "loser": IDS}),
        items=pd.DataFrame({"item": IDS, "title": others, "genres": "A|B", "=price": values}),
    )
    store.load("original", original)
    for kind in ("ratings", "links", "choices", "items"):
        path = tmp_path / f"{kind}.{suffix}"
        assert f"Wrote {size} rows" in signrec("export", kind, "--dataset", "original", "--output", path).err
        signrec("load", kind, path, "--dataset", "copy")
    copy = store.read("copy")
    assert_same_graph(copy, original)
    pd.testing.assert_frame_equal(copy.items, original.items, check_dtype=False, check_like=True)


def test_a_cycle_of_choices_and_a_pair_with_both_signs_load_as_documented(signrec, store, write):
    signrec("load", "choices", write("choices.csv", "user,winner,loser\na,x,y\na,y,z\na,z,x\n"))
    said = signrec("load", "links", write("links.csv", "from,to,sign\na,a,trust\na,b,trust\na,b,distrust\nb,a,trust\n"))
    assert "self-links (1), repeated links (1)" in said.err
    assert "no links" in signrec("load", "links", write("none.csv", "from,to\n"), fails=True).err
    assert "is empty" in signrec("load", "links", write("empty.csv", ""), fails=True).err
    assert signrec("export", "links").out.split() == ["source,target,weight", "a,b,-1.0", "b,a,1.0"]
    assert signrec("export", "choices").out.split() == ["user,winner,loser", "a,x,y", "a,z,x", "a,y,z"]


def test_a_formula_is_guarded_in_csv_and_left_alone_in_json(signrec, store):
    store.load("shop", graph(links="=A1,-1,-2,2024-01-31"))
    assert signrec("export", "links").out == "source,target,weight,at\n'=A1,-1,-2.0,2024-01-31T00:00:00Z\n"
    assert json.loads(signrec("export", "links", "--format", "json").out) == [
        {"source": "=A1", "target": "-1", "weight": -2, "at": "2024-01-31T00:00:00Z"}
    ]


def test_titles_and_the_names_of_columns_are_guarded(capsys):
    show(pd.DataFrame({"title": ["=A1"], "@tags": [["x"]]}), Format.csv)
    assert capsys.readouterr().out == "title,'@tags\n'=A1,['x']\n"


def test_csv_is_never_written_under_the_name_of_another_format(tmp_path):
    with pytest.raises(InputError, match="writes CSV and JSON"):
        show(pd.DataFrame({"item": ["x"]}), None, tmp_path / "lists.xlsx")


def test_a_table_with_no_rows_is_its_header(signrec, store):
    store.load("shop", graph(links="a,b"))
    assert signrec("export", "choices").out == "user,winner,loser\n"
    assert signrec("export", "ratings", "--format", "table").out == "user  item  rating\n"


def test_an_output_that_cannot_be_written_is_named(mistake, store, tmp_path):
    store.load("shop", graph(links="a,b"))
    path = tmp_path / "missing" / "links.csv"
    assert mistake("export", "links", "--output", path) == f"Error: {path}: No such file or directory.\n"


def test_escapes_in_ids_stay_text_in_tables_and_messages(signrec, store, write):
    path = write("r.csv", f'user,item,rating,"{ESCAPE}"\nann,"{ESCAPE}",5,\nann,y,1,\nbob,y,1,\n')
    outcomes = [
        signrec("load", "ratings", path, "--dataset", ESCAPE),
        signrec("run"),
        signrec("datasets"),
        signrec("recommend", "bob"),
        signrec("recommend", ESCAPE, fails=True),
        signrec("load", "choices", path, fails=True),
        signrec("drop", ESCAPE, "--yes"),
    ]
    for outcome in outcomes:
        text = outcome.out + outcome.err
        assert r"\x1b]0;title\x07\x9b2J[bold]" in text
        assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("form", Format)
def test_no_format_sends_an_escape_to_a_terminal(capsys, monkeypatch, form):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    show(pd.DataFrame({"item": [ESCAPE]}), form)
    out = capsys.readouterr().out
    assert "[bold]" in out
    assert out.replace("\n", "").isprintable()


def test_a_table_is_aligned_by_what_the_eye_sees(capsys):
    show(pd.DataFrame({"title": ["名前", "a"], "name": None, "n": [1200, 3], "score": [0.5, None]}), Format.table)
    assert capsys.readouterr().out.splitlines() == ["title      n   score", "名前   1,200  0.5000", "a          3"]
