"""Take in scores that a judge gave elsewhere."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from response_feedback.answers.scores import score_version
from response_feedback.errors import InvalidInput
from response_feedback_cli.commands.options import add_apply, add_table, own_dimensions, table_from
from response_feedback_cli.output import DRY_RUN, show
from response_feedback_cli.progress import showing_progress
from response_feedback_cli.score_import.columns import SkippedColumn, Why
from response_feedback_cli.score_import.faults import Fault
from response_feedback_cli.score_import.importing import Choices, Imported, import_scores

COLUMNS_NAMED = 8
_ABOUT = "Import scores from a CSV or JSON Lines file."
_SKIPPED: dict[Why, str] = {
    "text": "Skipped, because they hold only text, which is never stored",
    "empty": "Skipped, because they are empty",
    "unnamed": "Skipped, because they have no heading",
    "exported": "Skipped, because an export has those names",
    "ignored": "Skipped, as you asked",
}


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="action")
    importing = actions.add_parser("import", help=_ABOUT, description=_ABOUT)
    importing.add_argument(
        "file", metavar="FILE", help="it needs sessionId and messageId; - is standard input"
    )
    add_table(importing)
    importing.add_argument(
        "--version", type=_version, help="the version of scores whose headings give none"
    )
    importing.add_argument(
        "--ignore",
        action="extend",
        type=lambda text: [name for name in text.split(",") if name.strip()],
        default=[],
        metavar="COLUMNS",
        help="column names or numbers to skip, comma-separated",
    )
    importing.add_argument(
        "--skip-unmatched",
        action="store_true",
        help="skip lines that do not match exactly one answer",
    )
    add_apply(importing)


def run(arguments: Namespace) -> None:
    table, name = table_from(arguments), arguments.file
    choices = Choices(
        arguments.version,
        arguments.ignore,
        own_dimensions(),
        skip_unmatched=arguments.skip_unmatched,
        apply=arguments.apply,
    )
    with (
        nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file,
        showing_progress() as progress,
    ):
        result = import_scores(table, file, choices, progress)
    show(result, _lines(result, arguments.table), as_json=arguments.json)
    if result.faults:
        raise InvalidInput(f"Nothing was written. Lines to mend: {_lines_in(result.faults):,}.")
    if result.unmatched and not choices.skip_unmatched:
        raise InvalidInput(
            f"Nothing was written. Unmatched or ambiguous lines: "
            f"{_lines_in(result.unmatched):,}. "
            "Mend them, or add --skip-unmatched to import the rest."
        )
    if not result.scores:
        raise InvalidInput(
            "Nothing was written, because no line gives an answer a score. A score is a column "
            "such as helpful, with true or false, or numbers from 0 to 1."
        )


def _lines(result: Imported, table: str) -> Iterator[str]:
    yield f"Lines read: {result.lines:,}."
    for why, words in _SKIPPED.items():
        if columns := [one for one in result.skipped_columns if one.why == why]:
            yield f"{words}: {_named(columns)}."
    yield from (fault.sentence for fault in (*result.faults, *result.unmatched))
    if not result.scores:
        return
    if result.unmatched:
        yield f"Lines skipped, as you asked: {_lines_in(result.unmatched):,}."
    for one in result.scores:
        without = f" Lines without it: {one.lines_without:,}." * bool(one.lines_without)
        yield f"{one.score}: mean {one.mean:.2f} (n={one.n:,}).{without}"
    yield (
        f"In {table}, scores {'written' if result.applied else 'to write'}: {result.writes:,}. "
        f"Of those, in place of an earlier one: {result.replacing:,}. "
        f"Already stored: {result.already_stored:,}."
    )
    if result.writes and not result.applied:
        yield DRY_RUN


def _lines_in(faults: Sequence[Fault]) -> int:
    return len({line for fault in faults for line in fault.lines})


def _named(columns: Sequence[SkippedColumn]) -> str:
    """An export's own columns are many. The last are named, because people add theirs there."""
    names = [one.name or f"column {one.number}" for one in columns]
    more = len(names) - COLUMNS_NAMED
    return ", ".join(names[-COLUMNS_NAMED:]) + f" and {more} more" * (more > 0)


def _version(text: str) -> str | None:
    try:
        return score_version(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
