"""Do the table's real rows join? Reads a small sample, and prints only counts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import islice

from pydantic.alias_generators import to_camel

from response_feedback.answers.calls import Call, SessionCalls
from response_feedback.answers.turns import SessionTurns
from response_feedback.errors import TableUnavailable
from response_feedback.snapshot.writes import INDEX_LAG
from response_feedback.table import keys, values
from response_feedback.table.answer_index import WrittenScores, written_between
from response_feedback.table.backfill import decode_recorded
from response_feedback.table.costs import Costs, decode_calls
from response_feedback.table.projections import Projection
from response_feedback.table.recorded_rows import is_recorded
from response_feedback.table.scores import is_score_row
from response_feedback.table.sessions import Sessions
from response_feedback.table.stamps import Stamps
from response_feedback.table.table import Table
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import RETENTION, MessageRef, StoredThumb, can_hold_thumbs
from response_feedback_cli.operations.findings import Finding, note, ok, problem

SEGMENTS, ROWS_IN_EACH, MOST_PAGES = 10, 100, 3
NEWEST_WRITES = 400
THUMBS, SESSIONS = 50, 25
HEALTHY_SHARE = 0.9
FACTS_SHOWN = (
    *("cost_usd", "model", "turn_class", "agent", "app_version"),
    *("input_tokens", "output_tokens", "duration_ms", "outcome"),
)
_SIDE_CALL_ID = re.compile(r"(voice|extract):")
_SEE = "docs/reference/data.md says what each row needs."


def check_rows(table: Table) -> Iterator[Finding]:
    checks = {"cost rows": _check_cost_rows, "thumbs": _check_thumbs, "scores": _check_scores}
    for subject, check in checks.items():
        try:
            yield from check(table)
        except TableUnavailable as error:
            todo = "This check needs Scan, GetItem and Query, on the table and its indexes."
            yield note(subject, f"not sampled. {error.detail}", todo)


def _check_cost_rows(table: Table) -> Iterator[Finding]:
    now = table.now()
    rows = [item for item in _some_cost_rows(table, Projection.SWEEP) if not _is_side_call(item)]
    faults = [_why_it_cannot_join(item, now) for item in rows]
    yield _share("cost rows", "can be joined to a thumb", faults)
    usable = [item for item, fault in zip(rows, faults, strict=True) if fault is None]
    if not usable:
        return
    calls = decode_calls(usable, now, table.own_paths).calls
    yield ok("facts", f"of those {len(calls):,}: {_facts_carried(calls, table.own_paths)}")
    owned = dict.fromkeys((keys.owner(item), keys.session_id_of(item)) for item in usable)
    found = [Sessions(table).find(*one) for one in islice(owned, SESSIONS)]
    if missing := found.count(None):
        lacking = f"{missing} of {len(found)} have no session row, and so refuse every thumb"
        yield note("sessions", lacking, _SEE)
    else:
        yield ok("sessions", f"all {len(found)} have their session row")
    if any(map(is_recorded, usable)):
        yield _check_time_keys(table)


def _some_cost_rows(table: Table, projection: Projection) -> Iterator[Item]:
    now = table.now().timestamp()
    for segment in range(SEGMENTS):
        after = None
        for _ in range(MOST_PAGES):
            page = table.scan_page(
                [keys.COST_PREFIX], projection, (segment, SEGMENTS), after, ROWS_IN_EACH
            )
            yield from (item for item in page.items if not values.expired(item, now))
            if page.items or not (page.after and is_score_row(page.after)):
                break
            # A user's scores come before their cost rows, and can fill many pages.
            after = page.after | {"SK": {"S": keys.COST_PREFIX}}


def _check_time_keys(table: Table) -> Finding:
    recorded = filter(is_recorded, _some_cost_rows(table, Projection.BACKFILL))
    rows = list(filter(None, map(decode_recorded, recorded)))
    if lacking := sum(row.needs_time_key for row in rows):
        found = (
            f"{lacking:,} of {len(rows):,} sampled lack the time key, so only a sweep finds them"
        )
        return note(
            "recorded answers", found, "Upgrade the app's recorder, then run `backfill --apply`."
        )
    return ok("recorded answers", f"all {len(rows):,} sampled have a time key")


def _is_side_call(item: Item) -> bool:
    is_named_so = _SIDE_CALL_ID.match(values.text(item, "messageId") or "")
    return bool(values.text(item, "callKind") or is_named_so)


def _why_it_cannot_join(item: Item, now: datetime) -> str | None:
    starts = {"PK": "USER#", "GSI_PK": "SESSION#", "GSI_SK": keys.COST_PREFIX}
    for name, start in starts.items():
        if not (values.text(item, name) or "").startswith(start):
            return f"no {name} that starts with {start}"
    if not can_hold_thumbs(keys.session_id_of(item)):
        return "a session id that cannot hold thumbs"
    calls = decode_calls([item], now).calls
    if not calls:
        return "no readable time in GSI_SK"
    if calls[0].message_id is None:
        if "messageId" not in item:
            return "no messageId"
        return "a messageId that is no whole number, nor a text id with wholeTurn"
    return None


def _facts_carried(calls: Sequence[Call], own_paths: Sequence[str]) -> str:
    carried = {to_camel(name): [call.fact(name) for call in calls] for name in FACTS_SHOWN}
    for path in own_paths:
        carried[path] = [(call.fact("own_values") or {}).get(path) for call in calls]
    return ", ".join(f"{name} {len(each) - each.count(None):,}" for name, each in carried.items())


def _check_thumbs(table: Table) -> Iterator[Finding]:
    now, calls_in = table.now(), cache(Costs(table).in_session)
    newest = Stamps(table).in_index_order(now - RETENTION, now, first_page=THUMBS)
    faults = [_why_unjoined(row.thumb, calls_in) for _, row in islice(newest, THUMBS)]
    yield _share("thumbs", "join a turn", faults)


def _why_unjoined(thumb: StoredThumb, calls_in: Callable[[str], SessionCalls]) -> str | None:
    found = calls_in(thumb.message.session_id)
    if SessionTurns(thumb.message.session_id, found).seen_by(thumb):
        return None
    return _why_no_answer(thumb.message, found) or "only cost rows written over an hour after them"


def _check_scores(table: Table) -> Iterator[Finding]:
    now, calls_in = table.now(), cache(Costs(table).in_session)
    first_page = NEWEST_WRITES // len(keys.ANSWER_PARTITIONS)
    writes = written_between(table, now - RETENTION, now + INDEX_LAG, first_page=first_page)
    newest = (one.row for one in islice(writes, NEWEST_WRITES) if isinstance(one, WrittenScores))
    if not (rows := list(islice(newest, SESSIONS))):
        yield ok("scores", f"none among the newest {NEWEST_WRITES} answers and scores")
        return
    faults = [_why_no_answer(row.message, calls_in(row.message.session_id)) for row in rows]
    names = sorted({score.id.text for row in rows for score in row.scores})
    yield _share("scores", "join an answer", faults)
    yield ok("score names", ", ".join(names) or "none that can be read")


def _why_no_answer(message: MessageRef, found: SessionCalls) -> str | None:
    if SessionTurns(message.session_id, found).given_at(message):
        return None
    if not found.calls:
        return "no cost row with a readable time in their session"
    if all(call.user_id != message.user_id for call in found.calls):
        return "cost rows only under another user id"
    return "no cost row at their message index"


def _share(subject: str, can: str, faults: Sequence[str | None]) -> Finding:
    if not faults:
        return ok(subject, "none found to sample")
    causes = Counter(filter(None, faults))
    good = len(faults) - causes.total()
    found = f"{good:,} of {len(faults):,} sampled {can} ({good / len(faults):.0%})"
    found += "".join(f"; {n:,} with {cause}" for cause, n in causes.most_common())
    if good >= HEALTHY_SHARE * len(faults):
        return ok(subject, found)
    return (note if good else problem)(subject, found, _SEE)
