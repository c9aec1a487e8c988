"""From what the thumbs, the guardrails and a score each say, to the one decision."""

from collections.abc import Sequence
from typing import NamedTuple

from response_feedback.analysis.decision.models import Choice, DecidedBy, Need, Obstacle
from response_feedback.analysis.guardrail_wording import doubt_sentences
from response_feedback.analysis.guardrails import Guardrail, breaches
from response_feedback.analysis.models import Caution, Difference
from response_feedback.analysis.scores import ComparedScore


class Ruling(NamedTuple):
    choice: Choice
    by: DecidedBy | None = None
    obstacle: Obstacle | None = None  # It is set if that turned a keep into a wait.


def doubts_of_guardrails(
    guardrails: Sequence[Guardrail], harm_left_out: Sequence[Caution], control: str
) -> list[str]:
    return [*doubt_sentences(guardrails, control), *(one.sentence for one in harm_left_out)]


def unproven(doubts: Sequence[str]) -> Obstacle | None:
    sentence = " ".join(["The thumbs say keep, but the guardrails do not yet prove it.", *doubts])
    return Obstacle(code="unproven", sentence=sentence) if doubts else None


def ruled_by_thumbs(
    by_thumbs: Choice, guardrails: Sequence[Guardrail], against_keeping: Obstacle | None
) -> Ruling:
    if breaches(guardrails):
        return Ruling("rollBack", "guardrail")
    if by_thumbs == "keep" and against_keeping:
        return Ruling("wait", obstacle=against_keeping)
    return Ruling(by_thumbs, None if by_thumbs == "wait" else "thumbs")


def ruled_by_score(
    score: ComparedScore | None,
    needs: Sequence[Need],
    thumbs_worse_by: Difference | None,
    guardrails: Sequence[Guardrail],
    unread: Obstacle | None,
) -> Ruling:
    """`thumbs_worse_by` is set if the thumbs would roll it back."""
    if breaches(guardrails):
        return Ruling("rollBack", "guardrail")
    harms: dict[DecidedBy, float] = {"thumbs": thumbs_worse_by.low} if thumbs_worse_by else {}
    if score and score.verdict == "worse":
        harms["score"] = score.least_harm
    if harms:
        return Ruling("rollBack", max(harms, key=harms.__getitem__))
    if unread or not all(one.met for one in needs):
        return Ruling("wait", obstacle=unread)
    return Ruling("keep", "score")
