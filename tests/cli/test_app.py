"""Help, and mistakes that need no database."""

import subprocess
import sys
from importlib.metadata import version

import pytest
import typer

from signrec.cli.app import app


def pages(command, path=()):
    yield path
    for name, below in getattr(command, "commands", {}).items():
        yield from pages(below, (*path, name))


@pytest.mark.parametrize("path", list(pages(typer.main.get_command(app))), ids=" ".join)
def test_every_help_page_is_whole_at_80_columns(signrec, monkeypatch, path):
    monkeypatch.setenv("COLUMNS", "80")
    usage, _, page = signrec(*path, "--help").out.partition("\n")
    assert usage.startswith(" ".join(["Usage: signrec", *path]))
    assert not page.lstrip().startswith("Options:")
    assert "<bool>" not in page
    assert "Example" in page or "Start with" in page
    assert "...\n" not in page


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "signrec.cli", "load", "ratings", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in modules
    assert not modules & {"numpy", "pandas", "neo4j", "scipy", "numba"}


def test_version_is_that_of_the_package(signrec):
    assert signrec("--version").out == f"signrec {version('signrec')}\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("recomend", "No such command"),
        ("neighbours", "Missing argument"),
        ("datasets --format xml", "--format"),
        ("export everything", "everything"),
        ("run --top 0", "--top"),
        ("run --top 99999999999999999999", "--top"),
        ("run --model magic", "no model 'magic'"),
        ("run --set damping", "KEY=VALUE"),
        ("run --model sibrank --set dumping=1", "no setting 'dumping'"),
        ("run --model sibrank --set damping=high", "damping must be a number"),
        ("run --model sibrank --set damping=2", "damping"),
        ("load ratings missing.csv", "Cannot read missing.csv"),
        ("load ratings header.csv", "has no ratings"),
        ("load ratings header.csv --preferences some", "all, none or a number"),
        ("load ratings header.csv --encoding klingon", "no encoding"),
        ("load movielens ml-2m", "The releases are"),
        ("load epinions .", "not an Epinions release"),
        ("load epinions missing", "Cannot read missing"),
        ("score missing.csv", "Cannot read missing.csv"),
    ],
)
def test_a_mistake_is_a_short_message_and_starts_no_server(mistake, write, new_home, command, cause):
    write("header.csv", "user,item,rating\n")
    assert cause in mistake(*command.split())
    assert not new_home.exists()
