"""Fixtures for every test. Database tests share one real Neo4j, in a home of their own."""

import logging
import os
from dataclasses import dataclass

import neo4j
import pytest
from hypothesis import HealthCheck, settings

from signrec.cli import main
from signrec.graph import LocalServer, Store
from signrec.graph.server import local

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure():
    """On tiny graphs, Java's optimising compiler costs more time than it wins."""
    local.JAVA_OPTIONS.append("-XX:TieredStopAtLevel=1")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test may reach the user's own server or home."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        folder = tmp_path_factory.mktemp("home")
        patch.setenv("SIGNREC_HOME", str(folder))
        yield folder
        LocalServer(folder).stop()


@pytest.fixture(scope="session")
def endpoint(home):
    return LocalServer(home).start()


@pytest.fixture(scope="session")
def driver(endpoint):
    with neo4j.GraphDatabase.driver(endpoint.uri, auth=(endpoint.username, endpoint.password)) as driver:
        yield driver


@pytest.fixture
def cypher(driver):
    """Run a query as an application would, and return its rows as dicts. The database starts empty."""

    def run(query, **parameters):
        with driver.session(notifications_min_severity="OFF") as session:
            return session.run(query, parameters).data()

    while run("MATCH ()-[r]->() WITH r LIMIT 100000 DELETE r RETURN count(*) AS n")[0]["n"]:
        pass
    while run("MATCH (n) WITH n LIMIT 100000 DELETE n RETURN count(*) AS n")[0]["n"]:
        pass
    return run


@pytest.fixture
def store(driver, cypher, caplog):
    """A Store on an empty database. The test fails if the server calls any of our Cypher deprecated."""
    with caplog.at_level(logging.INFO, "neo4j.notifications"):
        yield Store(driver)
    assert not [record.getMessage() for record in caplog.get_records("call") if record.name == "neo4j.notifications"]


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def signrec(capsys):
    """Run the command in this process. It must succeed, unless `fails` is set. Add `store` to get a database."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stopped.value.code or 0, *capsys.readouterr())
        assert bool(outcome.code) == fails, outcome.err
        return outcome

    log = logging.getLogger("signrec")
    before = log.handlers, log.propagate, log.level
    yield run
    log.handlers, log.propagate = before[:2]
    log.setLevel(before[2])
