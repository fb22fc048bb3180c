"""The models, their evaluation, and running one on a Store."""

from .baselines import ItemMean, Popular
from .evaluation import evaluate
from .ltrw import LTRW, LTRWStar
from .model import Model
from .registry import make_model
from .running import RunReport, refit, run
from .sibrank import EigenRank, SibRank

__all__ = [
    "LTRW",
    "EigenRank",
    "ItemMean",
    "LTRWStar",
    "Model",
    "Popular",
    "RunReport",
    "SibRank",
    "evaluate",
    "make_model",
    "refit",
    "run",
]
