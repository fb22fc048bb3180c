import pytest

from signrec.algorithms.likes import likes

from support import graph


@pytest.mark.parametrize(
    ("given", "liked"),
    [
        ({"ratings": "a,v,3 a,w,4 a,x,4 a,y,4 a,z,5 b,v,1"}, {"z": 1}),
        ({"ratings": "a,x,1 a,y,3 b,x,5"}, {"y": 1}),
        ({"ratings": "a,x a,y a,y a,y"}, {"x": 1, "y": 2}),
        ({"choices": "a,x,y a,y,z a,x,z"}, {"x": 1}),
        ({"ratings": "a,x,1 b,x,5", "choices": "a,x,y"}, {}),
    ],
    ids=["above the mean", "from the midpoint with few ratings", "events", "net wins", "a rating outweighs a win"],
)
def test_what_counts_as_a_like(given, liked):
    network = graph(**given)
    row = dict(zip(network.item_ids, likes(network).toarray()[0], strict=True))
    assert {item: weight for item, weight in row.items() if weight} == liked
