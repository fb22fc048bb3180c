"""LTRW (Rafailidis and Crestani, 2017): learning to rank with trust and distrust."""

from .model import LTRW, LTRWStar

__all__ = ["LTRW", "LTRWStar"]
