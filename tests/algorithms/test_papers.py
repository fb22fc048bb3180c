"""The papers' experiments on the sample, and their results on the public data."""

import pytest

from signrec.algorithms import LTRW, EigenRank, SibRank, evaluate
from signrec.algorithms.evaluation import reproduce, write_report
from signrec.loaders import read_epinions, read_movielens, sample

from support import graph, real


def test_the_sibrank_figures_cover_the_profiles_that_the_data_has(tmp_path):
    figures = reproduce(sample(), "sibrank", repeats=2)
    assert [figure.title[:8] for figure in figures] == ["Figure 4", "Figure 7", "Figure 7", "Figure 8"]
    means = figures[0].points.set_index(["panel", "series", "x"])["mean"]
    alone = evaluate(sample(), {"sibrank": SibRank(neighbourhood=30)}, given=10, repeats=2).set_index("model")
    assert means["ndcg@5", "sibrank", 30] == pytest.approx(alone["ndcg@5"]["sibrank"])
    write_report(tmp_path / "page.html", "", figures)
    assert (tmp_path / "page.html").read_text("utf-8").count("<svg") == 4


def test_the_ltrw_figures_vary_what_the_paper_varies():
    figures = reproduce(sample(), "ltrw", repeats=1, settings={"epochs": 2})
    assert [figure.x for figure in figures] == ["", "% of ratings", "N", "% of links", "δ", "factors"]
    assert {"ltrw as printed", "ltrw-star", "ltrw without distrust", "popular"} <= set(figures[0].points["series"])
    assert figures[3].points.query("series == 'ltrw' and panel == 'ndcg@20'")["mean"].nunique() == 4


def test_the_ltrw_figures_say_when_there_is_no_distrust():
    network = graph(ratings=sample().ratings, links=sample().links.query("weight > 0"))
    figures = reproduce(network, "ltrw", repeats=1, settings={"epochs": 1})
    assert "has no distrust" in figures[0].note
    assert not any("distrust" in name for figure in figures for name in figure.points["series"])


@pytest.mark.parametrize(("given", "published"), [(10, 0.62), (50, 0.71)])
def test_sibrank_reproduces_on_movielens(given, published):
    models = {"sibrank": SibRank(), "eigenrank": EigenRank()}
    ndcg = evaluate(read_movielens(real("ml-100k")), models, given=given, repeats=2).set_index("model")["ndcg@5"]
    assert ndcg["sibrank"] == pytest.approx(published, abs=0.015)
    assert ndcg["sibrank"] > ndcg["eigenrank"]


@pytest.mark.parametrize(("name", "read"), [("ml-100k", read_movielens), ("epinions-signed", read_epinions)])
def test_ltrw_beats_popularity_by_half(name, read):
    ndcg = evaluate(read(real(name)), {"ltrw": LTRW()}).set_index("model")["ndcg@20"]
    assert ndcg["ltrw"] > 1.5 * ndcg["popular"]
