"""Read CSV, as any spreadsheet saves it, or JSON Lines, into numbered lines of cells."""

import csv
import json
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from typing import BinaryIO, NamedTuple

from response_feedback.answers.own_dimensions import folded
from response_feedback.errors import InvalidInput
from response_feedback_cli.score_import.faults import Faults

MOST_LINES = 100_000
MOST_MEGABYTES = 200
MOST_TITLE_LINES = 50
SESSION, MESSAGE = "sessionid", "messageid"  # As `folded` gives them.

_MOST_BYTES = MOST_MEGABYTES * 1_000_000
_DELIMITERS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # How .xlsx and .ods begin, and how .xls does.
_MARK = "\N{BYTE ORDER MARK}"
_SAVE_AS = "Save it as CSV UTF-8."


class Line(NamedTuple):
    number: int  # Where it begins in the file.
    cells: dict[int, str]  # By column, without the empty ones.


class Sheet(NamedTuple):
    headings: list[str]
    lines: list[Line]


def read_sheet(file: BinaryIO, faults: Faults) -> Sheet:
    text = _text_of(file.read(_MOST_BYTES + 1))
    csv.field_size_limit(_MOST_BYTES)  # A judge's file may also hold whole conversations.
    if header := _find_header(text):
        header_line, *rest = _at_most(_csv_lines(text, *header), MOST_LINES + 1)
        names = header_line.cells
        # Files that were joined repeat their header.
        return Sheet(
            [names.get(place, "") for place in range(max(names) + 1)],
            [line for line in rest if line.cells != names],
        )
    if text.lstrip().startswith("{"):
        columns: dict[str, int] = {}
        lines = _at_most(_json_lines(text, columns, faults), MOST_LINES)
        return Sheet(list(columns), lines)
    if text.lstrip().startswith("["):
        raise InvalidInput("The file is a JSON array. Give JSON Lines, with one object a line.")
    raise InvalidInput(
        f"None of the file's first {MOST_TITLE_LINES} lines is a header with the columns "
        "sessionId and messageId."
    )


def _text_of(data: bytes) -> str:
    if len(data) > _MOST_BYTES:
        raise InvalidInput(f"The file is over {MOST_MEGABYTES} MB. Split it, or drop its text.")
    if data.startswith(_WORKBOOKS):
        raise InvalidInput(f"The file is a workbook, such as .xlsx, and not text. {_SAVE_AS}")
    try:
        text = data.decode().replace(_MARK, "")
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise InvalidInput(f"The file is not UTF-8, as line {line} shows. {_SAVE_AS}") from None
    if "\0" in text:  # As in UTF-16 with no byte order mark.
        raise InvalidInput(f"The file is not UTF-8 text. {_SAVE_AS}")
    if not text.strip():
        raise InvalidInput("The file is empty.")
    return text


def _at_most(lines: Iterator[Line], most: int) -> list[Line]:
    found = list(islice(lines, most + 1))
    if len(found) > most:
        raise InvalidInput(f"The file has over {MOST_LINES:,} lines. Split it.")
    return found


def _find_header(text: str) -> tuple[int, str] | None:
    """Gives how many lines are above it, which can be a title or `sep=;`, and its delimiter."""
    for above, line in enumerate(islice(StringIO(text, newline=""), MOST_TITLE_LINES)):
        for delimiter in _DELIMITERS:
            (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
            if {SESSION, MESSAGE} <= set(map(folded, cells)):
                return above, delimiter
    return None


def _csv_lines(text: str, above: int, delimiter: str) -> Iterator[Line]:
    rest = islice(StringIO(text, newline=""), above, None)
    # Strict, because a stray quote would otherwise take the lines after it into its cell.
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        for row in reader:
            if cells := {place: cell.strip() for place, cell in enumerate(row) if cell.strip()}:
                yield Line(number, cells)
            number = above + reader.line_num + 1
    except csv.Error:
        raise InvalidInput(
            f"Line {number}: a cell that begins with a quote must end with one, "
            "and each quote inside it must be doubled."
        ) from None


def _json_lines(text: str, columns: dict[str, int], faults: Faults) -> Iterator[Line]:
    """Adds each key that it meets to `columns`."""
    for number, line in enumerate(StringIO(text, newline=""), 1):
        if not line.strip():
            continue
        try:
            # A number keeps its digits, so that it is read by the same rules as a cell.
            found = json.loads(line, parse_int=str, parse_float=str, parse_constant=str)
        except (ValueError, RecursionError):
            found = None
        if not isinstance(found, dict):
            faults.add("it is not one whole JSON object.", number)
            continue
        cells = {columns.setdefault(key, len(columns)): one for key, one in found.items()}
        texts = {place: str(one).strip() for place, one in cells.items() if one is not None}
        yield Line(number, {place: cell for place, cell in texts.items() if cell})
