"""Finding the separator, the header and the columns."""

import pandas as pd
import pytest

from signrec.graph import InputError

RATINGS = [{"user": "ann", "item": "x", "rating": 4.5}, {"user": "bob", "item": "y", "rating": 2}]
CHOICES = [{"user": "ann", "winner": "book", "loser": "film"}, {"user": "bob", "winner": "film", "loser": "song"}]
NOON = pd.Timestamp("2024-01-31 12:00", tz="UTC")

SAVED_AS = {
    "plain": "user,item,rating\nann,x,4.5\nbob,y,2\n",
    "tabs": "user\titem\trating\nann\tx\t4.5\nbob\ty\t2\n",
    "pipes": "user|item|rating\nann|x|4.5\nbob|y|2\n",
    "colons": "ann::x::4.5\nbob::y::2\n",
    "aligned with spaces": " user  item  rating \n ann   x     4.5\n bob   y     2  \n",
    "European Excel": "\ufeffsep=;\r\nUser;Item;Rating\r\nann;x;4,5\r\nbob;y;2\r\n;;\r\n",
    "old Mac": "user,item,rating\rann,x,4.5\rbob,y,2",
    "all quoted": '"user","item","rating"\n"ann","x","4.5"\n"bob","y","2"\n',
    "padded": "user , item , rating\n ann , x , 4.5 \nbob, y, 2\n",
    "other names in another order": "Stars,Product ID,CUSTOMER_ID,Note\n4.5,x,ann,fine\n2,y,bob,\n",
    "a name beside an id": "user,userId,movieId,rating\nAnn A,ann,x,4.5\nBob B,bob,y,2\n",
    "an index column": ",user,item,rating\n0,ann,x,4.5\n1,bob,y,2\n",
    "a title": "User and item ratings\n\nuser,item,rating\nann,x,4.5\nbob,y,2\n",
    "a title in a cell": "Ratings,,\nExported,today,\n,,\nuser,item,rating\nann,x,4.5\nbob,y,2\n",
    "a title and no header": "My ratings\n\nann,x,4.5\nbob,y,2\n",
    "empty rows": "\n\nuser,item,rating\n\nann,x,4.5\n   \n,,\nbob,y,2\n\n",
    "a separator at each end of line": "user,item,rating\nann,x,4.5,\nbob,y,2,\n",
    "two files joined": "\ufeffuser,item,rating\nann,x,4.5\n\ufeffuser,item,rating\nbob,y,2\n",
    "comments": "# made by hand\n# on a Monday\nann x 4.5\n#more to come very soon\nbob y 2\n",
    "a header in a comment": "# Ratings\n# user\titem\trating\nann\tx\t4.5\nbob\ty\t2\n",
    "a header in a comment, with spaces": "# item user rating\nx ann 4.5\ny bob 2\n",
    "a row of totals": "user,item,rating\nann,x,4.5\nbob,y,2\nTotal,,6.5\n",
    "wrapped cells": '"user\nid",item,rating,note\nann,x,4.5,"a;b\nc;d\ne;f"\nbob,y,2,\n',
    "percent comments": "% bip weighted\n% 2 2 2\nann x 4.5\nbob y 2\n",
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(rows, text):
    assert rows(text) == RATINGS


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("1 2\n", {}),
        ("1\t2\t-1\n", {"weight": -1}),
        ("1\t2\t\N{MINUS SIGN}1\n", {"weight": -1}),
        ("1 2 -\n3 4 +\n", {"weight": -1}),
        ("1,2,-10,1706702400.0\n", {"weight": -10, "at": NOON}),
        ("1\t2\t-1\t2024/01/31 12:00\n", {"weight": -1, "at": NOON}),
        ("1 2 1706702400\n", {"at": NOON}),
        ("# A graph\n# Nodes: 2 Edges: 1\n# FromNodeId\tToNodeId\tSign\n1\t2\t-1\n", {"weight": -1}),
        ("src,dst,sign\n1,2,Distrust\n3,4,trust\n", {"weight": -1}),
        ("SOURCE,TARGET,RATING,TIME\n1,2,3,1706702400\n", {"weight": 3, "at": NOON}),
        ("from,to,how\n1,2,BLOCKED\n3,4,FOLLOWS\n", {"weight": -1}),
        ("from,to,weight\n1,2,distrust\n3,4,0.5\n", {"weight": -1}),
        (",from,to\n0,1,2\n", {}),
        ("id,follower_id,followee_id\n9,1,2\n", {}),
    ],
)
def test_an_edge_list_needs_no_options(rows, text, row):
    assert rows(text, "links")[0] == {"source": "1", "target": "2", **row}


def test_with_no_header_a_gap_in_the_first_row_does_not_hide_a_column(rows):
    assert rows("1,2,\n3,4,-1\n", "links")[1] == {"source": "3", "target": "4", "weight": -1}


@pytest.mark.parametrize("columns", [None, "user,item,rating"])
@pytest.mark.parametrize("text", ["a,x,inf\n", "a,x,five\nb,y,3\n", "a,x,good\na,y,3\nb,y,1\n"])
def test_a_bad_first_row_is_not_taken_for_the_header(read, text, columns):
    with pytest.raises(InputError, match=r"line 1: the rating '\w+' is not a finite number"):
        read(text, columns=columns)


def test_a_damaged_first_row_is_not_taken_for_a_title(read):
    with pytest.raises(InputError, match="line 2: expected 2 fields but found 3"):
        read("1 2\n2 3 -1\n3 4 1\n", "links")


def test_a_row_whose_ids_are_usual_names_is_not_taken_for_the_header(rows):
    assert rows("user1,user2,-1\nuser2,user3,1\n", "links")[0] == {"source": "user1", "target": "user2", "weight": -1}
    assert len(rows("1,book,5\ncustomer,film,3\n")) == 2


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ("who,what,rating\nann,x,5\n", "ratings", "cannot tell which columns hold the user and the item"),
        ("1,2,3,4,5\n", "ratings", "cannot tell"),
        ("1,2,3,4\n", "links", "cannot tell"),
        ("1\n2,3,1\n3,4,1\n", "links", "cannot tell"),
        ("1,2,3\n", "choices", "cannot tell"),
        ("code,kind\nA1,Book\nA2,Game\n", "items", "cannot tell"),
        ("customer,member,item\n1,2,3\n", "ratings", "'customer' and 'member' could each be the user"),
        ("id,product,price\n1,Tea,3\n", "items", "'id' and 'product' could each be the item"),
        ("user,item,grade\nann,x,5\n", "ratings", "no column is named as the rating, and 'grade' could be it"),
        ("user,item,verdict\nann,x,dislike\n", "ratings", "no column is named as the rating, and 'verdict' could"),
        ("user,item,qty,price\nann,x,1,5\n", "ratings", "no column is named as the rating, and 'price' could"),
        ("item,size,size\nx,1,2\n", "items", "two columns are named 'size'"),
        ("source,target,how\na,b,trust\na,c,mutes\n", "links", "no column is named as the weight"),
        ("source,target,type\na,b,mutes\n", "links", "no column is named as the weight, and 'type' could be it"),
    ],
)
def test_a_layout_that_would_be_a_guess_asks_for_columns(read, text, kind, cause):
    with pytest.raises(InputError, match=f"(?s)table.csv: {cause}.*--columns"):
        read(text, kind)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("grade,what,who\n4.5,x,ann\n2,y,bob\n", "Who, What, Grade"),
        ("grade,what,who\n4.5,x,ann\n2,y,bob\n", "rating,item,user"),
        ("grade,what,who\n4.5,x,ann\n2,y,bob\n", "rating=grade, user=Who, item=what"),
        ("x,-,ann,4.5,9\ny,-,bob,2,9\n", "item,-,user,rating"),
        ("item,user,rating\nx,ann,4.5\ny,bob,2\n", "user,item,rating"),
    ],
)
def test_columns_gives_the_names_of_the_header_or_the_role_of_each_column(rows, text, columns):
    assert rows(text, columns=columns) == RATINGS


@pytest.mark.parametrize("header", ["", "user,first,second\n", "Customer ID,A,B\n"])
def test_with_roles_a_header_of_words_is_told_from_a_row_of_words(rows, header):
    assert rows(f"{header}ann,book,film\nbob,film,song\n", "choices", "user,winner,loser") == CHOICES


def test_columns_can_leave_out_the_rating_so_that_rows_are_purchases(rows):
    assert rows("user,item,price\nann,x,9\n", columns="user,item") == [{"user": "ann", "item": "x"}]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("who,what", "no header has the columns who, what"),
        ("user,rating", "must include user and item"),
        ("user,item,item", "none may come twice"),
        ("user,item,rating,at", "4 columns were named, and the file has 3"),
    ],
)
def test_columns_that_do_not_fit_the_file_are_refused(read, columns, cause):
    with pytest.raises(InputError, match=cause):
        read("1,2,3\n", columns=columns)


def test_items_keep_the_columns_that_are_not_named(rows):
    assert rows("code,name,genre,shelf\nA1,Tea,Drink,top\n", "items", "code") == [
        {"item": "A1", "title": "Tea", "genres": ["Drink"], "shelf": "top"}
    ]


def test_a_column_of_items_that_is_left_out_is_no_property(rows):
    text = "sku,cost,label,shelf\nA1,3,Tea,top\n"
    assert rows(text, "items", "item,-,title") == [{"item": "A1", "title": "Tea", "shelf": "top"}]


def test_the_reader_says_which_columns_it_took_and_which_it_did_not(read, caplog):
    read("Reviews\ncustomer,product,stars,note\nann,x,5,fine\n")
    assert "rows start on line 3; user from 'customer', item from 'product'" in caplog.text
    assert "rating from 'stars'; not used: 'note'" in caplog.text
