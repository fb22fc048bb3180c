"""Epinions (Massa and Avesani, 2007): the basic release, with trust, and the extended one, with distrust too."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from signrec.graph import InputError, SignedGraph
from signrec.graph.progress import counted, log

from .layout import Layout
from .releases import bare_name, part_layout, read_part
from .sources import Source, members, unwrap

BASIC, EXTENDED = "epinions", "epinions-extended"
# The ratings and the links of each release, by their names without suffixes.
RELEASES = {BASIC: ("ratings_data", "trust_data"), EXTENDED: ("rating", "user_rating")}
CREATED = 4  # in rating.txt, after the item, the user, the rating and whether it is shown


def read_epinions(path: str | Path, encoding: str | None = None) -> SignedGraph:
    """Read a release from its folder, from an archive of it, or from either of its two files, packed or not."""
    release, rating_file, link_file = _locate(Path(path))
    encoding = encoding or "utf-8"
    ratings = read_part(rating_file, "ratings", partial(_rating_layout, rating_file.name, release), encoding)
    links = read_part(link_file, "links", partial(part_layout, link_file.name, "links", None), encoding)
    if release == EXTENDED and (sixes := ratings["rating"] == 6).any():
        log.info("Read %s of 6 as 5, as the release's notes say.", counted(sixes.sum(), "rating"))
        ratings.loc[sixes, "rating"] = 5
    return SignedGraph.from_frames(ratings=ratings, links=links)


def epinions_name(path: str | Path) -> str:
    """The name of the dataset that a release is loaded as: that of its folder or archive.

    A file of a release may lie anywhere, so its folder gives the name only if that speaks of Epinions.
    """
    release, place = _release_of(Path(path)), Path(path).absolute().parent.resolve()
    if release is None:
        return bare_name(Path(path).resolve())
    return place.name if BASIC in place.name.lower() else release


def _release_of(file: Path) -> str | None:
    name = bare_name(file).lower()
    return next((release for release, names in RELEASES.items() if name in names and file.is_file()), None)


def _locate(path: Path) -> tuple[str, Source, Source]:
    chosen = _release_of(path)
    place = path.parent if chosen else path
    files = members(place)
    # Of two copies of a file, the one that was named counts, and else the one that is unpacked.
    names = sorted(files, key=lambda name: (name == path.name, name.lower().endswith(".txt"), name))
    parts = {bare_name(name).lower(): files[name] for name in names}

    found = [chosen] if chosen else [release for release, pair in RELEASES.items() if parts.keys() & pair]
    if not found:
        wanted = ", or ".join(" and ".join(f"{name}.txt" for name in pair) for pair in RELEASES.values())
        raise InputError(f"{path} is not an Epinions release: it should hold {wanted}, packed or not.")
    if len(found) > 1:
        raise InputError(f"{path} holds files of both Epinions releases. Give the path of one of the files.")
    if missing := [name for name in RELEASES[found[0]] if name not in parts]:
        raise InputError(f"{place} lacks {missing[0]}.txt. Put it, packed or not, beside the release's other file.")
    ratings, links = (unwrap(parts[name]) for name in RELEASES[found[0]])
    return found[0], ratings, links


def _rating_layout(name: str, release: str, head: list[str]) -> Layout:
    if release == BASIC:
        return part_layout(name, "ratings", None, head)
    layout = part_layout(name, "ratings", ["item", "user", "rating"], head)
    return replace(layout, columns=layout.columns | {"at": CREATED}) if layout.width > CREATED else layout
