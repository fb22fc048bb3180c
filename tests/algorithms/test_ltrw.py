import numpy as np
import pandas as pd
import pytest

from signrec.algorithms import LTRW, LTRWStar, evaluate, make_model, parallel, run
from signrec.graph import InputError, SignedGraph
from signrec.loaders import sample

from support import graph

GROUPS, MEMBERS, FAVOURITES = 6, 30, 20


def planted(seed, signs=(1, -1), members=MEMBERS):
    """Groups with their own favourites. Each trusts members of the next group, and distrusts those of the one after."""
    rng, ratings, links = np.random.default_rng(seed), [], []
    for group, member in np.ndindex(GROUPS, members):
        user = f"{group}-{member}"
        ratings += [(user, f"{group}-{n}", 5) for n in rng.choice(FAVOURITES, 8, replace=False)]
        ratings += [(user, f"other-{n}", 2) for n in rng.choice(60, 4, replace=False)]
        for sign, step in ((1, 1), (-1, 2)):
            links += [(user, f"{(group + step) % GROUPS}-{n}", sign) for n in rng.choice(members, 3, replace=False)]
    links = pd.DataFrame(links, columns=["source", "target", "weight"])
    ratings = pd.DataFrame(ratings, columns=["user", "item", "rating"])
    return SignedGraph.from_frames(ratings=ratings, links=links[links["weight"].isin(signs)])


def mean_ranks(model):
    """The mean rank of the favourites of each user's friends, and of their foes."""
    lists = model.recommend(n=1000)
    lists = lists[~lists["item"].str.startswith("other")]
    step = (lists["item"].str[0].astype(int) - lists["user"].str[0].astype(int)) % GROUPS
    return lists["rank"].groupby(step).mean()[[1, 2]].to_numpy()


@pytest.mark.parametrize("model", [LTRW, LTRWStar])
@pytest.mark.parametrize("seed", range(4))
def test_friends_favourites_rise_and_foes_fall(model, seed):
    (friends, foes), (usual_friends, usual_foes) = (mean_ranks(model().fit(planted(seed, s))) for s in ((1, -1), ()))
    assert friends < usual_friends - 10
    assert foes > usual_foes + 10


@pytest.mark.parametrize("seed", range(2))
def test_either_kind_of_link_works_alone(seed):
    usual_friends, usual_foes = mean_ranks(LTRW().fit(planted(seed, ())))
    assert mean_ranks(LTRW().fit(planted(seed, (1,))))[0] < usual_friends - 10
    assert mean_ranks(LTRW().fit(planted(seed, (-1,))))[1] > usual_foes + 10


def test_someone_with_only_a_trust_link_gets_their_friends_taste():
    network = planted(0)
    links = pd.concat([network.links, pd.DataFrame({"source": ["new"], "target": ["3-0"], "weight": [1]})])
    listed = LTRW().fit(graph(ratings=network.ratings, links=links)).recommend("new", 5)
    assert listed["item"].str.startswith("3-").all()
    liked = listed["item"].isin(network.ratings.query("user == '3-0'")["item"])
    assert list(listed["reason"] == "liked by 1 person you trust") == list(liked)


@pytest.mark.parametrize("printed", [False, True])
def test_it_learns_from_stated_choices_alone(printed):
    rng = np.random.default_rng(0)
    users, (first, second) = rng.integers(100, size=4000), rng.integers(30, size=(2, 4000))
    low, high = np.minimum(first, second), np.maximum(first, second)
    choices = pd.DataFrame(
        {"user": users, "winner": np.where(users % 2, low, high), "loser": np.where(users % 2, high, low)}
    )
    shares = evaluate(graph(choices=choices), {"ltrw": LTRW(printed=printed)}).set_index("model")["choices"]
    assert shares["ltrw"] > 0.85
    assert shares["popular"] < 0.6


def test_neighbours_are_the_linked_people_and_foes_are_negative():
    rows = (
        LTRW()
        .fit(sample())
        .neighbours(k=50)
        .merge(sample().links, "outer", None, ["user", "neighbour"], ["source", "target"])
    )
    assert (np.sign(rows["similarity"]) == rows["weight"]).all()
    assert rows["similarity"].abs().std() > 0.05


def test_the_star_keeps_the_links_own_weights():
    rows = LTRWStar().fit(graph(ratings="a,x,5 b,y,5 c,z,5", links="a,b,3 a,c,-1")).neighbours("a")
    assert list(rows["similarity"]) == [1.5, -0.5]


def test_as_printed_the_weights_make_friends_of_foes():
    network = planted(0)
    rows = LTRW(printed=True, epochs=20).fit(network).neighbours(k=50)
    foes = rows.merge(network.links.query("weight < 0"), left_on=["user", "neighbour"], right_on=["source", "target"])
    assert foes["similarity"].median() > 0


def test_one_seed_gives_one_result_on_any_number_of_threads(monkeypatch):
    network = planted(0, members=600)
    assert len(network.links) > parallel.PARALLEL_FROM
    lists = []
    for threads, seed in ((1, 0), (3, 0), (3, 1)):
        monkeypatch.setattr(parallel, "THREADS", threads)
        lists.append(LTRW(epochs=3, seed=seed).fit(network).recommend(network.user_ids[:200]))
    pd.testing.assert_frame_equal(lists[0], lists[1], check_exact=True)
    assert not lists[0].equals(lists[2])


def test_it_stops_early_where_there_is_nothing_to_learn():
    rng = np.random.default_rng(0)
    events = pd.DataFrame({"user": rng.integers(400, size=8000), "item": rng.zipf(1.3, 8000) % 300})
    assert len(LTRW().fit(graph(ratings=events)).plan.schedule) < 45


@pytest.mark.parametrize("rate", ["1e3", "1e30"])
def test_divergence_names_the_setting_and_nothing_is_written(store, cypher, rate):
    store.load("sample", sample(), preferences="none")
    run(store, "sample", LTRW())
    lists, runs = store.recommendations("sample"), cypher("MATCH (r:Run) RETURN r.id")
    with pytest.raises(InputError, match=r"diverged.*learning_rate"):
        run(store, "sample", make_model("ltrw", {"learning_rate": rate}))
    pd.testing.assert_frame_equal(store.recommendations("sample"), lists)
    assert cypher("MATCH (r:Run) RETURN r.id") == runs
    assert store.neighbours("sample")["similarity"].min() < 0


@pytest.mark.parametrize(
    "setting", [{"factors": 0}, {"epochs": 0}, {"learning_rate": -1}, {"regularisation": np.nan}, {"printed": "no"}]
)
def test_a_bad_setting_is_refused_by_name(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        LTRW(**setting)


def test_settings_may_be_text():
    model = make_model("ltrw", {"printed": "False", "epochs": "3", "regularisation": "0.1"})
    assert (model.printed, model.epochs, model.regularisation) == (False, 3, 0.1)
