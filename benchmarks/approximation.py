"""SibRank's approximations, forced on data that it can solve exactly: the share of the same neighbours, and NDCG@20."""

import argparse
from pathlib import Path
from unittest.mock import patch

from signrec.algorithms import SibRank
from signrec.algorithms.sibrank import model as sibrank

from accuracy import measure, own_split

WALKS = {"FEW_USERS": 0, "SPARSE": -1, "MOST_DENSE": 0}
WAYS = {"exact": {"SPARSE": sibrank.SPARSE}, "short walks": WALKS, "and 150 items each": {**WALKS, "LONGEST": 150}}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets: see docs/contributing.md")
    parser.add_argument("names", nargs="*", default=["ml-100k", "ml-1m", "filmtrust", "epinions"])
    given = parser.parse_args()
    for name in given.names:
        graph, wanted, exact = *own_split(given.data, name, 0), None
        for way, limits in WAYS.items():
            with patch.multiple(sibrank, **limits):
                ndcg, _, seconds = measure(model := SibRank(), graph, wanted)
            found = model.neighbours(k=model.neighbourhood)[["user", "neighbour"]]
            exact = found if exact is None else exact
            same = len(found.merge(exact)) / len(exact)
            print(f"{name:10} {way:20} same {same:6.1%}  NDCG@20 {ndcg:.4f}  {seconds:6.1f} s", flush=True)
