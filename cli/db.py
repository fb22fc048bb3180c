"""signrec db ..."""

import os
from typing import TYPE_CHECKING

import typer

from .output import say

if TYPE_CHECKING:
    from signrec.graph.server import Endpoint

app = typer.Typer(no_args_is_help=True, help="The local Neo4j server. Other commands start it when they need it.")


@app.command()
def start() -> None:
    """Start the local server. The first start downloads it."""
    from signrec.graph import LocalServer

    endpoint = LocalServer().start()
    say(f"The local Neo4j is running at {endpoint.uri}")
    if os.environ.get("NEO4J_URI", endpoint.uri) not in ("", endpoint.uri):
        say("NEO4J_URI is set, so other commands use the server that it names.")


@app.command()
def stop() -> None:
    """Stop the local server. Its data stays."""
    from signrec.graph import LocalServer

    say("Stopped the local Neo4j." if LocalServer().stop() else "The local Neo4j is not running.")


@app.command()
def status() -> None:
    """Say whether the server runs, and where."""
    from signrec.graph import LocalServer, Store
    from signrec.graph.server import VERSION

    if uri := os.environ.get("NEO4J_URI"):
        with Store.connect() as store:
            print(f"Commands use Neo4j {store.version} at {uri}, from NEO4J_URI.")
    server = LocalServer()
    process, endpoint = server.process(), server.endpoint()
    if process and endpoint:
        print(f"The local Neo4j {VERSION} is running, as process {process.pid}.")
        print(f"Bolt:    {endpoint.uri}\nBrowser: {endpoint.browser}")
    else:
        print(f"The local Neo4j is {'starting' if process else 'stopped'}.")
    print(f"Data:    {server.folder}")


@app.command()
def browser() -> None:
    """Open Neo4j Browser on the local server."""
    import webbrowser

    address = str(_local().browser)
    print(address, flush=True)
    say("Log in as neo4j, with the password that `signrec db env` prints.")
    webbrowser.open(address)


@app.command()
def env() -> None:
    """Print the local server's address and login, for an application.

    Example: signrec db env >> .env
    """
    endpoint = _local()
    for name in ("uri", "username", "password", "database"):
        print(f"NEO4J_{name.upper()}={getattr(endpoint, name)}")


def _local() -> "Endpoint":
    from signrec.graph import InputError, LocalServer

    server, chosen = LocalServer(), os.environ.get("NEO4J_URI")
    if chosen and getattr(server.endpoint(), "uri", None) != chosen:
        raise InputError("This command is for the local server, but NEO4J_URI names another. Unset it first.")
    return server.start()
