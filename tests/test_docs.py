import re
from pathlib import Path

import pytest

from signrec.algorithms import Popular, run
from signrec.loaders import sample

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language, but=()):
    return [
        pytest.param(code, id=page.stem)
        for page in PAGES
        if page.name not in but
        for code in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_pass_their_own_assertions(store, code):
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("query", examples("cypher", but=["browser.md", "cypher.md"]))  # those have their own tests
def test_cypher_examples_give_a_list_or_record_a_rating(store, cypher, query):
    store.load("demo", sample(), preferences="none")
    run(store, "demo", Popular())
    rows = cypher(query, dataset="demo", user="ada-abbot", model="popular", item="new-film", rating=4)
    assert len(rows) == 20 or ("new-film" in store.read("demo").item_ids and "MERGE" in query)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_page_and_a_heading(page):
    for target, heading in re.findall(r"\]\(([\w/.]+\.md)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        text = (page.parent / target).read_text("utf-8").lower()
        assert not heading or f"# {heading.replace('-', ' ')}\n" in text
