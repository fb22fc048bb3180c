import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from signrec.algorithms import LTRW, ItemMean, Popular, SibRank, evaluate
from signrec.algorithms.evaluation import comparison_figures, write_report
from signrec.algorithms.evaluation.metrics import catalogue_metrics, given_metrics
from signrec.algorithms.evaluation.splits import make_split
from signrec.algorithms.evaluation.trial import trial
from signrec.graph import InputError
from signrec.loaders import read_table, sample

from strategies import graphs
from support import assert_same_graph, graph


class Scores:
    """A researcher's model: only `fit` and `score`."""

    def __init__(self, answer):
        self.answer = answer

    def fit(self, network):
        self.network = network

    def score(self, pairs):
        return self.answer(pairs)


def pairs_of(rows, *columns):
    return set(rows[list(columns or ("user", "item"))].itertuples(index=False, name=None))


def timed_sample():
    network, rng = sample(), np.random.default_rng(0)
    tables = {kind: getattr(network, kind) for kind in ("ratings", "links", "choices")}
    return graph(**{kind: rows.assign(at=rng.integers(1000, size=len(rows))) for kind, rows in tables.items()})


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 5)), min_size=1, max_size=5), st.integers(1, 4))
def test_metrics_are_the_mean_over_every_order_of_the_ties(rows, n):
    def dcg(ordered):
        return sum((2**rating - 1) / np.log2(place + 2) for place, (_, rating) in enumerate(ordered[:n]))

    orders = [order for order in permutations(rows) if list(order) == sorted(order, key=lambda row: -row[0])]
    hits = np.mean([sum(rating > 3 for _, rating in order[:n]) for order in orders])
    table = pd.DataFrame(rows, columns=["score", "rating"]).assign(user="a", relevant=lambda rows: rows["rating"] > 3)
    ndcg = np.mean([dcg(order) for order in orders]) / dcg(sorted(rows, key=lambda row: -row[1]))
    recall = hits / table["relevant"].sum() if table["relevant"].any() else np.nan
    assert list(given_metrics(table, [n]).iloc[0]) == pytest.approx([ndcg, hits / n, recall], nan_ok=True)


def test_catalogue_metrics_count_someone_with_no_list_as_zero():
    lists = pd.DataFrame({"user": "a", "item": list("wxy"), "score": [3, 2, 1]})
    found = catalogue_metrics(lists, pd.DataFrame({"user": list("aaab"), "item": list("xyzx")}), [2])
    second = 1 / np.log2(3)
    np.testing.assert_allclose(found, [[second / (1 + second), 1 / 2, 1 / 3], [0, 0, 0]])


@given(graphs(), st.integers(0, 100))
def test_a_split_parts_the_rows_and_its_training_graph_shows_nothing_of_the_test(network, seed):
    try:
        split = make_split(network, "random", 0.4, None, seed)
    except InputError:
        assume(False)
    train = split.train
    for kind, columns in (("ratings", ("user", "item")), ("choices", ("user", "winner", "loser"))):
        kept, held, whole = (pairs_of(getattr(part, kind), *columns) for part in (train, split, network))
        assert (kept | held, kept & held) == (whole, set())
    assert_same_graph(
        train, graph(ratings=train.ratings, choices=train.choices, links=train.links, users=network.users)
    )


def test_changing_the_held_out_ratings_changes_no_fit():
    network, model, other = sample(), LTRW(), LTRW()
    held = pairs_of(make_split(network, "random", 0.3, None, 0).ratings)
    ratings = network.ratings
    flipped = ratings.assign(
        rating=ratings["rating"].where(
            [pair not in held for pair in zip(ratings["user"], ratings["item"], strict=True)], 6 - ratings["rating"]
        )
    )
    evaluate(network, {"ltrw": model})
    evaluate(graph(ratings=flipped, links=network.links, choices=network.choices), {"ltrw": other})
    pd.testing.assert_frame_equal(model.recommend(), other.recommend(), check_exact=True)


def test_a_split_by_time_shows_no_later_rating_choice_or_link():
    network = timed_sample()
    split = make_split(network, "time", 0.3, None, 0)
    latest = max(getattr(split.train, kind)["at"].max() for kind in ("ratings", "choices", "links"))
    assert network.ratings.merge(split.ratings)["at"].min() > latest
    assert len(split.ratings) / len(network.ratings) == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("by", ["random", "time"])
def test_given_keeps_that_many_ratings_of_users_who_have_ten_more(by):
    network = timed_sample()
    split, counts = make_split(network, by, 0.3, 8, 0), network.ratings["user"].value_counts()
    assert split.train.ratings["user"].value_counts().to_dict() == dict.fromkeys(counts.index[counts >= 18], 8)
    assert split.ratings["user"].value_counts().to_dict() == (counts[counts >= 18] - 8).to_dict()
    if by == "time":
        first_held = network.ratings.merge(split.ratings).groupby("user")["at"].min()
        assert (split.train.ratings.groupby("user")["at"].max() <= first_held).all()


def test_the_table_has_the_baselines_deviations_and_cold_users_and_is_ordered():
    table = evaluate(sample(), {"sibrank": SibRank()}, test=0.7, repeats=2)
    assert set(table["model"]) == {"sibrank", "popular", "item-mean"}
    assert table["ndcg@20"].is_monotonic_decreasing
    assert (
        table[["ndcg@20 sd", "cold ndcg@20", "precision@20", "recall@20", "coverage", "choices", "seconds"]] > 0
    ).all(axis=None)


def test_p_is_a_paired_t_test_against_the_next_row():
    split = make_split(sample(), "random", 0.3, None, 0)
    users = [trial("", model, split, [20]).users["ndcg@20"].dropna() for model in (Popular(), ItemMean())]
    assert evaluate(sample(), {})["p"][0] == pytest.approx(ttest_rel(*users).pvalue)


@pytest.mark.parametrize("options", [{}, {"given": 5}])
@pytest.mark.parametrize(
    "shape",
    [lambda rows: rows["score"].tolist(), lambda rows: rows[::-1], lambda rows: rows["score"][::-1]],
    ids=["list", "table", "series"],
)
def test_an_outside_model_needs_only_fit_and_score(options, shape):
    ours = LTRW()
    table = evaluate(sample(), {"ours": ours, "mine": Scores(lambda pairs: shape(ours.score(pairs)))}, **options)
    figures = table.set_index("model").drop(columns=["seconds", "p"])
    assert list(figures.loc["mine"]) == pytest.approx(list(figures.loc["ours"]))


def test_a_constant_score_is_no_better_than_chance_where_ids_tell_the_answer():
    rows = [
        (user, f"{item:03}", 5 if item < 10 else 1)
        for user in range(150)
        for item in range(100)
        if item < 10 or (user + item) % 9 == 0
    ]
    network = graph(
        ratings=pd.DataFrame(rows, columns=["user", "item", "rating"]), choices="0,x,y 1,x,y 2,x,y 3,x,y 4,x,y"
    )
    table = evaluate(network, {"flat": Scores(lambda pairs: np.zeros(len(pairs)))}).set_index("model")
    assert table.loc["flat", "recall@20"] == pytest.approx(20 / 88, abs=0.06)
    assert table.loc["flat", "choices"] == 0.5
    assert table.loc["popular", "recall@20"] == 1


def test_a_model_keeps_nothing_from_one_repeat_to_the_next():
    counts = []

    class Hoarder(Popular):
        fits = 0

        def fit(self, network):
            self.fits += 1
            counts.append(self.fits)
            return super().fit(network)

    evaluate(sample(), {"hoarder": Hoarder()}, repeats=3)
    assert counts == [1, 1, 1]


def test_a_saved_split_loads_as_the_graph_that_was_fitted(tmp_path):
    model = Scores(lambda pairs: np.arange(len(pairs)))
    evaluate(timed_sample(), {"old": model}, given=5, save_splits=tmp_path)
    evaluate(timed_sample(), {"my/model": model}, save_splits=tmp_path)
    files = {"ratings": "train", "links": "links", "choices": "train-choices"}
    saved = graph(**{kind: read_table(tmp_path / f"split-1/{name}.csv", kind) for kind, name in files.items()})
    assert_same_graph(saved, model.network)
    names = {path.stem for path in (tmp_path / "split-1").iterdir()}
    assert {"scores-my-model", "scores-my-model-choices"} <= names
    assert not {"pairs", "scores-old"} & names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "time"}, "needs times"),
        ({"given": 50}, "60 ratings or more"),
        ({"given": 5, "test": 0.5}, "leave out test"),
        ({"test": 30}, "test must be"),
        ({"models": {"mine": Scores(lambda pairs: [1])}}, "mine.score must return"),
        ({"models": {"mine": Scores(lambda pairs: np.full(len(pairs), np.nan))}}, "no NaN"),
        ({"models": {"ltrw": LTRW}}, "must be an object"),
    ],
)
def test_what_cannot_be_evaluated_is_named(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(sample(), **{"models": {}, **options})


def test_the_report_needs_nothing_else_and_keeps_names_as_text(tmp_path):
    name = "<script>$x^$ 模型"
    table = evaluate(sample(), {name: Popular()}, repeats=2)
    write_report(tmp_path / "report.html", name, comparison_figures(table, name))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<svg" in page
    assert f"{table['ndcg@20'][0]:.4f} ±" in page
    assert "<script" not in page
    assert not re.search(r'(src|href)="[^#]', page)
