"""Tables and paragraphs that fit a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence

from response_feedback.analysis.models import Difference
from response_feedback.analysis.wording import points, printable

_GAP = "   "


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """In a terminal that is too narrow, each arm's name gets a line of its own."""
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    needed = name_width + sum(len(_GAP) + width for width in widths)
    stacked = sys.stdout.isatty() and needed > shutil.get_terminal_size().columns
    for name, *cells in rows:
        figures = _GAP.join(map(str.ljust, cells, widths)).rstrip()
        yield f"{name}\n  {figures}" if stacked else name.ljust(name_width) + _GAP + figures


def wrapped(paragraph: str, bullet: str = "") -> str:
    """For a pipe it stays one line, so that it can be searched."""
    text = bullet + printable(paragraph)
    if not sys.stdout.isatty():
        return text
    return textwrap.fill(
        text,
        shutil.get_terminal_size().columns,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )


def in_points(gap: Difference | None) -> str:
    return f"{points(gap.value)} ({points(gap.low)} to {points(gap.high)})" if gap else ""
