import bz2
import gzip
import io
import shutil
import tarfile
import zipfile

import pandas as pd
import pytest

from signrec.graph import InputError
from signrec.loaders import epinions_name, read_epinions

from support import assert_same_graph, graph, real

BASIC = {"ratings_data": "1 100 4\n2 100 5\n", "trust_data": " 1 2 1\n 2 2 1\n 3 1 1\n"}
EXTENDED = {
    "rating": "90000000001\t5000000001\t6\t0\t2002/03/04\t\t1\t7\n11\t2\t3\t1\t2002/03/05\t2002/04/01\t1\t\n",
    "user_rating": "5000000001\t2\t-1\t2002/03/04\n2\t3\t1\t2002/03/06\n",
}


def in_tar(name, data):
    buffer, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(data)
    with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
        archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def in_zip(name, data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, data)
    return buffer.getvalue()


PACKINGS = {
    "text": (".txt", lambda _, data: data),
    "tar in bz2": (".txt.bz2", in_tar),
    "bz2": (".txt.bz2", lambda _, data: bz2.compress(data)),
    "gz": (".txt.gz", lambda _, data: gzip.compress(data)),
    "zip": (".zip", in_zip),
}


def release(folder, files, packing="text"):
    suffix, pack = PACKINGS[packing]
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}{suffix}").write_bytes(pack(f"{name}.txt", text.encode()))
    return folder


@pytest.mark.parametrize("given", ["folder", "ratings_data", "trust_data", "zip", "gztar"])
@pytest.mark.parametrize("packing", PACKINGS)
def test_the_basic_release_reads_the_same_however_it_is_packed_and_named(tmp_path, packing, given):
    path = release(tmp_path / "files", BASIC, packing)
    if given in BASIC:
        path /= given + PACKINGS[packing][0]
    elif given != "folder":
        path = shutil.make_archive(tmp_path / "all", given, tmp_path, "files")
    found = read_epinions(path)
    assert_same_graph(found, graph(ratings="1,100,4 2,100,5", links="1,2,1 3,1,1"))
    assert found.set_aside == {"self-links": 1}


@pytest.mark.parametrize("packing", ["text", "gz"])
def test_the_extended_release_has_the_item_first_distrust_dates_and_sixes(tmp_path, packing):
    expected = graph(
        ratings="5000000001,90000000001,5,2002-03-04 2,11,3,2002-03-05",
        links="5000000001,2,-1,2002-03-04 2,3,1,2002-03-06",
    )
    assert_same_graph(read_epinions(release(tmp_path, EXTENDED | {"mc": "11|3|4\n"}, packing)), expected)


def test_the_extended_release_may_be_cut_to_three_columns(tmp_path):
    found = read_epinions(release(tmp_path, {"rating": "11\t2\t6\n", "user_rating": "2\t3\t-1\n"}))
    assert_same_graph(found, graph(ratings="2,11,5", links="2,3,-1"))


def test_the_file_that_is_named_chooses_the_release_and_the_copy(tmp_path):
    release(tmp_path, BASIC | EXTENDED)
    release(tmp_path, {"ratings_data": "9 9 1\n"}, "gz")
    with pytest.raises(InputError, match="both Epinions releases"):
        read_epinions(tmp_path)
    assert read_epinions(tmp_path / "user_rating.txt").links["weight"].min() == -1
    assert len(read_epinions(tmp_path / "trust_data.txt").ratings) == 2
    assert len(read_epinions(tmp_path / "ratings_data.txt.gz").ratings) == 1


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes": "Hello"}, "should hold ratings_data.txt and trust_data.txt, or rating.txt and user_rating.txt"),
        ({"rating": EXTENDED["rating"]}, "lacks user_rating.txt"),
        (BASIC | {"trust_data": " 1 2 1\n 2 3\n"}, r"trust_data.txt.bz2/trust_data.txt, line 2: expected 3 fields"),
        (EXTENDED | {"user_rating": "1\t2\t1\n2\t3\t\n"}, "user_rating.txt, line 2: the weight is empty"),
        (BASIC | {"ratings_data": "who what\n"}, r"ratings_data.txt is not in the format of its release[^-]*$"),
    ],
)
def test_an_incomplete_or_damaged_release_is_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        read_epinions(release(tmp_path, files, "tar in bz2"))


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("reviews.tar.gz", "reviews"),
        ("Epinions-core/rating.txt.gz", "Epinions-core"),
        ("Downloads/trust_data.txt.bz2", "epinions"),
        ("Downloads/user_rating.txt", "epinions-extended"),
    ],
)
def test_the_dataset_is_named_after_its_source(tmp_path, source, name):
    (tmp_path / source).parent.mkdir(exist_ok=True)
    (tmp_path / source).touch()
    assert epinions_name(tmp_path / source) == name


def test_the_published_basic_release_has_its_published_counts():
    found = read_epinions(real("epinions"))
    ratings = found.ratings
    assert (len(ratings), ratings["user"].nunique(), len(found.items)) == (664_824, 40_163, 139_738)
    assert (len(found.links), found.set_aside) == (487_183 - 181, {"self-links": 181})
    assert len(found.users) == 40_163 + 9_126


def test_a_core_of_the_extended_release_has_its_counts():
    found = read_epinions(real("epinions-signed"))
    assert (len(found.ratings), len(found.users), len(found.items)) == (422_145, 1_598, 24_985)
    assert (len(found.links), found.set_aside) == (117_885 + 7_036 - 87, {"self-links": 87})
    assert 7_036 - 87 <= (found.links["weight"] < 0).sum() <= 7_036
    assert found.ratings["rating"].max() == 5


def test_the_first_rows_of_the_extended_release_keep_their_dates_and_long_ids():
    found = read_epinions(real("epinions-extended-head"))
    assert (len(found.ratings), len(found.links), len(found.items)) == (6, 6, 1)
    assert {*found.ratings["at"], *found.links["at"]} == {pd.Timestamp("2001-01-10", tz="UTC")}
    assert max(map(int, found.user_ids)) > 2**31
