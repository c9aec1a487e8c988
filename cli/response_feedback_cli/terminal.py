"""Tables and paragraphs that fit a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import inf

from response_feedback.analysis.models import Difference
from response_feedback.analysis.wording import points, printable

SCREEN_LINES, SCREEN_COLUMNS = 24, 100
_GAP, _INDENT = "   ", "  "


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """In a terminal that is too narrow, each row's name gets a line of its own.

    Columns that still do not fit go on in another table.
    """
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else inf
    ends = list(accumulate(len(_GAP) + width for width in widths))
    fitting = max(sum(end - len(_GAP) + len(_INDENT) <= room for end in ends), 1)
    if fitting < len(widths):
        yield from aligned([row[: fitting + 1] for row in rows])
        yield ""
        yield from aligned(
            [(row[0], *row[fitting + 1 :]) for row in rows if any(row[fitting + 1 :])]
        )
        return
    stacked = name_width + max(ends, default=0) > room
    for name, *cells in rows:
        figures = _GAP.join(map(str.ljust, cells, widths))
        line = f"{name}\n{_INDENT}{figures}" if stacked else name.ljust(name_width) + _GAP + figures
        yield line.rstrip()


def wrapped(paragraph: str, bullet: str = "") -> str:
    """For a pipe it stays one line, so that it can be searched."""
    if not sys.stdout.isatty():
        return bullet + printable(paragraph)
    return filled(paragraph, bullet, shutil.get_terminal_size().columns)


def on_a_screen(paragraph: str, bullet: str = "") -> str:
    """For output that must fit a screen, even through a pager."""
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else SCREEN_COLUMNS
    return filled(paragraph, bullet, min(room, SCREEN_COLUMNS))


def filled(paragraph: str, bullet: str, width: int) -> str:
    return textwrap.fill(
        bullet + printable(paragraph),
        width,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )


def in_points(gap: Difference | None) -> str:
    return f"{points(gap.value)} ({points(gap.low)} to {points(gap.high)})" if gap else ""
