"""The models, and running one on a Store."""

from .model import Model
from .running import RunReport, make_model, refit, run
from .sibrank import SibRank

__all__ = ["Model", "RunReport", "SibRank", "make_model", "refit", "run"]
