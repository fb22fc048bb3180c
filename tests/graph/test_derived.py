from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signrec.graph import derived
from signrec.graph.derived import DerivedChoices

from strategies import graphs
from support import graph


def pairs_plainly(signed, items=None):
    """Each user's pairs among their most-rated `items`, but for ties and stated choices."""
    rated = signed.ratings.dropna(subset="rating")
    raters = Counter(rated["item"])
    stated = {(row.user, *sorted([row.winner, row.loser])) for row in signed.choices.itertuples()}
    found = []
    for user, own in rated.groupby("user"):
        rating = dict(zip(own["item"], own["rating"], strict=True))
        shown = sorted(rating, key=lambda item: (-raters[item], item))[:items]
        for first, second in combinations(sorted(shown), 2):
            if rating[first] != rating[second] and (user, first, second) not in stated:
                found.append((user, first, second, 1 if rating[first] > rating[second] else -1))
    return sorted(found)


def listed(signed, view):
    users, items = signed.user_ids, signed.item_ids
    return sorted(
        (users[user], items[first], items[second], sign)
        for chunk in view.edges(np.arange(len(users)))
        for user, first, second, sign in chunk.to_numpy().tolist()
    )


@settings(max_examples=40)
@given(graphs(), st.none() | st.integers(0, 15), st.sampled_from([3, 1000]))
def test_the_view_is_the_largest_listing_of_pairs_that_fits(signed, budget, chunk):
    view = DerivedChoices(signed, budget)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(derived, "CHUNK_EDGES", chunk)
        assert listed(signed, view) == pairs_plainly(signed, view.items)
    assert (view.stored, view.total) == (len(pairs_plainly(signed, view.items)), len(pairs_plainly(signed)))
    assert budget is None or view.stored <= budget
    assert view.stored == view.total or len(pairs_plainly(signed, view.items + 1)) > budget


def test_a_graph_without_ratings_has_an_empty_view():
    signed = graph(links="a,b,1", choices="a,x,y")
    view = DerivedChoices(signed, None)
    assert (view.stored, view.total, listed(signed, view), view.fingerprints()) == (0, 0, [], [None, None])


@pytest.mark.parametrize(
    ("after", "changes"),
    [
        ({"ratings": "a,x,5 a,y,3 b,A,1 b,B,2"}, False),
        ({"ratings": "a,x,5 a,y,3 a,z,"}, False),
        ({"ratings": "a,x,3 a,y,5"}, True),
        ({"ratings": "a,x,5 a,z,3"}, True),
        ({"ratings": "a,x,5 a,y,3", "choices": "a,y,x"}, True),
    ],
)
def test_a_fingerprint_changes_with_the_users_own_pairs(after, changes):
    before = DerivedChoices(graph(ratings="a,x,5 a,y,3"), None).fingerprints()[0]
    assert (DerivedChoices(graph(**after), None).fingerprints()[0] != before) == changes


def test_a_fingerprint_changes_when_others_change_which_items_are_most_rated():
    before, after = (DerivedChoices(graph(ratings=f"a,x,5 a,y,3 a,z,1 {more}"), 1) for more in ("", "b,z,1"))
    assert before.items == after.items == 2
    assert before.fingerprints()[0] != after.fingerprints()[0]
