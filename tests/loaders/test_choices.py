"""Choices as two items and the one picked, and as ranked lists."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signrec.graph import InputError


@pytest.fixture
def choices(rows):
    def read_choices(text, columns=None):
        return sorted(f"{row['user']}:{row['winner']}>{row['loser']}" for row in rows(text, "choices", columns))

    return read_choices


@pytest.mark.parametrize(
    "picks", [("x", "z"), ("A", "b"), ("1", "2"), ("left", "Right"), ("first", "second"), ("item_a", "item_b")]
)
def test_a_pick_is_an_item_or_a_side(choices, picks):
    assert choices("user,item_a,item_b,winner\nann,x,y,{}\nbob,y,z,{}\n".format(*picks)) == ["ann:x>y", "bob:z>y"]


def test_a_row_with_no_pick_is_set_aside_and_counted(choices, caplog):
    assert choices("user,left,right,chosen\na,x,y,\na,x,z,Tie\na,tie,hat,tie\na,x,?,?\n") == ["a:?>x", "a:tie>hat"]
    assert "Set aside 2 rows in which neither was picked, the first on line 2" in caplog.text


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("a,x,y,x\na,x,y,z\n", "line 3: the pick 'z' is neither 'x' nor 'y'"),
        ("a,x,y,1\na,x,z,0\n", "line 3: the pick '0' is neither"),
        ("a,x,y,1\na,x,z,-1\n", "line 3: the pick '-1' is neither"),
        ("a,1,2,1\nb,2,1,1\n", "line 3: the pick '1' could be an item or a side"),
    ],
)
def test_a_pick_is_never_guessed(choices, cells, cause):
    with pytest.raises(InputError, match=cause):
        choices(f"user,item1,item2,picked\n{cells}")


@pytest.mark.parametrize("header", ["user,item1,item2", "user,first,second", "user,preferred,other", "user,a,b"])
def test_two_items_with_no_word_of_the_winner_ask_for_columns(choices, header):
    with pytest.raises(InputError, match=r"(?s)cannot tell.*ann,x,y.*--columns"):
        choices(f"{header}\nann,x,y\n")
    assert choices(f"{header}\nann,x,y\n", header) == ["ann:x>y"]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("ann,y,x,x\n", "user,first,second,picked"),
        ("who,p,q,choice\nann,y,x,x\n", "who,p,q,choice"),
        ("won,who,p,q\nx,ann,y,x\n", "user=who,first=p,second=q,picked=won"),
        ("2,y,ann\n1,x,ann\n", "rank,item,user"),
        ("position,who,what\n2,ann,y\n1,ann,x\n", "who,what,position"),
    ],
)
def test_columns_can_name_each_shape(choices, text, columns):
    assert choices(text, columns) == ["ann:x>y"]


@settings(max_examples=20)
@given(st.dictionaries(st.tuples(*map(st.sampled_from, ["ab", "pq", "wxyz"])), st.integers(1, 11), max_size=12))
def test_each_item_wins_over_those_ranked_after_it_in_its_list(choices, ranks):
    text = "user,question,item,rank\n" + "".join(f"{','.join(key)},{rank}\n" for key, rank in ranks.items())
    pairs = [(one, other) for one, other in permutations(ranks, 2) if one[:2] == other[:2]]
    assert choices(text) == sorted(f"{one[0]}:{one[2]}>{other[2]}" for one, other in pairs if ranks[one] < ranks[other])


def test_ties_gaps_and_repeats_in_a_list_are_counted(choices, caplog):
    assert choices("user,item,rank\na,x,1\na,y,1\na,z,2\na,w,\na,z,2\n") == ["a:x>z", "a:y>z"]
    for word in ("line 3: a rank is shared", "1 row with no rank", "1 row with a rank given before"):
        assert word in caplog.text


def test_a_choice_has_the_time_of_its_list(rows):
    (choice,) = rows("user,item,rank,date\na,x,1,\na,y,2,2024-01-31\n", "choices")
    assert choice["at"].day == 31


def test_lists_that_nothing_tells_apart_are_refused(choices):
    with pytest.raises(InputError, match=r"line 4: 'a' gives 'y' a second rank.*list="):
        choices("user,item,rank\na,x,1\na,y,2\na,y,1\na,z,2\n")
