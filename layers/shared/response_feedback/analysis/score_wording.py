"""Scores in words. Each gives the arm's figure and then the reference's, and names neither."""

from response_feedback.analysis.scores import Agreement, ComparedScore, Doubt
from response_feedback.analysis.statistics.agreement import LEAST_CORRELATION, LEAST_PAIRS
from response_feedback.analysis.statistics.two_rates import MINIMUM_USERS
from response_feedback.analysis.wording import (
    Quote,
    counted,
    difference_phrase,
    percent,
    points_phrase,
    rounded,
)

TRUSTED = "The score is trusted, so thumbs need not vouch for it."
DOUBTS: dict[Doubt, str] = {
    "onlyRated": "The score is on rated answers and few others, so it is shown and never decides. "
    "Score answers whether or not they are rated.",
    "uneven": "The sides are not scored equally often: {shares}. The answers that lack a score "
    "may be the bad ones.",
    "constant": "The score hardly varies, so it cannot show harm. Send it for bad answers too.",
    "leftOut": "Most of its scored answers have no counterpart on the other side.",
    "notRead": "Not every answer could be read.",
}


def worded(score: ComparedScore, margin_points: float) -> ComparedScore:
    notes = [doubt_sentence(score, doubt) for doubt in score.doubts]
    sentence = score_sentence(score, margin_points)
    return score.model_copy(update={"notes": notes, "sentence": sentence})


def score_sentence(score: ComparedScore, margin_points: float, as_code: Quote = str) -> str:
    stands = {
        "worse": "it is worse",
        "better": "it is better",
        "noWorse": f"it is no worse, within {points_phrase(margin_points)}",
        "unclear": "nothing is sure" if score.difference else "too few answers can be compared",
    }[score.verdict]
    parts = [f"By the score {as_code(score.id.text)}, {stands}: {score_figures(score)}."]
    parts += [doubt_sentence(score, doubt) for doubt in score.doubts]
    if score.verdict != "unclear" and score.agreement.status != "shown":
        parts.append("Thumbs have not vouched for that score.")
    return " ".join(parts)


def score_figures(score: ComparedScore) -> str:
    candidate, control = score.of_candidate, score.of_control
    if not score.difference or candidate.mean is None or control.mean is None:
        return f"{counted(candidate.n, 'scored answer')} against {control.n:,}"
    return (
        f"a mean of {percent(candidate.mean)} (n={candidate.n:,}) against "
        f"{percent(control.mean)} (n={control.n:,}), {difference_phrase(score.difference)}"
    )


def doubt_sentence(score: ComparedScore, doubt: Doubt) -> str:
    return DOUBTS[doubt].format(shares=scored_shares(score))


def scored_shares(score: ComparedScore) -> str:
    return " against ".join(
        "no answers"
        if side.scored_share is None
        else f"{percent(side.scored_share)} (n={side.out_of:,})"
        for side in (score.of_candidate, score.of_control)
    )


def agreement_sentence(agreement: Agreement) -> str:
    if agreement.status == "tooFew":
        return (
            f"Too few thumbs can vouch for the judge: it takes {LEAST_PAIRS} answers from "
            f"{MINIMUM_USERS} people that have both a thumb and this score, and the last year has "
            f"{agreement.n:,} from {agreement.users:,}."
        )
    lead = "The judge agrees with users."
    if agreement.status == "none":
        yet = "not yet been" if agreement.more_needed is not None else "not been"
        lead = f"The judge has {yet} shown to agree with users."
    if agreement.correlation is None or agreement.low is None or agreement.high is None:
        return (
            f"{lead} On the {agreement.n:,} answers that have both, the score or the thumb "
            "never varies within a model or side."
        )
    failed, passed = agreement.failed, agreement.passed
    fails, passes = "failed", "passed"
    if agreement.pass_mark is not None:
        fails, passes = f"scored below {agreement.pass_mark:g}", "scored higher"
    value, low, high = (
        rounded(one, 2) for one in (agreement.correlation, agreement.low, agreement.high)
    )
    needs = f", and all of that range must be above {LEAST_CORRELATION}"
    return (
        f"{lead} Answers that it {fails} got {percent(failed.down_rate or 0, 0)} down, and those "
        f"that it {passes} {percent(passed.down_rate or 0, 0)}. That is of {failed.n:,} and "
        f"{passed.n:,} rated answers. The correlation is {value} ({low} to {high})"
        f"{needs * (agreement.status == 'none')}."
    )
