import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import PurePosixPath

import pytest

from signrec.graph import SignrecError
from signrec.graph.server import jars

JAR = b"a jar" * 1000


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(JAR)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_): ...


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """A Maven repository of one jar, which is all that the manifest lists."""
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked, server.status, server.body = [], 200, JAR
        monkeypatch.setenv("SIGNREC_MAVEN_URL", f"http://127.0.0.1:{server.server_port}/maven/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(jars, "CHECKSUMS", {PurePosixPath("org/one/1/one-1.jar"): hashlib.sha256(JAR).hexdigest()})
        monkeypatch.setattr(jars, "cache", lambda: tmp_path)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_jar_is_downloaded_once(mirror):
    assert [jar.read_bytes() for jar in jars.fetch_jars() + jars.fetch_jars()] == [JAR, JAR]
    assert mirror.asked == ["/maven/org/one/1/one-1.jar"]


def test_a_damaged_jar_is_downloaded_again(mirror):
    [jar] = jars.fetch_jars()
    jar.write_bytes(JAR[:-1])
    assert [jar.read_bytes() for jar in jars.fetch_jars()] == [JAR]


@pytest.mark.parametrize(
    ("status", "body", "fault"),
    [(200, JAR.upper(), "does not match its checksum"), (404, JAR, "HTTP 404"), (200, JAR[:9], "connection")],
    ids=["wrong checksum", "missing", "cut off"],
)
def test_a_failed_download_is_explained_and_leaves_no_file(mirror, tmp_path, status, body, fault):
    mirror.status, mirror.body = status, body
    with pytest.raises(SignrecError, match=f"one-1.jar.*{fault}.*SIGNREC_MAVEN_URL"):
        jars.fetch_jars()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_mirror_that_is_no_address_is_not_blamed_on_the_checksum(mirror, monkeypatch):
    monkeypatch.setenv("SIGNREC_MAVEN_URL", f"127.0.0.1:{mirror.server_port}")
    with pytest.raises(SignrecError, match="its address is not an http or https URL"):
        jars.fetch_jars()


def test_no_two_jars_of_the_manifest_share_a_file_name():
    assert len({path.name for path in jars.CHECKSUMS}) == len(jars.CHECKSUMS)
