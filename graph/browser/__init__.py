"""Our style and guide for Neo4j Browser."""

from .hosting import commands, file_server, unpack_browser

__all__ = ["commands", "file_server", "unpack_browser"]
