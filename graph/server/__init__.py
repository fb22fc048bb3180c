"""The local server: a real Neo4j Community, run as a separate process."""

from .backups import dump, restore
from .jars import VERSION
from .local import Endpoint, LocalServer

__all__ = ["VERSION", "Endpoint", "LocalServer", "dump", "restore"]
