import os
import stat
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from signrec.graph import DatabaseError, InputError, LocalServer, Store
from signrec.graph.server import local, settings

from support import graph


@pytest.fixture
def server(home, local_endpoint):
    return LocalServer(home)


@pytest.fixture
def web():
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        yield session


def test_it_listens_on_loopback_only(server, local_endpoint):
    listening = [found.laddr for found in server.process().net_connections() if found.status == psutil.CONN_LISTEN]
    assert {address.ip.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    assert {address.port for address in listening} == {
        urlsplit(local_endpoint.uri).port,
        urlsplit(local_endpoint.browser).port,
    }


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_its_owner_can_read_the_password(server):
    assert stat.S_IMODE((server.folder / "password").stat().st_mode) == 0o600
    assert stat.S_IMODE(server.folder.stat().st_mode) == 0o700


def test_the_password_is_nowhere_but_in_its_file(server, local_endpoint):
    files = [path for folder in ("", "conf", "logs") for path in (server.folder / folder).glob("*") if path.is_file()]
    assert [path.name for path in files if local_endpoint.password.encode() in path.read_bytes()] == ["password"]
    assert local_endpoint.password not in f"{local_endpoint!r} {server.process().cmdline()}"


def test_it_reports_to_nobody(local_cypher):
    names = ["client.allow_telemetry", "dbms.usage_report.enabled", "server.bolt.telemetry.enabled"]
    assert local_cypher("SHOW SETTINGS $names YIELD value", names=names) == [{"value": "false"}] * 3


def test_browser_is_served_and_may_call_no_outside_host(local_endpoint, web):
    page = web.get(local_endpoint.browser, timeout=60)
    assert "Neo4j Browser" in page.text
    assert "connect-src 'self' ws://localhost:* ws://127.0.0.1:*" in page.headers["Content-Security-Policy"]


def test_a_query_over_http_needs_the_password(local_endpoint, web):
    address = f"http://127.0.0.1:{urlsplit(local_endpoint.browser).port}/db/neo4j/tx/commit"
    assert web.post(address, json={"statements": [{"statement": "RETURN 1"}]}, timeout=60).status_code == 401


def test_starting_a_running_server_starts_no_other(server, local_endpoint):
    process = server.process()
    assert server.start() == local_endpoint
    assert server.process() == process


@pytest.mark.parametrize("record", [str(os.getpid()), "2000000000", "9" * 30, "-7", "{", ""], ids=range(6))
def test_a_stale_or_damaged_record_is_no_server(tmp_path, record):
    server = LocalServer(tmp_path)
    server.folder.mkdir()
    (server.folder / "pid").write_text(record)
    server.log_file.write_text("INFO  Started.")
    assert (server.process(), server.endpoint()) == (None, None)
    assert not server.stop()


def test_a_server_whose_record_is_lost_is_still_found(server, local_endpoint):
    record, process = server.folder / "pid", server.process()
    record.unlink()
    try:
        assert (server.start(), server.process()) == (local_endpoint, process)
    finally:
        record.write_text(str(process.pid))


def test_asking_after_a_server_creates_no_home(tmp_path):
    server = LocalServer(tmp_path / "home")
    assert (server.endpoint(), server.stop(), (tmp_path / "home").exists()) == (None, False, False)


def test_a_lost_password_is_named_while_the_server_runs(server, tmp_path):
    kept = (server.folder / "password").rename(tmp_path / "password")
    try:
        with pytest.raises(DatabaseError, match=r"password is gone\. Restore"):
            server.start()
    finally:
        kept.rename(server.folder / "password")


def test_data_whose_password_is_lost_is_not_given_a_new_one(tmp_path):
    server = LocalServer(tmp_path)
    (server.folder / "data" / "databases" / "system").mkdir(parents=True)
    with pytest.raises(DatabaseError, match=r"password is gone\. Restore"):
        server.start()


def test_a_failed_start_gives_javas_reason_and_the_log(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "JAVA_OPTIONS", ["-Xms64g"])
    server = LocalServer(tmp_path)
    server.folder.mkdir()
    (server.folder / "password").write_text("never used")
    with pytest.raises(DatabaseError, match=r"(?s)did not start: .*heap.*console\.log"):
        server.start()


def test_a_heap_that_runs_out_is_named_with_its_setting(tmp_path, monkeypatch):
    server = LocalServer(tmp_path)
    server.folder.mkdir()
    (server.folder / "password").write_text("never used")
    monkeypatch.setenv("SIGNREC_HEAP_MB", "2g")
    with pytest.raises(InputError, match="number of megabytes"):
        server.start()
    monkeypatch.setenv("SIGNREC_HEAP_MB", "4")
    with pytest.raises(DatabaseError, match=r"out of memory\. Set SIGNREC_HEAP_MB higher"):
        server.start()


def test_a_load_stops_short_of_a_full_disk(local_cypher, monkeypatch):
    monkeypatch.setattr(local, "LOW_DISK_MB", 1 << 40)
    with Store.connect() as ours, pytest.raises(DatabaseError, match=r"has only \d+ MB left\. Make room"):
        ours.load("d", graph(ratings="a,x,5"))
    assert local_cypher("MATCH (n) RETURN n") == []
