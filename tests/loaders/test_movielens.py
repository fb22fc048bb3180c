import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from signrec.graph import InputError, SignrecError
from signrec.loaders import movielens, movielens_name, read_movielens

from support import assert_same_graph, real

TITLES = ['"Café" Nights, The (1999)', "Blank: A Film"]
DAT = {
    "ratings.dat": "1::10::4::1700000000\n2::10::2::1700000060\n",
    "movies.dat": f"10::{TITLES[0]}::Action|Western\n20::{TITLES[1]}::(no genres listed)\n",
}
FORMATS = {
    "100K": (
        "latin-1",
        {
            "u.data": "1\t10\t4\t1700000000\n2\t10\t2\t1700000060\n",
            "u.item": f"10|{TITLES[0]}|01-Jan-1999||url|0|1{'|0' * 16}|1\n20|{TITLES[1]}||||1{'|0' * 18}\n",
        },
    ),
    "1M": ("latin-1", DAT | {"users.dat": "1::F::1::10::00000\n"}),
    "10M": ("utf-8", DAT),
    "CSV": (
        "utf-8",
        {
            "ratings.csv": "userId,movieId,rating,timestamp\r\n1,10,4.0,1700000000\r\n2,10,2.0,1700000060\r\n",
            "movies.csv": 'movieId,title,genres\r\n10,"""Café"" Nights, The (1999)",Action|Western\r\n'
            f"20,{TITLES[1]},(no genres listed)\r\n",
        },
    ),
}


def release(folder, form, **changed):
    encoding, files = FORMATS[form]
    folder.mkdir(parents=True)
    for name, text in (files | changed).items():
        (folder / name).write_bytes(text.encode(encoding))
    return folder


def zipped(folder, target):
    return Path(shutil.make_archive(target, "zip", folder.parent, folder.name))


@pytest.mark.parametrize("packing", ["folder", "enclosing folder", "zip"])
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_graph(tmp_path, form, packing):
    folder = release(tmp_path / "outer" / "inner", form)
    paths = {"folder": folder, "enclosing folder": folder.parent, "zip": zipped(folder, tmp_path / "release")}
    graph = read_movielens(paths[packing])
    at = pd.Timestamp(1700000000, unit="s", tz="UTC")
    assert graph.ratings.to_numpy().tolist() == [["1", "10", 4, at], ["2", "10", 2, at + pd.Timedelta(minutes=1)]]
    assert graph.items.to_numpy().tolist() == [["10", TITLES[0], ["Action", "Western"]], ["20", TITLES[1], []]]


@pytest.mark.parametrize(
    ("name", "ratings", "items", "accented"),
    [
        ("ml-100k", 100_000, 1_682, "543"),
        ("ml-1m", 100_000, 3_883, "73"),
        ("ml-10m-head", 220, 10_681, "73"),
        ("ml-latest-small.zip", 100_836, 9_742, "73"),
    ],
)
def test_a_published_release_reads_alike_from_folder_and_archive(tmp_path, name, ratings, items, accented):
    path = real(name)
    if path.is_file():
        shutil.unpack_archive(path, tmp_path)
    graph, other = read_movielens(path), read_movielens(tmp_path if path.is_file() else zipped(path, tmp_path / "copy"))
    films = graph.items.set_index("item")
    assert (len(graph.ratings), len(films), graph.set_aside) == (ratings, items, {})
    assert "Misérables" in films["title"][accented]
    assert films["title"].notna().all()
    assert {"Animation", "Comedy"} < set(films["genres"]["1"])
    assert 18 <= films["genres"].explode().nunique() <= 19
    assert_same_graph(graph, other)
    pd.testing.assert_frame_equal(graph.items, other.items)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1::10::4::1\n2::10\n", "ratings.dat, line 2: expected 4 fields"),
        ("1::10::4::1\n2::10::::1\n", "ratings.dat, line 2: the rating is empty"),
        ("", "ratings.dat has no rows"),
    ],
)
def test_a_damaged_release_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_movielens(release(tmp_path / "ml", "10M", **{"ratings.dat": text}))


def test_the_encoding_that_the_message_asks_for_can_be_given(tmp_path):
    folder = release(tmp_path / "films", "1M")
    (folder / "users.dat").unlink()
    with pytest.raises(InputError, match=r"movies\.dat, line 1: .*--encoding"):
        read_movielens(folder)
    assert read_movielens(folder, "latin-1").items["title"].tolist() == TITLES


@pytest.mark.parametrize(
    ("name", "cause"),
    [("ml/u.data", "is one file"), ("other", "should hold u.data and u.item"), ("ml-2m", "The releases are: ml-100k")],
)
def test_what_is_no_release_is_refused_with_what_would_be_one(tmp_path, name, cause):
    release(tmp_path / "ml", "100K")
    (tmp_path / "other").mkdir()
    with pytest.raises(InputError, match=cause):
        read_movielens(tmp_path / name)


@pytest.mark.parametrize(
    ("source", "name"),
    [("ML-100K", "ml-100k"), ("a/ml-1m.ZIP", "ml-1m"), ("a/ml-10M100K/", "ml-10m"), ("Films.v2.tar.gz", "Films.v2")],
)
def test_the_dataset_is_named_after_its_source(source, name):
    assert movielens_name(source) == name


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback with a tiny ml-100k.zip, and an empty cache."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    archive = zipped(release(tmp_path / "files" / "ml-100k", "100K"), tmp_path / "served" / "ml-100k")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=archive.parent)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("SIGNREC_MOVIELENS_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(movielens, "cache", lambda: tmp_path / "cache")
        md5 = hashlib.md5(archive.read_bytes()).hexdigest()
        yield SimpleNamespace(archive=archive, md5=md5, asked=asked, cached=tmp_path / "cache/movielens/ml-100k.zip")
        server.shutdown()


def test_a_name_is_downloaded_once_and_again_if_the_copy_is_damaged(mirror, monkeypatch):
    monkeypatch.setitem(movielens.RELEASES, "ml-100k", mirror.md5)
    assert_same_graph(read_movielens("ml-100k"), read_movielens("ML-100K"))
    assert mirror.asked == ["/ml-100k.zip"]
    mirror.cached.write_bytes(b"cut short")
    assert read_movielens("ml-100k").items["title"].tolist() == TITLES


@pytest.mark.parametrize("line", ["MD5 (ml-100k.zip) = {}\n", "{}  ml-100k.zip\n"])
def test_a_release_with_no_pinned_checksum_is_checked_against_the_published_one(mirror, monkeypatch, line):
    monkeypatch.setitem(movielens.RELEASES, "ml-100k", None)
    sums = mirror.archive.with_suffix(".zip.md5")
    sums.write_text(line.format("0" * 32))
    with pytest.raises(SignrecError, match="does not match its checksum"):
        read_movielens("ml-100k")
    sums.write_text(line.format(mirror.md5))
    assert len(read_movielens("ml-100k").ratings) == 2


def test_a_download_with_the_wrong_checksum_is_refused_and_not_kept(mirror):
    with pytest.raises(SignrecError, match=r"does not match its checksum.*give its path"):
        read_movielens("ml-100k")
    assert not list(mirror.cached.parent.iterdir())


def test_a_missing_download_names_the_status_and_the_address(mirror):
    with pytest.raises(SignrecError, match=r"HTTP 404.*http://127\.0\.0\.1:\d+/ml-1m\.zip"):
        read_movielens("ml-1m")
