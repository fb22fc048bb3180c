"""What the benchmarks share: the data folder, a clock, a throwaway Neo4j, and the lines of a report."""

import argparse
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from signrec.graph import LocalServer, SignedGraph
from signrec.loaders import read_movielens, read_table

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # the literal references are the slow sides


def data_folder(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data sets: see docs/contributing.md")
    return parser.parse_args().data


def movielens(data):
    """MovieLens-100K and the ratings of MovieLens-1M."""
    million = SignedGraph.from_frames(ratings=read_table(data / "ml-1m-ratings.csv.gz", "ratings"))
    return {"100K": read_movielens(data / "ml-100k"), "1M": million}


def timed(work):
    """Return the seconds that `work()` takes, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_of(repeats, work):
    return min(timed(work)[0] for _ in range(repeats))


def in_turns(repeats, *works):
    """The best seconds of each work. They take turns, so that a machine whose speed drifts favours neither."""
    return [min(times) for times in zip(*([timed(work)[0] for work in works] for _ in range(repeats)), strict=True)]


@contextmanager
def own_server():
    """A new local Neo4j in a temporary home, which commands started in the block use too."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("NEO4J_URI", None)
        os.environ["SIGNREC_HOME"] = home
        try:
            yield LocalServer().start()
        finally:
            LocalServer().stop()


def compare(job, ours, other, theirs):
    print(f"{job}: {ours:.3g} s. {other}: {theirs:,.4g} s. Ratio: {theirs / ours:,.2f}", flush=True)
