"""The evidence in the graph for and against one item, for one user. It is the same for every model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from signrec.graph.paths import EVIDENCE
from signrec.graph.progress import counted

from .claims import Claims, Holdings, best_shared, claims_of, holders, holdings, shared
from .facts import Facts
from .parallel import Ints

CLAIMS = 2  # of each sort that are shown
DRAWN = 4  # people for each row of evidence, so that the picture stays readable


class Evidence(NamedTuple):
    side: str  # "for" or "against"
    kind: str
    text: str
    people: list[str]  # the ids of all whom the text counts
    items: list[str]  # the ids of the other items that it names


@dataclass(frozen=True)
class Explanation:
    user: str
    item: str
    title: str
    score: float  # as in a list
    evidence: pd.DataFrame  # side, kind, text, people, items
    cypher: str  # draws the evidence, given `parameters` and the `dataset`
    parameters: dict[str, Any]

    def __str__(self) -> str:
        lines = (f"{row.side!s:>8}  {row.text!s}" for row in self.evidence.itertuples())
        return "\n".join([f"{self.title} for {self.user}: score {self.score:.4f}", *lines])


def explain(facts: Facts, user: int, item: int, score: float, neighbours: Ints) -> Explanation:
    """`neighbours` are those of the crowd whom the model finds nearest."""
    crowd = facts.crowd
    rows = [*_own(facts, user, item), *_people(facts, user, item, neighbours), *_claims(facts, user, item)]
    rows = sorted([*rows, *_everyone(facts, user, item)], key=lambda row: row.side != "for")
    ids = {"user": facts.user_ids[user], "item": crowd.graph.item_ids[item]}
    drawn = [{"people": row.people[:DRAWN], "items": row.items} for row in rows if row.kind != "everyone"]
    table = pd.DataFrame(rows, columns=list(Evidence._fields))
    return Explanation(ids["user"], ids["item"], crowd.titles[item], score, table, EVIDENCE, {**ids, "evidence": drawn})


def _own(facts: Facts, user: int, item: int) -> Iterator[Evidence]:
    side, rows = "for" if facts.liked[user, item] else "against", facts.graph.edges["ratings"]
    for rating, count in rows.loc[(rows["user"] == user) & (rows["item"] == item), ["rating", "count"]].to_numpy():
        text = f"you had it {count:g} time{'s' * int(count != 1)}" if np.isnan(rating) else f"you rated it {rating:g}"
        yield Evidence(side, "own", text, [], [])
    for _, winner, loser in facts.choices[(facts.choices[:, 0] == user) & (facts.choices[:, 1:] == item).any(axis=1)]:
        other = winner + loser - item
        title, ids = facts.crowd.titles[other], [facts.crowd.graph.item_ids[other]]
        side, text = ("for", f"it to {title}") if winner == item else ("against", f"{title} to it")
        yield Evidence(side, "own", f"you preferred {text}", [], ids)


def _people(facts: Facts, user: int, item: int, neighbours: Ints) -> Iterator[Evidence]:
    crowd, links = facts.crowd, facts.links[[user]]
    trusted, distrusted = links.indices[links.data > 0], links.indices[links.data < 0]
    followers = facts.to_crowd(sp.csr_array(facts.links[:, [user]].T > 0)).indices
    for side, kind, phrase, within, people, liked in (
        ("for", "trusted", "you trust", facts, trusted, True),
        ("against", "trusted", "you trust", facts, trusted, False),
        ("against", "distrusted", "you distrust", facts, distrusted, True),
        ("for", "followers", "who trust you", crowd, followers, True),
        ("for", "neighbours", "with similar taste", crowd, neighbours, True),
        ("against", "neighbours", "with similar taste", crowd, neighbours, False),
    ):
        verdicts = (within.liked if liked else within.dislikes)[people][:, [item]].toarray()[:, 0]
        if len(found := people[verdicts > 0]):
            who = counted(len(found), f"person {phrase.replace('who trust', 'who trusts')}", f"people {phrase}")
            text = f"{who} {'liked' if liked else 'did not like'} it"
            yield Evidence(side, kind, text, within.user_ids[found].tolist(), [])


def _claims(facts: Facts, user: int, item: int) -> Iterator[Evidence]:
    crowd, held, own = facts.crowd, holdings(facts.crowd), claims_of(facts, np.array([user]))
    fans = np.setdiff1d(crowd.fans[[item]].indices, facts.among[user])
    choices, likes = (Claims(*(part[rows] for part in own)) for rows in (own.loser >= 0, own.loser < 0))
    opposites = Claims(choices.user, choices.loser, choices.winner)
    for side, kind, claims in (("for", "choice", choices), ("for", "like", likes), ("against", "choice", opposites)):
        for winner, loser in _most_shared(held, claims, facts.among, user, item):
            people = np.intersect1d(holders(held, winner, loser), fans)
            agreeing = len(np.intersect1d(holders(held, loser, winner), fans)) if loser >= 0 else 0
            if len(people) > agreeing:  # a choice on which the fans mostly go the other way is the other side's
                ends, as_ = ((winner, loser), "as did") if side == "for" else ((loser, winner), "unlike")
                ids = crowd.graph.item_ids[[end for end in ends if end >= 0]].tolist()
                text = shared(crowd.titles, *ends, len(people), as_)
                yield Evidence(side, f"shared {kind}", text, crowd.user_ids[people].tolist(), ids)


def _most_shared(held: Holdings, claims: Claims, among: Ints, user: int, item: int) -> Iterator[tuple[int, int]]:
    for _ in range(CLAIMS):
        if (best := best_shared(held, claims, among, np.array([user]), np.array([item]))[0][0]) < 0:
            return
        yield int(claims.winner[best]), int(claims.loser[best])
        claims = Claims(*(np.delete(part, best) for part in claims))


def _everyone(facts: Facts, user: int, item: int) -> Iterator[Evidence]:
    crowd = facts.crowd
    for side, verdicts, verb in (("for", crowd.liked, "liked"), ("against", crowd.dislikes, "did not like")):
        if len(people := np.setdiff1d(verdicts[:, [item]].nonzero()[0], facts.among[user])):
            text = f"{counted(len(people), 'person', 'people')} in all {verb} it"
            yield Evidence(side, "everyone", text, crowd.user_ids[people].tolist(), [])
