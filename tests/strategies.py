"""Random signed graphs, small enough for the literal references."""

import pandas as pd
from hypothesis import strategies as st

from signrec.graph import SignedGraph


@st.composite
def tables(draw, users=7, items=6):
    """Ratings, events, choices and links, with no pair repeated, in up to two groups that share no item.

    Choices are drawn apart from ratings, so many contradict them, and some users have no preference at all.
    """
    ratings, choices, people = [], [], []
    for group in "ab"[: draw(st.integers(1, 2))]:
        names = [f"{group}{n}" for n in range(draw(st.integers(1, users)))]
        user, item = st.sampled_from(names), st.sampled_from([f"{group.upper()}{n}" for n in range(items)])
        stars = st.sampled_from([1.0, 2.0, 3.0, 4.5, 5.0, None])
        size = draw(st.integers(1, len(names) * items * 3 // 4))
        ratings += draw(st.lists(st.tuples(user, item, stars), min_size=size, max_size=size, unique_by=lambda r: r[:2]))
        choices += draw(st.lists(st.tuples(user, item, item), max_size=10, unique_by=lambda r: (r[0], *sorted(r[1:]))))
        people += names
    person, weight = st.sampled_from(people), st.sampled_from([1.0, 2.0, -1.0, -0.5])
    links = draw(st.lists(st.tuples(person, person, weight), max_size=12, unique_by=lambda row: row[:2]))
    return {
        "ratings": pd.DataFrame(ratings, columns=["user", "item", "rating"]),
        "choices": pd.DataFrame(choices, columns=["user", "winner", "loser"]),
        "links": pd.DataFrame(links, columns=["source", "target", "weight"]),
    }


def graphs(**sizes):
    return tables(**sizes).map(lambda drawn: SignedGraph.from_frames(**drawn))
