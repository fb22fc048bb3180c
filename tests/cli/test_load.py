import io
import json

import pytest

from support import assert_same_graph, graph


def test_tables_of_each_kind_add_up_to_one_dataset(shop, store, cypher):
    expected = graph(
        ratings="007,x,5,2024-01-31T18:30 007,y,1, 7,x,4.5, 7,y,2, 7,z,5, NA,y,5, NA,z,1, NA,w,4,",
        links="007,7,1 007,NA,-2.5",
        choices="7,z,w NA,y,x",
    )
    assert_same_graph(store.read("default"), expected)
    assert cypher("MATCH (i:Item) WHERE i.price < 10 RETURN i.title AS title") == [{"title": "Zoë, 名"}]


def test_a_load_says_what_it_read_stored_and_set_aside(signrec, store, write):
    outcome = signrec("load", "ratings", write("r.txt", "a x 1\na y 2\na z 3\na x 5\n"), "--preferences", "1")
    assert outcome.out == ""
    assert outcome.err.splitlines() == [
        "r.txt: no header; user from column 1, item from column 2, rating from column 3.",
        "Loaded into default: 1 user, 3 items, 3 ratings.",
        "Set aside: repeated ratings (1).",
        "Stored 1 of the 3 choices that follow from ratings: each user's pairs among their 2 most-rated items. "
        "They are only for Cypher to read: see --preferences.",
    ]


def test_loading_twice_changes_nothing(signrec, shop, contents):
    before = contents(), signrec("datasets").out
    for kind in ("ratings", "links", "choices", "items"):
        assert "(0 new, 0 changed)" in signrec("load", kind, f"{kind}.csv").err
    assert (contents(), signrec("datasets").out) == before


@pytest.mark.parametrize("dataset", ["default", "new"])
def test_a_malformed_row_stops_the_load_and_leaves_the_database_as_it_was(
    signrec, mistake, shop, write, contents, monkeypatch, dataset
):
    monkeypatch.setattr("signrec.loaders.rows.CHUNK_CELLS", 1)
    before = contents(), signrec("datasets").out
    path = write("more.csv", "user,item,rating\n7,x,1\nnew,x,2\nnew,y,3\nnew,z,five\n")
    message = mistake("load", "ratings", path, "--dataset", dataset)
    assert message == "Error: more.csv, line 5: the rating 'five' is not a finite number.\n"
    assert (contents(), signrec("datasets").out) == before


def test_columns_and_encoding_reach_the_reader(signrec, store, tmp_path):
    (tmp_path / "r.csv").write_bytes("Note;Was;Wer\n4,5;Käse;Zoë\n".encode("cp1252"))
    signrec("load", "ratings", tmp_path / "r.csv", "--columns", "Wer,Was,Note", "--encoding", "cp1252")
    assert_same_graph(store.read("default"), graph(ratings="Zoë,Käse,4.5"))


def test_labels_that_are_in_use_need_share_labels(signrec, mistake, store, cypher, write):
    cypher("CREATE (:User {email: 'ann@example.com'})")
    assert "--share-labels" in mistake("load", "links", write("links.txt", "1 2\n"))
    assert "1 link" in signrec("load", "links", "links.txt", "--share-labels").err


def test_users_with_only_links_are_kept_from_epinions_and_what_is_set_aside_is_counted(signrec, store, write):
    write("user_rating.txt", "1\t2\t-1\n2\t2\t1\n3\t1\t1\n")
    err = signrec("load", "epinions", write("rating.txt", "10\t1\t6\n11\t1\t2\n")).err
    assert "Read 1 rating of 6 as 5" in err
    assert "Set aside: self-links (1)." in err
    (row,) = json.loads(signrec("datasets", "--format", "json").out)
    assert [row[name] for name in ("users", "items", "ratings", "trust", "distrust")] == [3, 2, 2, 1, 1]
    assert row["dataset"] == "epinions-extended"


def test_standard_input_and_a_workbooks_sheet_reach_the_reader(signrec, mistake, store, write, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"user,item,rating\na,x,5\n")))
    signrec("load", "ratings", "-")
    assert_same_graph(store.read("default"), graph(ratings="a,x,5"))
    assert "no sheet 'May'" in mistake("load", "ratings", write("r.csv", "a,x,5"), "--sheet", "May")


@pytest.mark.parametrize("source", [[], ["r.csv", "--query", "RETURN 1"], ["--query", "RETURN 1", "--sheet", "May"]])
def test_a_table_comes_from_a_file_or_from_a_query(mistake, source):
    assert "Give either a FILE" in mistake("load", "ratings", *source)
