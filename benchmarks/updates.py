"""Time `run --user` on Epinions, from the shell and in a warm process."""

import subprocess
import sys

import numpy as np

from signrec.algorithms import run, update
from signrec.graph import Store
from signrec.loaders import read_epinions

from timing import data_folder, own_server, timed

RATE = """MATCH (u:User {dataset: 'epinions', id: $user}), (i:Item {dataset: 'epinions', id: $item})
    MERGE (u)-[r:RATED]->(i) SET r.rating = 5"""


def time_updates(store, users):
    """Each user gains a rating first. The first half of them warm the server and the process."""
    seconds = []
    for user in users:
        store._database.change(RATE, user=user, item=store.recommendations("epinions", user)["item"][0])
        seconds.append(timed(lambda user=user: update(store, "epinions", user))[0])
    median, slow = 1000 * np.percentile(seconds[len(users) // 2 :], [50, 90])
    print(f"update, warm: median {median:.0f} ms, 90th percentile {slow:.0f} ms")
    for command in ("run --user", "explain"):
        words = [users[0], "100"] if command == "explain" else [users[0]]
        line = [sys.executable, "-m", "signrec.cli", *command.split(), *words, "--dataset", "epinions"]
        times = [timed(lambda line=line: subprocess.run(line, check=True, capture_output=True))[0] for _ in range(3)]
        print(f"signrec {command}: median {np.median(times):.2f} s")


if __name__ == "__main__":
    graph = read_epinions(data_folder(__doc__) / "epinions")
    with own_server(), Store.connect() as store:
        store.load("epinions", graph, preferences="none")
        print(f"run: {timed(lambda: run(store, 'epinions'))[0]:.0f} s", flush=True)
        time_updates(store, np.random.default_rng(0).choice(graph.user_ids, 200, replace=False).tolist())
