"""The docs' shell examples. The CLI must know every one, and those that need no download or outside server are run."""

import io
import itertools
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import typer

from signrec.cli.app import app
from signrec.loaders import sample

ROOT = Path(__file__).parents[1]
TEXT = "\n".join(page.read_text("utf-8") for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))])
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
# At the start of a line, a pipe or a container's command, and up to a line's end that is not within quotes.
COMMAND = re.compile(r'(?:^ *|[$&|] |--rm .*?)signrec ((?:"[^"]*"|[^\n"#&|<>])+)', re.MULTILINE)

SHELL = "\n".join(code for language, code in BLOCK.findall(TEXT) if language in ("", "sh")).replace("\\\n", "")
EXAMPLES = list(dict.fromkeys(tuple(shlex.split(line)) for line in COMMAND.findall(SHELL)))
MENTIONS = {  # in prose, where `a|b` means either, and arguments may be left out
    words
    for span in re.findall(r"`signrec ([^`]+)`", BLOCK.sub("", TEXT))
    for words in itertools.product(*(re.split(r"\\?\|", word) for word in span.split()))
}

ON_FILMS = {"datasets", "evaluate", "explain", "export", "neighbours", "recommend", "run"}
CHEAP = {"--dataset", "--format", "--model", "--output", "--top", "--user", "--where"}
SALES = "customer_id,sku,quantity\n1,a,2\n"


def find(words):
    """The command that the first words name, and the other words."""
    command, rest = typer.main.get_command(app), list(words)
    while hasattr(command, "commands") and rest and not rest[0].startswith("-"):
        command = command.commands[rest.pop(0)]
    return command, rest


def options(words):
    return {word for word in words if word.startswith("--")}


@pytest.mark.parametrize("words", EXAMPLES, ids=lambda words: " ".join(words)[:40])
def test_an_example_is_a_whole_command(words):
    command, rest = find(words)
    assert rest in (["--help"], ["--version"]) or not command.make_context(command.name, rest).args


@pytest.mark.parametrize("words", sorted(MENTIONS), ids=" ".join)
def test_a_mention_names_a_command_and_its_options(words):
    command, rest = find(words)
    assert options(rest) <= {"--help", *(name for parameter in command.params for name in parameter.opts)}


def test_examples_run_on_the_sample_under_the_names_of_movielens(signrec, store, cypher, tmp_path, monkeypatch):
    def runs(words):
        dataset = words[words.index("--dataset") + 1] if "--dataset" in words else "ml-100k"
        return words[0] in ON_FILMS and dataset == "ml-100k" and options(words) <= CHEAP

    monkeypatch.chdir(tmp_path)
    store.load("ml-100k", films := sample(), preferences="none")
    for old, new in [(films.user_ids[-2], "196"), (films.user_ids[-1], "197"), (films.item_ids[-1], "50")]:
        cypher("MATCH (n:User|Item {id: $old}) SET n.id = $new", old=old, new=new)
    cypher("MATCH (i:Item) SET i.year = 1995")

    commands = list(filter(runs, EXAMPLES))
    assert {"run", "recommend", "explain", "evaluate", "export"} <= {words[0] for words in commands}
    for words in commands:
        assert signrec(*words).out or words[0] in ("run", "export"), words


def test_examples_load_tables_of_the_kind_that_they_name(signrec, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"user": [1], "item": ["a"], "rating": [5]}).to_excel("reviews.xlsx", sheet_name="2024", index=False)
    pd.DataFrame([[6, 2, -4, 1289241911.5]]).to_csv("soc-sign-bitcoinotc.csv.gz", header=False, index=False)
    Path("answers.csv").write_text("assessor,bottom_item,top_item\n1,a,b\n")

    for words in EXAMPLES:
        if words[0] == "load" and (words[2] == "-" or Path(words[2]).is_file()):
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SALES.encode())))
            signrec(*words)
    counts = store.datasets().set_index("dataset")[["ratings", "choices", "distrust"]]
    assert counts.T.to_dict("list") == {"default": [1, 1, 0], "otc": [0, 0, 1], "shop": [1, 0, 0]}
