"""Start, find and stop the server of one home."""

import secrets
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from .. import browser
from ..errors import DatabaseError
from ..home import home_folder
from ..progress import log, progress
from . import java, settings
from .jars import VERSION, browser_jar

MAIN_CLASS = "org.neo4j.server.CommunityEntryPoint"
LOW_DISK_MB = 64  # a few batches
_STOPPING, _PANIC = "shutdown initiated", "Database panic"
# What Neo4j logs, and what that means.
_TROUBLES = {
    "java.lang.OutOfMemoryError": "ran out of memory. Set SIGNREC_HEAP_MB higher, then repeat the command.",
    "Error reading transaction logs": "has a damaged transaction log, as after a full disk. `signrec db start "
    "--repair` keeps what comes before the damage; or use `signrec db restore`.",
    _PANIC: "could not write. Run `signrec db stop`, then repeat the command.",
}
START_SECONDS = 600  # after a crash, Neo4j replays its log before it answers
STOP_SECONDS = 120


@dataclass(frozen=True)
class Endpoint:
    """Where a Neo4j database is, and how to log in."""

    uri: str
    username: str = "neo4j"
    password: str = field(default="", repr=False)
    database: str | None = None  # None is the user's home database
    browser: str | None = None


class LocalServer:
    """The Neo4j whose data is under `home`: by default SIGNREC_HOME, or else the platform's data folder."""

    def __init__(self, home: str | Path | None = None) -> None:
        self.folder = home_folder(home) / "neo4j"
        self.log_file, self.data = self.folder / "console.log", self.folder / "data"
        self.debug_file = self.folder / "logs" / "debug.log"
        self.former_data = self.folder / "data-before-restore"
        self._pid_file, self._password_file = self.folder / "pid", self.folder / "password"
        self._settings_file, self._marker = self.folder / "conf" / "neo4j.conf", f"--home-dir={self.folder}"

    def process(self) -> psutil.Process | None:
        """The server's process, if it runs. The recorded id is only a hint: it may be lost, or now be another's."""
        with suppress(OSError, ValueError, OverflowError, psutil.Error):
            if self._is_ours(process := psutil.Process(int(self._pid_file.read_text()))):
                return process
        return next(filter(self._is_ours, psutil.process_iter()), None) if self._settings_file.exists() else None

    def endpoint(self) -> Endpoint | None:
        """Where the server answers, or None if it is not ready."""
        if not self.process() or " Started." not in (output := self._output()) or _STOPPING in output:
            return None
        ports, password = settings.ports(_text(self._settings_file)), self._password()
        page = f"http://localhost:{ports['http']}/browser/?dbms=bolt://neo4j@localhost:{ports['bolt']}"
        return Endpoint(f"bolt://127.0.0.1:{ports['bolt']}", "neo4j", password, "neo4j", page)

    def start(self, repair: bool = False) -> Endpoint:
        """Start the server unless it runs, and wait until it is ready. It outlives this process.

        With `repair` it starts anew, and Neo4j sets aside the part of its transaction log that it cannot read.
        """
        if not repair and (endpoint := self.endpoint()):
            return endpoint
        with self.turn():
            if repair:
                self.stop()
            if self.process() and (endpoint := self._wait()):  # it was starting, or else stopping
                return endpoint
            # Another program can take a port between our check and Neo4j's start, so try a second time.
            for _ in range(2):
                self._launch(repair)
                if endpoint := self._wait():
                    return endpoint
                if "Address already in use" not in self._output():
                    break
        advice = self.trouble() or f"Its output is in {self.log_file}"
        raise DatabaseError(f"The local Neo4j did not start: {java.cause(self._output())}\n{advice}")

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.process():
            return False
        with self.turn(), progress("Stopping Neo4j"), suppress(psutil.NoSuchProcess):
            if process := self.process():
                # After a failed write, a clean stop hangs, or garbles the log by writing its end twice. A kill is safe.
                if self._free_mb() == 0 or _PANIC in _text(self.debug_file):
                    process.kill()
                else:
                    process.terminate()
                deadline = time.monotonic() + STOP_SECONDS
                while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                    if time.monotonic() > deadline:
                        raise DatabaseError(f"The local Neo4j (process {process.pid}) is still stopping. Try again.")
                    time.sleep(0.05)
        return True

    def stopped_cleanly(self) -> bool:
        return " Stopped." in self._output()

    def require_room(self) -> None:
        """Stop short of a full disk, which takes the whole database down."""
        if (free := self._free_mb()) < LOW_DISK_MB:
            raise DatabaseError(
                f"The disk of {self.folder} has only {free} MB left. Make room, then repeat the command."
            )

    def trouble(self) -> str | None:
        """Why the server fails, where that is known, and the remedy."""
        if self._free_mb() < LOW_DISK_MB:
            return f"The disk of {self.folder} is full. Make room, then `signrec db stop` and repeat the command."
        logged = self._output() + _text(self.debug_file)
        return next((f"The local Neo4j {text}" for sign, text in _TROUBLES.items() if sign in logged), None)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Keep other commands from starting or stopping the server."""
        from filelock import FileLock

        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / "lock", is_singleton=True):
            if self.former_data.exists() and not self.data.exists():  # a restore was cut short
                self.former_data.rename(self.data)
            yield

    def _free_mb(self) -> int:
        return shutil.disk_usage(self.folder).free >> 20

    def _is_ours(self, process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return process.name().startswith("java") and {MAIN_CLASS, self._marker} <= set(process.cmdline())
        return False

    def _launch(self, repair: bool) -> None:
        self.require_room()
        command = java.command(self.folder, "server", *settings.java_options())
        log.info("Starting the local Neo4j %s. It keeps running until `signrec db stop`.", VERSION)
        browser.unpack_browser(browser_jar(), self.folder / java.WEB)
        self._settings_file.parent.mkdir(exist_ok=True)
        java.write_private(self._settings_file, settings.renewed(_text(self._settings_file), repair))

        if not self._password_file.exists() and not (self.data / "databases" / "system").exists():
            self._set_password()
        self._password()  # a server that we could not log in to is not worth starting
        with suppress(FileNotFoundError):  # so that what it says is about this start
            self.debug_file.replace(self.debug_file.with_name("debug-before.log"))
        with self.log_file.open("wb") as output:
            server = subprocess.Popen(
                [*command, MAIN_CLASS, self._marker, f"--config-dir={self._settings_file.parent}", "--console-mode"],
                cwd=self.folder,
                env=java.environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        server.returncode = 0  # it is meant to outlive us, so Popen need not warn that it still runs
        java.write_private(self._pid_file, str(server.pid))

    def _password(self) -> str:
        if not self._password_file.exists():
            raise DatabaseError(f"The local Neo4j has data, but its password is gone. Restore {self._password_file}")
        return self._password_file.read_text().strip()

    def _set_password(self) -> None:
        password, failure = secrets.token_hex(16), "The local Neo4j could not be set up"
        with progress("Setting up Neo4j"):
            java.admin(self.folder, failure, "dbms", "set-initial-password", password, secret=password)
        java.write_private(self._password_file, password)

    def _wait(self) -> Endpoint | None:
        deadline = time.monotonic() + START_SECONDS
        with progress("Starting Neo4j"):
            while time.monotonic() < deadline:
                time.sleep(0.1)
                if (endpoint := self.endpoint()) or not self.process():
                    return endpoint
        raise DatabaseError(f"The local Neo4j is not ready after {START_SECONDS} s. Its output is in {self.log_file}")

    def _output(self) -> str:
        return _text(self.log_file)


def _text(file: Path) -> str:
    return file.read_text(errors="replace") if file.exists() else ""
