import logging

import pytest

from signrec.loaders import read_table


@pytest.fixture
def read(tmp_path, caplog):
    """Read text as the file table.csv. What the reader says of it is in `caplog`."""

    def read_text(text, kind="ratings", columns=None, encoding=None, sheet=None):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, kind, columns and columns.split(","), encoding, sheet)

    caplog.set_level(logging.INFO, "signrec")
    return read_text


@pytest.fixture
def rows(read):
    """Read text, and give its rows as dicts without their gaps."""

    def read_rows(*arguments, **options):
        table = read(*arguments, **options).astype(object)
        records = table.where(table.notna(), None).to_dict("records")
        return [{name: value for name, value in row.items() if value is not None} for row in records]

    return read_rows
