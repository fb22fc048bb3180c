"""Results in the one form that the terminal and the report both show."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

Point = tuple[str, str, object, float]  # panel, series, x, value


@dataclass(frozen=True)
class Figure:
    title: str
    note: str
    x: str  # what the x axis holds; empty for bars, one for each series
    points: pd.DataFrame  # panel, series, x, mean, sd

    @classmethod
    def of(cls, title: str, note: str, x: str, points: Iterable[Point]) -> Figure:
        """Points that differ only in their value are repeats."""
        rows = pd.DataFrame(points, columns=["panel", "series", "x", "value"])
        repeats = rows.groupby(["panel", "series", "x"], sort=False)["value"]
        return cls(title, note, x, repeats.agg(mean="mean", sd="std").reset_index())

    def table(self, deviations: bool = True) -> pd.DataFrame:
        """The points as text: a column for each x, or where that is absent, for each panel."""
        sd = self.points["sd"] if deviations else [None] * len(self.points)
        points = self.points.assign(text=list(map(with_deviation, self.points["mean"], sd, strict=True)))
        rows, across = (["panel", "series"], "x") if self.x else (["series"], "panel")
        table = points.pivot_table("text", rows, across, "first", "", sort=False)
        return table.set_axis(list(map(str, table.columns)), axis="columns").rename_axis([None] * len(rows))


def comparison_figures(table: pd.DataFrame, note: str) -> list[Figure]:
    """The result of `evaluate` as a figure."""
    panels = [name for name in table.columns[1:] if name != "p" and not name.endswith(" sd")]
    points = pd.concat(
        pd.DataFrame(
            {"panel": name, "series": table["model"], "x": "", "mean": table[name], "sd": table.get(f"{name} sd")}
        )
        for name in panels
    )
    return [Figure("Models on held-out data", note, "", points.astype({"sd": float}).reset_index(drop=True))]


def with_deviation(mean: float, sd: float | None) -> str:
    return "" if pd.isna(mean) else f"{mean:.4f}" if pd.isna(sd) else f"{mean:.4f} ±{sd:.4f}"


def verdict(table: pd.DataFrame) -> str:
    """One sentence on the first two rows of `evaluate`."""
    best, second, figure, p = table["model"][0], table["model"][1], table.columns[1], table["p"][0]
    if table[figure][0] == table[figure][1]:
        return f"{best} and {second} are level by {figure}."
    if p < 0.05:
        return f"{best} is best by {figure}, ahead of {second} (paired t-test over users, {p_text(p)})."
    return f"{best} leads by {figure}, but its gap to {second} may be chance (paired t-test over users, {p_text(p)})."


def p_text(p: float) -> str:
    return "too few users" if pd.isna(p) else "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
