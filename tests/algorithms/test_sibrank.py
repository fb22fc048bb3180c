import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from signrec.algorithms import EigenRank, SibRank
from signrec.graph import InputError
from signrec.loaders import sample

import reference
from strategies import graphs
from support import graph


@given(graphs())
def test_scores_equal_algorithm_2_followed_by_dense_inference(network):
    model, srank = SibRank().fit(network), reference.srank(reference.preferences(network), len(network.users))
    for user, similarities in zip(network.user_ids, np.nan_to_num(srank), strict=True):
        if abs(similarities).max() > 1e-6:
            items, expected = reference.inference(network, similarities)
            scores = model.score(pd.DataFrame({"user": user, "item": network.item_ids[items]}))["score"]
            np.testing.assert_allclose(scores, expected, atol=1e-6)


@pytest.mark.parametrize(
    "given",
    [
        {"ratings": "a,x,5 a,y,1  b,x,5 b,y,1 b,good,5 b,bad,1"},
        {"choices": "a,x,y  b,x,y b,good,bad"},
        {"ratings": "a,x,5 a,y,1", "choices": "b,y,x b,bad,good"},
    ],
    ids=["ratings", "choices", "both, from an opposite taste"],
)
def test_it_learns_from_either_kind_of_preference(given):
    listed = SibRank().fit(graph(**given)).recommend("a")
    assert list(listed["item"]) == ["good", "bad"]
    assert listed["score"][0] > listed["score"][1]


def test_eigenrank_hears_only_those_with_a_shared_pair_and_sibrank_their_foes_too():
    network = graph(choices="a,x,y  b,y,x b,v,w  c,w,v c,p,q")
    assert list(EigenRank().fit(network).neighbours("a")["neighbour"]) == ["b"]
    assert list(SibRank().fit(network).neighbours("a")["neighbour"]) == ["c", "b"]
    assert EigenRank().fit(network).recommend("a")["item"][0] == "w"


def test_only_the_neighbourhood_votes():
    network = graph(choices="a,x,y  b,x,y b,p,q  c,y,x c,s,r")
    scores = SibRank(neighbourhood=1).fit(network).recommend("a").set_index("item")["score"]
    assert scores["p"] > scores["r"] == scores["s"] > scores["q"]


def test_more_neighbours_than_the_neighbourhood_can_be_asked_for():
    few, many = SibRank(neighbourhood=3).fit(sample()), SibRank().fit(sample())
    pd.testing.assert_frame_equal(few.neighbours(k=8), many.neighbours(k=8))


def test_a_reason_counts_the_alike_who_liked_the_item():
    network = graph(ratings="a,x,5 a,y,1  b,x,5 b,y,1 b,z,5  c,x,5 c,y,1 c,z,4  d,x,1 d,y,5 d,z,5")
    assert SibRank().fit(network).recommend("a")["reason"][0] == "liked by 2 people with similar taste"


@pytest.mark.parametrize(("setting", "value"), [("damping", 1.0), ("damping", float("nan")), ("neighbourhood", 0)])
def test_a_bad_setting_is_refused_by_name(setting, value):
    with pytest.raises(InputError, match=setting):
        SibRank(**{setting: value})
