"""The preferences that more than one user holds, listed. They are all that a walk between users can pass through."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..parallel import Floats, Ints, kernel, spread
from ..products import starts
from .network import Network
from .overlap import pairs_of_item

AT_ONCE = 8_000_000  # edges that a thread lists


class Shared(NamedTuple):
    """SRank's two systems, with A = α² B Dp⁻¹ Bᵀ less its diagonal, are `own` - A and `own` - |A|."""

    users: Ints  # who share a preference; the columns of `signs`
    signs: sp.csr_array  # Bᵀ: preferences by users
    weights: Floats  # α² Dp⁻¹
    degree: Floats  # Du, which counts all of a user's preferences
    own: Floats  # Du less the walks that come straight back

    @property
    def holders(self) -> Ints:
        return np.diff(self.signs.indptr).astype(np.int64)


def shared_preferences(network: Network, damping: float) -> Shared:
    entries, everyone = np.argsort(network.place, kind="stable"), len(network.user_start) - 1
    item_start = starts(network.place, len(network.item_at))
    room = np.append(0, (entries - network.user_start[network.user[entries]]).cumsum())[item_start]
    cuts = np.unique([0, *np.searchsorted(room, np.arange(0, room[-1], AT_ONCE)), len(room) - 1])

    def of_items(ends: tuple[int, int]) -> tuple[sp.csr_array, Floats]:
        size, sums = room[ends[1]] - room[ends[0]], np.zeros((2, everyone))
        pair, user, sign = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int8)
        pairs, edges = _list(network, entries, item_start[ends[0] : ends[1] + 1], pair, user, sign, sums)
        return sp.csr_array((sign[:edges], (pair[:edges], user[:edges])), (pairs, everyone)), sums

    parts, sums = zip(*spread(of_items, list(pairwise(cuts)) or [(0, 0)]), strict=True)
    signs, (degree, returns) = sp.vstack(parts, "csr"), np.sum(sums, axis=0)
    sharing = returns < degree
    slots = (sharing.cumsum() - 1).astype(signs.indices.dtype)
    signs = sp.csr_array((signs.data, slots[signs.indices], signs.indptr), (signs.shape[0], sharing.sum()))
    own = degree - damping**2 * returns
    return Shared(np.flatnonzero(sharing), signs, damping**2 / np.diff(signs.indptr), degree[sharing], own[sharing])


@kernel
def _list(
    network: Network, entries: Ints, item_start: Ints, pair: Ints, user: Ints, sign: Ints, sums: Floats
) -> tuple[int, int]:
    """Write the edges to some items' shared pairs, and count both. Any edge adds 1 and 1/holders to `sums`."""
    holders, number = np.zeros(len(network.item_at), np.int64), np.zeros(len(network.item_at), np.int64)
    pairs, edges = 0, 0
    for item in range(len(item_start) - 1):
        own = entries[item_start[item] : item_start[item + 1]]
        start, rivals, signs = pairs_of_item(network, own, holders)
        for row in range(len(own)):
            holder = network.user[own[row]]
            sums[0, holder] += start[row + 1] - start[row]
            for edge in range(start[row], start[row + 1]):
                rival = rivals[edge]
                sums[1, holder] += 1 / holders[rival]
                if holders[rival] > 1:
                    if number[rival] == 0:
                        pairs += 1
                        number[rival] = pairs
                    pair[edges], user[edges], sign[edges] = number[rival] - 1, holder, signs[edge]
                    edges += 1
        for rival in rivals:
            holders[rival] = number[rival] = 0
    return pairs, edges
