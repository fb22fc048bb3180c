"""Compare models on held-out data, and repeat the papers' experiments."""

from .compare import evaluate
from .figures import Figure, comparison_figures
from .outside import load_model
from .papers import reproduce
from .report import write_report

__all__ = ["Figure", "comparison_figures", "evaluate", "load_model", "reproduce", "write_report"]
