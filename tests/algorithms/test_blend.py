import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from threadpoolctl import threadpool_info, threadpool_limits

from signrec.algorithms import LTRW, Blend, evaluate, parallel
from signrec.algorithms.blend import model as blend
from signrec.algorithms.blend.ranker import Network, gradients
from signrec.graph import SignedGraph
from signrec.loaders import read_movielens, sample

from strategies import graphs
from support import graph, real, table


@pytest.fixture(scope="module")
def fitted():
    return Blend().fit(sample())


def test_the_rankers_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    network = Network(*(rng.normal(size=shape) for shape in ((3, 4), 4, 4, 3)))
    x, base, picks, sizes = rng.normal(size=(7, 3)), rng.normal(size=7), rng.random(7), np.array([3, 4])

    def loss():
        logits = base + np.maximum(x @ network.inner + network.offset, 0) @ network.outer + x @ network.direct
        return -picks @ np.concatenate([part - np.log(np.exp(part).sum()) for part in np.split(logits, [3])])

    for part, gradient in zip(network, gradients(network, x, base, picks, sizes), strict=True):
        for cell in np.ndindex(part.shape):
            before = loss()
            part[cell] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[cell], abs=1e-4)
            part[cell] -= 1e-7


def test_on_movielens_it_beats_its_sources_and_the_baselines():
    result = evaluate(read_movielens(real("ml-100k")), {"blend": Blend(), "ltrw": LTRW(epochs=12)})
    assert result["model"][0] == "blend"
    assert 0.42 < result["ndcg@20"][0] < 0.48


def test_score_predicts_ratings_better_than_the_items_mean():
    result = evaluate(read_movielens(real("ml-100k")), {"blend": Blend()}, given=20).set_index("model")["ndcg@10"]
    assert result["blend"] > result["item-mean"] + 0.01


def test_it_learns_what_a_link_is_worth():
    """Each person copies two likes of the one whom they link to, whatever the link's sign."""
    rng = np.random.default_rng(0)
    own, leaders = rng.integers(1500, size=(600, 8)), rng.permutation(600)
    items = np.hstack([own, own[leaders, :2]])
    events = pd.DataFrame({"user": np.repeat(range(600), 10), "item": items.ravel()})

    def copied(sign):
        links = pd.DataFrame({"source": range(600), "target": leaders, "weight": sign}) if sign else None
        lists = Blend().fit(graph(ratings=events, links=links)).recommend(n=5)
        return np.mean([int(row.item) in items[leaders[int(row.user)]] for row in lists.itertuples()])

    assert min(copied(1), copied(-1)) > 1.5 * copied(0)


def test_with_too_little_to_learn_from_trust_counts_for_and_distrust_against():
    model = Blend().fit(graph(ratings="pal,x,5 foe,y,5 other,z,5 other,w,1", links="me,pal,1 me,foe,-1"))
    ranks = model.recommend("me").set_index("item")["rank"]
    assert ranks["x"] < ranks["z"] < ranks["y"]


@pytest.mark.parametrize("with_links", [True, False], ids=["fitted with links", "fitted on no link"])
def test_one_trust_link_and_no_rating_gives_that_friends_taste(fitted, with_links):
    ratings = sample().ratings
    model = fitted if with_links else Blend().fit(graph(ratings=ratings))
    for friend in ("ada-abbot", "sven-diaz", "noor-evans"):
        listed = model.fold_in(graph(ratings=ratings, links=f"new,{friend},1"), "new").recommend(n=5)
        assert (listed["reason"] == "1 person you trust liked it").sum() >= 4


def test_a_friend_who_is_new_too_counts_at_once(fitted):
    now = graph(ratings="pal,last-cellar,5 pal,golden-outlaw,5 pal,last-orbit,1", links="new,pal,1")
    assert set(fitted.fold_in(now, "new").recommend(n=2)["item"]) == {"last-cellar", "golden-outlaw"}


def test_a_filter_changes_no_score(fitted):
    whole = fitted.recommend(n=96).set_index(["user", "item"])["score"]
    some = fitted.recommend(n=5, allow=fitted.graph.item_ids[::7]).set_index(["user", "item"])["score"]
    np.testing.assert_allclose(some, whole[some.index], atol=2e-5)


def test_known_items_stand_by_the_users_own_word(fitted):
    listed = fitted.recommend("ada-abbot", 96, include_known=True).merge(sample().ratings)
    assert listed["rating"].is_monotonic_decreasing


def test_three_ratings_put_the_liked_item_first():
    assert list(Blend().fit(graph(ratings="a,x,5 a,y,1 a,z,5 b,x,5")).recommend("b")["item"]) == ["z", "y"]


def test_neighbours_need_evidence_and_are_never_distrusted():
    mine = [f"i{n},{5 if n % 2 else 1}" for n in range(12)]
    ratings = [f"{user},{cell}" for user in ("me", "foe") for cell in mine] + [f"close,{cell}" for cell in mine[:9]]
    ratings += ["close,i10,5", "close,j,4", "once,i1,5", "once,i2,1", "opposite,i1,1", "opposite,i2,5"]
    found = Blend().fit(graph(ratings=" ".join(ratings), links="me,foe,-1")).neighbours("me")
    assert list(found["neighbour"]) == ["close", "once"]
    assert found["similarity"][0] > 3 * found["similarity"][1]


@settings(max_examples=25)
@given(graphs())
def test_no_neighbour_is_distrusted(network):
    found = Blend().fit(network).neighbours().rename(columns={"user": "source", "neighbour": "target"})
    assert (found.merge(network.links)["weight"] > 0).all()


def test_choices_alone_are_enough():
    choices = " ".join(f"{user},a,b {user},b,c {user},a,d {user},c,d" for user in "pqr") + " me,a,b"
    model = Blend().fit(graph(choices=choices))
    assert model.score(table("ratings", "me,a me,b me,c me,d"))["score"].idxmax() == 0
    assert list(model.recommend("me")["item"]) == ["c", "d"]


def test_repeated_purchases_weigh_more():
    rows = [(user, item, count) for user in "pqr" for item, count in (("milk", 1), ("zest", 20), ("basil", 1))]
    events = pd.DataFrame([*rows, ("me", "milk", 1)], columns=["user", "item", "count"])
    assert list(Blend().fit(graph(ratings=events)).recommend("me")["item"]) == ["zest", "basil"]


def test_sparse_data_with_one_huge_user_needs_no_dense_array(monkeypatch):
    rng, users, items = np.random.default_rng(0), 60_000, 12_000
    user = np.append(rng.integers(users, size=25_000), np.full(10_000, users))
    item = np.append(rng.integers(items, size=25_000), np.arange(10_000))
    network = SignedGraph.from_frames(pd.DataFrame({"user": user, "item": item, "rating": rng.integers(1, 6, 35_000)}))
    monkeypatch.setattr(blend, "MOST_ROUNDS", 1)
    tracemalloc.start()
    lists = Blend().fit(network).recommend([users, user[0]], 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(lists) == 40
    assert peak < 4 * len(network.users) * len(network.items)


def test_the_callers_thread_settings_change_no_list_and_are_left_as_they_were(fitted):
    with threadpool_limits(64, "blas"):
        before = threadpool_info()
        lists = Blend().fit(sample()).recommend()
        assert threadpool_info() == before
    pd.testing.assert_frame_equal(lists, fitted.recommend(), atol=2e-5)


def test_the_number_of_threads_changes_no_score(fitted, monkeypatch):
    monkeypatch.setattr(parallel, "THREADS", 7)
    pd.testing.assert_frame_equal(Blend().fit(sample()).recommend(), fitted.recommend(), atol=2e-5)
