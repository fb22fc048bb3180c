import pandas as pd

from signrec.loaders import sample

from support import assert_same_graph


def test_the_sample_has_every_kind_of_evidence_and_readable_names():
    graph = sample()
    assert (len(graph.users), len(graph.items), graph.set_aside) == (120, 96, {})
    assert graph.users["name"].notna().all()
    assert graph.items[["title", "genres"]].notna().all(axis=None)
    assert set(graph.ratings["rating"]) == {1, 2, 3, 4, 5}
    assert set(graph.links["weight"]) == {-1, 1}
    assert graph.choices["user"].nunique() == 120


def test_the_seed_decides_the_sample():
    assert_same_graph(sample(), sample())
    assert not sample(1).ratings.equals(sample().ratings)


def test_friends_rate_alike_and_foes_do_not():
    graph = sample()
    genres = graph.items.set_index("item")["genres"].str[0]
    ratings = graph.ratings
    alike = ratings.pivot_table("rating", ratings["item"].map(genres), "user").corr().stack()
    links = graph.links
    by_sign = (
        alike.reindex(pd.MultiIndex.from_frame(links[["source", "target"]])).groupby(links["weight"].values).mean()
    )
    assert by_sign[1] > 0.4
    assert by_sign[-1] < -0.4
