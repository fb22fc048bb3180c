import pytest

RATINGS = """user,item,rating,at
007,x,5,2024-01-31T18:30:00Z
007,y,1,
7,x,4.5,
7,y,2,
7,z,5,
NA,y,5,
NA,z,1,
NA,w,4,
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file into a new working folder, and give its name."""

    def write_file(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return name

    monkeypatch.chdir(tmp_path)
    return write_file


@pytest.fixture
def shop(signrec, store, write):
    """The dataset `default`, with a table of each kind and no run."""
    signrec("load", "ratings", write("ratings.csv", RATINGS))
    signrec("load", "links", write("links.csv", "source,target,weight\n007,7,1\n007,NA,-2.5\n7,7,1\n"))
    signrec("load", "choices", write("choices.csv", "user,winner,loser\n7,z,w\nNA,y,x\n"))
    signrec("load", "items", write("items.csv", 'item,title,price\nz,"Zoë, 名",9.5\nw,Wine,12\n'))


@pytest.fixture
def contents(cypher):
    """Everything in the database but the Dataset nodes, which record who is writing."""

    def read():
        nodes = cypher("MATCH (n:!Dataset) RETURN elementId(n) AS id, labels(n), properties(n) ORDER BY id")
        return nodes, cypher("MATCH ()-[r]->() RETURN elementId(r) AS id, type(r), properties(r) ORDER BY id")

    return read


@pytest.fixture
def mistake(signrec):
    """Run a command that must fail briefly and print no result, and give its message."""

    def run(*arguments):
        outcome = signrec(*arguments, fails=True)
        assert outcome.out == ""
        message = outcome.err[outcome.err.index("Error: ") :]
        assert len(message.splitlines()) <= 2
        return message

    return run
