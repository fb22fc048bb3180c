"""The cookbook's top-N query beside the usual "people who liked what you liked", for latency and NDCG@20."""

import argparse
from pathlib import Path

import neo4j
import numpy as np
import pandas as pd

from signrec.algorithms import run
from signrec.algorithms.evaluation.metrics import catalogue_metrics
from signrec.algorithms.likes import midpoint
from signrec.graph import Store
from signrec.graph.cookbook import QUERIES

from accuracy import NAMES, own_split
from timing import own_server, timed

USUAL = """
MATCH (u:User {dataset: $dataset, id: $user})-[mine:RATED]->()<-[theirs:RATED]-(other)
WHERE mine.rating > $middle AND theirs.rating > $middle
WITH u, other, count(*) AS shared
MATCH (other)-[r:RATED]->(i) WHERE r.rating > $middle
WITH u, i, sum(shared) AS score WHERE NOT EXISTS { (u)-[:RATED]->(i) }
RETURN i.id AS item, i.title AS title, score ORDER BY score DESC, item LIMIT $n"""
SLOW_SECONDS, WARM_SECONDS, WARM_USERS = 45, 10, 5000


def ask(session, query, users, budget, **parameters):
    """Each user's seconds and list, through the driver, until the users or the budget of seconds run out."""
    seconds, rows = [], []
    for user in users:
        took, found = timed(lambda user=user: session.run(query, parameters, user=user).data())
        seconds.append(took)
        rows += [(user, row["item"], row["score"]) for row in found]
        if (budget := budget - took) < 0:
            break
    return np.array(seconds), pd.DataFrame(rows, columns=["user", "item", "score"])


def side_by_side(session, graph, wanted, **parameters):
    """Both queries answer the same random users: as many as the slow one can in its time."""
    rng, top = np.random.default_rng(0), QUERIES["top"]
    for query in (USUAL, top):
        ask(session, query, rng.choice(graph.user_ids, WARM_USERS).tolist(), WARM_SECONDS, **parameters)
    users = rng.permutation(wanted["user"].unique()).tolist()
    usual = ask(session, USUAL, users, SLOW_SECONDS, **parameters)
    users = users[: len(usual[0])]
    ours, wanted = ask(session, top, users, np.inf, **parameters), wanted[wanted["user"].isin(users)]

    print(f"{len(users):,} users")
    for name, (seconds, lists) in {"Top N": ours, "People who liked what you liked": usual}.items():
        ndcg, (median, slow) = catalogue_metrics(lists, wanted, [20])["ndcg@20"], np.percentile(seconds, [50, 95])
        print(
            f"{name}: median {1000 * median:.2f} ms, mean {1000 * seconds.mean():.2f} ms, "
            f"95th percentile {1000 * slow:.2f} ms, NDCG@20 {ndcg.mean():.4f} (standard error {ndcg.sem():.4f}), "
            f"{len(users) - lists['user'].nunique():,} empty lists"
        )
    medians, means = (average(usual[0]) / average(ours[0]) for average in (np.median, np.mean))
    print(f"Ratio: {medians:.1f} of medians, {means:.1f} of means")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets: see docs/contributing.md")
    parser.add_argument("name", nargs="?", default="epinions", choices=NAMES)
    given = parser.parse_args()
    graph, wanted = own_split(given.data, given.name, seed=0)
    with own_server() as at, neo4j.GraphDatabase.driver(at.uri, auth=(at.username, at.password)) as driver:
        store = Store(driver)
        store.load(given.name, graph, preferences="none")
        model = run(store, given.name).model.name
        with driver.session(database=at.database, notifications_min_severity="OFF") as session:
            side_by_side(session, graph, wanted, dataset=given.name, model=model, middle=midpoint(graph), n=20)
