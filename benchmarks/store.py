"""Time loading and reading a million ratings beside the usual Cypher, and the commands from the shell."""

import subprocess

import neo4j
import pandas as pd

from signrec.graph import Store

from timing import compare, data_folder, in_turns, movielens, own_server, timed

BATCH = 10_000


def merge(driver, dataset, ratings):
    """The usual bulk load, at its best: nodes first, and a plan for the edges that is made once they exist."""
    for label, column in (("User", "user"), ("Item", "item")):
        query = f"UNWIND $ids AS id MERGE (:{label} {{dataset: $dataset, id: id}})"
        driver.execute_query(query, ids=ratings[column].unique().tolist(), dataset=dataset)
    driver.execute_query("CALL db.prepareForReplanning()")
    query = """UNWIND $rows AS row
        MATCH (u:User {dataset: $dataset, id: row[0]}) MATCH (i:Item {dataset: $dataset, id: row[1]})
        MERGE (u)-[r:RATED]->(i) SET r.rating = row[2]"""
    for start in range(0, len(ratings), BATCH):
        driver.execute_query(query, rows=ratings[start : start + BATCH].to_numpy().tolist(), dataset=dataset)


def record_by_record(driver, dataset):
    with driver.session() as session:
        query = "MATCH (u:User {dataset: $dataset})-[r:RATED]->(i:Item) RETURN u.id, i.id, r.rating"
        return pd.DataFrame([tuple(record) for record in session.run(query, dataset=dataset)])


def loading_and_reading(graphs):
    with own_server() as at, neo4j.GraphDatabase.driver(at.uri, auth=(at.username, at.password)) as driver:
        store, million = Store(driver), graphs["1M"]
        store.load("warm", graphs["100K"], "none")  # makes the constraints; each side warms the server once
        merge(driver, "warm merge", graphs["100K"].ratings)
        ours, _ = timed(lambda: store.load("ours", million, "none"))
        ratings = million.ratings
        compare("Load 1M ratings", ours, "UNWIND ... MERGE", timed(lambda: merge(driver, "merged", ratings))[0])

        assert len(store.read("ours").ratings) == len(record_by_record(driver, "merged")) == len(ratings)
        ours, theirs = in_turns(4, lambda: store.read("ours"), lambda: record_by_record(driver, "ours"))
        compare("Read 1M ratings", ours, "One record for each relationship", theirs)


def from_the_shell(data):
    def signrec(*words):
        subprocess.run(["signrec", *words], check=True, capture_output=True)

    with own_server():
        print(f"signrec load movielens: {timed(lambda: signrec('load', 'movielens', data / 'ml-100k'))[0]:.2f} s")
        for command in ("run", "recommend 196", "neighbours 196", "export recommendations", "datasets", "--help"):
            times = [timed(lambda command=command: signrec(*command.split()))[0] for _ in range(4)]
            print(f"signrec {command}: {times[0]:.2f} s at first, then {min(times):.2f} s", flush=True)
        print(f"signrec drop: {timed(lambda: signrec('drop', 'ml-100k', '--yes'))[0]:.2f} s")


if __name__ == "__main__":
    data = data_folder(__doc__)
    loading_and_reading(movielens(data))
    from_the_shell(data)
