"""Compressed files and archives."""

import bz2
import gzip
import lzma
import os
import shutil
import zipfile

import pytest

from signrec.graph import InputError
from signrec.loaders import read_table

TEXT = b"user,item,rating\nann,x,5\n"


def users(path):
    return read_table(path, "ratings")["user"].tolist()


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("GZ", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_read_and_one_cut_short_is_named(tmp_path, suffix, module):
    path = tmp_path / f"ratings.csv.{suffix}"
    path.write_bytes(module.compress(TEXT))
    assert users(path) == ["ann"]
    path.write_bytes(module.compress(TEXT)[:-12])
    with pytest.raises(InputError, match=f"Cannot read .*ratings.csv.{suffix}"):
        users(path)


@pytest.mark.parametrize("packing", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_of_one_file_is_that_file(tmp_path, packing):
    (tmp_path / "in" / "__MACOSX").mkdir(parents=True)
    for name in ("ratings.csv", ".DS_Store", "__MACOSX/ratings.csv"):
        (tmp_path / "in" / name).write_bytes(TEXT)
    assert users(shutil.make_archive(tmp_path / "out", packing, tmp_path / "in")) == ["ann"]


def test_an_archive_of_several_files_lists_the_paths_that_would_work(tmp_path):
    path = tmp_path / "all.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data/ratings.csv.gz", gzip.compress(TEXT))
        archive.writestr("README", "Hello")
    with pytest.raises(InputError, match=r"(?s)an archive of 2 files.*all\.zip/data/ratings\.csv\.gz"):
        users(path)
    with pytest.raises(InputError, match=r"(?s)holds no file ratings\.csv.*all\.zip/data/ratings\.csv\.gz"):
        users(path / "ratings.csv")
    assert users(path / "data" / "ratings.csv.gz") == ["ann"]


def test_an_archive_with_a_password_asks_to_be_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "secret.zip", "w") as archive:
        archive.writestr("ratings.csv", TEXT)
        archive.infolist()[0].flag_bits |= 1
    with pytest.raises(InputError, match=r"password.*Unpack it first"):
        users(tmp_path / "secret.zip")


@pytest.mark.parametrize("name", ["missing.csv", ""])
def test_a_path_that_holds_no_table_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"Cannot read .*{name}: "):
        users(tmp_path / name)


@pytest.mark.skipif(os.name != "posix", reason="a shell's <(command) is a pipe under /dev/fd")
def test_a_pipe_is_read_once():
    out, into = os.pipe()
    with os.fdopen(out), os.fdopen(into, "wb") as writer:
        writer.write(TEXT)
        writer.close()
        assert users(f"/dev/fd/{out}") == ["ann"]
