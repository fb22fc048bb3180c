import re
import signal
import socket
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from signrec.graph import DatabaseError, Store
from signrec.graph.store import database

from support import graph


@pytest.fixture
def choose(monkeypatch, new_home):
    """Set NEO4J_* variables. The test fails if the local server's home is then so much as created."""
    yield lambda **values: [monkeypatch.setenv(f"NEO4J_{name.upper()}", value) for name, value in values.items()]
    assert not new_home.exists()


@pytest.fixture
def ours(endpoint, choose):
    choose(uri=endpoint.uri, username=endpoint.username, password=endpoint.password)


def refusal():
    started = time.monotonic()
    with pytest.raises(DatabaseError) as refused:
        Store.connect()
    assert time.monotonic() - started < 20
    return str(refused.value)


@contextmanager
def listener(reply):
    """A port that answers every caller with these bytes, and then says no more."""

    def serve():
        while not done.is_set():
            with suppress(OSError):
                callers.append(server.accept()[0])
                callers[-1].sendall(reply)

    callers, done = [], threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(0.05)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield server.getsockname()[1]
        finally:
            done.set()
            thread.join()
            for caller in callers:
                caller.close()


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_chosen_server_is_used_instead_of_the_local_one(store, cypher, endpoint, ours, choose, scheme):
    name = cypher("CALL db.info() YIELD name")[0]["name"]
    choose(uri=re.sub("^[a-z4]+", scheme, endpoint.uri), database=name)
    with Store.connect() as chosen:
        chosen.load("d", graph(ratings="a,x,5"))
        assert chosen.version in [row["versions"][0] for row in cypher("CALL dbms.components()")]
    assert store.default_dataset() == "d"


def test_a_borrowed_driver_stays_open(driver, cypher):
    with Store(driver):
        pass
    assert cypher("RETURN 1 AS one") == [{"one": 1}]


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs a signal that interrupts a socket")
def test_ctrl_c_while_waiting_for_a_reply_is_an_interrupt_and_the_store_still_works(store):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        store.query("UNWIND range(1, 50000) AS a UNWIND range(1, 10000) AS b RETURN sum(a * b) AS slow")
    signal.signal(signal.SIGINT, before)
    assert store.query("RETURN 1 AS one")["one"].tolist() == [1]


@pytest.mark.parametrize("password", ["not the password", ""])
def test_a_wrong_or_missing_password_is_refused(endpoint, ours, choose, password):
    choose(password=password)
    assert "Check NEO4J_USERNAME and NEO4J_PASSWORD" in refusal()
    choose(password=endpoint.password)
    Store.connect().close()  # a good login clears the count of bad ones, three of which lock the account


def test_a_wrong_database_is_named(ours, choose):
    choose(database="nowhere")
    assert "nowhere" in (message := refusal())
    assert "Check NEO4J_DATABASE" in message


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_closed_port_is_named(choose, scheme):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    choose(uri=f"{scheme}://127.0.0.1:{port}")
    assert "Cannot reach Neo4j" in (message := refusal())
    assert "Check NEO4J_URI" in message


@pytest.mark.parametrize(
    "reply",
    [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n", b"SSH-2.0-Other\r\n", b"\0\0\0\0", b"\0\0\4\5"],
    ids=["silent", "HTTP", "SSH", "no common version", "silent after the handshake"],
)
def test_a_port_that_does_not_speak_bolt_is_refused(choose, monkeypatch, reply):
    monkeypatch.setattr(database, "CONNECT_SECONDS", 0.5)
    with listener(reply) as port:
        choose(uri=f"bolt://127.0.0.1:{port}")
        assert "Check NEO4J_URI" in refusal()


@pytest.mark.parametrize(
    "uri", ["127.0.0.1:{}", "http://127.0.0.1:{}", "bolt:127.0.0.1:{}", "bolt://127.0.0.1:{}x", "bolt://[::1:{}"]
)
def test_a_malformed_address_is_refused_with_an_example(choose, uri):
    with listener(b"") as port:
        choose(uri=uri.format(port))
        assert "should be an address like bolt://localhost:7687" in refusal()


def test_a_login_in_the_address_is_refused_without_showing_it(choose):
    with listener(b"") as port:
        choose(uri=f"bolt://neo4j:secret@127.0.0.1:{port}")
        assert refusal() == "NEO4J_URI holds a login. Move it to NEO4J_USERNAME and NEO4J_PASSWORD."


def test_a_server_that_is_too_old_is_refused(store, ours, monkeypatch):
    monkeypatch.setattr(database, "OLDEST_VERSION", (2099, 1))
    assert f"The server is Neo4j {store.version}, and signrec needs 2099.1 or later" in refusal()


@pytest.mark.parametrize(
    ("version", "refused"),
    [
        ("4.4.44", True),
        ("5.9.0", True),
        ("5.25.1", True),
        ("5.26.0", False),
        ("5.27-aura", False),
        ("2025.01.0", False),
    ],
)
def test_versions_compare_as_numbers(version, refused):
    try:
        database.require_version(version)
    except DatabaseError:
        assert refused
    else:
        assert not refused
