"""What every model promises."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from signrec.algorithms import Model, load, make_model
from signrec.algorithms.registry import MODELS
from signrec.graph import InputError, SignedGraph, SignrecError
from signrec.loaders import sample

from strategies import graphs, tables
from support import graph


@pytest.fixture(params=MODELS, scope="module")
def name(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(name):
    return make_model(name).fit(sample())


def known(network):
    choices = network.choices
    ends = [network.ratings[["user", "item"]], choices[["user", "winner"]], choices[["user", "loser"]]]
    return {pair for rows in ends for pair in rows.itertuples(index=False, name=None)}


@settings(max_examples=25)
@given(tables(), st.integers(1, 8), st.booleans())
def test_lists_are_ordered_new_to_the_user_and_short_only_when_items_run_out(name, drawn, n, include_known):
    network = SignedGraph.from_frames(**drawn)
    lists = make_model(name).fit(network).recommend(n=n, include_known=include_known)
    assert list(lists.columns) == ["user", "item", "rank", "score", "reason"]
    assert np.isfinite(lists["score"]).all()
    assert all(lists["reason"])
    barred = set() if include_known else known(network)
    for user in network.user_ids:
        rows, free = lists[lists["user"] == user], {item for item in network.item_ids if (user, item) not in barred}
        assert list(rows["rank"]) == list(range(1, min(n, len(free)) + 1))
        assert rows["item"].is_unique
        assert set(rows["item"]) <= free
        assert rows["score"].is_monotonic_decreasing


@settings(max_examples=25)
@given(tables(), st.integers(0, 100))
def test_shuffling_the_rows_changes_no_list(name, drawn, seed):
    shuffled = {kind: rows.sample(frac=1, random_state=seed) for kind, rows in drawn.items()}
    one, other = (make_model(name).fit(SignedGraph.from_frames(**given)) for given in (drawn, shuffled))
    pd.testing.assert_frame_equal(one.recommend(), other.recommend(), check_exact=True)
    pd.testing.assert_frame_equal(one.neighbours(), other.neighbours(), check_exact=True)


def test_a_list_is_the_top_of_the_scores(fitted):
    if fitted.name == "blend":  # whose `score` predicts the rating where there are ratings
        fitted = make_model("blend").fit(graph(ratings=sample().ratings[["user", "item"]]))
    user, items = "ada-abbot", fitted.graph.item_ids
    scores = fitted.score(pd.DataFrame({"user": user, "item": items})).set_index("item")["score"]
    listed = fitted.recommend(user, 10, include_known=True)
    assert list(listed["score"]) == pytest.approx(list(scores[listed["item"]]), abs=2e-5)
    assert list(listed["score"]) == pytest.approx(list(scores.nlargest(10)), abs=2e-5)


def test_some_users_get_the_lists_that_they_get_among_all(fitted):
    users, everyone = ["tara-faber", "ben-costa"], fitted.recommend()
    expected = pd.concat([everyone[everyone["user"] == user] for user in users], ignore_index=True)
    pd.testing.assert_frame_equal(fitted.recommend(users), expected, atol=2e-5)


def test_allow_and_deny_still_give_full_lists(fitted):
    items = list(fitted.graph.item_ids)
    lists = fitted.recommend(n=5, allow=[*items[:60], "no-such-film"], deny=items[:10])
    assert set(lists["item"]) <= set(items[10:60])
    assert len(lists) == 5 * len(fitted.graph.users)


def test_allow_does_not_bring_back_a_known_item(name):
    model = make_model(name).fit(graph(ratings="a,x,5 a,y,1 b,z,3"))
    assert list(model.recommend("a", 3, allow=["x", "z"])["item"]) == ["z"]


def test_an_unavailable_item_is_never_listed(name):
    items = pd.DataFrame({"item": ["z"], "available": [False]})
    model = make_model(name).fit(graph(ratings="a,x,5 a,y,1 b,x,4 b,y,1 b,z,5 b,w,3", items=items))
    assert "z" not in {*model.recommend(include_known=True)["item"], *model.overall()["item"]}


def test_someone_with_no_evidence_gets_the_overall_list_and_is_told(name):
    model = make_model(name).fit(graph(ratings="a,x,5 a,y,1 b,x,5 b,z,4 b,y,2", users=pd.DataFrame({"user": ["new"]})))
    listed = model.recommend("new")
    assert list(listed["item"]) == list(model.overall()["item"]) == ["x", "z", "y"]
    assert listed["reason"].str.contains("overall list").all()


@pytest.mark.parametrize("personal", ["blend", "sibrank", "eigenrank", "ltrw"])
def test_someone_with_no_preference_is_told_so(personal):
    listed = make_model(personal).fit(graph(ratings="a,x,3 a,y,3 b,z,5 b,w,1")).recommend("a")
    assert list(listed["item"]) == ["z", "w"]
    assert listed["reason"].str.contains("no preference").all()


def test_an_unknown_user_is_an_error_that_names_the_id(fitted):
    pairs = pd.DataFrame({"user": ["ada-abbot", "nobody"], "item": "last-orbit"})
    for ask in (lambda: fitted.recommend("nobody"), lambda: fitted.neighbours(["nobody"]), lambda: fitted.score(pairs)):
        with pytest.raises(InputError, match="'nobody'"):
            ask()


def test_score_keeps_the_order_of_pairs_and_is_neutral_on_an_unknown_item(fitted):
    items = [*fitted.graph.item_ids, "no-such-film"]
    pairs = pd.DataFrame({"user": ["ben-abbot", "ada-abbot"] * len(items), "item": np.repeat(items, 2)})
    scored = fitted.score(pairs)
    assert scored[["user", "item"]].to_numpy().tolist() == pairs.to_numpy().tolist()
    *others, unknown = scored[scored["user"] == "ada-abbot"]["score"]
    assert np.isfinite(unknown)
    assert unknown < max(others)


def test_neighbours_are_other_people_nearest_first(fitted):
    rows = fitted.neighbours(k=4)
    assert list(rows.columns) == ["user", "neighbour", "rank", "similarity"]
    assert (rows["user"] != rows["neighbour"]).all()
    assert (rows["rank"] <= 4).all()
    assert (rows.groupby("user")["similarity"].diff().dropna() <= 1e-5).all()


@pytest.mark.parametrize(
    "given",
    [{}, {"ratings": "a,x,3"}, {"ratings": "a,x b,x b,y"}, {"choices": "a,x,y a,y,z a,z,x b,x,y"}, {"links": "a,b,-1"}],
    ids=["nothing", "one rating", "purchases", "a cycle of choices", "a link"],
)
def test_the_smallest_graphs_work(name, given):
    network = graph(**given)
    model = make_model(name).fit(network)
    lists = model.recommend(include_known=True)
    assert len(lists) == len(network.users) * len(network.items)
    assert np.isfinite(lists["score"]).all()
    assert model.score(pd.DataFrame({"user": [], "item": []})).empty
    assert np.isfinite(model.neighbours()["similarity"]).all()


def test_asking_before_fitting_is_an_error_that_says_so(name):
    with pytest.raises(SignrecError, match="fit"):
        make_model(name).recommend()


@pytest.mark.parametrize("n", [0, -1, 2.5, "3"])
def test_a_length_that_is_no_count_is_refused(fitted, n):
    with pytest.raises(InputError, match="n must be"):
        fitted.recommend(n=n)


def test_a_saved_model_answers_as_it_did(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    loaded, pairs = load(tmp_path / "model"), fitted.recommend()[["user", "item"]]
    assert [file.name for file in tmp_path.iterdir()] == ["model"]
    assert (type(loaded), asdict(loaded)) == (type(fitted), asdict(fitted))
    for ask in (Model.recommend, Model.neighbours, Model.overall, lambda model: model.score(pairs)):
        pd.testing.assert_frame_equal(ask(loaded), ask(fitted), check_exact=True)
    assert str(loaded.explain("ada-abbot", "last-orbit")) == str(fitted.explain("ada-abbot", "last-orbit"))


def test_folding_in_someone_who_has_not_changed_changes_nothing(fitted):
    users = ["ada-abbot", "tara-faber"]
    folded, pairs = fitted.fold_in(sample(), users), fitted.recommend(users)[["user", "item"]]
    pd.testing.assert_frame_equal(folded.recommend(), fitted.recommend(users), atol=2e-5)
    pd.testing.assert_frame_equal(folded.neighbours(), fitted.neighbours(users), atol=2e-5)
    pd.testing.assert_frame_equal(folded.score(pairs), fitted.score(pairs), atol=2e-5)


def test_a_newcomer_gets_nearly_the_list_of_the_one_whom_they_copy(fitted):
    tables = {kind: getattr(fitted.graph, kind) for kind in ("ratings", "choices", "links")}
    for kind, rows in tables.items():
        own = rows.iloc[:, 0] == "ada-abbot"
        tables[kind] = pd.concat([rows, rows[own].replace("ada-abbot", "twin")])
    tables["ratings"].loc[-1] = "twin", "a-new-film", 3.0
    twin = fitted.fold_in(SignedGraph.from_frames(**tables), "twin").recommend()
    assert len(set(twin["item"]) & set(fitted.recommend("ada-abbot")["item"])) >= 7
    with pytest.raises(InputError, match="'twin'"):
        fitted.recommend("twin")


@settings(max_examples=15)
@given(graphs(), graphs())
@example(graph(ratings="a,x,5 a,y,1"), graph(choices="b,x,new c,new,y"))
def test_folded_lists_are_full_and_new_to_the_user(name, before, after):
    lists, barred = make_model(name).fit(before).fold_in(after).recommend(n=20), known(after)
    assert np.isfinite(lists["score"]).all()
    expected = {(user, item) for user in after.user_ids for item in before.item_ids} - barred
    assert sorted(zip(lists["user"], lists["item"], strict=True)) == sorted(expected)


def test_any_item_can_be_explained_with_the_score_of_the_list(fitted):
    for row in fitted.recommend("ada-abbot", 96, include_known=True).iloc[[0, 50, 95]].itertuples():
        explanation = fitted.explain("ada-abbot", row.item)
        assert explanation.score == pytest.approx(row.score, abs=2e-5)
        assert len(explanation.evidence)
    with pytest.raises(InputError, match="'no-such-film'"):
        fitted.explain("ada-abbot", "no-such-film")
