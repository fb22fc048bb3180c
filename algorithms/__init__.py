"""The models, their evaluation, and running one on a Store."""

from .baselines import ItemMean, Popular
from .blend import Blend
from .evaluation import evaluate
from .explanation import Explanation
from .ltrw import LTRW, LTRWStar
from .model import Model
from .registry import load, make_model
from .running import RunReport, run
from .serving import explain, recommend_among, saved_model, score, update
from .sibrank import EigenRank, SibRank

__all__ = [
    "LTRW",
    "Blend",
    "EigenRank",
    "Explanation",
    "ItemMean",
    "LTRWStar",
    "Model",
    "Popular",
    "RunReport",
    "SibRank",
    "evaluate",
    "explain",
    "load",
    "make_model",
    "recommend_among",
    "run",
    "saved_model",
    "score",
    "update",
]
