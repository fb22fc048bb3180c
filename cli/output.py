"""Rows to standard output or a file, and messages to standard error. Users' text stays text in each."""

import json
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    import pandas as pd

JSON_LINES = {".jsonl", ".ndjson"}
UNWRITTEN = {".xlsx", ".xls", ".ods", ".parquet", ".zip"}  # CSV under such a name would not open


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def say(message: str) -> None:
    from signrec.graph.progress import printable

    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def show(rows: pd.DataFrame, form: Format | None, output: Path | None = None) -> None:
    from signrec.graph import InputError
    from signrec.graph.csv_text import with_iso_times, write_csv
    from signrec.graph.progress import counted

    suffixes = {suffix.lower() for suffix in output.suffixes} if output else set()
    if output and output.suffix.lower() in UNWRITTEN:
        raise InputError(f"{output}: signrec writes CSV and JSON. Give a name that ends in .csv, .json or .jsonl.")
    form = form or (Format.json if suffixes & {".json", *JSON_LINES} else Format.csv)
    rows = with_iso_times(rows)
    as_json = _json_lines if suffixes & JSON_LINES else _json
    write = {Format.table: _table, Format.csv: write_csv, Format.json: as_json}[form]
    if output is None:
        if hasattr(sys.stdout, "reconfigure"):
            encoding = None if form is Format.table else "utf-8"
            sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
        write(rows, sys.stdout)
        return

    from signrec.loaders.sources import COMPRESSED

    with COMPRESSED.get(output.suffix.lower(), open)(output, "wt", encoding="utf-8", newline="\n") as file:
        write(rows, file)
    say(f"Wrote {counted(len(rows), 'row')} to {output}.")


def _table(rows: pd.DataFrame, file: TextIO) -> None:
    """Aligned columns that are never wrapped or cut. Empty columns are left out."""
    from rich.cells import cell_len

    from signrec.graph.progress import printable

    columns = []
    for name, values in (rows.dropna(axis="columns", how="all") if len(rows) else rows).items():
        numeric = values.dtype.kind in "fiu"
        style = "" if not numeric else ",.0f" if (values.dropna() % 1 == 0).all() else ".4f"
        texts = ("" if gap else format(value, style) for value, gap in zip(values.tolist(), values.isna(), strict=True))
        cells = [str(name), *map(printable, texts)]
        width = max(map(cell_len, cells))
        gaps = (" " * (width - cell_len(cell)) for cell in cells)
        columns.append([gap + cell if numeric else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    file.writelines("  ".join(line).rstrip() + "\n" for line in zip(*columns, strict=True))


def _json(rows: pd.DataFrame, file: TextIO) -> None:
    file.write("[" + ",".join(f"\n  {record}" for record in _objects(rows, file)) + "\n]\n")


def _json_lines(rows: pd.DataFrame, file: TextIO) -> None:
    file.writelines(f"{record}\n" for record in _objects(rows, file))


def _objects(rows: pd.DataFrame, file: TextIO) -> Iterator[str]:
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")
    return map(json.JSONEncoder(ensure_ascii=file.isatty(), default=str).encode, records)
