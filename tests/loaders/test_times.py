"""The spellings of a time in a file."""

import pandas as pd
import pytest

from signrec.graph import InputError


@pytest.fixture
def times(read):
    def read_times(*cells):
        column = read("user;item;date\n" + "".join(f"a;x;{cell}\n" for cell in cells))["at"]
        return [None if pd.isna(time) else time.strftime("%Y-%m-%d %H:%M") for time in column]

    return read_times


@pytest.mark.parametrize(
    "cell",
    [
        *("1706725800", "1706725800000", "2024-01-31 18:30", "2024-01-31T19:30:00+01:00", "2024-01-31 18:30:00 UTC"),
        *("2024/01/31 18:30", "31/01/2024 18:30:00", "31-1-2024 18:30", "1/31/2024 6:30 PM", "31.01.2024 18:30"),
        *("1/31/24 18:30", "31-Jan-24 18:30", "31.01.24 18:30", "31/1/24 18:30"),
        *("31 Jan 2024 18:30", "31-JAN-2024 18:30", "January 31, 2024, 6:30 pm", "Wed, 31 Jan 2024 18:30:00 GMT"),
    ],
)
def test_every_spelling_gives_the_same_instant(times, cell):
    assert times(cell, "", "NULL") == ["2024-01-31 18:30", None, None]


@pytest.mark.parametrize("chunk_rows", [1, 100])
@pytest.mark.parametrize(("last", "first"), [("31/01/2024", "2024-02-01 00:00"), ("01/31/2024", "2024-01-02 00:00")])
def test_any_row_may_show_which_number_is_the_day(times, monkeypatch, chunk_rows, last, first):
    monkeypatch.setattr("signrec.loaders.rows.CHUNK_CELLS", 4 * chunk_rows)
    assert times("01/02/2024", last) == [first, "2024-01-31 00:00"]


def test_dates_that_do_not_show_which_number_is_the_day_are_refused(times):
    with pytest.raises(InputError, match=r"table\.csv, line 3: the time '01/02/2024' could have its day.*2024-01-31"):
        times("05/05/2024", "01/02/2024", "2024-01-31")


def test_digits_that_spell_a_date_are_one_among_any_other_times(times):
    days = times("20240131", "", "20240131.0", "2024-01-31", "1706659200")
    assert days == ["2024-01-31 00:00", None, *["2024-01-31 00:00"] * 3]
    assert times("202401311830", "20240131183000") == ["2024-01-31 18:30"] * 2
    assert times("20240131", "20249998", "20249999")[0] == "1970-08-23 06:15"
    with pytest.raises(InputError, match="line 3: the at '2024-13-01' is not a time"):
        times("20240131", "20241301")


def test_a_zones_name_after_the_offset_is_passed_over(times):
    assert times("2024-01-31T18:30:00+01:00[Europe/Paris]") == ["2024-01-31 17:30"]


def test_dates_with_only_one_reading_need_no_evidence(times):
    assert times("05/05/2024", "01.02.2024") == ["2024-05-05 00:00", "2024-02-01 00:00"]


def test_a_column_cannot_have_the_day_first_in_one_chunk_and_the_month_in_another(times, monkeypatch):
    monkeypatch.setattr("signrec.loaders.rows.CHUNK_CELLS", 4 * 2)
    with pytest.raises(InputError, match=r"table\.csv, line 4: .*'01/31/2024' is not a time"):
        times("31/01/2024", "30/01/2024", "01/31/2024")


@pytest.mark.parametrize(
    "cell", ["today", "now", "18:30", "Jan 2024", "31 Jan", "31/01/24", "31 Feb 2024", "2024-13-01"]
)
def test_no_part_of_a_date_is_made_up(times, cell):
    with pytest.raises(InputError, match=f"line 2: .*'{cell}' is not a time"):
        times(cell)


def test_a_spreadsheets_day_numbers_are_refused_but_a_counter_is_not(times):
    with pytest.raises(InputError, match=r"table\.csv, line 3: the times look like a spreadsheet's day numbers"):
        times("", "45322", "45323.75")
    assert times("0", "45322") == ["1970-01-01 00:00", "1970-01-01 12:35"]
