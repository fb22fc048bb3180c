"""The queries that an application needs, by name. docs/cypher.md describes them."""

import re
from pathlib import Path


def read_queries(file: Path) -> dict[str, str]:
    """The queries of a file in which each follows a line `// name`."""
    parts = re.split(r"^// (\w+)\n", file.read_text("utf-8"), flags=re.MULTILINE)
    return {name: query.strip() for name, query in zip(parts[1::2], parts[2::2], strict=True)}


QUERIES = read_queries(Path(__file__).with_suffix(".cypher"))
