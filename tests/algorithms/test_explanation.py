"""Every count and name in a reason or an explanation is checked against the graph's own tables."""

import re

import pandas as pd
import pytest
from hypothesis import given, settings

from signrec.algorithms import Blend, explain, run
from signrec.graph.paths import for_browser
from signrec.loaders import sample

from strategies import graphs
from support import graph


class Truth:
    def __init__(self, network, model):
        self.model, self.users = model, list(network.user_ids)
        self.rating = {(row.user, row.item): row.rating for row in network.ratings.itertuples()}
        self.choices = {(row.user, row.winner, row.loser) for row in network.choices.itertuples()}
        self.link = {(row.source, row.target): row.weight for row in network.links.itertuples()}
        items = network.items.reindex(columns=["item", "title"])
        self.id = dict(zip(items["title"].astype(object).fillna(items["item"]), items["item"], strict=True))
        stars = network.ratings.dropna(subset="rating")
        self.own, self.middle = stars.groupby("user")["rating"].agg(list), (stars.rating.min() + stars.rating.max()) / 2

    def verdict(self, user, item):
        """True for a like, False for an item that is known and not liked, and None for an unknown one."""
        if (user, item) in self.rating:
            if pd.isna(rating := self.rating[user, item]):
                return True
            own = self.own[user]
            varied = len(own) >= 5 and len(set(own)) > 1
            return bool(rating > sum(own) / len(own) if varied else rating >= self.middle)
        wins = [1 if ends[0] == item else -1 for who, *ends in self.choices if who == user and item in ends]
        return sum(wins) > 0 if wins else None

    def prefers(self, user, winner, loser):
        if (user, winner, loser) in self.choices or (user, loser, winner) in self.choices:
            return (user, winner, loser) in self.choices
        return self.rating.get((user, winner), float("nan")) > self.rating.get((user, loser), float("nan"))

    def people(self, user, item, text):
        """Whom a sentence is about. Fails if what it says of the user is false."""
        others = [other for other in self.users if other != user]
        fans = [other for other in others if self.verdict(other, item)]
        if found := re.fullmatch(r"you preferred (.+) to (.+), (as did|unlike) \d+ \w+ who likes? this", text):
            ends = self.id[found[1]], self.id[found[2]]
            assert self.prefers(user, *ends)
            return [fan for fan in fans if self.prefers(fan, *ends[:: 1 if found[3] == "as did" else -1])]
        if found := re.fullmatch(r"you liked (.+), as did \d+ \w+ who likes? this", text):
            assert self.verdict(user, self.id[found[1]])
            return [fan for fan in fans if self.verdict(fan, self.id[found[1]])]
        if re.fullmatch(r"(overall list.*: )?liked by (\d+ \w+|nobody yet)", text):
            return fans + [user] * bool(self.verdict(user, item))
        who, verb = re.fullmatch(r"\d+ \w+ (.+?) (liked|did not like) it", text).groups()
        group = {
            "you trust": lambda other: self.link.get((user, other), 0) > 0,
            "you distrust": lambda other: self.link.get((user, other), 0) < 0,
            "who trust you": lambda other: self.link.get((other, user), 0) > 0,
            "with similar taste": set(self.model.neighbours(user)["neighbour"]).__contains__,
            "in all": lambda other: True,
        }[who.replace("trusts", "trust")]
        return [other for other in others if group(other) and self.verdict(other, item) is (verb == "liked")]

    def check_reason(self, user, item, reason):
        if reason == "you liked it before":
            assert self.verdict(user, item)
        else:
            assert len(self.people(user, item, reason)) == count_in(reason), reason

    def check_explanation(self, user, item):
        for row in self.model.explain(user, item).evidence.query("kind != 'own'").itertuples():
            assert sorted(row.people) == self.people(user, item, row.text), row.text
            assert len(row.people) == count_in(row.text)


def count_in(text):
    return 0 if "nobody yet" in text else int(re.search(r"(\d+) (person|people)", text)[1])


@settings(max_examples=40)
@given(graphs())
def test_reasons_and_explanations_are_true_on_any_graph(network):
    truth = Truth(network, Blend().fit(network))
    for row in truth.model.recommend(include_known=True).itertuples():
        truth.check_reason(row.user, row.item, row.reason)
    for item in network.item_ids[:3]:
        truth.check_explanation(network.user_ids[0], item)


def test_reasons_and_explanations_are_true_on_the_sample_and_name_no_person():
    truth = Truth(sample(), Blend().fit(sample()))
    lists = truth.model.recommend(truth.users[:6], 20)
    for row in lists.itertuples():
        truth.check_reason(row.user, row.item, row.reason)
    for row in lists.iloc[::12].itertuples():
        truth.check_explanation(row.user, row.item)
    assert lists["reason"].str.contains("you trust").any()
    assert lists["reason"].str.contains("you preferred The ").any()
    assert not lists["reason"].str.contains("abbot|baker|costa", case=False).any()


def test_an_explanation_has_both_sides():
    ratings = "me,a,5 me,b,1 me,x,2 pal,a,5 pal,b,2 pal,x,5 foe,x,5 foe,b,5 critic,x,1"
    found = Blend().fit(graph(ratings=ratings, links="me,pal,1 me,critic,1 me,foe,-1")).explain("me", "x").evidence
    rows = {(row.side, row.text, *row.people) for row in found.itertuples()}
    assert rows >= {
        ("for", "1 person you trust liked it", "pal"),
        ("for", "you preferred a to b, as did 1 person who likes this", "pal"),
        ("against", "you rated it 2"),
        ("against", "1 person you trust did not like it", "critic"),
        ("against", "1 person you distrust liked it", "foe"),
    }


@pytest.mark.parametrize("pal", ["pal", "\\u0022'\"}) DETACH DELETE user //\n`é"])
def test_the_query_draws_the_paths_whatever_the_ids(store, driver, cypher, pal):
    rows = [("me", "a", 5), ("me", "b", 1), (pal, "x", 5), ("stranger", "z", 5)]
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating"])
    links = pd.DataFrame([("me", pal)], columns=["source", "target"])
    choices = pd.DataFrame([(pal, "a", "b")], columns=["user", "winner", "loser"])
    store.load("few", graph(ratings=ratings, links=links, choices=choices))
    run(store, "few")
    found = explain(store, "few", "me", "x")

    with driver.session(notifications_min_severity="OFF") as session:
        paths = session.run(found.cypher, found.parameters).single()["paths"]
    edges = {(r.start_node.get("id"), r.type, r.end_node.get("id")) for path in paths for r in path.relationships}
    assert {edge for edge in edges if edge[1] != "NEIGHBOUR"} == {
        ("me", "TRUSTS", pal),
        (pal, "RATED", "x"),
        ("me", "RATED", "a"),
        ("me", "RATED", "b"),
        (pal, "AGREES", None),
        (None, "WINNER", "a"),
        (None, "LOSER", "b"),
    }
    assert cypher(for_browser(found.cypher, found.parameters)) == cypher(found.cypher, **found.parameters)
