"""What a user has in common with the people who like an item: likes, and choices of one item over another."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from signrec.graph.progress import counted

from .facts import Facts
from .parallel import Floats, Ints, in_parts, kernel
from .products import places, rows_of, starts

LIKES, STATED, WINNERS, LOSERS = 32, 8, 12, 2  # how many claims of each sort a user has at most: 64, one for each bit
CHOICE_BONUS = 2.0  # a shared choice tells more than a shared like, and fewer can hold it


class Claims(NamedTuple):
    """That a user prefers `winner` to `loser`, or with the loser -1, that they like `winner`. Ordered by user."""

    user: Ints
    winner: Ints
    loser: Ints


class Holdings(NamedTuple):
    """What the crowd holds, arranged to find who shares a claim."""

    fan_start: Ints
    fans: Ints
    rater_start: Ints
    raters: Ints
    ratings: Floats
    stated: Ints  # winner × items + loser, in order
    staters: Ints
    people: int


def holdings(crowd: Facts) -> Holdings:
    by_item, (user, winner, loser) = sp.csr_array(crowd.ratings.T), crowd.choices.T
    order = np.argsort(stated := winner * by_item.shape[0] + loser, kind="stable")
    fans, raters = ((by.indptr.astype(np.int32), by.indices.astype(np.int32)) for by in (crowd.fans, by_item))
    return Holdings(*fans, *raters, by_item.data, stated[order], user[order], len(crowd.among))


def claims_of(facts: Facts, users: Ints) -> Claims:
    """These users' firmest claims, about the items that are best known. `users` are distinct and in order."""
    items, precedence = facts.known.shape[1], facts.crowd.precedence
    liked, rated = facts.liked[users], facts.ratings[users]
    stated = facts.choices[np.isin(facts.choices[:, 0], users)]
    found = [stated[places(stated[:, 0]) < STATED]]

    def firsts(matrix: sp.csr_array, cells: Ints, count: int, *keys: Floats) -> Ints:
        cells = cells[np.lexsort((-precedence[matrix.indices[cells]], *keys, rows_of(matrix)[cells]))]
        return cells[places(rows_of(matrix)[cells]) < count]

    cells = firsts(liked, np.arange(liked.nnz), LIKES)
    found.append(np.column_stack([users[rows_of(liked)[cells]], liked.indices[cells], np.full(len(cells), -1)]))

    row = rows_of(rated)
    good = np.isin(row * items + rated.indices, rows_of(liked) * items + liked.indices, assume_unique=True)
    high = firsts(rated, np.flatnonzero(good), WINNERS, -rated.data[good])
    low = firsts(rated, np.flatnonzero(~good), LOSERS)
    for place in range(LOSERS):
        loser_of, cells = np.full(len(users), -1), low[places(row[low]) == place]
        loser_of[row[cells]] = cells
        winner = high[loser_of[row[high]] >= 0]
        derived = np.column_stack([users[row[winner]], rated.indices[winner], rated.indices[loser_of[row[winner]]]])
        found.append(derived[~np.isin(_keys(derived, items), _keys(stated, items))])

    rows = np.concatenate(found).astype(np.int64)
    return Claims(*np.ascontiguousarray(rows[np.argsort(rows[:, 0], kind="stable")].T))


def _keys(rows: Ints, items: int) -> Ints:
    """One number for each user and unordered pair."""
    user, first, second = rows.astype(np.int64).T
    return np.asarray((user * items + np.minimum(first, second)) * items + np.maximum(first, second))


def best_shared(crowd: Holdings, claims: Claims, among: Ints, users: Ints, items: Ints) -> tuple[Ints, Ints]:
    """For each user and item: the claim that most marks the item's other fans, and how many of them hold it.

    The claim is -1 where none of them holds any. A user's rows are together.
    """
    best, counts = np.full(len(users), -1), np.zeros(len(users), np.int64)
    start, rest = starts(claims.user, len(among)), (users.astype(np.int64), items.astype(np.int64), best, counts)
    among = among.astype(np.int64)
    in_parts(lambda a, b: _best(crowd, claims, start, among, *(x[a:b] for x in rest)), len(users), 10 * len(users))
    return best, counts


def holders(crowd: Holdings, winner: int, loser: int) -> Ints:
    """Who in the crowd holds one claim."""
    marks = np.zeros(crowd.people, np.uint64)
    _mark(crowd, winner, loser, np.uint64(1), marks)
    return np.flatnonzero(marks)


@kernel
def _best(
    crowd: Holdings, claims: Claims, start: Ints, among: Ints, users: Ints, items: Ints, best: Ints, counts: Ints
) -> None:
    """Each person gets a bit for each of the user's claims that they hold, and the bits of an item's fans add up."""
    marks, weights, tally = np.zeros(crowd.people, np.uint64), np.empty(64), np.empty(64, np.uint64)
    for row in range(len(users)):
        first, size = start[users[row]], start[users[row] + 1] - start[users[row]]
        if row == 0 or users[row] != users[row - 1]:
            marks[:] = 0
            for n in range(size):
                winner, loser = claims.winner[first + n], claims.loser[first + n]
                held = _mark(crowd, winner, loser, np.uint64(1) << np.uint64(n), marks)
                weights[n] = (CHOICE_BONUS if loser >= 0 else 1.0) / np.sqrt(held + 1)
            if among[users[row]] >= 0:
                marks[among[users[row]]] = 0
        item, highest = items[row], 0.0
        tally[:] = 0
        for fan in crowd.fans[crowd.fan_start[item] : crowd.fan_start[item + 1]]:
            mark = marks[fan]
            if mark:
                for n in range(64):
                    tally[n] += (mark >> np.uint64(n)) & np.uint64(1)
        for n in range(size):
            if tally[n] * weights[n] > highest and claims.winner[first + n] != item and claims.loser[first + n] != item:
                best[row], counts[row], highest = first + n, tally[n], tally[n] * weights[n]


@kernel
def _mark(crowd: Holdings, winner: int, loser: int, bit: np.uint64, marks: Ints) -> int:
    """Set the bit of those who hold the claim, and return about how many do. A stated choice overrides ratings."""
    if loser < 0:
        for fan in crowd.fans[crowd.fan_start[winner] : crowd.fan_start[winner + 1]]:
            marks[fan] |= bit
        return int(crowd.fan_start[winner + 1] - crowd.fan_start[winner])
    one, other, held = np.int64(crowd.rater_start[winner]), np.int64(crowd.rater_start[loser]), 0
    while one < crowd.rater_start[winner + 1] and other < crowd.rater_start[loser + 1]:
        a, b = crowd.raters[one], crowd.raters[other]
        if a == b and crowd.ratings[one] > crowd.ratings[other]:
            marks[a] |= bit
            held += 1
        one += a <= b
        other += b <= a
    items = len(crowd.fan_start) - 1
    for person in _staters(crowd, loser * items + winner):
        marks[person] &= ~bit
    for person in _staters(crowd, winner * items + loser):
        marks[person] |= bit
        held += 1
    return held


@kernel
def _staters(crowd: Holdings, key: int) -> Ints:
    return crowd.staters[np.searchsorted(crowd.stated, key) : np.searchsorted(crowd.stated, key + 1)]


def shared(titles: list[str], winner: int, loser: int, count: int, as_: str = "as did") -> str:
    """A claim in words, with how many of an item's fans hold it."""
    claim = f"liked {titles[winner]}" if loser < 0 else f"preferred {titles[winner]} to {titles[loser]}"
    return f"you {claim}, {as_} {counted(count, 'person who likes', 'people who like')} this"
