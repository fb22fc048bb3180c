import io

from signrec.graph.progress import counted, printable, progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_no_bar_is_drawn_into_a_pipe(capsys):
    with progress("Working", 2) as advance:
        advance(1)
    assert capsys.readouterr() == ("", "")


def test_a_bar_shows_a_name_as_plain_text(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with progress("Reading [red]\a", 2) as advance:
        advance(1)
    assert r"Reading [red]\x07" in terminal.getvalue()


def test_control_characters_are_spelled_out():
    assert printable("é\x1b[2J\n") == r"é\x1b[2J\n"


def test_a_count_agrees_with_its_noun():
    assert [counted(1, "user"), counted(1200, "user"), counted(0, "hero", "heroes")] == [
        "1 user",
        "1,200 users",
        "0 heroes",
    ]
