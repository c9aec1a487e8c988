"""What a keep by a score needs. docs/statistics.md has the reasons."""

from collections.abc import Sequence

from response_feedback.analysis.decision.models import Need, NeedCode
from response_feedback.analysis.guardrails import Guardrail, breaches
from response_feedback.analysis.score_wording import (
    TRUSTED,
    doubt_sentence,
    score_figures,
    scored_shares,
)
from response_feedback.analysis.scores import Agreement, ComparedScore, Doubt
from response_feedback.analysis.statistics.intervals import is_within
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.wording import margin_phrase, percent

# A handful of thumbs looks worse than the margin about as often as not. So while a side has too few
# for a rate, they must also be worse at this error rate.
ALPHA_OF_A_HANDFUL = 0.2
_LABELS: dict[NeedCode, str] = {
    "range": "The score is within the margin",
    "guardrails": "The guardrails hold",
    "agreement": "The judge agrees with users",
    "thumbs": "Thumbs do not look worse than the margin",
    "coverage": "Both sides are scored equally often",
    "variation": "The score varies",
}


def need(code: NeedCode, sentence: str, *, met: bool, is_stuck: bool = False) -> Need:
    return Need(
        code=code,
        label=_LABELS[code],
        met=met,
        needs_a_person=is_stuck and not met,
        sentence=sentence,
    )


def of_guardrails(guardrails: Sequence[Guardrail], doubts: Sequence[str]) -> Need:
    if breaches(guardrails):
        return need("guardrails", "A guardrail is breached.", met=False)
    if any(one.status == "notRead" for one in guardrails):
        return need("guardrails", "Not every answer could be read.", met=False)
    return need("guardrails", " ".join(doubts) or "Each that is tracked holds.", met=not doubts)


def of_thumbs(
    rates: TwoRates | None, day_before: TwoRates | None, margin: float, minimum_n: int
) -> Need:
    """A judge can be blind to what users mind, so their estimate counts before it is sure.

    A step looks 96 times a day, so one lucky dip must not be enough: the day before counts too.
    """

    def is_telling(one: TwoRates) -> bool:
        return one.has_enough(minimum_n) or one.interval(ALPHA_OF_A_HANDFUL).low > 0

    def figures(one: TwoRates) -> str:
        candidate, control = (f"{percent(side.rate)} down (n={side.n:,})" for side in one)
        return f"{candidate} against {control}"

    for one, when in ((rates, "look"), (day_before, "up to the day before look")):
        if one and is_telling(one) and round(one.value, 9) > margin:
            return need(
                "thumbs", f"Thumbs {when} worse than the margin: {figures(one)}.", met=False
            )
    if rates and is_telling(rates):
        return need(
            "thumbs", f"Thumbs do not look worse than the margin: {figures(rates)}.", met=True
        )
    return need("thumbs", "Too few thumbs can be compared to look worse.", met=True)


def needs_of(
    score: ComparedScore, margin: float, guardrails: Need, thumbs: Need, *, is_trusted: bool
) -> list[Need]:
    return [
        _of_range(score, margin),
        guardrails,
        _of_trust() if is_trusted else _of_agreement(score.agreement),
        thumbs,
        _unless(score, "coverage", ("onlyRated", "uneven"), f"Scored: {scored_shares(score)}."),
        _unless(score, "variation", ("constant",), "It is not the same on every answer."),
    ]


def with_no_score(sentence: str, guardrails: Need, thumbs: Need, *, is_stuck: bool) -> list[Need]:
    return [need("range", sentence, met=False, is_stuck=is_stuck), guardrails, thumbs]


def _of_trust() -> Need:
    trusted = need("agreement", TRUSTED, met=True)
    return trusted.model_copy(update={"label": "The judge is trusted"})


def _of_agreement(agreement: Agreement) -> Need:
    is_shown, is_stuck = agreement.status == "shown", agreement.more_needed is None
    return need("agreement", agreement.sentence, met=is_shown, is_stuck=is_stuck)


def _of_range(score: ComparedScore, margin: float) -> Need:
    name, harm = f"The score {score.id.text}", score.harm
    if "leftOut" in score.doubts:
        return need("range", doubt_sentence(score, "leftOut"), met=False)
    met = bool(harm and is_within(harm, margin))
    stands = f"{'is within' if met else 'may still be beyond'} {margin_phrase(100 * margin)}"
    stands = stands if harm else "has too few answers"
    return need("range", f"{name} {stands}: {score_figures(score)}.", met=met)


def _unless(score: ComparedScore, code: NeedCode, doubts: Sequence[Doubt], if_met: str) -> Need:
    found = [doubt_sentence(score, one) for one in doubts if one in score.doubts]
    may_be_chance = set(doubts) & set(score.doubts) == {"uneven"} and not score.surely_uneven
    return need(code, " ".join(found) or if_met, met=not found, is_stuck=not may_be_chance)
