"""The people whose taste is best evidenced as close to a user's."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp

from ..parallel import Floats, Ints, blocks, joined, spread
from ..products import in_order, places, product_at, rows_of, single
from .profiles import Cosine, Profiles

HALF_SURE = 10  # shared items, at which agreement counts half
TRUST = 0.02  # what a trust link adds: about as much as a few shared likes
SPARE = 60  # further people who are looked at, as the order changes once shared items are counted


class Neighbours:
    """Similarity is the cosine of likes less dislikes, times shared / (shared + HALF_SURE) for the shared items."""

    def __init__(self, crowd: Profiles) -> None:
        self._crowd = crowd

    def nearest(self, profiles: Profiles, users: Ints, k: int) -> sp.csr_array:
        cosine, holders, distrusted = self._cosine, self._holders, single(profiles.facts.to_crowd(profiles.distrust))

        def of_block(rows: Ints) -> tuple[Ints, Ints, Floats]:
            block = users[rows]
            skip, trusted = profiles.own[block] + distrusted[block], profiles.trusted[block].sign()
            cells = sp.csr_array(cosine.nearest(profiles.verdicts[block], k + SPARE, skip).sign() + 2 * trusted)
            agreement = product_at(cosine.unit(profiles.verdicts[block]), cosine.by_column, cells)
            shared = product_at(profiles.facts.known[block], holders, cells)
            values = agreement * shared / (shared + HALF_SURE) + TRUST * (cells.data > 1)
            order = np.lexsort((cells.indices, -values, row := rows_of(cells)))
            order = order[(places(row) < k) & (values[order] > 0)]
            return rows[row[order]], cells.indices[order], values[order]

        found = joined(list(spread(of_block, blocks(np.arange(len(users)), 1024))))
        return in_order(*found, (len(users), self._crowd.own.shape[1]))

    @cached_property
    def _cosine(self) -> Cosine:
        return Cosine(self._crowd.verdicts, 0.25)

    @cached_property
    def _holders(self) -> sp.csr_array:
        return abs(self._cosine.by_column).sign()
