"""The ways in which SibRank meets large data, forced on small data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signrec.algorithms import SibRank, load, run
from signrec.algorithms.likes import by_popularity, known_items
from signrec.algorithms.sibrank import elimination, shared, walks
from signrec.algorithms.sibrank import model as sibrank
from signrec.algorithms.sibrank.network import longest_within, preference_network
from signrec.algorithms.sibrank.similarity import SRank
from signrec.loaders import sample

import reference
from strategies import graphs
from support import graph


def everyone(similarity, network):
    return similarity.between(np.arange(len(network.users)))


def force_walks(patch):
    for name, value in {"FEW_USERS": 0, "SPARSE": -1, "MOST_DENSE": 0}.items():
        patch.setattr(sibrank, name, value)


def sparse_graph():
    rng = np.random.default_rng(0)
    rows = {"user": rng.integers(500, size=3000), "item": rng.zipf(1.2, 3000) % 400, "rating": rng.integers(1, 6, 3000)}
    return graph(ratings=pd.DataFrame(rows))


@given(graphs(), st.integers(0, 6), st.integers(1, 30))
def test_elimination_equals_algorithm_2(network, ties, at_once):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(elimination, "MOST_TIES", ties)
        patch.setattr(shared, "AT_ONCE", at_once)
        listed = shared.shared_preferences(held := preference_network(network), 0.85)
        found = everyone(elimination.SparseSRank(held, listed, elimination.reduced(listed)), network)
    np.testing.assert_allclose(found, reference.srank(reference.preferences(network), len(network.users)), atol=1e-6)


def test_the_sparse_solve_gives_the_dense_ones_lists_and_is_no_approximation(monkeypatch):
    dense = SibRank().fit(sparse_graph())
    monkeypatch.setattr(sibrank, "FEW_USERS", 0)
    monkeypatch.setattr(sibrank, "SRank", None)
    sparse = SibRank().fit(sparse_graph())
    pd.testing.assert_frame_equal(sparse.neighbours(k=100), dense.neighbours(k=100), atol=1e-9)
    assert sparse.approximation is None


@pytest.mark.parametrize(("make", "first_steps"), [(sample, 1e9), (sparse_graph, 1e9), (sample, 50_000)])
def test_short_walks_find_nine_in_ten_of_the_exact_neighbours(monkeypatch, make, first_steps):
    exact = SibRank(20).fit(make()).neighbours(k=20)[["user", "neighbour"]]
    force_walks(monkeypatch)
    monkeypatch.setattr(walks, "FIRST_STEPS", first_steps)
    monkeypatch.setattr(walks, "MOST_LATER", 20_000)
    assert len(SibRank(20).fit(make()).neighbours(k=20).merge(exact)) > 0.9 * len(exact)


@given(graphs(), st.integers(1, 5))
def test_a_user_who_is_cut_short_keeps_the_preferences_among_their_best_known_items(network, longest):
    known = known_items(network)
    kept = [[item for item in by_popularity(known) if row[item]][:longest] for row in known.toarray()]
    signs = {key: sign for key, sign in reference.preferences(network).items() if {*key[1:]} <= {*kept[key[0]]}}
    found = everyone(SRank(preference_network(network, longest)), network)
    np.testing.assert_allclose(found, reference.srank(signs, len(network.users)), atol=1e-6)


@given(st.lists(st.integers(0, 12), min_size=1, max_size=8), st.integers(0, 200))
def test_the_cut_is_the_longest_that_fits(sizes, pairs):
    fitting = [n for n in range(max(sizes) + 1) if sum((k := min(size, n)) * (k - 1) // 2 for size in sizes) <= pairs]
    assert longest_within(np.array(sizes), pairs) == max(fitting)


def test_busy_neighbours_vote_on_fewer_items_and_stay_the_same_neighbours(monkeypatch):
    whole = SibRank(10).fit(sample())
    monkeypatch.setattr(sibrank, "VOTES", 0)
    monkeypatch.setattr(sibrank, "VOTES_EACH", 28)
    cut = SibRank(10).fit(sample())
    assert cut.approximation == "neighbours vote on their 8 best-known items"
    pd.testing.assert_frame_equal(cut.neighbours(k=20), whole.neighbours(k=20))
    assert not cut.recommend().equals(whole.recommend())


def test_the_output_the_run_and_the_saved_model_say_what_was_approximated(store, cypher, monkeypatch, caplog):
    store.load("demo", sample(), preferences="none")
    run(store, "demo", SibRank())
    assert "approximation" not in store.last_run("demo")

    force_walks(monkeypatch)
    monkeypatch.setattr(sibrank, "MANY_USERS_PAIRS", 6000)
    with caplog.at_level("INFO", "signrec"):
        report = run(store, "demo", SibRank())
    said = (last := store.last_run("demo"))["approximation"]
    assert "compared by their 10 best-known items" in said
    assert "short walks" in said
    assert said in caplog.text
    saved = load(store.model_file("demo", last["id"]))
    assert saved.approximation == said
    pd.testing.assert_frame_equal(saved.recommend(), report.model.recommend())
