"""Scores, and what a keep by one needs, in a terminal or in Markdown."""

from collections.abc import Iterator, Sequence

from response_feedback.analysis.decision.models import Decision, Need, NeedCode
from response_feedback.analysis.scores import ComparedScore, ScoreSummary
from response_feedback.analysis.wording import Quote, listed, percent
from response_feedback.answers.scores import ScoreId
from response_feedback_cli.cells import rate_cell
from response_feedback_cli.report_phrases import VERDICTS
from response_feedback_cli.terminal import aligned, in_points, wrapped

_AGREEMENTS = {"shown": "shown", "tooFew": "too few thumbs", "none": "not shown"}
_NEEDED: dict[NeedCode, str] = {
    "range": "a score that is surely within the margin",
    "guardrails": "guardrails that hold",
    "agreement": "the judge's agreement with users",
    "thumbs": "thumbs that do not look worse than the margin",
    "coverage": "equal scoring of both sides",
    "variation": "a score that varies",
}


def summary_sentence(score: ScoreSummary, quote: Quote = str) -> str:
    mean = score.mean
    figure = f"a mean of {percent(mean.value)} (n={mean.n:,})" if mean else "its mean is not known"
    parts = [f"{quote(ScoreId(score.name, score.version).text)}: {figure}."]
    movement = [score.movement.sentence] if score.movement else []
    return " ".join([*parts, score.agreement.sentence, *movement, score.advice])


def score_lines(decision: Decision, arms: Sequence[str], said: str) -> Iterator[str]:
    """The table comes with each doubt that has not been `said`."""
    if not decision.scores:
        return
    heading = "score", "verdict", *arms, "difference, points", "agreement with users"
    yield from ("", *aligned([heading, *(_row(one, decision) for one in decision.scores)]))
    for score in decision.scores:
        for doubt, note in zip(score.doubts, score.notes, strict=True):
            if doubt != "notRead" and note not in said:
                yield wrapped(f"{score.id.text}: {note}")


def need_lines(decision: Decision) -> Iterator[str]:
    """It adds the reasons that the decision's own sentence has not given."""
    if not decision.needs:
        return
    rows = ((one.label, _status(one)) for one in decision.needs)
    yield from ("", *aligned([(f"a keep by {decision.decide_by} needs", "status"), *rows]))
    for one in decision.needs:
        if (one.code == "agreement" or not one.met) and one.sentence not in decision.sentence:
            yield wrapped(one.sentence)


def missing_sentence(decision: Decision) -> str | None:
    needed = [_NEEDED[one.code] for one in decision.missing]
    return f"Missing for a keep: {listed(needed)}." if needed else None


def score_row(score: ComparedScore) -> tuple[str, ...]:
    sides = (rate_cell(one.mean, one.n) for one in (score.of_candidate, score.of_control))
    status = VERDICTS[score.verdict].lower() if score.difference else "too few"
    return score.label, status, *sides, in_points(score.difference)


def _row(score: ComparedScore, decision: Decision) -> tuple[str, ...]:
    decides = score.id.text == decision.decide_by and "onlyRated" not in score.doubts
    is_trusted = decides and decision.trust_score
    return (
        score.id.text + ", which decides" * decides,
        VERDICTS[score.verdict].lower(),
        *(rate_cell(one.mean, one.n) for one in (score.of_candidate, score.of_control)),
        in_points(score.difference),
        _AGREEMENTS[score.agreement.status] + ", but trusted" * is_trusted,
    )


def _status(need: Need) -> str:
    if need.met:
        return "met"
    return "MISSING" + ", and more days are unlikely to help" * need.needs_a_person
