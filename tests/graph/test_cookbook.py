import runpy
from pathlib import Path

import numpy as np
import pytest

from signrec.algorithms import make_model, run, saved_model
from signrec.graph.cookbook import QUERIES, read_queries
from signrec.graph.paths import EVIDENCE, for_browser
from signrec.graph.store.database import QUIET
from signrec.loaders import sample

from support import graph

ROOT = Path(__file__).parents[2]
PICTURES = read_queries(ROOT / "graph/browser/pictures.cypher")
ADA = {"dataset": "demo", "model": "sibrank", "user": "ada-abbot", "n": 20}
AWKWARD = "'\"`\\u0022 \\ $user; <b>é😀</b>\n// x"


@pytest.fixture
def ask(cypher):
    return lambda name, **parameters: cypher(QUERIES[name], **ADA | parameters)


@pytest.fixture
def demo(store):
    store.load("demo", sample(), preferences="none")
    run(store, "demo", make_model("sibrank"))
    return store


def items(rows):
    return [row["item"] for row in rows]


def operators(plan):
    return [plan["operatorType"], *(name for child in plan.get("children", []) for name in operators(child))]


def test_the_guide_and_the_docs_hold_the_queries_as_they_are_now():
    texts = runpy.run_path(str(ROOT / "scripts/cookbook.py"))["filled"]()
    assert texts == {file: file.read_text("utf-8") for file in texts}, "run scripts/cookbook.py"
    guide, page = texts.values()
    assert [name for name in QUERIES if f"// {name}\n" not in page] == []
    assert [name for name in PICTURES if f'data-query="{name}"' not in guide] == []


def test_every_query_seeks_an_index_and_scans_nothing(demo, driver):
    pair = {"item": "last-orbit", "winner": "last-orbit", "loser": "last-waltz", "rating": 4}
    given = ADA | pair | {"other": "ben-abbot", "users": ["ada-abbot", "ben-abbot"], "genre": "Horror", "trusts": True}
    for name, query in (PICTURES | QUERIES).items():
        with driver.session(notifications_disabled_classifications=QUIET) as session:
            summary = session.run(f"PROFILE {query}", given).consume()
        used = operators(summary.profile)
        assert any("IndexSeek" in operator or "MergeUnique" in operator for operator in used), name
        assert not any("Scan" in operator for operator in used), name


def test_a_list_is_the_stored_one_or_else_the_overall_one(demo, ask, cypher):
    stored, overall = (
        rows["item"].tolist() for rows in (demo.recommendations("demo", "ada-abbot"), demo.overall("demo"))
    )
    run(demo, "demo", make_model("popular"))
    assert items(ask("top", n=5.0)) == stored[:5] != overall[:5]
    assert items(ask("top", user="nobody")) == overall
    ask("rate", user="newcomer", item="last-orbit", rating=5)
    assert items(ask("top", user="newcomer")) == overall

    thrillers = [item for item in stored if item.endswith(("witness", "alibi"))]
    assert items(ask("genre", genre="Thriller")) == thrillers != []

    ask("rate", item=stored[0], rating=1)
    ask("choose", winner=stored[1], loser=stored[2])
    cypher("MATCH (i:Item {id: $id}) SET i.available = false", id=stored[4])
    assert items(ask("unseen")) == [stored[3], *stored[5:]]


def test_neighbours_and_the_people_behind_an_item_are_the_stored_ones(demo, ask):
    near, best = demo.neighbours("demo", "ada-abbot")["neighbour"], demo.recommendations("demo", "ada-abbot").iloc[0]
    run(demo, "demo", make_model("eigenrank"))
    assert [row["user"] for row in ask("neighbours", n=3)] == near[:3].tolist()

    ask("link", other="foe", trusts=False)
    ask("rate", user="foe", item=best["item"], rating=2)
    [why], data = ask("why", item=best["item"]), demo.read("demo")
    assert (why["rank"], why["reason"]) == (1, best["reason"])
    rated = dict(data.ratings.loc[data.ratings["item"] == best["item"], ["user", "rating"]].to_numpy())
    links = data.links[data.links["source"] == "ada-abbot"]
    ties = [*zip(links["target"], np.where(links["weight"] > 0, "TRUSTS", "DISTRUSTS"), strict=True)]
    ties += [(user, "NEIGHBOUR") for user in near]
    found = [(person["user"], person["tie"], person["rating"]) for person in why["people"]]
    assert sorted(found) == sorted((user, tie, rated[user]) for user, tie in ties if user in rated)
    assert ask("why", user="foe", item=best["item"])[0]["reason"] is None


def test_a_group_gets_what_is_high_on_several_lists_and_new_to_all(demo, ask):
    users, lists, ratings = ["ada-abbot", "femi-faber", "nobody"], demo.recommendations("demo"), sample().ratings
    lists = lists[lists["user"].isin(users) & ~lists["item"].isin(ratings["item"][ratings["user"].isin(users)])]
    scores = (1 / (10 + lists["rank"])).groupby(lists["item"]).sum().sort_values(ascending=False, kind="stable")
    rows = ask("group", users=users, n=5)
    assert items(rows) == scores.index[:5].tolist()
    assert rows[0]["lists"] == 2


def test_what_is_recorded_replaces_what_was_there_and_stays_text(store, ask, edges):
    store.load("demo", graph(ratings="ada-abbot,x,1", links="ada-abbot,b,1", choices="ada-abbot,x,y"))
    for _ in range(2):
        ask("rate", item="x", rating=4)
        ask("choose", winner="y", loser="x")
        ask("choose", user=AWKWARD, winner="😀", loser="\uff21")  # Cypher orders these the other way round from us
        ask("link", other="b", trusts=False)
        ask("link", other=AWKWARD, trusts=True)
    ask("choose", winner="x", loser="x")
    ask("link", other="ada-abbot", trusts=True)
    assert edges("RATED", "AGREES", "DISAGREES", "TRUSTS", "DISTRUSTS") == [
        f"{AWKWARD} AGREES 😀>\uff21",
        "ada-abbot DISAGREES x>y",
        "ada-abbot DISTRUSTS b",
        "ada-abbot RATED x",
        f"ada-abbot TRUSTS {AWKWARD}",
    ]
    read = store.read("demo")
    assert read.ratings["rating"].tolist() == [4]
    assert read.choices["winner"].tolist() == ["😀", "y"]


def test_a_query_for_browser_keeps_text_as_text(cypher):
    given = {"text": AWKWARD, "user": [{"people": [AWKWARD], "items": []}]}
    assert cypher(for_browser("RETURN $text AS text, $user AS user", given)) == [given]
    assert "$" not in for_browser(EVIDENCE, {"dataset": "d", "user": "u", "item": "i", "evidence": []})


def test_after_a_run_it_is_as_if_a_forgotten_user_had_never_been(store, ask, cypher):
    others = {"ratings": "a,x,5 a,y,1 b,x,5 b,z,2 c,y,4 c,z,1 c,w,5", "links": "b,c,1", "choices": "b,x,y"}
    theirs = {
        "ratings": "secret,x,5 secret,y,2 secret,w,4",
        "links": "a,secret,1 secret,b,-1",
        "choices": "secret,v,z secret,y,x",
    }
    shelf = graph(ratings="a,v,1").items
    store.load("demo", graph(items=shelf, **{kind: f"{others[kind]} {theirs[kind]}" for kind in others}))
    store.load("never", graph(items=shelf, **others))

    def contents(dataset):
        query = """MATCH (n {dataset: $dataset}) WHERE NOT n:Run
            WITH coalesce(n.id, n.caption) AS id, n OPTIONAL MATCH (n)-[r]->(m) WHERE coalesce(r.model, '') <> 'popular'
            RETURN id, type(r), coalesce(m.id, m.caption) AS end, properties(r) ORDER BY id, type(r), end"""
        return cypher(query, dataset=dataset)

    def files_with_them():
        folder = store.model_file("demo", "any").parent
        return [b"secret" in file.read_bytes() for file in folder.iterdir()]

    for name in ("popular", "blend"):
        run(store, "demo", make_model(name))
    assert files_with_them() == [True, True]
    assert "1 person you trust liked it" in str(contents("demo"))

    ask("forget", user="secret")
    assert "secret" not in str(cypher("MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN n, properties(r)"))
    for dataset in ("demo", "never"):
        run(store, dataset)
    assert contents("demo") == contents("never")
    assert files_with_them() == [False]
    assert "secret" not in saved_model(store, "demo", "popular").graph.user_ids
    run(store, "demo")
    assert files_with_them() == [False, False]
