"""Repeat a paper's experiments on any graph."""

from collections.abc import Mapping
from typing import Any

from signrec.graph import InputError, SignedGraph

from ..settings import require_count
from .figures import Figure
from .ltrw_paper import ltrw_figures
from .sibrank_paper import sibrank_figures

PAPERS = {"sibrank": sibrank_figures, "ltrw": ltrw_figures}


def reproduce(
    graph: SignedGraph, paper: str, repeats: int = 5, seed: int = 0, settings: Mapping[str, Any] | None = None
) -> list[Figure]:
    """The figures of the paper `sibrank` or `ltrw`. `settings` are those of its model that no figure varies."""
    if paper not in PAPERS:
        raise InputError(f"There is no paper {paper!r}. The papers are: {', '.join(PAPERS)}.")
    require_count("repeats", repeats)
    return PAPERS[paper](graph, range(seed, seed + repeats), settings or {})
