"""Figures as one HTML page that needs nothing else: plots as inline SVG, and a table under each."""

import io
import warnings
from collections.abc import Sequence
from html import escape
from pathlib import Path

from .figures import Figure

NOTE = "Where there are several splits, a figure is their mean ± one standard deviation."
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 1100px; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem } svg { max-width: 100%; height: auto } .numbers { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: 2px 10px; border-bottom: 1px solid #dde2e8; text-align: right } tbody th { text-align: left }
"""
# Colour-blind readers can tell these apart.
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"


def write_report(path: str | Path, title: str, figures: Sequence[Figure]) -> None:
    sections = (
        f"<h2>{escape(figure.title)}</h2><p>{escape(figure.note)}</p>{_plot(figure, number)}"
        f'<div class="numbers">{figure.table().to_html(border=0)}</div>'
        for number, figure in enumerate(figures)
    )
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{STYLE}</style>'
    body = f"<h1>{escape(title)}</h1><p>{NOTE}</p>{''.join(sections)}"
    Path(path).write_text(f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>', "utf-8")


def _plot(figure: Figure, number: int) -> str:
    import matplotlib
    from matplotlib.figure import Figure as Canvas

    panels, names = figure.points.groupby("panel", sort=False), list(figure.points["series"].unique())
    across = min(len(panels), 3)
    down = -(-len(panels) // across)
    style = {"svg.fonttype": "none", "svg.hashsalt": str(number), "text.parse_math": False, "font.size": 9}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # the reader's browser draws the text, with its own fonts
        canvas = Canvas((max(3.6 * across, 6), 2.6 * down + 0.4), layout="constrained")
        for place, (panel, points) in enumerate(panels, 1):
            axes = canvas.add_subplot(down, across, place, title=str(panel), xlabel=figure.x)
            axes.spines[["top", "right"]].set_visible(False)
            for name, rows in points.groupby("series", sort=False):
                colour, spread = COLOURS[names.index(name) % len(COLOURS)], rows["sd"].fillna(0)
                if figure.x:
                    axes.errorbar(rows["x"], rows["mean"], spread, color=colour, marker=".", label=str(name))
                else:
                    axes.barh([str(name)], rows["mean"], xerr=spread, color=colour)
            if not figure.x:
                axes.invert_yaxis()
            elif points["x"].max() > 1000 * points["x"].min() > 0:
                axes.set_xscale("log")
                axes.xaxis.set_major_formatter("{x:g}")
        if figure.x:
            canvas.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
        drawing = io.StringIO()
        canvas.savefig(drawing, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "<svg" + drawing.getvalue().partition("<svg")[2]
