"""A decision's plain line, and the measure that it is about.

Both follow from the decision's own fields, so a check that an earlier release stored has them too.
"""

from typing import TYPE_CHECKING, NamedTuple

from response_feedback.analysis.guardrails import Guardrail, gravest_breach, gravest_doubt
from response_feedback.analysis.measures import DOWN, score_measure
from response_feedback.analysis.plain_lines import (
    SURE_BUT_SLIGHT,
    THUMBS_UNREAD,
    guardrail_line,
    left_out_line,
    score_phrase,
    thumbs_phrase,
    too_wide_line,
    unclear_thumbs_line,
    within_the_margin_line,
)
from response_feedback.answers.scores import score_id_in

if TYPE_CHECKING:
    from response_feedback.analysis.decision.models import Decision, Need

_ANSWERS_UNREAD = "Not all answers could be read, and the harm may be among them."
_HARM_LEFT_OUT = "Many bad answers could not be compared with the other side, and may be its doing."
_UNMET = {
    "agreement": "Thumbs have not shown that the judge of {score} agrees with users.",
    "thumbs": "Thumbs have looked worse than the margin allows, whatever {score} says.",
    "coverage": "The score {score} is not given evenly, so the answers without it may be the bad "
    "ones.",
    "variation": "The score {score} hardly varies, so it cannot show harm.",
}


class Summary(NamedTuple):
    line: str
    measure: str


def summarised(decision: "Decision") -> Summary:
    if breach := gravest_breach(decision.guardrails):
        return _of_guardrail(breach)
    if decision.decision != "wait":
        return _of_verdict(decision)
    asked = decision.decide_by
    deciding = score_measure(score_id_in(asked)).name if asked else DOWN.name
    if obstacle := decision.obstacle:
        if obstacle.code == "unproven":
            return _of_doubts(decision, deciding)
        if obstacle.code == "leftOut" and not asked:
            return Summary(left_out_line(decision.of_candidate, decision.left_out), deciding)
        unread = {"cutShort": THUMBS_UNREAD, "notRead": _ANSWERS_UNREAD}
        return Summary(unread.get(obstacle.code, obstacle.sentence), deciding)
    if missing := decision.missing:
        return _of_need(decision, max(missing, key=lambda one: one.needs_a_person), deciding)
    sides = decision.of_candidate, decision.of_control
    return Summary(unclear_thumbs_line(sides, decision.short, decision.left_out), deciding)


def _of_verdict(decision: "Decision") -> Summary:
    score = decision.deciding_score
    if decision.decided_by == "score" and score and score.harm:
        measure, figures, harm = score.measure, score_phrase(score), score.harm.value
    else:
        measure, figures = DOWN.name, thumbs_phrase(decision.of_candidate, decision.of_control)
        harm = decision.difference.value if decision.difference else 0
    if decision.decision == "rollBack":
        return Summary(f"{figures}. That gap is too large to be chance.", measure)
    weighed = SURE_BUT_SLIGHT if decision.slightly_worse else within_the_margin_line(harm)
    return Summary(f"{figures}. {weighed}", measure)


def _of_guardrail(guardrail: Guardrail) -> Summary:
    return Summary(guardrail_line(guardrail), guardrail.measure)


def _of_doubts(decision: "Decision", deciding: str) -> Summary:
    if doubt := gravest_doubt(decision.guardrails):
        return _of_guardrail(doubt)
    is_unread = any(one.status == "notRead" for one in decision.guardrails)
    return Summary(_ANSWERS_UNREAD if is_unread else _HARM_LEFT_OUT, deciding)


def _of_need(decision: "Decision", need: "Need", deciding: str) -> Summary:
    if need.code == "guardrails":
        return _of_doubts(decision, deciding)
    if need.code != "range":
        line = _UNMET[need.code].format(score=decision.decide_by)
        return Summary(line, DOWN.name if need.code == "thumbs" else deciding)
    if not (score := decision.deciding_score):
        return Summary(f"Neither side has a score {decision.decide_by} that can decide.", deciding)
    if "leftOut" in score.doubts:
        return Summary("Most of its scored answers have none like them to compare with.", deciding)
    weighed = f" {too_wide_line(score.harm.value)}" if score.harm else ""
    return Summary(f"{score_phrase(score)}.{weighed}", deciding)
