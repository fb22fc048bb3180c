import signal
import subprocess
import sys
from http.client import HTTPConnection
from threading import Thread

import pytest

from signrec.algorithms import run
from signrec.graph import SignedGraph
from signrec.graph.browser import commands, file_server
from signrec.graph.browser.hosting import STATIC
from signrec.loaders import sample

from neo4j_browser import logged_in, needs_chromium
from support import graph

USER, ITEM, PREFERENCE = "#2F6DB5", "#FFD27A", "#E4DAF5"
SIGNS = {"TRUSTS": 1, "AGREES": 1, "RATES_FOR": 1, "DISTRUSTS": -1, "DISAGREES": -1, "RATES_AGAINST": -1}
TABLES = "neighbours", "top", "genre"


@pytest.fixture
def local(endpoint):
    if not endpoint.browser:
        pytest.skip("needs the local server's Browser")
    return endpoint


@pytest.fixture
def port():
    with file_server(0) as server:
        Thread(target=server.serve_forever).start()
        yield server.server_port
        server.shutdown()


def like_movielens():
    """MovieLens may not be redistributed. Like it, this has ratings alone, and users with numbers for ids."""
    demo = sample()
    numbers = {user: str(n) for n, user in enumerate(demo.user_ids)} | {"ada-evans": "196", "ada-abbot": "186"}
    ratings = demo.ratings.assign(user=demo.ratings["user"].map(numbers))
    return SignedGraph.from_frames(ratings=ratings, items=demo.items.assign(genres="Comedy"))


def sign(colour):
    """1 for green and -1 for red."""
    red, green, blue = bytes.fromhex(colour[1:])
    return (green > 2 * max(red, blue)) - (red > 2 * max(green, blue))


@needs_chromium
def test_every_query_of_the_guide_gives_a_small_picture_or_a_table_and_nothing_leaves_the_machine(local, store):
    for name, data in (("demo", sample()), ("ml-100k", like_movielens())):
        store.load(name, data)
        run(store, name)
    with logged_in(local) as browser:
        results = list(browser.walk_the_guide())
        assert browser.hosts == {"localhost"}

    assert len(results) == (STATIC / "guide.html").read_text().count("runnable")
    for name, result in results:
        assert name.startswith(":param") or (result.rows if name in TABLES else 2 <= len(result.nodes) <= 13), name
    nodes = {node for _, result in results for node in result.nodes}
    assert {("Ada Abbot #ada", USER), ("#196", USER)} <= {(caption[:14], colour) for caption, colour in nodes}
    assert {colour for caption, colour in nodes if " > " in caption} == {PREFERENCE}
    assert {colour for caption, colour in nodes if caption.startswith("The ") and ">" not in caption} == {ITEM}
    signs = {(kind, sign(colour)) for _, result in results for kind, colour in result.edges}
    assert {pair for pair in signs if pair[1]} == set(SIGNS.items()) - {("AGREES", 1)}  # Ada disagrees with all three


@needs_chromium
def test_what_explain_prints_is_drawn_in_a_style_from_another_origin(local, store, cypher, signrec, port):
    pal = "<b>';$n\""
    store.load("few", graph(ratings=f"me,a,5 me,b,1 {pal},x,5 z,b,5", links=f"me,{pal},1", choices=f"{pal},a,b me,a,b"))
    cypher("MATCH (i:Item {id: 'x'}) SET i.title = '<img src=x>'")
    run(store, "few")
    query = signrec("explain", "me", "x").out.partition("`signrec db browser`:\n\n")[2]
    with logged_in(local, any_local_port=True) as browser:
        browser.paste(":style reset")
        *settings, guide = commands(f"http://localhost:{port}")
        for command in settings:
            browser.paste(f":{command}")
        with browser.page.expect_response(guide.removeprefix("guide ")) as fetched:
            browser.enter(f":{guide}")
        assert fetched.value.ok
        picture = browser.paste(query)
    assert {("#me", USER), (f"#{pal}", USER), ("<img src=x> #x", ITEM), ("#a", ITEM)} <= set(picture.nodes)
    assert {("TRUSTS", 1), ("AGREES", 1)} <= {(kind, sign(colour)) for kind, colour in picture.edges}


def test_only_the_two_files_are_served(port):
    for path, status in (("/signrec.grass", 200), ("/guide.html", 200), ("/", 404), ("/../hosting.py", 404)):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", path)
        with connection.getresponse() as answer:
            assert answer.status == status
            assert status == 404 or answer.read() == (STATIC / path[1:]).read_bytes()


def test_a_port_that_is_taken_is_named(signrec, port):
    assert f"port {port}" in signrec("db", "guide", "--port", port, fails=True).err


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_db_guide_prints_the_commands_and_serves_until_it_is_interrupted():
    words = [sys.executable, "-m", "signrec.cli", "db", "guide", "--port", "0"]

    def hear_interrupts():  # a shell's background job ignores them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, preexec_fn=hear_interrupts) as process:
        printed = [process.stdout.readline().split()[0] for _ in range(3)]
        process.send_signal(signal.SIGINT)
    assert (printed, process.returncode) == ([":config", ":style", ":guide"], 0)
