"""The cells of a table that sets two arms side by side."""

from collections.abc import Iterator, Sequence

from response_feedback.analysis.wording import percent
from response_feedback_cli.terminal import aligned

WIDEST_TABLE, WIDEST_MEASURE, WIDEST_ARM = 100, 20, 16
NOT_READ = "could not be read"


def rate_cell(rate: float | None, n: int) -> str:
    return f"n={n:,}" if rate is None else f"{percent(rate)} (n={n:,})"


def fitted(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """If long names make the table too wide, they lose their middles."""
    lines = list(aligned(rows))
    if max(len(line) for text in lines for line in text.splitlines() or [""]) <= WIDEST_TABLE:
        return iter(lines)
    heading, *body = rows
    short = [(_shortened(name, WIDEST_MEASURE), *cells) for name, *cells in body]
    return aligned([(*(_shortened(one, WIDEST_ARM) for one in heading[:-1]), heading[-1]), *short])


def _shortened(name: str, width: int) -> str:
    start = width // 3
    return name if len(name) <= width else f"{name[:start]}…{name[start + 1 - width :]}"
