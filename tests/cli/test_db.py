import webbrowser
from pathlib import Path

import neo4j
import pytest


@pytest.fixture
def named(local_endpoint, new_home, monkeypatch):
    """The local server, as if it were the user's own."""
    monkeypatch.setenv("NEO4J_URI", local_endpoint.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", local_endpoint.password)


def test_start_finds_the_server_that_is_running(signrec, local_endpoint):
    outcome = signrec("db", "start")
    assert (outcome.out, outcome.err) == ("", f"The local Neo4j is running at {local_endpoint.uri}\n")


def test_status_gives_the_addresses_and_not_the_password(signrec, local_endpoint, home):
    out = signrec("db", "status").out
    assert all(part in out for part in ("is running", local_endpoint.uri, local_endpoint.browser, str(home)))
    assert local_endpoint.password not in out


def test_status_and_stop_start_nothing(signrec, new_home):
    assert "is stopped" in signrec("db", "status").out
    assert signrec("db", "stop").err == "The local Neo4j is not running.\n"
    assert not new_home.exists()


def test_env_prints_four_lines_that_an_application_can_log_in_with(signrec, local_endpoint):
    env = dict(line.split("=") for line in signrec("db", "env").out.splitlines())
    assert list(env) == ["NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"]
    with neo4j.GraphDatabase.driver(env["NEO4J_URI"], auth=(env["NEO4J_USERNAME"], env["NEO4J_PASSWORD"])) as driver:
        assert driver.execute_query("RETURN 1", database_=env["NEO4J_DATABASE"]).records[0][0] == 1


def test_env_still_works_once_its_lines_are_exported(signrec, local_endpoint, monkeypatch):
    out = signrec("db", "env").out
    for line in out.splitlines():
        monkeypatch.setenv(*line.split("="))
    assert signrec("db", "env").out == out


def test_browser_opens_the_address_and_prints_it(signrec, local_endpoint, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    outcome = signrec("db", "browser")
    assert opened == outcome.out.split() == [local_endpoint.browser]
    assert local_endpoint.password not in outcome.out + outcome.err


def test_status_names_the_server_that_the_environment_chose(signrec, local_endpoint, named):
    assert f"at {local_endpoint.uri}, from NEO4J_URI" in signrec("db", "status").out


@pytest.mark.parametrize("command", ["env", "browser"])
def test_commands_for_the_local_server_refuse_when_another_is_chosen(mistake, named, command):
    assert "NEO4J_URI names another" in mistake("db", command)


@pytest.mark.parametrize("command", ["dump", "restore"])
def test_backups_are_of_the_local_server_alone(mistake, named, command):
    assert "NEO4J_URI names another" in mistake("db", command, "any.dump")


def test_neither_a_file_nor_data_is_replaced_unasked(mistake, local_cypher, write):
    local_cypher("CREATE (:Mine)")
    for command in ("dump", "restore"):
        assert "add --replace" in mistake("db", command, write("old.dump", "old"))
    assert "a folder that exists" in mistake("db", "dump", "nowhere/new.dump")
    assert "missing.dump: No such file" in mistake("db", "restore", "missing.dump", "--replace")
    assert (Path("old.dump").read_text(), len(local_cypher("MATCH (n) RETURN n"))) == ("old", 1)


def test_a_home_with_no_data_has_nothing_to_dump(mistake, new_home, tmp_path):
    assert "no data to dump" in mistake("db", "dump", tmp_path / "new.dump")
