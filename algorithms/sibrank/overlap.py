"""How the preferences of every two users overlap, computed without listing a pair of items."""

from typing import NamedTuple

import numpy as np

from ..parallel import THREADS, Floats, Ints, bare_kernel, kernel, require_memory, spread
from ..products import starts
from .network import Network, preferences

# An item with this many holders has its own sums taken in float32, twice as many at a time. They are then added up
# in float64, and SRank moves by about 1e-7. Narrower items stay in float64, where votes can cancel to an exact 0.
WIDE = 256


class Overlap(NamedTuple):
    """Du - B W Bᵀ and Du - |B| W |B|ᵀ, where B is the users-by-preferences signs and Du the users' degrees.

    Both are symmetric, so they share one array: a triangle each, a row apart.
    """

    users: Ints  # who hold a preference that someone else holds too; the others would only add to the diagonal
    signed: Floats  # valid on and above the diagonal
    unsigned: Floats  # valid on and below the diagonal
    degree: Floats


def overlap(network: Network, weight_of: Floats) -> Overlap:
    """`weight_of[n]` is the weight in W of a preference that n users hold."""
    entries = np.argsort(network.place, kind="stable")
    item_start = starts(network.place, len(network.item_at))
    shares = spread(lambda part: _sharing(network, entries, item_start, part, THREADS), range(THREADS))
    users, slot = np.flatnonzero(np.any(list(shares), axis=0)), np.full(len(network.user_start) - 1, -1)
    slot[users] = np.arange(size := len(users))

    require_memory(8 * size**2, f"Comparing the {size:,} users who share preferences")
    both = np.zeros((size + 1, size))
    sums = both[:-1], both[1:], np.zeros(size)
    entries = entries[slot[network.user[entries]] >= 0]
    item_start = starts(network.place[entries], len(network.item_at))
    list(
        spread(lambda part: _fill(network, entries, item_start, slot, *sums, weight_of, part, THREADS), range(THREADS))
    )
    return Overlap(users, *sums)


@kernel
def pairs_of_item(network: Network, entries: Ints, holders: Ints) -> tuple[Ints, Ints, Ints]:
    """List the edges to the pairs that one item owns, given its entries, and count them in `holders`.

    Returns where each entry's edges start, and each edge's other item (as a place) and sign.
    """
    room = 0
    for entry in entries:
        room += entry - network.user_start[network.user[entry]]
    start, rivals, signs = np.zeros(len(entries) + 1, np.int64), np.empty(room, np.uint32), np.empty(room, np.int8)
    for row in range(len(entries)):
        row_rivals, row_signs = rivals[start[row] :], signs[start[row] :]
        places = network.place[preferences(network, entries[row], row_signs) : entries[row]]
        kept = np.uint64(0)
        for j in range(len(places)):
            sign = row_signs[j]
            row_rivals[kept], row_signs[kept] = places[j], sign
            holders[places[j]] += sign != 0
            kept += np.uint64(sign != 0)
        start[row + 1] = start[row] + np.int64(kept)
    return start, rivals[: start[-1]], signs[: start[-1]]


@kernel
def _sharing(network: Network, entries: Ints, item_start: Ints, part: int, parts: int) -> Ints:
    """Flag the users who share a preference with someone, judging by one part of the items."""
    shares, holders = np.zeros(len(network.user_start) - 1, np.int8), np.zeros(len(network.item_at), np.int64)
    for item in range(part, len(item_start) - 1, parts):
        own = entries[item_start[item] : item_start[item + 1]]
        undecided = 0
        for entry in own:
            undecided += shares[network.user[entry]] == 0
        if len(own) < 2 or not undecided:
            continue
        start, rivals, _ = pairs_of_item(network, own, holders)
        for row in range(len(own)):
            for rival in rivals[start[row] : start[row + 1]]:
                if holders[rival] > 1:
                    shares[network.user[own[row]]] = 1
                    break
        for rival in rivals:
            holders[rival] = 0
    return shares


@kernel
def _fill(
    network: Network,
    entries: Ints,
    item_start: Ints,
    slot: Ints,
    signed: Floats,
    unsigned: Floats,
    degree: Floats,
    weight_of: Floats,
    part: int,
    parts: int,
) -> None:
    """Write one part of the rows of both systems: `signed` above its diagonal, `unsigned` below.

    Each item's pairs make a small dense block of signs, pairs by holders. A holder's row gains the block's rows
    for the pairs that they hold. Every part adds in the same order, so the number of parts changes no digit.
    """
    items = len(network.item_at)
    holders, line = np.zeros(items, np.int64), np.zeros(items, np.int64)
    held, weights, sums = np.empty(items + 3, np.int64), np.empty(items + 3), np.empty(len(degree))
    short_weights, short_sums = np.empty(items + 3, np.float32), np.empty(len(degree), np.float32)
    slots = np.empty(len(degree), np.uint32)
    for item in range(items):
        own = entries[item_start[item] : item_start[item + 1]]
        start, rivals, signs = pairs_of_item(network, own, holders)

        lines = 1  # line 0 takes the pairs with one holder, which touch only the diagonal and are never read
        for rival in rivals:
            if line[rival] == 0 and holders[rival] > 1:
                line[rival] = lines
                lines += 1
        block = np.zeros((lines, len(own)), np.int8)
        for row in range(len(own)):
            slots[row] = slot[network.user[own[row]]]
            for edge in range(start[row], start[row + 1]):
                block[line[rivals[edge]], row] = signs[edge]

        for row in range(len(own)):
            user = slots[row]
            if user % parts != part:
                continue
            count, returns = 0, 0.0
            for edge in range(start[row], start[row + 1]):
                weight = weight_of[holders[rivals[edge]]]
                returns += weight
                held[count], weights[count] = line[rivals[edge]], weight * signs[edge]
                count += held[count] > 0
            edges = start[row + 1] - start[row]
            degree[user] += edges
            signed[user, user] += edges - returns
            unsigned[user, user] += edges - returns
            if count and len(own) < WIDE:
                _add_lines(block, held, weights, count, row, sums)
                _subtract(signed[user], unsigned[user], slots[: len(own)], row, sums)
            elif count:
                for k in range(count):
                    short_weights[k] = weights[k]
                _add_lines(block, held, short_weights, count, row, short_sums)
                _subtract(signed[user], unsigned[user], slots[: len(own)], row, short_sums)

        for rival in rivals:
            holders[rival] = line[rival] = 0


@bare_kernel
def _subtract(signed: Floats, unsigned: Floats, slots: Ints, split: int, sums: Floats) -> None:
    for other in range(np.uint64(split)):
        unsigned[slots[other]] -= sums[other]
    for other in range(np.uint64(split + 1), np.uint64(len(slots))):
        signed[slots[other]] -= sums[other]


@bare_kernel
def _add_lines(block: Ints, lines: Ints, weights: Floats, count: int, split: int, sums: Floats) -> None:
    """sums = weights @ block[lines], of absolute values in the columns before `split`. Four lines a pass."""
    for extra in range(count, count + 3):
        lines[extra], weights[extra] = 0, 0.0
    for column in range(block.shape[1]):
        sums[column] = 0.0
    middle, end = np.uint64(split), np.uint64(block.shape[1])
    for k in range(0, count, 4):
        a, b, c, d = lines[k], lines[k + 1], lines[k + 2], lines[k + 3]
        wa, wb, wc, wd = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for v in range(middle, end):
            sums[v] += wa * block[a, v] + wb * block[b, v] + wc * block[c, v] + wd * block[d, v]
        for v in range(middle):
            sums[v] += abs(wa * block[a, v]) + abs(wb * block[b, v]) + abs(wc * block[c, v]) + abs(wd * block[d, v])
