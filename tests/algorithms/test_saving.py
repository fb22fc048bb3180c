import json
import pickle

import numpy as np
import pandas as pd
import pytest

from signrec.algorithms import Popular, SibRank, load
from signrec.graph import InputError, SignrecError

from support import assert_same_graph, graph

RATINGS = "007,é,5 007,NA,1 7,é,4 7,1e3,5 7,NA,2"


@pytest.fixture
def path(tmp_path):
    items = pd.DataFrame({"item": ["é", "NA"], "title": ['An "É"\n', None], "available": [None, False]})
    SibRank(damping=0.5).fit(graph(ratings=RATINGS, links="007,7,-2", items=items)).save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_ids_settings_titles_and_availability_come_back(path):
    model = load(path)
    assert model.damping == 0.5
    assert_same_graph(model.graph, graph(ratings=RATINGS, links="007,7,-2"))
    assert list(model.overall()["item"]) == ["é", "1e3"]
    assert model.explain("007", "é").title == 'An "É"\n'


def test_a_newer_format_is_refused_by_name(path):
    with np.load(path) as members:
        arrays = dict(members)
    about = {**json.loads(arrays["about"].tobytes()), "format": 2}
    np.savez(path, **{**arrays, "about": np.frombuffer(json.dumps(about).encode(), np.uint8)})
    with pytest.raises(InputError, match=r"format 2.*knows format 1"):
        load(path)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:-200],
        lambda data: data[:400] + b"x" + data[401:],
        lambda _: pickle.dumps([]),
    ],
    ids=["empty", "cut short", "a changed byte", "a pickle"],
)
def test_a_damaged_file_is_named(path, spoil):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=r"model\.npz is not a saved model"):
        load(path)


def test_a_save_that_fails_leaves_the_old_file(path):
    before = path.read_bytes()
    with pytest.raises(SignrecError, match="not fitted"):
        Popular().save(path)
    with pytest.raises(InputError, match="no folder"):
        load(path).save(path.parent / "missing" / "model.npz")
    assert path.read_bytes() == before
