"""Copy the queries of graph/cookbook.cypher and graph/browser/pictures.cypher into the guide and the docs."""

import html
import re
from pathlib import Path

from signrec.graph.cookbook import QUERIES, read_queries

ROOT = Path(__file__).parents[1]
GUIDE, PAGE = ROOT / "graph/browser/static/guide.html", ROOT / "docs/cypher.md"


def filled() -> dict[Path, str]:
    """The text that each file should have."""
    queries = QUERIES | read_queries(ROOT / "graph/browser/pictures.cypher")

    def fill(file: Path, block: str, escape=str) -> str:
        return re.sub(block, lambda at: at[1] + escape(queries[at[2]]), file.read_text("utf-8"), flags=re.DOTALL)

    return {
        GUIDE: fill(GUIDE, r'(data-query="(\w+)">).*?(?=</pre>)', lambda query: html.escape(query, quote=False)),
        PAGE: fill(PAGE, r"(```cypher\n// (\w+)\n).*?(?=\n```)"),
    }


if __name__ == "__main__":
    for file, text in filled().items():
        file.write_text(text, "utf-8", newline="\n")
