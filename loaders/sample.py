"""The demo's data: invented people and films, with planted tastes, friends and foes."""

from itertools import product

import numpy as np
import pandas as pd

from signrec.graph import SignedGraph

FIRST_NAMES = "Ada Ben Chloe Dev Elif Femi Greta Hugo Ines Jun Kofi Lena Mateo Noor Omar Priya Quinn Rosa Sven Tara"
SURNAMES = "Abbot Baker Costa Diaz Evans Faber"
MOODS = "Last Silent Crimson Hidden Endless Broken Golden Midnight"
SUBJECTS = {
    "Sci-Fi": "Orbit Android",
    "Comedy": "Picnic Roommate",
    "Thriller": "Witness Alibi",
    "Romance": "Waltz Letter",
    "Western": "Canyon Outlaw",
    "Horror": "Cellar Seance",
}


def sample(seed: int = 0) -> SignedGraph:
    """120 people and 96 films. People rate, choose between films, and trust or distrust by how alike they are."""
    rng = np.random.default_rng(seed)
    names = [f"{first} {last}" for last, first in product(SURNAMES.split(), FIRST_NAMES.split())]
    films = [
        (f"The {mood} {subject}", genre)
        for genre in SUBJECTS
        for subject in SUBJECTS[genre].split()
        for mood in MOODS.split()
    ]
    titles, genres = map(list, zip(*films, strict=True))
    users = np.array([name.lower().replace(" ", "-") for name in names])
    items = np.array([title.lower().removeprefix("the ").replace(" ", "-") for title in titles])

    tastes = rng.normal(size=(len(users), len(SUBJECTS)))
    appeal = tastes[:, pd.factorize(np.array(genres))[0]] + rng.normal(scale=0.4, size=len(items))
    felt = appeal + rng.normal(scale=0.4, size=appeal.shape)
    alike = np.corrcoef(tastes) + rng.normal(scale=0.2, size=(len(users), len(users)))

    ratings, choices, links = [], [], []
    for n, user in enumerate(users):
        seen = np.argsort(-(0.5 * appeal[n] + rng.gumbel(size=len(items))))[: rng.integers(16, 32)]
        rated, compared = np.split(rng.permutation(seen), [-6])
        ratings += [(user, items[i], float(np.clip(np.round(3 + felt[n, i]), 1, 5))) for i in rated]
        choices += [(user, *items[pair[np.argsort(-felt[n, pair])]]) for pair in compared.reshape(-1, 2)]
        others = [other for other in np.argsort(-alike[n]) if other != n]
        links += [(user, users[friend], 1.0) for friend in others[: rng.integers(2, 6)]]
        links += [(user, users[foe], -1.0) for foe in others[::-1][: rng.integers(0, 3)]]

    return SignedGraph.from_frames(
        ratings=pd.DataFrame(ratings, columns=["user", "item", "rating"]),
        links=pd.DataFrame(links, columns=["source", "target", "weight"]),
        choices=pd.DataFrame(choices, columns=["user", "winner", "loser"]),
        items=pd.DataFrame({"item": items, "title": titles, "genres": genres}),
        users=pd.DataFrame({"user": users, "name": names}),
    )
