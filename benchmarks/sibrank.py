"""Time SRank and inference beside the paper's own algorithms, and beside the linear algebra that SRank needs."""

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lapack

from signrec.algorithms.parallel import blocks, spread
from signrec.algorithms.sibrank.inference import infer
from signrec.algorithms.sibrank.network import preference_network
from signrec.algorithms.sibrank.similarity import SRank

from timing import best_of, compare, data_folder, in_turns, movielens, timed

import reference  # isort: skip

K = 100


def all_srank(graph):
    """From the graph in memory to the matrix of every two users."""
    return SRank(preference_network(graph)).between(np.arange(len(graph.users)))


def against_power_iteration(graph, sample=4):
    users = len(graph.users)
    ours, exact = best_of(5, lambda: all_srank(graph)), all_srank(graph)
    walk = reference.transitions(reference.adjacency(reference.preferences(graph), users))  # not timed
    seconds = 0
    for user in np.random.default_rng(0).choice(users, sample, replace=False):
        taken, row = timed(lambda user=user: reference.algorithm_2(*walk, user, tolerance=1e-8))
        seconds += taken
        assert np.nanmax(abs(row[:users] - exact[user])) < 1e-6
    compare("SRank, 100K", ours, f"Algorithm 2, scaled from {sample} users", seconds / sample * users)


def against_cholesky(graph, repeats=3):
    matrices = [np.asfortranarray(np.eye(len(graph.users)) + 0.5) for _ in range(2 * repeats)]

    def invert_two():
        for matrix in (matrices.pop(), matrices.pop()):
            lapack.dpotri(lapack.dpotrf(matrix, clean=False, overwrite_a=True)[0], overwrite_c=True)

    ours, floor = in_turns(repeats, lambda: all_srank(graph), invert_two)
    print(f"SRank, 1M: {ours:.3g} s. Two Cholesky inversions: {floor:.3g} s. Times as long: {ours / floor:.2f}")


def against_dense_inference(name, graph, sample=12):
    network, users, items = preference_network(graph), len(graph.users), len(graph.items)
    user, neighbour, similarity = SRank(network).nearest(K)
    similarities = sp.csr_array((similarity, (user, neighbour)), shape=(users, users))
    rows = graph.edges["ratings"]
    ratings = sp.csr_array((rows["rating"], (rows["user"], rows["item"])), shape=(users, items))

    def dense(user):
        """Eq. 11 adds only each neighbour's own block of signs, which is the quickest way in plain NumPy."""
        near, estimate = similarities[[user]], np.zeros((items, items))
        for other, weight in zip(near.indices, near.data / abs(near.data).sum(), strict=True):
            rated = ratings[[other]]
            estimate[np.ix_(rated.indices, rated.indices)] += weight * np.sign(rated.data - rated.data[:, None])
        return reference.walk_ranks(estimate, tolerance=1e-10)

    def everyone():
        return list(spread(lambda block: infer(network, similarities[block], items), blocks(np.arange(users), items)))

    ours, seconds = best_of(3, everyone), 0
    for user in np.random.default_rng(0).choice(users, sample, replace=False):
        taken, ranks = timed(lambda user=user: dense(user))
        seconds += taken
        assert np.allclose(ranks * items, infer(network, similarities[[user]], items)[0, :-1], rtol=0, atol=1e-6)
    compare(f"Inference, {name}", ours, f"Dense Eq. 11-13, scaled from {sample} users", seconds / sample * users)


if __name__ == "__main__":
    graphs = movielens(data_folder(__doc__))
    against_power_iteration(graphs["100K"])
    against_cholesky(graphs["1M"])
    for name, graph in graphs.items():
        against_dense_inference(name, graph)
