"""signrec db ..."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .output import say

if TYPE_CHECKING:
    from signrec.graph.server import LocalServer

app = typer.Typer(
    no_args_is_help=True,
    help="The local Neo4j server. Other commands start it when they need it.",
    epilog="Example: signrec db status",
)


@app.command(epilog="Example: signrec db start")
def start(
    repair: Annotated[bool, typer.Option("--repair", help="Give up the damaged end of the transaction log.")] = False,
) -> None:
    """Start the local server. The first start downloads it."""
    from signrec.graph import LocalServer

    endpoint = LocalServer().start(repair)
    say(f"The local Neo4j is running at {endpoint.uri}")
    if os.environ.get("NEO4J_URI", endpoint.uri) not in ("", endpoint.uri):
        say("NEO4J_URI is set, so other commands use the server that it names.")


@app.command(epilog="Example: signrec db stop")
def stop() -> None:
    """Stop the local server. Its data stays."""
    from signrec.graph import LocalServer

    say("Stopped the local Neo4j." if LocalServer().stop() else "The local Neo4j is not running.")


@app.command(epilog="Example: signrec db status")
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


@app.command(epilog="Example: signrec db browser")
def browser() -> None:
    """Open Neo4j Browser, with signrec's style and guide."""
    import webbrowser

    address = str(_local().start().browser)
    print(address, flush=True)
    say("Log in as neo4j, with the password that `signrec db env` prints.")
    webbrowser.open(address)


@app.command(epilog="Example: signrec db guide --port 8001")
def guide(port: Annotated[int, typer.Option(min=0, max=65535, help="The port to serve them on.")] = 8001) -> None:
    """Serve the style and guide for your own server. It runs until Ctrl-C."""
    from signrec.graph.browser import commands, file_server

    with file_server(port) as server, suppress(KeyboardInterrupt):
        say("Run these in your Browser, one at a time. Ctrl-C stops serving.")
        print(*(f":{command}" for command in commands(f"http://localhost:{server.server_port}")), sep="\n", flush=True)
        server.serve_forever()


@app.command()
def env() -> None:
    """Print the local server's address and login, for an application.

    Example: signrec db env >> .env
    """
    endpoint = _local().start()
    for name in ("uri", "username", "password", "database"):
        print(f"NEO4J_{name.upper()}={getattr(endpoint, name)}")


@app.command(epilog="Example: signrec db dump monday.dump")
def dump(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    replace: Annotated[bool, typer.Option("--replace", help="Write over the file if it exists.")] = False,
) -> None:
    """Write the local server's whole database to a file. The server is stopped meanwhile."""
    from signrec.graph import server

    server.dump(_local(), file, replace)
    say(f"Dumped the local Neo4j to {file}.")


@app.command(epilog="Example: signrec db restore monday.dump")
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `db dump` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Go ahead though all that is there now is lost.")] = False,
) -> None:
    """Make the local server's whole database equal to a dump."""
    from signrec.graph import server

    server.restore(_local(), file, replace)
    say(f"Restored the local Neo4j from {file}.")


def _local() -> LocalServer:
    from signrec.graph import InputError, LocalServer

    server, chosen = LocalServer(), os.environ.get("NEO4J_URI")
    if chosen and getattr(server.endpoint(), "uri", None) != chosen:
        raise InputError("This command is for the local server, but NEO4J_URI names another. Unset it first.")
    return server
