"""Blend: every kind of evidence in the graph, weighed by what it is worth on the data at hand."""

from .model import Blend

__all__ = ["Blend"]
