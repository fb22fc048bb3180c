"""The signed graph in Neo4j. Every Cypher query of signrec is in this package."""

from .loading import LoadReport
from .store import Store

__all__ = ["LoadReport", "Store"]
