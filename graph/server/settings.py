"""What the local server starts with: its memory, its ports, and the text of its neo4j.conf."""

import os
import re
import socket
from contextlib import suppress
from pathlib import Path

import psutil

from .. import browser
from ..errors import DatabaseError, InputError

USUAL_PORTS = {"bolt": 7687, "http": 7474}
JAVA_OPTIONS = [
    "-XX:+UseParallelGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-Dfile.encoding=UTF-8",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "--enable-native-access=ALL-UNNAMED",
]


def java_options() -> list[str]:
    heap = os.environ.get("SIGNREC_HEAP_MB") or str(_share_of_memory(6, at_least=512))
    if not heap.isdecimal():
        raise InputError(f"SIGNREC_HEAP_MB is {heap!r}, but should be a number of megabytes, such as 2048.")
    return [f"-Xmx{int(heap)}m", *JAVA_OPTIONS]


def ports(settings: str) -> dict[str, int]:
    """Those that the text of a neo4j.conf names."""
    found = re.findall(r"server\.(bolt|http)\.listen_address=.*:(\d+)", settings)
    return USUAL_PORTS | {name: int(port) for name, port in found}


def renewed(last: str, repair: bool) -> str:
    """The neo4j.conf for a start, given that of the last."""
    free = {name: _free_port(port, USUAL_PORTS[name]) for name, port in ports(last).items()}
    on_login = "; ".join(browser.commands(f"http://localhost:{free['http']}/browser"))
    template = Path(__file__).with_name("neo4j.conf").read_text()
    settings = template.format(**free, page_cache=_share_of_memory(8, at_least=128), on_login=on_login)
    return settings + "internal.dbms.tx_log.fail_on_corrupted_log_files=false\n" * repair


def _share_of_memory(parts: int, at_least: int) -> int:
    """In megabytes."""
    return min(max((psutil.virtual_memory().total >> 20) // parts, at_least), 2048)


def _free_port(*preferred: int) -> int:
    """The first of these ports that is free, else any. The last one used comes first, so `db env` stays true."""
    for port in (*preferred, 0):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)) as probe:
            return int(probe.getsockname()[1])
    raise DatabaseError("No port on 127.0.0.1 is free for the local Neo4j.")
