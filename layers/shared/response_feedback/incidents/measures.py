"""The measures as the watch counts them, and which of them may raise the alarm."""

from response_feedback.analysis.measures import (
    DOWN,
    DURATION,
    FAILED,
    GUARDRAILS,
    Measure,
    measure_named,
    score_of,
)

_IS_UNCLOSED = "outcome = 'interrupted' AND calls IS NULL"
# A recorder before 0.4.0 wrote neither fact, and so gave nothing for these two measures.
BY_A_NEWER_RECORDER = "(ending IS NOT NULL OR failed_calls IS NOT NULL)"
NEED_A_NEWER_RECORDER = ("incomplete", "failedCalls")

# A lost write hits both sides of a rollout alike, but here nothing runs beside it.
UNCLOSED = Measure(
    "unclosed",
    rows=FAILED.rows,
    recorded=f"({BY_A_NEWER_RECORDER} OR {_IS_UNCLOSED})",
    value=_IS_UNCLOSED,
    label="Unclosed",
    words="were left unclosed",
    means="Either their process died, or only their last write was lost and users got them.",
)

# Of the measures that one fault shows in, the first here is the one that is told.
_GRAVEST = (FAILED.name, DOWN.name, "incomplete", "toolErrors", "failedCalls")
_ANY_SCORE = "a score"
# The alarm can roll a deployment back, and these can get worse while no answer is bad. A judge can
# change or break, however well it once agreed with thumbs, and an import can come days late.
_WITH_NO_ALARM = (_ANY_SCORE, UNCLOSED.name, DURATION.name, "stopped", "regenerated")


def watched_measures() -> list[Measure]:
    failed = FAILED._replace(value=f"{FAILED.value} AND NOT ({_IS_UNCLOSED})")
    return [*(failed if one is FAILED else one for one in GUARDRAILS), UNCLOSED, DURATION]


def counted_as(name: str) -> Measure:
    """The measure whose share of answers, or whose mean, an incident gives."""
    if name == DURATION.name:
        return DURATION._replace(words="were slow", is_mean=False)
    return UNCLOSED if name == UNCLOSED.name else measure_named(name)


def may_raise_alarm(name: str) -> bool:
    return _kind_of(name) not in _WITH_NO_ALARM


def rank_of(name: str) -> int:
    """The gravest measure has the lowest rank."""
    order, kind = (*_GRAVEST, None, *_WITH_NO_ALARM), _kind_of(name)
    return order.index(kind if kind in order else None)


def _kind_of(name: str) -> str:
    return _ANY_SCORE if score_of(name) else name
