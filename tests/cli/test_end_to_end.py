"""From a published file to the lists that an application reads."""

import json

from signrec.algorithms import SibRank
from signrec.loaders import read_movielens

from support import real

LIST = """
    MATCH (:User {dataset: 'ml-100k', id: $user})-[r:RECOMMENDED {model: 'sibrank'}]->(i:Item)
    RETURN i.title, r.score, r.reason ORDER BY r.rank"""


def test_the_demo_prints_a_list_and_commands_that_work_and_can_be_repeated(signrec, store):
    first = signrec("demo")
    header, *rows = first.out.splitlines()
    assert header.split() == ["rank", "title", "score", "reason"]
    assert [row.split()[:2] for row in rows] == [[str(rank), "The"] for rank in range(1, 6)]
    suggested = first.err.partition("Next:\n")[2].splitlines()[0].split()
    assert rows[0].split("  ")[-1] in signrec(*suggested[1:]).out
    assert signrec("demo").out == first.out


def test_movielens_gives_every_user_in_cypher_the_twenty_films_that_it_gives_in_memory(signrec, store, cypher):
    folder = real("ml-100k")
    assert "943 users, 1,682 items, 100,000 ratings" in signrec("load", "movielens", folder, "--preferences", 20000).err
    signrec("run", "--model", "sibrank")

    graph = read_movielens(folder)
    lists = SibRank().fit(graph).recommend(n=20).merge(graph.items, on="item", how="left").groupby("user")
    assert lists["title"].count().tolist() == [20] * 943
    for user, expected in lists:
        stored = [list(row.values()) for row in cypher(LIST, user=user)]
        assert stored == expected[["title", "score", "reason"]].to_numpy().tolist()


def test_choices_alone_give_lists_though_the_loser_comes_first(signrec, store):
    err = signrec("load", "choices", real("pairwise/beach_preferences.csv")).err
    assert "winner from 'top_item', loser from 'bottom_item'" in err
    assert "60 users, 15 items, 1,442 choices" in err
    signrec("run", "--model", "sibrank", "--top", 15, "--include-known")

    rows = json.loads(signrec("export", "recommendations", "--format", "json").out)
    rank = {(row["user"], row["item"]): row["rank"] for row in rows}
    assert len(rank) == 60 * 15
    choices = store.read("default").choices.to_numpy()
    assert sum(rank[user, winner] < rank[user, loser] for user, winner, loser in choices) > 0.75 * len(choices)
