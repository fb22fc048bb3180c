"""Generate data of the shape of the LTRW paper's Epinions, in the file format of Extended Epinions.

Activity and popularity are heavy-tailed. Each user has a taste and each item a topic. People mostly pick, rate well
and trust within their taste, and distrust outside it.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

PAPER = {"users": 119_867, "items": 676_436, "ratings": 12_300_000, "trust": 452_123, "distrust": 92_417}
TASTES, LOYALTY = 24, 0.7
BUSIEST = 0.22  # of the items are rated by the busiest user: 149,000 at full size


def heavy_tailed(rng, size, total, spread, most):
    """Log-normal whole numbers from 1 to `most`, which add up to `total`."""
    weights, low, high = rng.lognormal(0, spread, size), 0.0, float(total)
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if np.ceil(weights * middle).clip(1, most).sum() <= total else (low, middle)
    counts = np.ceil(weights * low).clip(1, most).astype(int)
    counts[np.flatnonzero(counts < most)[: total - counts.sum()]] += 1
    return counts


def picks(rng, counts, tastes, topics, weights, loyalty, keys):
    """`counts[u]` distinct targets for each user, by weight, as user × targets + target. `keys` are taken already."""
    order, size, taken = np.argsort(topics, kind="stable"), len(topics), keys
    heights = np.append(0, weights[order].cumsum())
    bounds = heights[np.searchsorted(topics[order], np.arange(TASTES + 1))]
    missing, found = counts, []
    while missing.any():
        users = np.repeat(np.arange(len(counts)), missing)
        topic = np.where(rng.random(len(users)) < loyalty, tastes[users], rng.integers(TASTES, size=len(users)))
        height = rng.uniform(bounds[topic], bounds[topic + 1])
        new = np.unique(users * size + order[(np.searchsorted(heights, height, "right") - 1).clip(0, size - 1)])
        found.append(new := new[~np.isin(new, taken, assume_unique=True)])
        missing, taken = missing - np.bincount(new // size, minlength=len(counts)), np.append(taken, new)
        taken, loyalty = taken[missing[taken // size] > 0], 0.8 * loyalty  # the busiest run out of their own topic
    return np.concatenate([keys[:0], *found])


def generate(users, items, ratings, trust=0, distrust=0, busiest=BUSIEST, seed=0):
    """Tables of ratings and of links."""
    rng = np.random.default_rng(seed)
    tastes, topics = rng.integers(TASTES, size=users), rng.integers(TASTES, size=items)
    activity = heavy_tailed(rng, users, ratings - items, 2.5, int(busiest * items))
    first = np.unique(rng.choice(users, items, p=activity / activity.sum()) * items + np.arange(items))  # one each
    rest = picks(rng, activity, tastes, topics, rng.lognormal(0, 1.5, items), LOYALTY, first)
    user, item = np.divmod(np.sort(np.append(first, rest) % items * users + np.append(first, rest) // items), users)[
        ::-1
    ]
    worth = rng.normal(0, 0.6, items)[item] + rng.normal(0, 0.5, (TASTES, TASTES))[tastes[user], topics[item]]
    stars = 3.6 + worth + 0.8 * (tastes[user] == topics[item]) + rng.normal(0, 0.6, len(user))
    table = pd.DataFrame({"user": user, "item": item, "rating": stars.round().clip(1, 5).astype(int)})

    links, taken, fame = [], np.arange(users) * (users + 1), activity**0.7
    for sign, total, loyalty in ((1, trust, 0.8), (-1, distrust, 0.0)):
        counts = rng.multinomial(total, fame / fame.sum()).clip(0, users // 3)
        keys = picks(rng, counts, tastes, tastes, fame, loyalty, taken)
        links.append(pd.DataFrame({"source": keys // users, "target": keys % users, "weight": sign}))
        taken = np.append(taken, keys)
    return table, pd.concat(links, ignore_index=True)


def of_paper(share, seed=0):
    return generate(**{name: round(count * share) for name, count in PAPER.items()}, seed=seed)


def write(folder, ratings, links):
    days = pd.date_range("2001-01-10", "2003-08-12").strftime("%Y/%m/%d")
    rng, options = np.random.default_rng(0), {"sep": "\t", "header": False, "index": False}

    def dates(table):
        return pd.Categorical.from_codes(rng.integers(len(days), size=len(table)), days)

    folder.mkdir(parents=True, exist_ok=True)
    ids = {"item": 139_431_556 + 65_536 * ratings["item"], "user": 200_000 + 27_431 * ratings["user"]}
    rest = {"hidden": 0, "created": dates(ratings), "changed": "", "type": 1, "vertical": 2_518_365}
    pd.DataFrame({**ids, "rating": ratings["rating"], **rest}).to_csv(folder / "rating.txt", **options)
    ends = 200_000 + 27_431 * links[["source", "target"]]
    ends.assign(weight=links["weight"], at=dates(links)).to_csv(folder / "user_rating.txt", **options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("percent", type=float, help="of the paper's size")
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    write(given.folder, *of_paper(given.percent / 100))
