"""SibRank: the signed network, SRank between users, and a ranking inferred from the nearest."""

from .model import EigenRank, SibRank

__all__ = ["EigenRank", "SibRank"]
