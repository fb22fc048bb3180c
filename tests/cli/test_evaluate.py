import json
import sys

import pytest

from signrec.loaders import sample


@pytest.fixture(autouse=True)
def loaded(store):
    store.load("sample", sample(), preferences="none")


def test_it_names_the_best_model_and_writes_nothing_to_the_database(signrec, cypher, tmp_path):
    outcome = signrec("evaluate", "--repeats", 2, "--report", tmp_path / "report.html")
    header, *rows = outcome.out.splitlines()
    assert {row.split()[0] for row in rows} == {
        "blend",
        "sibrank",
        "ltrw",
        "ltrw-star",
        "eigenrank",
        "popular",
        "item-mean",
    }
    assert all(word in header for word in ("ndcg@20", "coverage", "choices", "seconds", "p vs next"))
    assert "±" in rows[0]
    assert outcome.err.splitlines()[-2].startswith(rows[0].split()[0] + " ")
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")
    assert not cypher("MATCH (r:Run) RETURN r")


def test_a_class_in_the_working_folder_joins_with_its_settings(signrec, tmp_path, monkeypatch):
    (tmp_path / "by_length.py").write_text(
        "class Mine:\n"
        "    def __init__(self, sign): self.sign = sign\n"
        "    def fit(self, graph): pass\n"
        "    def score(self, pairs): return self.sign * pairs['item'].str.len()\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    shares = []
    for sign in (1, -1):
        out = signrec(
            "evaluate", "--model", "by_length:Mine", "--set", f"by_length:Mine.sign={sign}", "--format", "json"
        ).out
        shares += [row["choices"] for row in json.loads(out) if row["model"] == "by_length:Mine"]
    assert shares[0] == pytest.approx(1 - shares[1])


def test_a_paper_prints_its_figures(signrec):
    assert "Figure 4: T = 10" in signrec("evaluate", "--paper", "sibrank", "--repeats", 1).out
    rows = signrec("evaluate", "--paper", "ltrw", "--repeats", 1, "--set", "ltrw.epochs=1", "--format", "csv").out
    assert rows.startswith("figure,panel,series,x,mean,sd\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--model nowhere:Mine", "No module named 'nowhere'"),
        ("--model ltrw --set factors=3", "should be MODEL.KEY"),
        ("--model ltrw --set ltrw.k=3", "has no setting 'k'"),
        ("--paper ltrw --given 10", "leave out --given"),
        ("--split time", "needs times"),
        ("--report no/such/folder.html", "there is no folder"),
    ],
)
def test_a_mistake_is_named(signrec, arguments, message):
    assert message in signrec("evaluate", *arguments.split(), fails=True).err
