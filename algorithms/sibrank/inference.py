"""Ranking inference (SibRank, Eq. 11-13): from the neighbours' preferences to a score for every item.

ψ̂(i, j) is the neighbours' weighted vote that j is better than i. A walker moves from i to j in proportion to
exp(ψ̂(i, j)), and an item's score is its PageRank. exp(ψ̂) is a matrix of ones plus expm1(ψ̂), which is zero
except on the neighbours' own pairs, so only those are held.
"""

import numpy as np
import scipy.sparse as sp

from ..parallel import Floats, Ints, bare_kernel, kernel
from .network import Network, preferences

DAMPING = 0.85
TOLERANCE = 1e-8  # on the last step's change in scores, which average 1
MAX_STEPS = 200  # 0.85 ** 200 is 1e-14; about five steps are usual


def infer(network: Network, similarities: sp.csr_array, items: int) -> Floats:
    """Score `items` items for each row of `similarities`, which holds the similarity of each neighbour.

    A score is the PageRank times the number of items in the walk, so 1 is average. The result has one more
    column than there are items: the score of an item that no neighbour has compared.
    """
    scores = np.empty((len(similarities.indptr) - 1, items + 1))
    for row, (start, end) in enumerate(zip(similarities.indptr, similarities.indptr[1:], strict=False)):
        weights = similarities.data[start:end] / np.abs(similarities.data[start:end]).sum()
        places, row_start, rivals, votes = _votes(network, similarities.indices[start:end].astype(np.int64), weights)
        ranks, scores[row] = _pagerank(row_start, rivals, votes, len(network.item_at))
        scores[row, network.item_at[places]] = ranks
    return scores


@kernel
def _votes(network: Network, neighbours: Ints, weights: Floats) -> tuple[Ints, Ints, Ints, Floats]:
    """Eq. 11, as one triangle of a sparse matrix over the items that the neighbours know.

    Returns those items' places, where each one's row starts, and for each cell the other item and the vote
    that the row's item is the better one.
    """
    entries = room = longest = 0
    for neighbour in neighbours:
        count = network.user_start[neighbour + 1] - network.user_start[neighbour]
        entries, room, longest = entries + count, room + count * (count - 1) // 2, max(longest, count)

    # Chain together the neighbours' entries for each item.
    last, earlier = np.zeros(len(network.item_at), np.int64), np.empty(entries + 1, np.int64)
    entry_of, weight_of = np.empty(entries + 1, np.int64), np.empty(entries + 1)
    link = 0
    for n in range(len(neighbours)):
        for entry in range(network.user_start[neighbours[n]], network.user_start[neighbours[n] + 1]):
            link += 1
            entry_of[link], weight_of[link] = entry, weights[n]
            earlier[link], last[network.place[entry]] = last[network.place[entry]], link
    places, local, size = np.empty(entries, np.uint32), np.empty(len(last), np.uint32), 0
    for place in range(len(last)):
        if last[place]:
            places[size], local[place] = place, size
            size += 1

    room = min(room, size * (size - 1) // 2) + 1
    row_start, rivals, votes = np.zeros(size + 1, np.int64), np.empty(room, np.uint32), np.empty(room)
    tally, signs = np.zeros(len(last)), np.empty(longest, np.int8)
    cell = 0
    for row in range(size):
        link, touched = last[places[row]], 0
        while link:
            touched += _add_votes(network, entry_of[link], weight_of[link], signs, tally)
            link = earlier[link]
        # Collect the tally by the shorter way: every more popular item, or those of each neighbour in the chain.
        if touched > row:
            cell = _collect(places[:row], tally, local, rivals, votes, cell)
        link = last[places[row]] if touched <= row else 0
        while link:
            entry, link = entry_of[link], earlier[link]
            cell = _collect(
                network.place[network.user_start[network.user[entry]] : entry], tally, local, rivals, votes, cell
            )
        row_start[row + 1] = cell
    return places[:size], row_start, rivals[:cell], votes[:cell]


@bare_kernel
def _add_votes(network: Network, entry: int, weight: float, signs: Ints, tally: Floats) -> int:
    others = network.place[preferences(network, entry, signs) : entry]
    for j in range(len(others)):
        tally[others[j]] += weight * signs[j]
    return len(others)


@bare_kernel
def _collect(others: Ints, tally: Floats, local: Ints, rivals: Ints, votes: Floats, start: int) -> int:
    """Move the tally's votes on these items to the cells from `start`, and return where they end."""
    cell = np.uint64(start)
    for j in range(len(others)):
        other = others[j]
        vote, tally[other] = tally[other], 0.0
        rivals[cell], votes[cell] = local[other], vote
        cell += np.uint64(vote != 0)
    return int(np.int64(cell))


@kernel
def _pagerank(row_start: Ints, rivals: Ints, votes: Floats, items: int) -> tuple[Floats, float]:
    """Eq. 13 and its PageRank, times `items`: for each row's item, and for any other item. Overwrites `votes`."""
    size = len(row_start) - 1
    towards, away = votes, np.empty(len(votes))  # expm1(ψ̂) for a step to the row's item, and from it
    for cell in range(len(votes)):
        even, odd = _cosh_sinh(votes[cell])
        towards[cell], away[cell] = even + odd, even - odd

    flow, gain, total, ranks = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    for row in range(size):
        flow[row] = 1.0
    _multiply(row_start, rivals, away, towards, flow, total)
    for row in range(size):
        total[row] += items
        ranks[row] = 1.0

    rest = 1.0
    for _ in range(MAX_STEPS):
        everywhere = (items - size) * rest / items
        for row in range(size):
            flow[row] = ranks[row] / total[row]
            everywhere += flow[row]
        _multiply(row_start, rivals, towards, away, flow, gain)
        rest, change = 1 - DAMPING + DAMPING * everywhere, 0.0
        for row in range(size):
            rank = rest + DAMPING * gain[row]
            change, ranks[row] = max(change, abs(rank - ranks[row])), rank
        if change < TOLERANCE:
            break
    return ranks, rest


@kernel
def _multiply(row_start: Ints, columns: Ints, lower: Floats, upper: Floats, vector: Floats, out: Floats) -> None:
    """out = M @ vector, where M has `lower` in the given cells and `upper` in their mirror images."""
    for row in range(len(vector)):
        own, total = vector[row], 0.0
        for cell in range(np.uint64(row_start[row]), np.uint64(row_start[row + 1])):
            total += lower[cell] * vector[columns[cell]]
            out[columns[cell]] += upper[cell] * own
        out[row] = total


@kernel
def _cosh_sinh(x: float) -> tuple[float, float]:
    """cosh(x) - 1 and sinh(x), to 1e-14 for |x| <= 1. A series vectorises, and a call to expm1 does not."""
    even = odd = 0.0
    for n in range(16, 0, -2):
        even = (1 + even) * (x * x) * (1 / (n * (n - 1)))
        odd = (1 + odd) * (x * x) * (1 / (n * (n + 1)))
    return even, x * (1 + odd)
