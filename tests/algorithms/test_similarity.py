import threading
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signrec.algorithms.cholesky import invert
from signrec.algorithms.sibrank import overlap as module
from signrec.algorithms.sibrank.network import preference_network
from signrec.algorithms.sibrank.similarity import Kendall, SRank
from signrec.graph import SignrecError
from signrec.loaders import sample

import reference
from strategies import graphs
from support import graph


def srank(network, damping=0.85):
    return SRank(preference_network(network), damping).between(np.arange(len(network.users)))


@pytest.fixture
def figure_2():
    """Jack and Mike disagree on one pair, Mike and Joe on another, and Martin holds a third alone."""
    return graph(choices="Jack,A,B Mike,B,A Mike,C,D Joe,D,C Martin,E,F")


def test_in_figure_2_the_foe_of_a_foe_is_alike_and_a_stranger_is_unreachable(figure_2):
    from_jack = dict(zip(figure_2.user_ids, srank(figure_2)[figure_2.user_ids.get_loc("Jack")], strict=True))
    assert from_jack["Mike"] == pytest.approx(-1)
    assert from_jack["Joe"] == pytest.approx(1)
    assert np.isnan(from_jack["Martin"])


def test_a_worked_example():
    rated = graph(ratings="a,1,5 a,2,3 a,3,1  b,1,4 b,2,2 b,4,5  c,1,1 c,2,5 c,5,3  d,2,5 d,3,2 d,4,1 d,5,4")
    assert srank(rated)[0, 1:] == pytest.approx([0.641527, -0.641527, 0.475684], abs=1e-6)


@given(graphs(), st.sampled_from([0.85, 0.5, 0.95]))
def test_it_equals_algorithm_2(network, damping):
    expected = reference.srank(reference.preferences(network), len(network.users), damping)
    np.testing.assert_allclose(srank(network, damping), expected, atol=1e-6)


def test_it_equals_algorithm_2_on_a_graph_with_many_holders_of_each_pair():
    network = sample()
    expected = reference.srank(reference.preferences(network), len(network.users))
    np.testing.assert_allclose(srank(network), expected, atol=1e-9)


@given(graphs())
def test_kendall_is_agreements_less_disagreements_over_shared_pairs(network):
    users = len(network.users)
    signs = reference.adjacency(reference.preferences(network), users).toarray()[:users]
    expected = signs @ signs.T / np.maximum(abs(signs) @ abs(signs).T, 1)
    np.fill_diagonal(expected, np.nan)
    np.testing.assert_allclose(Kendall(preference_network(network)).between(np.arange(users)), expected, atol=1e-12)


def test_other_threads_run_while_a_matrix_is_inverted():
    """The writer's claim is renewed from a thread. Seeing the matrix half done shows that the GIL is free."""
    matrix = np.asfortranarray(np.eye(3000) * 4 + 1e-4)
    inverting = threading.Thread(target=invert, args=(matrix, b"L"))
    inverting.start()
    seen = set()
    while inverting.is_alive():
        seen.add(tuple(matrix.diagonal()[[0, -1]].round().tolist()))
    assert (2, 4) in seen


def test_it_equals_algorithm_2_where_items_are_wide():
    stars = np.random.default_rng(0).integers(1, 6, (module.WIDE + 40, 6))
    network = graph(ratings=" ".join(f"{user},{item},{stars[user, item]}" for user, item in np.ndindex(stars.shape)))
    np.testing.assert_allclose(srank(network), reference.srank(reference.preferences(network), len(stars)), atol=1e-6)


def test_a_stated_choice_overrides_the_ratings():
    assert srank(graph(ratings="a,x,5 a,y,1 b,x,5 b,y,1", choices="b,y,x"))[0, 1] == pytest.approx(-1)


def test_the_number_of_threads_changes_nothing_but_rounding(monkeypatch):
    usual = srank(sample())
    monkeypatch.setattr(module, "THREADS", 5)
    np.testing.assert_allclose(srank(sample()), usual, atol=1e-12)


@given(graphs(), st.integers(1, 5))
def test_the_nearest_are_the_highest_of_those_reachable(network, k):
    matrix = srank(network)
    users, neighbours, values = SRank(preference_network(network)).nearest(k)
    np.testing.assert_allclose(values, matrix[users, neighbours], atol=1e-11)
    for user, row in enumerate(matrix):
        np.testing.assert_allclose(values[users == user], -np.sort(-row[~np.isnan(row)])[:k], atol=1e-5)


def test_of_two_equally_alike_the_one_with_more_in_common_is_nearer():
    network = graph(ratings="a,x,5 a,y,3 a,z,1  b,x,5 b,y,3  c,x,5 c,y,3 c,z,1")
    users, neighbours, values = SRank(preference_network(network)).nearest(2)
    assert values[users == 0] == pytest.approx([1, 1])
    assert list(network.user_ids[neighbours[users == 0]]) == ["c", "b"]


def test_the_complete_layer_in_neo4j_gives_the_same_srank_as_the_ratings(store, cypher):
    store.load("sample", sample(), preferences="all")
    stored = store.read("sample")
    rows = cypher("""
        MATCH (u:User)-[r:AGREES|DISAGREES|RATES_FOR|RATES_AGAINST]->(p:Preference), (w)<-[:WINNER]-(p)-[:LOSER]->(l)
        RETURN u.id AS user, w.id AS winner, l.id AS loser, r:AGREES|RATES_FOR AS agrees""")
    signs = {(stored.user_ids.get_loc(r["user"]), r["winner"], r["loser"]): 1 if r["agrees"] else -1 for r in rows}
    assert len(signs) == len(rows)
    np.testing.assert_allclose(srank(stored), reference.srank(signs, len(stored.users)), atol=1e-9)


def test_more_users_than_memory_holds_are_refused_with_an_estimate(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2e9))
    rows = " ".join(f"{user},x,y" for user in range(20_000))
    with pytest.raises(SignrecError, match=r"20,000 users .* 3\.2 GB"):
        SRank(preference_network(graph(choices=rows)))
