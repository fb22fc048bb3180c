"""MovieLens (Harper and Konstan, 2015): each release's format, and downloading one by name."""

import os
from itertools import compress
from pathlib import Path

import pandas as pd

from signrec.graph import InputError, SignedGraph
from signrec.graph.downloads import cache, download
from signrec.graph.progress import log, progress

from .layout import Layout
from .releases import bare_name, part_layout, read_part
from .sources import members

URL = "https://files.grouplens.org/datasets/movielens"
# The MD5 of each archive. Where there is None, the sum is read from the file that GroupLens keeps beside it.
RELEASES = {
    "ml-100k": "0e33842e24a9c977be4e0107933c0723",
    "ml-1m": "c4d9eecfca2ab87c1945afe126590906",
    "ml-10m": "ce571fd55effeba0271552578f2648bd",
    "ml-20m": "cd245b17a1ae2cc31bb14903e1204af3",
    "ml-25m": "6b51fb2759a8657d3bfcbfc42b592ada",
    "ml-32m": None,
    "ml-latest-small": None,
    "ml-latest": None,
}
# The last 18 columns of u.item. The one before them, "unknown", is no genre.
GENRES_100K = [
    *("Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama", "Fantasy"),
    *("Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western"),
]
NO_GENRE = "(no genres listed)"
RATING_COLUMNS = {"user": 0, "item": 1, "rating": 2, "at": 3}


def read_movielens(name_or_path: str | Path, encoding: str | None = None) -> SignedGraph:
    """Read a release, with titles and genres, from its folder or archive. A release's name downloads it.

    `encoding` is for a copy that is no longer in the encoding of its release.
    """
    path = _locate(name_or_path)
    files = members(path)

    def read(name: str, kind: str, usual: str, layout: Layout | None = None) -> pd.DataFrame:
        source = files[name]
        return read_part(
            source, kind, lambda head: layout or part_layout(source.name, kind, None, head), encoding or usual
        )

    if {"u.data", "u.item"} <= files.keys():
        ratings = read("u.data", "ratings", "latin-1", Layout("\t", 4, RATING_COLUMNS, quoted=False))
        columns = {"item": 0, "title": 1} | {genre: 6 + n for n, genre in enumerate(GENRES_100K)}
        items = read("u.item", "items", "latin-1", Layout("|", 24, columns, quoted=False))
        flags = (items[GENRES_100K] == "1").to_numpy()
        items = items[["item", "title"]].assign(genres=["|".join(compress(GENRES_100K, row)) for row in flags])
    elif {"ratings.dat", "movies.dat"} <= files.keys():
        # 1M and 10M differ only in their encoding, and in that 1M describes its users.
        usual = "latin-1" if "users.dat" in files or movielens_name(path).startswith("ml-1m") else "utf-8"
        ratings = read("ratings.dat", "ratings", usual, Layout("::", 4, RATING_COLUMNS))
        items = read("movies.dat", "items", usual, Layout("::", 3, {"item": 0, "title": 1, "genres": 2}))
    elif {"ratings.csv", "movies.csv"} <= files.keys():
        ratings, items = read("ratings.csv", "ratings", "utf-8"), read("movies.csv", "items", "utf-8")
    elif path.is_file() and not files:
        raise InputError(f"{path} is one file. Give the release's folder or archive, or use `signrec load ratings`.")
    else:
        raise InputError(
            f"{path} is not a MovieLens release: it should hold u.data and u.item, ratings.dat and movies.dat, "
            "or ratings.csv and movies.csv."
        )
    if "genres" in items:
        items["genres"] = [[] if genres in (None, [NO_GENRE]) else genres for genres in items["genres"]]
    return SignedGraph.from_frames(ratings=ratings, items=items)


def movielens_name(name_or_path: str | Path) -> str:
    """The name of the dataset that a release is loaded as."""
    name = bare_name(Path(name_or_path).resolve())
    return "ml-10m" if name == "ml-10M100K" else name.lower() if name.lower() in RELEASES else name


def _locate(name_or_path: str | Path) -> Path:
    path, name = Path(name_or_path), str(name_or_path).lower()
    if path.exists():
        return path
    if name not in RELEASES:
        raise InputError(f"{path} is no folder, archive or MovieLens release. The releases are: {', '.join(RELEASES)}.")

    url = f"{(os.environ.get('SIGNREC_MOVIELENS_URL') or URL).rstrip('/')}/{name}.zip"
    archive = cache() / "movielens" / f"{name}.zip"
    remedy = f"Try again, or fetch {url} yourself and give its path."
    if not archive.exists():
        log.info("Downloading %s. GroupLens's terms of use are in the archive's README.", url)
    with progress(f"Downloading {name}", 1) as advance:
        checksum = RELEASES[name] or _published_checksum(url, archive, remedy)
        return download(url, f"md5:{checksum}", archive, remedy, advance)


def _published_checksum(url: str, archive: Path, remedy: str) -> str:
    sums = archive.with_suffix(".md5")
    if not archive.exists():  # the "latest" releases change, so a sum is kept only with its archive
        sums.unlink(missing_ok=True)
    words = download(f"{url}.md5", None, sums, remedy, lambda _: None).read_text(errors="replace").split()
    return next((word for word in words if len(word) == 32), "")
