"""Put the style and the guide where Browser can fetch them."""

import shutil
import zipfile
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ..errors import InputError

STATIC = Path(__file__).with_name("static")
STYLE, GUIDE = "signrec.grass", "guide.html"
_TYPES = {STYLE: "text/plain", GUIDE: "text/html"}


def commands(address: str) -> list[str]:
    """What tells Browser to use the files that are at `address`, each without its leading colon."""
    # With autoComplete, Browser adds every other relationship among a picture's nodes.
    return ["config autoComplete: false", f"style {address}/{STYLE}", f"guide {address}/{GUIDE}"]


def unpack_browser(jar: Path, folder: Path) -> None:
    """Make `folder` hold Browser with our files. Neo4j serves only the first Browser on its class path."""
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
    with zipfile.ZipFile(jar) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if name.startswith("browser/")])
    for name in _TYPES:
        shutil.copyfile(STATIC / name, folder / "browser" / name)


def file_server(port: int) -> ThreadingHTTPServer:
    """A server of the two files on 127.0.0.1, for the Browser of another Neo4j."""
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), _Files)
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error


class _Files(BaseHTTPRequestHandler):
    def do_OPTIONS(self) -> None:
        self._answer("text/plain", b"")

    def do_GET(self) -> None:
        if (name := self.path.removeprefix("/")) in _TYPES:
            self._answer(_TYPES[name], (STATIC / name).read_bytes())
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None: ...

    def _answer(self, kind: str, body: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Access-Control-Allow-Headers", "*")
        self.end_headers()
        self.wfile.write(body)
