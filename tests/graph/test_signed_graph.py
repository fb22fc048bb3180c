import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signrec.graph import InputError, SignedGraph

from strategies import tables
from support import assert_same_graph, graph, table


def rows(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def test_ids_are_kept_exactly_and_in_code_point_order():
    ids = ["007", "7", "7.0", "NA", "null", " 7", "Z", "a", "é", "\uffff", "😀"]
    built = graph(ratings=pd.DataFrame({"user": ids, "item": ids, "rating": 1}))
    assert list(built.user_ids) == list(built.item_ids) == sorted(ids)


def test_a_number_is_the_same_id_whatever_its_type():
    built = graph(
        ratings=pd.DataFrame({"user": [7.0, 8.5], "item": pd.Categorical([1, 2]), "rating": 1}),
        links=pd.DataFrame({"source": [7, "7"], "target": pd.array([9, 2**60 + 1], "Int64")}),
    )
    assert list(built.user_ids) == [str(2**60 + 1), "7", "8.5", "9"]
    assert list(built.item_ids) == ["1", "2"]


@pytest.mark.parametrize(
    ("kind", "column", "value", "fault"),
    [
        ("ratings", "user", None, "is empty"),
        ("ratings", "item", "", "is empty"),
        ("ratings", "item", "x" * 1001, "is not an id"),
        ("ratings", "item", "\udcff", "is not an id"),
        ("ratings", "item", ["x", "y"], "is not an id"),
        ("ratings", "user", 2.0**60, "is not an id"),  # a float this large has lost its last digits
        ("ratings", "rating", "good", "'good' is not a finite number"),
        ("ratings", "rating", np.inf, "inf is not a finite number"),
        ("ratings", "rating", [4, 5], "is not a finite number"),
        ("ratings", "count", 0, "0 is not a number above zero"),
        ("ratings", "at", "2024-02-31", "'2024-02-31' is not a time"),
        ("ratings", "at", "now", "'now' is not a time"),
        ("ratings", "at", 1e18, "is not a time"),
        ("links", "weight", "-", "'-' is not a finite number"),
        ("choices", "loser", np.nan, "is empty"),
        ("items", "title", "half an emoji: \ud83d", "is not text"),
        ("items", "available", "maybe", "'maybe' is not true or false"),
    ],
    ids=lambda value: f"{value!a:.12}",
)
def test_a_bad_value_is_named_by_its_row(kind, column, value, fault):
    good = {"user": "a", "item": "x", "source": "a", "target": "b", "winner": "x", "loser": "y"}
    good |= {"rating": 1, "weight": 1}
    frame = pd.DataFrame([good, good | {column: value}], index=[10, 20], dtype=object)
    with pytest.raises(InputError, match=f"The {kind} table, row 20: the {column} .*{fault}"):
        graph(**{kind: frame})


def test_the_first_bad_row_is_the_one_named():
    with pytest.raises(InputError, match="row 1: the rating"):
        graph(ratings="a,x,5 a,y,bad ,z,3")


@pytest.mark.parametrize(
    ("kind", "columns", "message"),
    [
        ("ratings", ["user", "movie", "rating"], "no column 'item'"),
        ("ratings", ["user", "item", "rating", "rating"], "two columns named 'rating'"),
        ("ratings", ["user", "item", "stars"], "stars.*`rating`"),
        ("ratings", ["user", "item", "stars", "at"], "stars.*`rating`"),
        ("links", ["source", "target", "sign"], "sign.*`weight`"),
        ("items", ["item", "dataset"], "cannot have a column named 'dataset'"),
    ],
)
def test_columns_that_would_be_misread_are_refused(kind, columns, message):
    with pytest.raises(InputError, match=message):
        graph(**{kind: pd.DataFrame([[1] * len(columns)], columns=columns)})


def test_a_table_must_be_a_data_frame():
    with pytest.raises(InputError, match="ratings must be a pandas DataFrame, not str"):
        SignedGraph.from_frames(ratings="ratings.csv")


@pytest.mark.parametrize(
    "at",
    [
        1706725800,
        1706725800000,
        "1706725800",
        "2024-01-31 18:30",
        "2024-01-31T19:30:00+01:00",
        pd.Timestamp("2024-01-31 18:30"),
        pd.Timestamp("2024-01-31 13:30", tz="-05:00"),
    ],
)
def test_each_form_of_a_time_gives_the_same_instant(at):
    built = graph(ratings=pd.DataFrame({"user": ["a"], "item": "x", "rating": 1, "at": at}))
    assert built.ratings["at"].tolist() == [pd.Timestamp("2024-01-31 18:30", tz="UTC")]


def test_rows_that_make_no_edge_are_counted_by_cause():
    built = graph(
        ratings="a,x,5 a,x,4 a,x,3",
        links="a,a,1 a,b,0 a,c,1 a,c,-1",
        choices="a,x,x a,x,y a,y,x",
        items=pd.DataFrame({"item": ["x", "x"], "title": ["Old", "New"]}),
    )
    assert built.set_aside == {
        "repeated ratings": 2,
        "self-links": 1,
        "links of weight 0": 1,
        "repeated links": 1,
        "choices of an item over itself": 1,
        "repeated choices": 1,
        "repeated items": 1,
    }
    assert rows(built.ratings) == [["a", "x", 3]]
    assert rows(built.links) == [["a", "c", -1]]
    assert rows(built.choices) == [["a", "y", "x"]]
    assert rows(built.items) == [["x", "New"], ["y", None]]


def test_a_row_with_no_rating_is_an_event_and_events_add_up():
    assert rows(graph(ratings="a,x a,x a,y").ratings) == [["a", "x", None, 2], ["a", "y", None, 1]]


def test_a_link_with_no_weight_is_trust():
    assert rows(graph(links="a,b").links) == [["a", "b", 1]]


def test_an_items_properties_keep_their_types_beside_gaps():
    items = pd.DataFrame({"item": ["x", "y"], "year": [1995, 2001], "genres": "Drama| War", "available": ["no", None]})
    built = graph(ratings="a,z,1", items=items)
    assert rows(built.items)[0] == ["x", 1995, ["Drama", "War"], False]
    assert type(built.items["year"][0]) is int
    assert built.available.tolist() == [False, True, True]


def test_the_callers_table_is_left_as_it_was():
    ratings = table("ratings", "b,y,5 a,x,")
    graph(ratings=ratings)
    pd.testing.assert_frame_equal(ratings, table("ratings", "b,y,5 a,x,"))


def test_a_graph_may_be_empty():
    assert repr(graph()) == "SignedGraph(users=0, items=0, ratings=0, links=0, choices=0)"
    assert list(graph().choices) == ["user", "winner", "loser"]


def settle_plainly(ratings):
    """The rule for repeats, one row at a time."""
    kept, counts = {}, {}
    for user, item, rating, at in ratings:
        kept.setdefault((user, item), {})
        _, old_at = kept[user, item].get(rating is None, (None, None))
        if None in (at, old_at) or at >= old_at:
            kept[user, item][rating is None] = rating, old_at if at is None else at
        if rating is None:
            counts[user, item] = counts.get((user, item), 0) + 1
    for key, found in sorted(kept.items()):
        (rating, at), (_, event_at) = found.get(False, (None, None)), found.get(True, (None, None))
        yield [*key, rating, (at or event_at) and (at or event_at) * 1000, counts.get(key)]


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.just(0), st.none() | st.integers(1, 5), st.none() | st.integers(1, 4)),
        min_size=4,
        max_size=14,
    )
)
def test_repeats_settle_as_if_the_rows_came_one_by_one(ratings):
    built = graph(ratings=pd.DataFrame(ratings, columns=["user", "item", "rating", "at"]))
    expected = list(settle_plainly(ratings))
    assert [[int(built.user_ids[user]), *rest] for user, *rest in rows(built.edges["ratings"])] == expected
    assert built.set_aside == {"repeated ratings": len(ratings) - len(expected)}


def test_a_row_without_a_time_does_not_let_an_earlier_time_beat_a_later():
    assert graph(ratings="a,x,1, a,x,2,200 a,x,3,100").ratings["rating"].tolist() == [2]


@given(tables())
def test_the_tables_come_back_as_they_were_given(given_tables):
    built = graph(**given_tables)
    expected = {
        "ratings": given_tables["ratings"],
        "links": given_tables["links"].query("source != target"),
        "choices": given_tables["choices"].query("winner != loser"),
    }
    for kind, frame in expected.items():
        assert sorted(rows(getattr(built, kind)[frame.columns]), key=str) == sorted(
            rows(frame.astype({name: float for name in ("rating", "weight") if name in frame})), key=str
        )


@given(tables(), st.integers(0, 99))
def test_the_order_of_rows_leaves_no_trace(given_tables, seed):
    built = graph(**given_tables)
    shuffled = graph(**{kind: frame.sample(frac=1, random_state=seed) for kind, frame in given_tables.items()})
    assert_same_graph(built, shuffled)
    for kind, frame in built.edges.items():
        pd.testing.assert_frame_equal(frame, shuffled.edges[kind])
