"""run, and the commands that read what it made."""

import csv
import io
import json

import pandas as pd
import pytest

from signrec.algorithms import SibRank, saved_model

from support import graph

JSON = "--format", "json"


@pytest.fixture
def ran(signrec, shop):
    return signrec("run", "--model", "sibrank", "--set", "damping=0.5")


@pytest.fixture
def model(store, ran):
    return SibRank(damping=0.5).fit(store.read("default"))


def test_run_says_what_it_wrote_and_how_many_lists_are_short(signrec, ran):
    assert ran.out == ""
    assert "2 recommendations" in ran.err
    assert "3 lists are shorter than 20" in ran.err
    assert "--include-known" in ran.err
    err = signrec("run", "--top", "4", "--include-known").err
    assert "12 recommendations" in err
    assert "No list is shorter than 4." in err


def test_recommend_and_neighbours_print_the_models_rows_in_every_format(signrec, model):
    for command, expected, shown in [
        (["recommend", "007"], model.recommend("007"), "item"),
        (["recommend"], model.overall(), "item"),
        (["neighbours", "007"], model.neighbours("007"), "neighbour"),
    ]:
        records = json.loads(signrec(*command, "--format", "json").out)
        assert records
        assert [{name: row[name] for name in expected} for row in records] == expected.to_dict("records")
        texts = [{name: "" if value is None else str(value) for name, value in row.items()} for row in records]
        assert list(csv.DictReader(io.StringIO(signrec(*command, "--format", "csv").out))) == texts
        table = [line.split()[:2] for line in signrec(*command).out.splitlines()]
        assert table == [["rank", shown], *([row["rank"], row[shown]] for row in texts)]


def test_a_user_asked_for_as_a_number_or_as_text_gets_one_list(signrec, store):
    store.load("default", graph(ratings="10,x,5 10,y,1 010,z,5 2,x,5 2,z,4 2,w,5"))
    signrec("run")
    listed, saved = json.loads(signrec("recommend", 10, *JSON).out), saved_model(store, "default")
    assert {row["item"] for row in listed} == {"w", "z"}
    for user in (10, 10.0, "10"):
        for rows in (store.recommendations("default", user), saved.recommend([user])):
            assert list(rows["item"]) == [row["item"] for row in listed]


def test_an_empty_list_is_explained_and_is_still_valid_json(signrec, ran):
    outcome = signrec("recommend", "7", "--format", "json")
    assert json.loads(outcome.out) == []
    assert "The list is empty" in outcome.err


def test_reading_before_a_run_names_the_remedy(mistake, shop):
    for command in ("recommend 7", "recommend", "neighbours 7", "export recommendations", "export neighbours"):
        assert "signrec run" in mistake(*command.split())


def test_an_unknown_user_or_model_is_named(mistake, ran, write):
    assert "no user '07'" in mistake("recommend", "07")
    assert "no user '07'" in mistake("neighbours", "07")
    assert "no user '07'" in mistake("score", write("pairs.csv", "user,item\n7,x\n07,x\n"))
    assert "'magic'" in mistake("recommend", "7", "--model", "magic")


def test_score_answers_every_pair_in_order_with_the_settings_of_the_last_run(signrec, model, write, tmp_path):
    pairs = pd.DataFrame({"user": ["NA", "007", "007", "NA"], "item": ["x", "z", "unheard of", "x"]})
    expected = model.score(pairs)
    write("pairs.csv", pairs.to_csv(index=False))
    assert signrec("score", "pairs.csv").out == expected.to_csv(index=False, lineterminator="\n")
    assert signrec("score", "pairs.csv", "--output", "scores.json").out == ""
    assert json.loads((tmp_path / "scores.json").read_text()) == expected.to_dict("records")
    assert signrec("score", "pairs.csv", "--format", "table").out.split()[:5] == ["user", "item", "score", "NA", "x"]
    assert signrec("score", write("none.csv", "user,item\n")).out == "user,item,score\n"


def test_run_for_one_user_uses_the_saved_model(signrec, ran, cypher, mistake):
    cypher("MATCH (x:Item {id: 'x'}) CREATE (:User {dataset: 'default', id: 'new'})-[:RATED {rating: 5}]->(x)")
    err = signrec("run", "--user", "new").err
    assert "Ran sibrank" in err
    assert "3 recommendations and 0 neighbours for 1 user" in err
    assert "fitted" not in err
    assert "no user 'old'" in mistake("run", "--user", "old")
    assert "--set" in mistake("run", "--user", "new", "--set", "damping=0.2")


def test_where_gives_a_full_list_of_the_items_that_match(signrec, shop, mistake):
    signrec("run", "--top", 1)
    for condition, item in (("price=12", "w"), ("title=zoë, 名", "z")):
        assert [row["item"] for row in json.loads(signrec("recommend", "007", "--where", condition, *JSON).out)] == [
            item
        ]
    assert "No item with" in signrec("recommend", "007", "--where", "price=12", "--where", "price=9.5").err
    assert "price" in mistake("recommend", "007", "--where", "colour=red")
    assert "KEY=VALUE" in mistake("recommend", "007", "--where", "red")


def test_explain_prints_both_sides_and_a_query(signrec, ran, mistake):
    out = signrec("explain", "007", "z").out
    assert "1 person you trust liked it" in out
    assert "1 person in all did not like it" in out
    assert 'id: "007"})\nMATCH (item:Item' in out
    found = json.loads(signrec("explain", "007", "w", *JSON).out)
    assert ("against", "distrusted", ["NA"]) in [(row["side"], row["kind"], row["people"]) for row in found["evidence"]]
    assert signrec("explain", "007", "w", "--format", "csv").out.startswith("side,kind,text,people,items\n")
    assert "no item 'v'" in mistake("explain", "007", "v")


def test_export_writes_every_users_results(signrec, model):
    for table, expected in {"recommendations": model.recommend(), "neighbours": model.neighbours()}.items():
        records = json.loads(signrec("export", table, "--format", "json").out)
        assert [{name: row[name] for name in expected} for row in records] == expected.to_dict("records")
