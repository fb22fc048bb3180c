"""Neo4j's jars, which are GPL-3.0 and so are downloaded at first use. scripts/jar_manifest.py makes their list."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

from ..downloads import cache, download
from ..progress import log, progress

CHECKSUMS = {
    PurePosixPath(path): checksum
    for path, checksum in map(str.split, Path(__file__).with_name("jars.txt").read_text().splitlines())
}
VERSION = next(path.parent.name for path in CHECKSUMS if path.match("org/neo4j/neo4j/*/*"))
_BROWSER = next(path.name for path in CHECKSUMS if path.match("neo4j-browser/*/*"))
REMEDY = "Try again, or name a Maven mirror in SIGNREC_MAVEN_URL, or your own server in NEO4J_URI."


def fetch_jars() -> list[Path]:
    """Return the class path, having checked every jar and downloaded those that are missing or damaged."""
    from jgo.constants import MAVEN_CENTRAL_URL

    repository = (os.environ.get("SIGNREC_MAVEN_URL") or MAVEN_CENTRAL_URL).rstrip("/")
    folder = _folder()
    missing = sum(not (folder / path.name).exists() for path in CHECKSUMS)
    if missing:
        log.info("Downloading Neo4j Community %s (GPL-3.0, 140 MB, needed once) to %s", VERSION, folder)

    def fetch(path: PurePosixPath) -> Path:
        return download(f"{repository}/{path}", f"sha256:{CHECKSUMS[path]}", folder / path.name, REMEDY, advance)

    with progress("Downloading Neo4j", missing) as advance, ThreadPoolExecutor(8) as pool:
        return list(pool.map(fetch, CHECKSUMS))


def browser_jar() -> Path:
    """Where `fetch_jars` puts Browser."""
    return _folder() / _BROWSER


def _folder() -> Path:
    return cache() / f"neo4j-{VERSION}"
