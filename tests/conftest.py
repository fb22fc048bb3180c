"""Fixtures for every test. Each worker has a home of its own, and one real Neo4j for its database tests."""

import logging
import os
from dataclasses import dataclass

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from numba.core.caching import IndexDataCacheFile

from signrec.cli import main
from signrec.graph import LocalServer, Store
from signrec.graph.server import settings as server_settings

import servers

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-docker", action="store_true", help="use the local server though a Docker engine answers")


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """A named server cannot be shared, and a few files do not repay the start of a second one."""
    cores = yield
    return 0 if servers.NAMED or all(".py" in argument for argument in config.args) else cores


def pytest_configure(config):
    if servers.NAMED and config.getoption("numprocesses"):
        raise pytest.UsageError("Workers would wipe each other's data in SIGNREC_TEST_URI. Leave out -n.")
    server_settings.JAVA_OPTIONS.append("-XX:TieredStopAtLevel=1")  # on tiny graphs, optimising does not pay
    server_settings.USUAL_PORTS.update(bolt=0, http=0)  # any free ones, so that workers do not race for 7687


def pytest_itemcollected(item):
    if "endpoint" in item.fixturenames:
        item.add_marker("database")


def forget_the_chosen_server(patch):
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        patch.delenv(name)


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test may reach the user's own server or home."""
    with pytest.MonkeyPatch.context() as patch:
        forget_the_chosen_server(patch)
        folder = tmp_path_factory.mktemp("home")
        patch.setenv("SIGNREC_HOME", str(folder))
        yield folder
        LocalServer(folder).stop()


@pytest.fixture(scope="session", autouse=True)
def shared_kernels(tmp_path_factory):
    """Workers share numba's cache, in which two saves at once could give two signatures the same file."""
    lock = FileLock(tmp_path_factory.getbasetemp().parent / "numba.lock")
    IndexDataCacheFile.save = lock(IndexDataCacheFile.save)


@pytest.fixture(scope="session")
def endpoint(home, pytestconfig):
    """The server named for tests, or else a container, or else the local one. `Store.connect()` reaches it too."""
    if not servers.NAMED and (pytestconfig.getoption("no_docker") or not servers.docker_answers()):
        yield LocalServer(home).start()
        return
    with servers.named() if servers.NAMED else servers.container() as other, pytest.MonkeyPatch.context() as patch:
        for name in ("uri", "username", "password"):
            patch.setenv(f"NEO4J_{name.upper()}", getattr(other, name))
        yield other


@pytest.fixture(scope="session")
def driver(endpoint):
    with servers.connect(endpoint) as driver:
        yield driver


@pytest.fixture
def cypher(driver):
    """Run a query as an application would, and return its rows as dicts. The database starts empty."""
    return servers.emptied(driver)


@pytest.fixture
def new_home(monkeypatch, tmp_path):
    """A home that does not exist yet, with no other server chosen."""
    forget_the_chosen_server(monkeypatch)
    monkeypatch.setenv("SIGNREC_HOME", str(folder := tmp_path / "home"))
    yield folder
    LocalServer(folder).stop()


@pytest.fixture
def local_endpoint(home, monkeypatch):
    """For tests of the local server itself, wherever the others run."""
    forget_the_chosen_server(monkeypatch)
    return LocalServer(home).start()


@pytest.fixture
def local_cypher(local_endpoint):
    with servers.connect(local_endpoint) as driver:
        yield servers.emptied(driver)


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
