"""One joined, content-free line per thumb, written as it is read."""

import csv
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import TextIO

from pydantic import ConfigDict

from response_feedback.rules.fleet.question import Question
from response_feedback.rules.model import Output, with_fields
from response_feedback.rules.thumbs import Reason, Value
from response_feedback.rules.turn_facts import FACTS
from response_feedback.table.costs import Costs
from response_feedback.table.stamps import Stamps
from response_feedback.table.table import Table
from response_feedback_cli.progress import Progress

_FACTS = {fact.name: fact for fact in FACTS if fact.name != "own_values"}
_FORMULA_STARTS = ("=", "+", "-", "@")


@with_fields({fact.name: (fact.type | None, None) for fact in _FACTS.values()})
class ExportLine(Output):
    model_config = ConfigDict(extra="allow")  # The deployer's own dimensions, which come last.

    rated_at: datetime
    rater: int  # In place of the user's id, and meaningful within one export only.
    session_id: str
    message_id: int
    value: Value
    reason: Reason | None
    retry_message_id: int | None
    joined: bool


def export_lines(table: Table, question: Question, progress: Progress) -> Iterator[ExportLine]:
    span = question.span(table.now())
    turns_of = lru_cache(maxsize=512)(Costs(table).session_turns)
    raters: dict[str, int] = {}
    for row in Stamps(table).newest_first(span.start, span.end):
        progress("thumbs read")
        thumb, message = row.thumb, row.thumb.message
        turn = row.turn if row.stamped else row.joined(turns_of(message.session_id))
        if question.admits(turn):
            yield ExportLine(
                rated_at=thumb.updated_at,
                rater=raters.setdefault(message.user_id, len(raters) + 1),
                session_id=message.session_id,
                message_id=message.message_id,
                value=thumb.value,
                reason=thumb.reason,
                retry_message_id=thumb.retry_message_id,
                joined=turn is not None,
                **{name: getattr(turn, name, None) for name in _FACTS},
                **{name: turn and question.merged_dimensions[name](turn) for name in question.own},
            )


def write_jsonl(lines: Iterable[ExportLine], output: TextIO) -> None:
    output.writelines(f"{line.model_dump_json()}\n" for line in lines)


def write_csv(lines: Iterable[ExportLine], output: TextIO, own: Iterable[str] = ()) -> None:
    output.write("\N{BYTE ORDER MARK}")  # Without it, Excel misreads UTF-8.
    writer = csv.writer(output)
    writer.writerow([*(one.serialization_alias for one in ExportLine.model_fields.values()), *own])
    writer.writerows(map(_as_text, line.model_dump(mode="json").values()) for line in lines)


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
