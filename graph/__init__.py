"""The signed graph: as a value in memory, and in Neo4j."""

from .errors import DatabaseError, InputError, SignrecError
from .server import LocalServer
from .signed_graph import SignedGraph
from .store import LoadReport, Store

__all__ = ["DatabaseError", "InputError", "LoadReport", "LocalServer", "SignedGraph", "SignrecError", "Store"]
