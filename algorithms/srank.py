"""SRank (SibRank, Eq. 1-7) between all users at once, exactly.

The sum and the difference of Eq. 4 and 5 are two linear systems, and the preference nodes drop out of both.
With B the users-by-preferences signs, and Du and Dp the degrees of users and preferences:

    SRank = (Du - α² B Dp⁻¹ Bᵀ)⁻¹ ⊘ (Du - α² |B| Dp⁻¹ |B|ᵀ)⁻¹        (⊘ divides element by element)
"""

import numpy as np
import psutil
from scipy.linalg import lapack
from threadpoolctl import ThreadpoolController

from signrec.graph import SignrecError

from .network import Network, preferences, starts
from .parallel import THREADS, Floats, Ints, blocks, kernel, spread
from .top import top

SIMILARITY_DECIMALS = 5  # sparse data gives many values that are ±1 up to rounding
NOISE_DECIMALS = 12  # so that an exact 0 stays 0, and Eq. 11 never divides noise by noise

_blas = ThreadpoolController()


class SRank:
    """The similarity of every two users of a network."""

    def __init__(self, network: Network, damping: float = 0.85) -> None:
        entries = np.argsort(network.place, kind="stable")
        item_start = starts(network.place, len(network.item_at))
        shares = spread(lambda part: _sharing(network, entries, item_start, part, THREADS), range(THREADS))
        #: The users who hold a preference that someone else holds too. Nobody can reach the others.
        self.users = np.flatnonzero(np.any(list(shares), axis=0))
        self._slot = np.full(len(network.user_start) - 1, -1)
        self._slot[self.users] = np.arange(size := len(self.users))

        # Both matrices are symmetric, so they share one array: a triangle each, a row apart.
        _require_memory(size)
        both = np.zeros((size + 1, size))
        self._signed, self._unsigned, self._degree = both[:-1], both[1:], np.zeros(size)
        entries = entries[self._slot[network.user[entries]] >= 0]
        item_start = starts(network.place[entries], len(network.item_at))
        system = self._signed, self._unsigned, self._degree, damping
        list(
            spread(lambda part: _fill(network, entries, item_start, self._slot, *system, part, THREADS), range(THREADS))
        )
        if size:
            with _blas.limit(limits=THREADS):
                _invert(self._signed.T, lower=True)
                _invert(self._unsigned.T, lower=False)

    def between(self, users: Ints) -> Floats:
        """SRank from each of `users` to every user, with NaN for oneself and for anyone unreachable."""
        values, slots = np.full((len(users), len(self._slot)), np.nan), self._slot[users]
        values[np.ix_(slots >= 0, self.users)] = self._rows(slots[slots >= 0])[0]
        return values

    def nearest(self, k: int) -> tuple[Ints, Ints, Floats]:
        """Return (user, neighbour, SRank) for each user's k nearest, ordered by user and then nearest first.

        Equal similarities go by how much of the user's walk reaches the neighbour, S⁺ + S⁻, and then by id.
        """

        def of_block(slots: Ints) -> tuple[Ints, Ints, Floats]:
            values, mass = self._rows(slots)
            rows, columns, _ = top(values.round(SIMILARITY_DECIMALS), mass, k)
            return self.users[slots[rows]], self.users[columns], values[rows, columns].round(NOISE_DECIMALS)

        found = spread(of_block, blocks(np.arange(len(self.users)), len(self.users)))
        users, neighbours, values = map(np.concatenate, zip(*found, strict=True))
        return users, neighbours, values

    def _rows(self, slots: Ints) -> tuple[Floats, Floats]:
        values, mass = np.empty((2, len(slots), len(self.users)))
        _divide(self._signed, self._unsigned, self._degree, slots, values, mass)
        return values, mass


def _require_memory(users: int) -> None:
    needed, free = 8 * users**2, psutil.virtual_memory().available
    if needed > free:
        raise SignrecError(
            f"SibRank needs {needed / 1e9:.1f} GB for the {users:,} users who share preferences, and "
            f"{free / 1e9:.1f} GB is free. Use a machine with more memory, or a dataset with fewer users."
        )


def _invert(matrix: Floats, lower: bool) -> None:
    """Invert a positive definite matrix in place, touching one triangle only."""
    _, failed = lapack.dpotrf(matrix, lower=lower, clean=False, overwrite_a=True)
    if failed:
        raise SignrecError("SRank cannot be solved with a damping this close to 1. Set a lower one.")
    lapack.dpotri(matrix, lower=lower, overwrite_c=True)


@kernel
def _pairs_of_item(network: Network, entries: Ints, holders: Ints) -> tuple[Ints, Ints, Ints]:
    """List the edges to the pairs that one item owns, given its entries, and count them in `holders`.

    Returns where each entry's edges start, and each edge's other item (as a place) and sign.
    """
    room = 0
    for entry in entries:
        room += entry - network.user_start[network.user[entry]]
    start, rivals, signs = np.zeros(len(entries) + 1, np.int64), np.empty(room, np.uint32), np.empty(room, np.int8)
    for row in range(len(entries)):
        row_rivals, row_signs = rivals[start[row] :], signs[start[row] :]
        places = preferences(network, entries[row], row_signs)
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
        start, rivals, _ = _pairs_of_item(network, own, holders)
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
    damping: float,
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
    slots = np.empty(len(degree), np.uint32)
    for item in range(items):
        own = entries[item_start[item] : item_start[item + 1]]
        start, rivals, signs = _pairs_of_item(network, own, holders)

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
                weight = damping**2 / holders[rivals[edge]]
                returns += weight
                held[count], weights[count] = line[rivals[edge]], weight * signs[edge]
                count += held[count] > 0
            edges = start[row + 1] - start[row]
            degree[user] += edges
            signed[user, user] += edges - returns
            unsigned[user, user] += edges - returns
            if count:
                _add_lines(block, held, weights, count, row, sums)
                for other in range(row):
                    unsigned[user, slots[other]] -= sums[other]
                for other in range(row + 1, len(own)):
                    signed[user, slots[other]] -= sums[other]

        for rival in rivals:
            holders[rival] = line[rival] = 0


@kernel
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


@kernel
def _divide(signed: Floats, unsigned: Floats, degree: Floats, slots: Ints, values: Floats, mass: Floats) -> None:
    """Eq. 7 for some rows, and S⁺ + S⁻ up to a constant. Between components, the inverses are exactly 0."""
    for other in range(len(degree)):
        for row in range(len(slots)):
            low, high = min(slots[row], other), max(slots[row], other)
            reach = unsigned[high, low]
            values[row, other] = signed[low, high] / reach if reach > 0 and low != high else np.nan
            mass[row, other] = np.float32(reach * degree[other])  # rounded, so that equal users tie
