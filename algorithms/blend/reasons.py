"""One short, true sentence for each recommendation: the most personal evidence that there is for it."""

import numpy as np
import scipy.sparse as sp

from signrec.graph.progress import counted

from ..claims import Holdings, best_shared, claims_of, shared
from ..model import liked_by
from ..parallel import Ints
from ..products import fans_among
from .profiles import Profiles


def reasons(profiles: Profiles, held: Holdings, users: Ints, items: Ints) -> list[str]:
    facts, crowd = profiles.facts, profiles.facts.crowd
    trusted = fans_among(profiles.trust, facts.liked, users, items)
    followers = fans_among(profiles.followers, crowd.liked, users, items)
    claims = claims_of(facts, np.unique(users))
    best, counts = best_shared(held, claims, facts.among, users, items)
    winners, losers = (np.append(ends, 0)[best].tolist() for ends in (claims.winner, claims.loser))

    before = fans_among(sp.csr_array(sp.eye_array(len(facts.among))), facts.liked, users, items)

    def words(before: int, trusted: int, winner: int, loser: int, count: int, followers: int, overall: str) -> str:
        if before:
            return "you liked it before"
        if trusted:
            return f"{counted(trusted, 'person', 'people')} you trust liked it"
        if count:
            return shared(crowd.titles, winner, loser, count)
        return f"{counted(followers, 'person who trusts', 'people who trust')} you liked it" if followers else overall

    columns = before.tolist(), trusted.tolist(), winners, losers, counts.tolist(), followers.tolist()
    return list(map(words, *columns, liked_by(crowd, items), strict=True))
