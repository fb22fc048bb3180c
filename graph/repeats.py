"""The one rule for rows that say something about the same pair, in a file or against the store."""

import numpy as np
import pandas as pd

KEYS = {"ratings": ["user", "item"], "links": ["source", "target"], "choices": ["user", "first", "second"]}


def settle(kind: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each key, in key order.

    The later time wins; where the times are equal or one is missing, the later row. A row without a
    rating never beats one with a rating, a gap never replaces a value, and counts add up.
    """
    keys = KEYS[kind]
    pair = rows[keys[-2]].to_numpy(np.int64) << 32 | rows[keys[-1]].to_numpy(np.int64)
    by_key = np.lexsort(columns := [pair, *(rows[key].to_numpy() for key in keys[:-2])])
    rows = rows.take(by_key).reset_index(drop=True)
    follows = pd.Series(np.all([np.diff(column[by_key], prepend=-1) == 0 for column in columns], axis=0))
    if not follows.any():
        return rows

    group = (~follows).cumsum()
    rivals = rows[follows | follows.shift(-1, fill_value=False)]
    rated = rivals["rating"].notna() if "rating" in rows else pd.Series(True, rivals.index)
    # A row without a time beats every row before it, so it ranks as the latest of them.
    latest = rivals["at"].fillna(-np.inf).groupby([group[rivals.index], rated]).cummax()
    order = pd.DataFrame({"rated": rated, "at": rivals["at"].fillna(latest)}).sort_values(["rated", "at"]).index
    winners = rivals.loc[order].groupby(group[order]).last()
    if "count" in rows:
        winners["count"] = rivals["count"].groupby(group[rivals.index]).sum(min_count=1)

    rows = rows[~follows].set_axis(group[~follows])
    rows.loc[winners.index] = winners
    return rows.reset_index(drop=True)


def matched(kind: str, rows: pd.DataFrame, stored: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The rows whose key is not stored, the others, and the stored row of each of those."""
    found = pd.MultiIndex.from_frame(stored[KEYS[kind]]).get_indexer(pd.MultiIndex.from_frame(rows[KEYS[kind]]))
    return rows[found < 0], rows[found >= 0], stored.iloc[found[found >= 0]]


def against(kind: str, new: pd.DataFrame, stored: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the rows to create and the rows to change, so that the settled table `stored` takes in `new`."""
    if stored.empty:
        return new, new[:0]
    new, repeated, old = matched(kind, new, stored)
    old, repeated = old.reset_index(drop=True), repeated.reset_index(drop=True)
    # A reload sets a count and never adds to it.
    kept = old.assign(count=old["count"].where(repeated["count"].isna())) if "count" in old else old
    settled = settle(kind, pd.concat([kept, repeated]))
    same = ((settled == old) | (settled.isna() & old.isna())).all(axis="columns")
    return new, settled[~same]
