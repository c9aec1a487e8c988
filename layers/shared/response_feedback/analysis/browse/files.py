"""Rated answers as CSV or JSON Lines, for the command and the console alike."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from response_feedback.analysis.browse.models import last_columns
from response_feedback.model import Output

CSV_TYPE, JSONL_TYPE = "text/csv", "application/jsonl"
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_jsonl(lines: Iterable[Output], output: TextIO) -> None:
    output.writelines(f"{line.model_dump_json()}\n" for line in lines)


def write_csv(
    lines: Iterable[Output],
    output: TextIO,
    own: Iterable[str],
    shape: type[Output],
) -> None:
    output.write("\N{BYTE ORDER MARK}")  # Without it, Excel misreads UTF-8.
    writer = csv.writer(output)
    writer.writerow(
        [*(one.serialization_alias for one in shape.model_fields.values()), *last_columns(own)]
    )
    writer.writerows(map(_as_text, line.model_dump(mode="json").values()) for line in lines)


def _as_text(cell: object) -> object:
    if isinstance(cell, dict):
        return json.dumps(cell)
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
