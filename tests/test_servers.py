"""The tests wipe their database, so they must never be given one that matters."""

import pytest

import servers


@pytest.fixture
def named(endpoint, monkeypatch):
    monkeypatch.setattr(servers, "NAMED", endpoint.uri)
    monkeypatch.setenv("SIGNREC_TEST_USERNAME", endpoint.username)
    monkeypatch.setenv("SIGNREC_TEST_PASSWORD", endpoint.password)


def test_a_named_server_that_has_data_is_refused_and_keeps_it(named, cypher):
    cypher("CREATE (:Mine)")
    with pytest.raises(pytest.exit.Exception, match="has data"), servers.named():
        pass
    assert len(cypher("MATCH (n:Mine) RETURN n")) == 1


def test_a_named_server_is_left_empty_for_the_next_run(named, cypher):
    with servers.named():
        cypher("CREATE (:Left)-[:BY]->(:Test)")
    assert cypher("MATCH (n) RETURN n") == []
