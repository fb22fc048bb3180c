"""From files to checked tables and graphs."""

from .epinions import epinions_name, read_epinions
from .movielens import movielens_name, read_movielens
from .sample import sample
from .table import from_rows, read_table

__all__ = ["epinions_name", "from_rows", "movielens_name", "read_epinions", "read_movielens", "read_table", "sample"]
