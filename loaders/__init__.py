"""From files to checked tables and graphs."""

from .movielens import movielens_name, read_movielens
from .sample import sample
from .table import read_table

__all__ = ["movielens_name", "read_movielens", "read_table", "sample"]
