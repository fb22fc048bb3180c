import logging

import pandas as pd
import pytest

from signrec.algorithms import LTRW, Blend, Popular, SibRank, explain, recommend_among, run, saved_model, score, update
from signrec.graph import InputError
from signrec.loaders import sample

from support import graph

RATINGS = "a,x,5 a,y,1 b,x,4 b,y,2 b,z,5 b,w,3 c,w,5 c,z,1 c,v,4"
RATE = """MERGE (u:User {dataset: $dataset, id: $user}) MERGE (i:Item {dataset: $dataset, id: $item})
    MERGE (u)-[r:RATED]->(i) SET r.rating = $rating"""


@pytest.fixture
def few(store, caplog):
    store.load("few", graph(ratings=RATINGS))
    caplog.set_level(logging.INFO, "signrec")
    return store


def test_changes_in_cypher_count_for_those_users_and_nobody_else(store, cypher, caplog):
    store.load("demo", sample(), preferences="none")
    run(store, "demo", top=8)
    before = store.recommendations("demo").set_index("user")
    first = before.loc["ben-abbot", "item"].iloc[0]
    cypher(RATE, dataset="demo", user="ben-abbot", item=first, rating=1)
    cypher("MATCH (b:User {id: 'sven-diaz'}) CREATE (:User {dataset: 'demo', id: 'new'})-[:TRUSTS]->(b)")

    caplog.set_level(logging.INFO, "signrec")
    report = update(store, "demo", ["new", "ben-abbot", "ada-abbot"])
    after = store.recommendations("demo").set_index("user")
    assert (report.users, report.recommendations, report.short_lists) == (3, 24, 0)
    assert "fitted" not in caplog.text
    assert first not in set(after.loc["ben-abbot", "item"])
    assert set(after.loc["new", "reason"].head(4)) == {"1 person you trust liked it"}
    assert list(store.neighbours("demo", "new")["neighbour"]) == ["sven-diaz"]
    pd.testing.assert_frame_equal(after.drop(["new", "ben-abbot"]), before.drop("ben-abbot"), atol=2e-5)


def test_what_has_left_the_database_is_not_listed_and_the_list_is_still_full(store, cypher):
    store.load("demo", sample(), preferences="none")
    run(store, "demo", SibRank(), top=5)
    order = list(saved_model(store, "demo").recommend("ada-abbot", 50)["item"])
    gone = store.neighbours("demo", "ada-abbot")["neighbour"][0]
    cypher("MATCH (i:Item) WHERE i.id IN $ids SET i.available = false", ids=order[1:40])
    cypher("MATCH (n) WHERE n.id IN $ids DETACH DELETE n", ids=[order[41], gone])
    update(store, "demo", "ada-abbot")
    assert list(store.recommendations("demo", "ada-abbot")["item"]) == [order[0], order[40], *order[42:45]]
    near = store.neighbours("demo", "ada-abbot")
    assert list(near["rank"]) == list(range(1, 11))
    assert gone not in set(near["neighbour"])


def test_with_no_run_a_model_is_fitted_and_only_that_user_is_written(few, caplog):
    update(few, "few", "a")
    assert "no saved model" in caplog.text
    assert set(few.recommendations("few")["user"]) == {"a"}


@pytest.mark.parametrize(
    "spoil", [lambda path: path.unlink(), lambda path: path.write_text("?")], ids=["gone", "damaged"]
)
def test_a_lost_model_is_fitted_again_once_with_the_runs_settings(few, caplog, spoil):
    run(few, "few", SibRank(damping=0.5))
    spoil(few.model_file("few", few.last_run("few")["id"]))
    assert [saved_model(few, "few").damping for _ in range(2)] == [0.5, 0.5]
    assert caplog.text.count("fitted again") == 1


def test_each_model_has_its_own_file_and_the_last_runs_is_the_default(few):
    run(few, "few", SibRank())
    run(few, "few", Popular())
    assert [saved_model(few, "few", name).name for name in (None, "SibRank")] == ["popular", "sibrank"]


def test_an_unknown_user_is_named_before_any_fit(few, caplog):
    with pytest.raises(InputError, match="'nobody'"):
        update(few, "few", ["a", "nobody"])
    with pytest.raises(InputError, match="top must be"):
        update(few, "few", "a", top=-1)
    assert "fitted" not in caplog.text


def test_score_folds_in_a_user_who_is_newer_than_the_model(few, cypher):
    run(few, "few")
    cypher(RATE, dataset="few", user="new", item="x", rating=5)
    pairs = pd.DataFrame({"user": ["a", "new", "b"], "item": "w"})
    scored = score(few, "few", pairs)
    assert list(scored["user"]) == ["a", "new", "b"]
    assert scored["score"].between(1, 5).all()


def test_a_list_among_some_items_leaves_out_what_was_rated_since_the_run(few, cypher):
    run(few, "few", top=2)
    cypher(RATE, dataset="few", user="a", item="z", rating=4)
    assert set(recommend_among(few, "few", "a", ["x", "z", "v", "w"])["item"]) == {"v", "w"}
    assert list(recommend_among(few, "few", None, ["y", "w"])["item"]) == ["w", "y"]
    cypher("MATCH (i:Item {id: 'w'}) SET i.available = false")
    assert list(recommend_among(few, "few", "a", ["v", "w"])["item"]) == ["v"]


def test_explain_says_when_an_item_is_newer_than_the_run_or_gone(few, cypher, caplog):
    run(few, "few", Popular())
    cypher(RATE, dataset="few", user="a", item="new", rating=4)
    with pytest.raises(InputError, match="newer than the last run"):
        explain(few, "few", "a", "new")
    cypher("MATCH (i:Item {id: 'w'}) DETACH DELETE i")
    explain(few, "few", "a", "w")
    assert "unavailable or has been deleted" in caplog.text


def test_a_model_that_ran_only_for_some_users_does_not_become_the_default(few):
    run(few, "few", Popular())
    for _ in range(2):
        run(few, "few", SibRank(), users="a")
        assert set(few.recommendations("few")["user"]) == {"a", "b", "c"}
        assert few.datasets()["model"].tolist() == ["popular"]
    assert set(few.recommendations("few", model="SibRank")["user"]) == {"a"}
    run(few, "few", SibRank())
    run(few, "few", SibRank(), users="a")
    assert few.last_run("few")["model"] == "sibrank"


@pytest.mark.parametrize("model", [Blend(), LTRW(epochs=6)], ids=["blend", "ltrw"])
def test_a_list_depends_neither_on_who_else_is_updated_nor_on_links_that_are_not_read(store, cypher, model):
    def listed(user, *company):
        update(store, "demo", [user, *company])
        return store.recommendations("demo", user)

    store.load("demo", sample(), preferences="none")
    store.load("demo", graph(links="ben-abbot,quiet,1 quiet,sven-diaz,1 quiet,kofi-costa,1"))
    run(store, "demo", model)
    unchanged = store.recommendations("demo", "ben-abbot")
    pd.testing.assert_frame_equal(listed("ben-abbot"), unchanged, atol=2e-5)

    for user, item, rating in (("ada-abbot", "last-waltz", 5), ("new", "last-waltz", 5), ("new", "last-alibi", 1)):
        cypher(RATE, dataset="demo", user=user, item=item, rating=rating)
    pd.testing.assert_frame_equal(listed("new", "ada-abbot"), listed("new"), atol=2e-5)
