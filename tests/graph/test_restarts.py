"""Each start takes seconds, so one story covers what needs one."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from signrec.graph import DatabaseError, LocalServer, Store
from signrec.graph.server import dump, restore
from signrec.graph.store import loading

from support import assert_same_graph, graph


def test_data_outlives_a_kill_in_mid_load_and_comes_back_from_a_dump(new_home, tmp_path, monkeypatch):
    def kill_and_start_twice(*arguments):
        server.process().kill()
        while server.process():
            time.sleep(0.05)
        with ThreadPoolExecutor(2) as pool:
            assert len(set(pool.map(lambda _: LocalServer(new_home).start(), range(2)))) == 1
        return refresh_view(*arguments)

    server, signed, refresh_view = LocalServer(new_home), graph(ratings="a,x,5 a,y,3"), loading.refresh_view
    with Store.connect() as store, monkeypatch.context() as patch:
        patch.setattr(loading, "refresh_view", kill_and_start_twice)
        assert store.load("d", signed).derived_stored == 1

    port = urlsplit(server.endpoint().uri).port
    assert server.stop()
    assert (server.process(), server.endpoint(), server.stop()) == (None, None, False)
    dump(server, whole := tmp_path / "whole.dump")
    (cut := tmp_path / "cut.dump").write_bytes(whole.read_bytes()[:1000])
    files = sorted(server.data.rglob("*"))
    with pytest.raises(DatabaseError, match="so nothing was changed"):
        restore(server, cut, replace=True)
    assert sorted(server.data.rglob("*")) == files

    for file in (server.data / "databases" / "neo4j").glob("neostore*"):
        file.unlink()
    with socket.create_server(("127.0.0.1", port)):
        restore(server, whole, replace=True)
    assert urlsplit(server.endpoint().uri).port != port
    with Store.connect() as again:
        assert_same_graph(again.read("d"), signed)
