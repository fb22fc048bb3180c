import pytest
from hypothesis import given
from hypothesis import strategies as st

from signrec.graph.csv_text import guard, unguard


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "-1+1", "'=1", "# a comment"])
def test_a_formula_is_made_text(text):
    assert guard(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "ann", "a=b", "-1", "+2.5", "'Til Dawn", "'-1"])
def test_other_text_is_left_alone_both_ways(text):
    assert guard(text) == unguard(text) == text


def test_a_formula_is_made_text_where_a_spreadsheet_of_semicolons_would_start_a_cell():
    assert guard("a;=1\n@b") == "a;'=1\n'@b"


@given(st.text("'\"=+-@#; \t\n1.a", max_size=8))
def test_reading_undoes_the_guard(text):
    assert unguard(guard(text)) == text
