"""What is past a limit is refused by name, and what is at it is read."""

import bz2
import gzip
import io
import tarfile
import zipfile

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from signrec.graph import InputError
from signrec.loaders import read_table

TEXT = b"user,item,rating\n" + b"a,x,1\n" * 300_000


def zipped(data, name="ratings.csv"):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


def tarred(data, name="ratings.csv"):
    packed, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(data)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def as_parquet(data):
    packed, column = io.BytesIO(), Array(["x" * 100] * (len(data) // 100), DataType.string())
    write_parquet(Table.from_pydict({"user": column, "item": column}), packed)
    return packed.getvalue()


PACKINGS = {
    "gzip": gzip.compress,
    "bzip2": lambda data: bz2.compress(data[:100_000]) * 18,
    "zip": zipped,
    "tar": tarred,
    "gzip in a zip": lambda data: zipped(gzip.compress(data)),
    "workbook": lambda data: zipped(data, "xl/workbook.xml"),
    "parquet": as_parquet,
}


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_a_file_may_not_unpack_to_too_much(read, monkeypatch, pack):
    monkeypatch.setattr("signrec.loaders.sources.ANY_EXPANSION", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more than 200 times its size"):
        read(pack(TEXT))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_no_member_of_an_archive_is_written_anywhere(tmp_path, monkeypatch, pack):
    (folder := tmp_path / "in").mkdir()
    monkeypatch.chdir(folder)
    (folder / "a").write_bytes(pack(TEXT[:23], str(tmp_path / "absolute.csv")))
    (folder / "b").write_bytes(pack(TEXT[:23], "../above.csv"))
    assert len(read_table("a", "ratings")) == 1
    with pytest.raises(InputError, match="an archive of 0 files"):
        read_table("b", "ratings")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "b", "in"]


def test_an_id_has_at_most_1000_characters(read):
    assert len(read(f"user,item\na,{'é' * 1000}\n")) == 1
    with pytest.raises(InputError, match=r"line 2: the item .* at most 1,000 characters"):
        read(f"user,item\na,{'é' * 1001}\n")


def test_a_line_has_at_most_a_million_characters(read):
    assert len(read(f"user,item,review\r\na,x,{'1' * 999_995}!\r\nb,y,\r\n")) == 2
    with pytest.raises(InputError, match="line 2: longer than the limit of 1,000,000 characters"):
        read(f"user,item,review\na,x,{'1' * 999_997}\n")


def test_a_table_has_at_most_20000_columns(read):
    with pytest.raises(InputError, match="more than 20,000 columns"):
        read("user,item" + "," * 19_999)


def test_ranked_lists_have_a_length_and_a_total(read):
    def lists(users, length):
        return "user,item,rank\n" + "".join(f"{user},{n},{n}\n" for user in range(users) for n in range(length))

    assert len(read(lists(1, 1000), "choices")) == 499_500
    with pytest.raises(InputError, match="line 1002: the list is longer than the limit of 1,000 items"):
        read(lists(1, 1001), "choices")
    with pytest.raises(InputError, match="make 10,489,500 choices, and the limit is 10,000,000"):
        read(lists(21, 1000), "choices")
