import pandas as pd
import pytest

from signrec.algorithms import SibRank, make_model, run
from signrec.graph import InputError
from signrec.loaders import sample

from support import graph


def test_the_stored_edges_are_the_lists_in_memory(store):
    store.load("sample", sample(), preferences="none")
    report, model = run(store, "sample", SibRank(neighbourhood=30), top=7), SibRank(neighbourhood=30).fit(sample())
    assert (report.users, report.recommendations, report.short_lists) == (120, 840, 0)
    for stored, expected in (
        (store.recommendations("sample"), model.recommend(n=7)),
        (store.neighbours("sample"), model.neighbours(k=10)),
        (store.overall("sample"), model.overall(7)),
    ):
        pd.testing.assert_frame_equal(stored[expected.columns], expected, check_dtype=False)


def test_short_lists_are_counted(store):
    store.load("few", graph(ratings="a,x,5 a,y,1 b,z,3"))
    assert run(store, "few", top=2).short_lists == 1
    assert run(store, "few", top=2, include_known=True).short_lists == 0


def test_settings_may_be_text():
    model = make_model("SibRank", {"neighbourhood": "7", "damping": "0.5"})
    assert (model.neighbourhood, model.damping) == (7, 0.5)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("sibrnak", {}, "The models are: .*sibrank"),
        ("sibrank", {"k": "3"}, "Its settings are: neighbourhood, damping"),
        ("sibrank", {"neighbourhood": "many"}, "neighbourhood must be"),
    ],
)
def test_a_wrong_model_or_setting_is_named(name, settings, message):
    with pytest.raises(InputError, match=message):
        make_model(name, settings)
