"""Small graphs from text, and where the public data sets are."""

import os
from pathlib import Path

import pandas as pd
import pytest

from signrec.graph import SignedGraph

DATA = Path(os.environ.get("SIGNREC_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
COLUMNS = {
    "ratings": ["user", "item", "rating", "at"],
    "links": ["source", "target", "weight", "at"],
    "choices": ["user", "winner", "loser", "at"],
}


def real(name):
    """The path of a public data set. They may not be redistributed, so the test skips where it is absent."""
    if not (DATA / name).exists():
        pytest.skip(f"needs the public data set {name}: see docs/contributing.md")
    return DATA / name


def table(kind, text):
    """`table("ratings", "a,x,5 a,y,3")`: rows apart by spaces, cells by commas, and an empty cell for a gap."""
    rows = pd.DataFrame([[cell or None for cell in row.split(",")] for row in text.split()], dtype=object)
    return rows.set_axis(COLUMNS[kind][: rows.shape[1]], axis="columns")


def graph(**tables):
    """`graph(ratings="a,x,5 a,y,3", links="a,b,-1", choices="b,x,y")`. A DataFrame is passed on as it is."""
    return SignedGraph.from_frames(
        **{kind: table(kind, rows) if isinstance(rows, str) else rows for kind, rows in tables.items()}
    )


def assert_same_graph(left, right):
    for name in ("ratings", "links", "choices"):
        pd.testing.assert_frame_equal(getattr(left, name), getattr(right, name), check_dtype=False, obj=name)
    assert list(left.user_ids) == list(right.user_ids)
    assert list(left.item_ids) == list(right.item_ids)
