"""The servers, other than the local one, that the database tests can run on."""

import os
import secrets
from contextlib import closing, contextmanager

import neo4j
import pytest

from signrec.graph.server import VERSION, Endpoint

IMAGE = f"neo4j:{VERSION}"
NAMED = os.environ.get("SIGNREC_TEST_URI")


def connect(endpoint):
    return neo4j.GraphDatabase.driver(endpoint.uri, auth=(endpoint.username, endpoint.password))


def emptied(driver):
    """Delete every node, and give a function that runs a query and returns its rows as dicts."""

    def run(query, **parameters):
        with driver.session(notifications_min_severity="OFF") as session:
            return session.run(query, parameters).data()

    while run("MATCH ()-[r]->() WITH r LIMIT 100000 DELETE r RETURN count(*) AS n")[0]["n"]:
        pass
    while run("MATCH (n) WITH n LIMIT 100000 DELETE n RETURN count(*) AS n")[0]["n"]:
        pass
    return run


@contextmanager
def named():
    """The server in SIGNREC_TEST_URI. The tests leave it empty, so any node that it has is someone else's."""
    login = os.environ.get("SIGNREC_TEST_USERNAME", "neo4j"), os.environ.get("SIGNREC_TEST_PASSWORD", "")
    with connect(endpoint := Endpoint(NAMED, *login)) as driver:
        try:
            with driver.session() as session:
                has_nodes = session.run("MATCH (n) RETURN 1 LIMIT 1").value()
        except (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError) as error:
            pytest.exit(f"Cannot use the server in SIGNREC_TEST_URI: {error}", pytest.ExitCode.USAGE_ERROR)
        if has_nodes:
            refusal = "The server in SIGNREC_TEST_URI has data, which the tests would delete. Name an empty one."
            pytest.exit(refusal, pytest.ExitCode.USAGE_ERROR)
        yield endpoint
        emptied(driver)


def docker_answers():
    from docker.errors import DockerException
    from testcontainers.core.docker_client import DockerClient

    try:
        with closing(DockerClient().client) as engine:
            return engine.info()["OSType"] == "linux"  # an engine for Windows containers cannot run the image
    except DockerException, OSError:
        return False


@contextmanager
def container():
    from testcontainers.community.neo4j import Neo4jContainer

    server = Neo4jContainer(IMAGE, username="neo4j", password=secrets.token_hex(16))
    with server.with_env("NEO4J_dbms_usage__report_enabled", "false"):
        yield Endpoint(server.get_connection_url(), server.username, server.password)
