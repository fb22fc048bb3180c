"""Winners and losers, from two items and the one picked, or from ranked lists."""

from typing import Any

import numpy as np
import pandas as pd

from signrec.graph import InputError
from signrec.graph.progress import counted, log

from .columns import plain_name
from .limits import MAX_RANKED, MAX_RANKED_CHOICES
from .rows import Rows

SIDES = ("first", "second"), ("left", "right"), ("a", "b"), ("1", "2")  # not 0 and 1: either could mean the first
AS_RATINGS = "Load the ranks as ratings instead, with a minus sign so that the best is highest."
UNDECIDED = "tie", "draw", "equal", "both", "neither", "none", "skip", "skipped", "na", "null"


def from_picks(table: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """`picked` holds one of the two items, or the side that it was on, in the same way throughout."""
    table = table.astype({"first": object, "second": object, "picked": object})
    words = table["picked"].map(plain_name, na_action="ignore")
    is_item = (table["picked"] == table["first"]) | (table["picked"] == table["second"])
    table = rows.set_aside(table, words.isna() | (words.isin(UNDECIDED) & ~is_item), "in which neither was picked")
    words, header = words[table.index], rows.layout.header
    names = [tuple(plain_name(header[rows.layout.columns[side]]) for side in SIDES[0])] if header else []

    # Each reading says for each row whether the first won, and whether the second did.
    readings = {"the item": (table["picked"] == table["first"], table["picked"] == table["second"])}
    for first, second in (*SIDES, *names):
        sides = words.where(~table["picked"].astype(str).str.startswith("-"))  # -1 is not 1
        readings[f"{first} for the first item and {second} for the second"] = sides == first, sides == second
    fits = {way: first | second for way, (first, second) in readings.items()}
    way = max(fits, key=lambda way: fits[way].sum())
    first_won, remedy = readings[way][0], "Give the item that was picked, or `first` or `second`, throughout."
    if not fits[way].all():
        row = table[~fits[way]].iloc[0]
        cause = f"the pick {row['picked']!r} is neither {row['first']!r} nor {row['second']!r}"
        raise InputError(f"{rows.where(table.index[~fits[way]][0])}: {cause}. {remedy}")
    for other, (also_first, _) in readings.items():
        if fits[other].all() and (differ := also_first != first_won).any():
            cause = f"the pick {table['picked'][differ].iloc[0]!r} could be an item or a side"
            raise InputError(f"{rows.where(table.index[differ][0])}: {cause}. Write `first` or `second`.")
    log.info("%s: a pick is %s.", rows.name, way)
    winner, loser = table["first"].where(first_won, table["second"]), table["second"].where(first_won, table["first"])
    return table.assign(winner=winner, loser=loser).filter(["user", "winner", "loser", "at"])


def from_rankings(table: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """Each item wins over all that follow it in its list. A user has one list, unless `list` tells more apart."""
    table = rows.set_aside(table, table["rank"].isna(), "with no rank")
    keys = [name for name in ("user", "list") if name in table]
    table = table.assign(list=table.groupby(keys, observed=True, dropna=False, sort=False).ngroup())
    several = "If a user has several lists, name what tells them apart: --columns user=A,item=B,rank=C,list=D."
    if (again := table.duplicated(["list", "item"]) & ~table.duplicated(["list", "item", "rank"])).any():
        user, item = table[again].iloc[0][["user", "item"]]
        raise InputError(f"{rows.where(table.index[again][0])}: {user!r} gives {item!r} a second rank. {several}")
    table = rows.set_aside(table, table.duplicated(["list", "item"]), "with a rank given before")
    if (beyond := table.groupby("list").cumcount() >= MAX_RANKED).any():
        where = rows.where(table.index[beyond][0])
        raise InputError(f"{where}: the list is longer than the limit of {MAX_RANKED:,} items. {AS_RATINGS}")
    if (tied := table.duplicated(["list", "rank"])).any():
        where = rows.where(table.index[tied][0])
        log.info(
            "%s: a rank is shared, the first of %s. Equal ranks make no choice. %s",
            where,
            counted(tied.sum(), "tie"),
            several,
        )

    table = table.sort_values(["list", "rank"])
    # The items that one beats are those from the end of its rank to the end of its list.
    start, end = _ends(table, ["list", "rank"]), _ends(table, ["list"])
    beaten = end - start
    if beaten.sum() > MAX_RANKED_CHOICES:
        raise InputError(
            f"{rows.name}: its lists make {beaten.sum():,} choices, and the limit is {MAX_RANKED_CHOICES:,}. "
            + AS_RATINGS
        )
    winners = np.repeat(np.arange(len(table)), beaten)
    losers = np.arange(len(winners)) + np.repeat(end - beaten.cumsum(), beaten)
    log.info("%s: the lowest rank is the best, which makes %s.", rows.name, counted(len(winners), "choice"))
    if "at" in table:
        table["at"] = table.groupby("list")["at"].transform("max")
    choices = table.filter(["user", "item", "at"]).iloc[winners].rename(columns={"item": "winner"})
    choices.insert(2, "loser", table["item"].array[losers])
    return choices


def _ends(table: pd.DataFrame, keys: list[str]) -> Any:
    """For each row of a table sorted by `keys`, the position after the last row that has the same."""
    return np.arange(len(table)) + table.groupby(keys).cumcount(ascending=False).to_numpy() + 1
