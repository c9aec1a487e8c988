"""One session's thumbs, joined to its cost rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from response_feedback.answers.calls import Call, SessionCalls
from response_feedback.answers.rework import rework
from response_feedback.answers.turn_facts import TURN_CLASSES, Turn, TurnClass
from response_feedback.answers.turns import SessionTurns
from response_feedback.model import Output, is_none
from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.evaluations import Evaluations, Judgement, evaluations
from response_feedback.thumbs.sessions import Session, Status
from response_feedback.thumbs.thumb import Reason, StoredSignal, StoredThumb


class UpDown(Output):
    up: int
    down: int


class Implicit(Output):
    copied: int
    continued: int


class EstimatedCalls(Output):
    calls: int
    n: int = Field(description="The cost rows whose cost is known.")


class SessionFeedback(Output):
    up: int = Field(
        description="From the thumb rows. With none, or if they cannot be read, from the counters."
    )
    down: int
    by_turn_class: dict[TurnClass, UpDown] | None
    unjoined: int = Field(description="Thumbs with no turn, and all that come from the counters.")
    untracked: int = Field(
        description="Thumbs whose turn has no class. With the classes and unjoined, that is all "
        "of them."
    )
    reasons: dict[Reason, int]
    retried: int
    rework_usd: float | None
    implicit: Implicit | None = Field(description="In distinct messages. Null with no signals.")
    rework_incomplete: bool = Field(
        default=False, description="Part of the rework has no known cost: reworkUsd is a floor."
    )
    evaluations: Evaluations | None = Field(
        default=None, description="What the host's judge has put on the thumbs."
    )
    unjoined_down: int = 0
    untracked_down: int = 0
    session_cost_usd: float | None = Field(
        default=None, description="Of the session's cost rows. Null if no cost is known."
    )
    session_cost_incomplete: bool = Field(
        default=False,
        description="A call, or an answer that was rated, has no known cost: the total is a floor.",
    )
    session_cost_estimated: EstimatedCalls | None = Field(
        default=None,
        exclude_if=is_none,
        description="The cost rows that are marked `usageEstimated`, if there are any.",
    )


class SessionSummary(Output):
    status: Status | None
    deleted: bool
    created_at: datetime | None
    last_message_at: datetime | None
    message_count: int | None
    total_cost: float | None
    thumbs_up: int | None
    thumbs_down: int | None


class DataCoverage(Output):
    feedback: bool = Field(
        description="False with neither rows nor counters. Nobody rated then, if thumbsRead."
    )
    feedback_details: bool = Field(
        default=False,
        description="Thumb rows were read. Without them, classes, reasons and retries are unknown.",
    )
    thumbs_read: bool = Field(default=True, description="False if looking for thumb rows failed.")


class Profile(Output):
    session_id: str
    user_id: str
    session: SessionSummary
    call_count: int
    feedback: SessionFeedback
    data_coverage: DataCoverage


def session_feedback(
    session_id: str,
    sessions: Sequence[Session],
    calls: Sequence[Call],
    rows: Sequence[StoredThumb | StoredSignal],
    *,
    undated_calls: Sequence[Call] = (),
    judgements: Sequence[Judgement] = (),
    earlier_clicks: Sequence[StoredThumb] = (),
) -> tuple[SessionFeedback, DataCoverage]:
    turns = SessionTurns(session_id, SessionCalls(calls, undated_calls))
    thumbs = [row for row in rows if isinstance(row, StoredThumb)]
    thumbs += turns.of_earlier_attempts(thumbs, earlier_clicks)
    signals = Counter(row.kind for row in rows if isinstance(row, StoredSignal))
    counters = [session.counters.shown() for session in sessions if session.counters is not None]
    total = Counts.of(thumb.value for thumb in thumbs) if thumbs else _sum(counters)

    joined: dict[TurnClass | Literal["untracked"], list[int]] = defaultdict(list)
    for thumb in thumbs:
        if turn := turns.rated_by(thumb):
            joined[turn.turn_class or "untracked"].append(thumb.value)
    by_class = {name: UpDown(**Counts.of(joined[name])._asdict()) for name in TURN_CLASSES}

    downs = [thumb for thumb in thumbs if thumb.value == -1]
    retried = [thumb for thumb in downs if thumb.retry_message_id is not None]
    spent_again = rework(retried, turns)
    implicit = Implicit(copied=signals["copy"], continued=signals["continue"])
    every_call = [*calls, *undated_calls]
    known_costs = [usd for call in every_call if (usd := call.known_cost_usd) is not None]
    estimated = sum(
        call.known_cost_usd is not None for call in every_call if call.fact("usage_estimated")
    )
    priced: list[Call | Turn | None] = [*every_call, *map(turns.rated_by, thumbs)]
    feedback = SessionFeedback(
        up=total.up,
        down=total.down,
        by_turn_class=by_class if any(call.turn_class for call in calls) else None,
        unjoined=sum(total) - sum(map(len, joined.values())),
        untracked=len(joined["untracked"]),
        reasons=Counter(thumb.reason for thumb in downs if thumb.reason),
        retried=len(retried),
        rework_usd=spent_again.usd,
        rework_incomplete=spent_again.incomplete,
        implicit=implicit if signals else None,
        evaluations=evaluations(judgements),
        unjoined_down=total.down - sum(values.count(-1) for values in joined.values()),
        untracked_down=joined["untracked"].count(-1),
        session_cost_usd=round(sum(known_costs), 6) if known_costs else None,
        session_cost_incomplete=any(one is None or one.cost_usd is None for one in priced),
        session_cost_estimated=EstimatedCalls(calls=estimated, n=len(known_costs))
        if estimated
        else None,
    )
    return feedback, DataCoverage(feedback=bool(thumbs or counters), feedback_details=bool(thumbs))


def own_profile(
    session: Session, call_count: int, feedback: SessionFeedback, coverage: DataCoverage
) -> Profile:
    counters = None if session.counters is None else session.counters.shown()
    return Profile(
        session_id=session.session_id,
        user_id=session.user_id,
        session=SessionSummary(
            status=session.status,
            deleted=session.deleted,
            created_at=session.created_at,
            last_message_at=session.last_message_at,
            message_count=session.message_count,
            total_cost=session.total_cost,
            thumbs_up=None if counters is None else counters.up,
            thumbs_down=None if counters is None else counters.down,
        ),
        call_count=call_count,
        feedback=feedback,
        data_coverage=coverage,
    )


def overlay_profile(
    hosts: dict[str, Any], feedback: SessionFeedback, coverage: DataCoverage
) -> dict[str, Any]:
    """The host's profile with our part added. Every key that we do not compute stays."""
    theirs, their_coverage = hosts.get("feedback") or {}, hosts.get("dataCoverage") or {}
    ours, our_coverage = feedback.model_dump(), coverage.model_dump()
    if coverage.feedback_details:
        figures = theirs | ours
        figures["evaluations"] = ours["evaluations"] or theirs.get("evaluations")
    else:
        # We saw no thumb rows, and the host may have.
        figures = ours | theirs
        if not (theirs.get("up") or theirs.get("down")):
            figures |= {name: ours[name] for name in ("up", "down", "unjoined", "unjoinedDown")}
        else:
            del figures["unjoinedDown"]  # Of our total, which is not the one shown.
            our_coverage["feedback"] = True
    merged = hosts | {
        "feedback": _never_negative(figures, "up", "down"),
        "dataCoverage": their_coverage | our_coverage,
    }
    if hosts.get("session"):
        merged["session"] = _never_negative(hosts["session"], "thumbsUp", "thumbsDown")
    return merged


def _never_negative(figures: dict[str, Any], *counters: str) -> dict[str, Any]:
    return figures | {name: 0 for name in counters if (figures.get(name) or 0) < 0}


def _sum(counters: Sequence[Counts]) -> Counts:
    return Counts(sum(c.up for c in counters), sum(c.down for c in counters))
