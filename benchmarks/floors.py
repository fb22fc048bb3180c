"""What a feature is set beside: an outside library doing the same work, or the least that the work can cost."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import psutil
import scipy.sparse as sp

from signrec.algorithms.parallel import blas_threads

from timing import timed

COUNT, BATCH = 200_000, 25_000


def process(*words, **variables):
    """The seconds and peak megabytes of Python with these arguments."""

    def wait():
        quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
        child, peak = psutil.Popen([sys.executable, *map(str, words)], env=os.environ | variables, **quiet), 0
        while child.poll() is None:  # the system's own peak would count this process's too
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.01)
        assert child.returncode == 0, words
        return peak / 1e6

    return timed(wait)


def starting(code):
    """The seconds of a Python that runs this and nothing else."""
    return min(process("-c", f"import gc, os; gc.disable(); {code}; os._exit(0)")[0] for _ in range(3))


def neo4j_rates(driver):
    """Seconds for Neo4j's least work on one relationship or indexed node: on two lanes, with no data sent."""
    ends = "MATCH (n:Raw {lane: $lane})"
    own = "MATCH (n:Node {lane: $lane}) WHERE n.id STARTS WITH toString($batch) + ' '"
    queries = {
        "create": f"""{ends} WITH collect(n) AS n UNWIND range(1, {BATCH}) AS k
            WITH k, n[k / 250] AS a, n[k * 7919 % 1000] AS b CREATE (a)-[:RAW {{value: 0.5 * k}}]->(b)""",
        "read": f"{ends} WHERE $batch = 0 RETURN [(n)-[r:RAW]->(b) | r.value], [(n)-[:RAW]->(b) | b.id]",
        "delete": f"{ends} MATCH (n)-[r:RAW]->() WITH r LIMIT {BATCH} DELETE r",
        "create node": f"UNWIND range(1, {BATCH}) AS k CREATE (:Node {{lane: $lane, id: $batch + ' ' + k}})",
        "set": f"{own} SET n.title = n.id",
        "read node": f"{own} RETURN collect(n.id), collect(n.title)",
        "delete node": f"{own} DELETE n",
    }

    def lane(job, number):
        for batch in range(COUNT // BATCH // 2):
            driver.execute_query(queries[job], lane=number, batch=batch)

    def rate(job):
        with ThreadPoolExecutor(2) as pool:
            return timed(lambda: list(pool.map(partial(lane, job), (0, 1))))[0] / COUNT

    driver.execute_query("CREATE CONSTRAINT raw IF NOT EXISTS FOR (n:Node) REQUIRE (n.lane, n.id) IS UNIQUE")
    driver.execute_query("UNWIND range(0, 1999) AS id CREATE (:Raw {id: toString(id), lane: id % 2})")
    rates = pd.DataFrame([{job: rate(job) for job in queries} for _ in range(4)]).min()  # the first warm the server
    driver.execute_query("MATCH (n:Raw) DELETE n")
    return rates


def implicit_lists(factors, known):
    """Seconds for implicit's top 20 for everyone, from the same factors."""
    from implicit.cpu.als import AlternatingLeastSquares

    with blas_threads(1):
        model = AlternatingLeastSquares()
        model.user_factors = np.column_stack([factors.users, np.ones(len(factors.users))]).astype(np.float32)
        model.item_factors = np.column_stack([factors.items, factors.bias]).astype(np.float32)
        users, n = np.arange(known.shape[0]), min(20, known.shape[1])
        return timed(partial(model.recommend, users, sp.csr_matrix(known), n))[0]


def pageranks(signs, sample=3):
    """Seconds for scikit-network's personalised PageRank from every user, scaled from a few.

    `signs` has only the shared preferences, and the walk is unsigned, so this is less than half of SRank's work.
    """
    from sknetwork.ranking import PageRank

    edges, ranking = sp.csr_matrix(abs(signs).T, dtype=float), PageRank(n_iter=100, tol=1e-6)
    seconds = sum(
        timed(lambda n=n: ranking.fit(edges, weights_row={n: 1}, force_bipartite=True))[0] for n in range(sample)
    )
    return seconds / sample * edges.shape[0]
