"""Hand the oracle's sums to the product's own functions, which make every judgement.

The tests in tests/benchmarks/ hold each result to the one that the product gives from its SQL.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks.raters import Flags
from benchmarks.verdicts.answers import HELPFUL, HOUR, MONDAY, TICKS_A_DAY, Answers
from benchmarks.verdicts.oracle import scores
from benchmarks.verdicts.oracle.evidence import OracleEvidence
from benchmarks.verdicts.oracle.guardrails import column_of
from benchmarks.verdicts.oracle.two_arms import TwoArms, spending
from response_feedback.analysis.calendar import DAY, INSTANT, Calendar
from response_feedback.analysis.cautions import is_mostly_left_out, of_guardrail
from response_feedback.analysis.completeness import Completeness, Extent
from response_feedback.analysis.decision.cautions import sample_ratio_mismatch
from response_feedback.analysis.decision.daily import daily_result
from response_feedback.analysis.decision.models import Choice, DailyResult, Decision
from response_feedback.analysis.decision.needs import needs_of, of_guardrails, of_thumbs
from response_feedback.analysis.decision.rules import (
    doubts_of_guardrails,
    ruled_by_score,
    ruled_by_thumbs,
    unproven,
)
from response_feedback.analysis.dimensions import MARKED_ARM, STAGE, Dimension
from response_feedback.analysis.guardrails import Guardrail, Margins, breaches
from response_feedback.analysis.load.scores import NEARLY_ALL
from response_feedback.analysis.measures import DOWN, Measure, measure_named, score_measure
from response_feedback.analysis.models import Caution, Saving
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.references import pairs_to_compare
from response_feedback.analysis.savings import ArmCosts
from response_feedback.analysis.scores import ComparedScore, Summed, judged_score
from response_feedback.analysis.statistics.fixed_horizon import fixed_horizon_interval
from response_feedback.analysis.statistics.guardrails import Sides
from response_feedback.analysis.statistics.intervals import ALPHA, Interval, verdict
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.sums.guardrails import guardrail_of
from response_feedback.analysis.sums.scores import COVERAGE
from response_feedback.incidents.detector import span_before
from response_feedback.incidents.models import Tracked
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.tracker import Tracker
from response_feedback.rollouts.check import (
    ArmTraffic,
    Check,
    Recent,
    StageTraffic,
    recent_stretches,
)
from response_feedback.rollouts.history import History, ScoreHistory
from response_feedback.rollouts.pace import Pace
from response_feedback.rollouts.run import Run, Terms
from response_feedback.rollouts.terms import judging_start, question_on
from response_feedback.settings import USUAL_MINIMUM_N, Settings

SETTINGS = Settings()
_DEFAULTS = Question.model_validate({})
_WATCH = WatchQuestion.deployed_with(Settings.model_validate({"FEEDBACK_DIMENSIONS": "variant"}))()
_WHOLE = Extent(since=None, until=None, unread=None)
_ALL_WAS_READ = Completeness(thumbs=_WHOLE, answers=_WHOLE)


class Found(NamedTuple):
    dimension: Dimension
    arm: str
    reference: str
    difference: Interval
    verdict: str


class Judged(NamedTuple):
    guardrails: list[Guardrail]
    harm_left_out: list[Caution]


def findings(answers: Answers) -> list[Found]:
    """Every answer must be rated. A pair of arms with too few thumbs for a verdict is left out."""
    compared = []
    for name, arms in answers.arms.items():
        counts = zip(arms.names, np.bincount(arms.codes).tolist(), strict=False)
        sizes = {arm: n for arm, n in counts if n}
        costs = ArmCosts(spending(answers, name), {}, range(0), USUAL_MINIMUM_N)
        for arm, reference in pairs_to_compare(name, sizes, costs, None, Calendar()):
            rates = TwoArms(answers, name, arm, reference).by_thumbs()
            if rates and rates.has_enough(USUAL_MINIMUM_N):
                assert not is_mostly_left_out(rates.arm.n, sizes[arm]), "A report would not judge."
                compared.append(((name, arm, reference), rates))
    gaps = [(pair, fixed_horizon_interval(rates, len(compared))) for pair, rates in compared]
    return [Found(*pair, gap, verdict(gap, _DEFAULTS.margin / 100)) for pair, gap in gaps]


def daily_results(answers: Answers, margin_points: float) -> Iterator[DailyResult]:
    """The cheap model is set against the dear one, on the thumbs up to the end of each day."""
    thumbs = answers.rated()
    for now in _ends_of_days(answers):
        yield _by_thumbs(_models(thumbs.between(MONDAY, now)), now, margin_points)


def daily_choices(answers: Answers, margin_points: float = _DEFAULTS.margin) -> Iterator[Choice]:
    return (one.decision for one in daily_results(answers, margin_points))


def daily_guardrails(answers: Answers) -> Iterator[list[Guardrail]]:
    margins = Margins.in_points(_DEFAULTS.guard_margin, _DEFAULTS.margin)
    for now in _ends_of_days(answers):
        arms = _models(answers.between(MONDAY, now))
        yield judged(arms, list(map(measure_named, answers.harms)), margins).guardrails


def daily_breaches(answers: Answers) -> Iterator[list[Guardrail]]:
    return map(breaches, daily_guardrails(answers))


def saving(answers: Answers) -> Saving | None:
    costs = ArmCosts(dict, spending(answers, "model")(), range(0), USUAL_MINIMUM_N)
    return costs.saving("cheap", "dear")[0]


def check_of(run: Run, answers: Answers, now: datetime, last_year: Answers | None = None) -> Check:
    """`answers` are those that the run is judged on. `last_year` also has any earlier ones.

    The check has no dollars and no labels, because those never move a simulated run.
    """
    terms, sides, (measures, margins) = run.terms, sides_of(answers), guarding(run)
    today = _by_thumbs(sides_of(answers.rated()), now, terms.margin_points)
    is_paired = run.split_by == "conversation"
    guardrails, harm_left_out = judged(sides, measures, margins, is_paired=is_paired)
    doubts, needs = doubts_of_guardrails(guardrails, harm_left_out, "control"), []
    ruling = ruled_by_thumbs(today.decision, guardrails, unproven(doubts))
    if score := terms.decide_by and compared_score(run, answers, last_year or answers):
        rates = thumbs_now_and_the_day_before(answers, now)
        checks = (
            of_guardrails(guardrails, doubts),
            of_thumbs(*rates, margins.proof, USUAL_MINIMUM_N),
        )
        needs = needs_of(score, margins.proof, *checks, is_trusted=terms.trust_score)
        worse_by = today.difference if today.decision == "rollBack" else None
        ruling = ruled_by_score(score, needs, worse_by, guardrails, None)
    decision = Decision.model_construct(
        decision=ruling.choice,
        decided_by=ruling.by,
        difference=today.difference,
        guardrails=guardrails,
        decide_by=terms.decide_by,
        needs=needs,
        scores=[score] if score else [],
        candidate="candidate",
        control="control",
        margin_points=terms.margin_points,
        completeness=_ALL_WAS_READ,
        obstacle=ruling.obstacle,
        saving=None,
        warnings=harm_left_out,
        # A message needs these.
        dimension=MARKED_ARM.name,
        of_candidate=today.of_candidate,
        of_control=today.of_control,
        within=[],
        short=None,
        days_needed=None,
    )
    recent = []
    for hours, alpha in recent_stretches(run, now - judging_start(run, now)):
        lately = judged(
            sides_of(answers.between(now - hours * HOUR, now)),
            measures,
            margins,
            alpha,
            is_paired=is_paired,
        )
        recent.append(Recent(hours=hours, guardrails=lately.guardrails))
    is_in_trial = run.state == "running"
    in_stage = _in_stage(run, answers) if is_in_trial else np.ones(len(answers), bool)
    return Check(
        at=now,
        run=run.run,
        version=run.version,
        decision=decision,
        recent=recent,
        stage=stage_traffic(run, answers) if is_in_trial else None,
        unread=None,
        activity=sides.activity(in_stage, (run.judged_from, run.stage_began_at)),
    )


def guarding(run: Run) -> tuple[list[Measure], Margins]:
    return _guarding(run.terms.model_dump_json(by_alias=False))


@cache  # It takes longer to make the question than to make a check.
def _guarding(terms: str) -> tuple[list[Measure], Margins]:
    question = question_on(Terms.model_validate_json(terms), MONDAY, SETTINGS)
    return question.guardrails, Margins.in_points(question.guard_margin, question.margin)


def judged(
    arms: TwoArms,
    measures: Sequence[Measure],
    margins: Margins,
    alpha: float = ALPHA,
    *,
    is_paired: bool = False,
) -> Judged:
    """A guardrail that the answers do not track is left out, and so are all if an arm has none."""
    found = Judged([], [])
    if not (summed := arms.by_guardrails(is_paired=is_paired)):
        return found
    for measured in filter(None, map(summed.of, measures)):
        guardrail = guardrail_of(measured, margins, alpha)
        found.guardrails.append(guardrail)
        if overall := measured.arms[0].mean:
            found.harm_left_out.extend(of_guardrail(guardrail, overall, margins.breach))
    return found


def sides_of(answers: Answers) -> TwoArms:
    return TwoArms(answers, MARKED_ARM.name, "candidate", "control")


def stage_traffic(run: Run, answers: Answers) -> StageTraffic:
    sides = sides_of(answers.where(_in_stage(run, answers)))
    candidate, control = (ArmTraffic(answers=n, users=users) for n, users in sides.sizes())
    planned = run.terms.stages[run.stage - 1]
    wrong = next(sample_ratio_mismatch(sides.split(), planned, "answers"), None)
    return StageTraffic(
        candidate=candidate, control=control, wrong_split=wrong.sentence if wrong else None
    )


def history_of(run: Run, answers: Answers, now: datetime) -> History:
    def of_answers(measure: Measure) -> Pace | None:
        column = column_of(answers, measure)
        if measure.unit or not (column and column.is_recorded.any()):
            return None
        return scores.pace_of(answers.where(column.counts), column.harm[column.counts], now)

    thumbs, paces = answers.rated(), {one: of_answers(one) for one in guarding(run)[0]}
    by_score = {}
    if pace := of_answers(score_measure(HELPFUL)):
        rated_a_day = pace.a_day * float((answers.thumb[answers.is_scored] != 0).mean())
        by_score[HELPFUL] = ScoreHistory(pace, scores.agreement_in(answers), rated_a_day)
    return History(
        thumbs=scores.pace_of(thumbs, thumbs.thumb < 0, now, is_of_thumbs=True),
        answers=scores.pace_of(answers, np.zeros(len(answers)), now),
        guardrails={measure: pace for measure, pace in paces.items() if pace},
        scores=by_score,
        deciding=HELPFUL if run.terms.decide_by else None,
    )


def thumbs_now_and_the_day_before(
    answers: Answers, now: datetime
) -> tuple[TwoRates | None, TwoRates | None]:
    thumbs = answers.rated()
    earlier = thumbs.between(MONDAY, MONDAY + (now - MONDAY) // DAY * DAY - INSTANT)
    return sides_of(thumbs).by_thumbs(), sides_of(earlier).by_thumbs()


def compared_score(run: Run, answers: Answers, last_year: Answers) -> ComparedScore:
    is_candidate = answers.arms[MARKED_ARM.name].holds("candidate")
    counts = (
        scores.counts_of(answers.where(is_candidate)),
        scores.counts_of(answers.where(~is_candidate)),
    )

    def sides(is_counted: Flags, measure: Measure) -> Sides | None:
        summed = sides_of(answers.where(is_counted)).by_guardrails(
            is_paired=run.split_by == "conversation"
        )
        measured = summed.of(measure) if summed else None
        return measured.sides if measured else None

    is_on_nearly_all = answers.is_scored.sum() >= NEARLY_ALL * len(answers)
    are_all_scored = all(one.reached == one.reached_and_scored for one in counts)
    summed = Summed(
        counts,
        scores.differing_in(answers),
        sides(answers.is_scored | is_on_nearly_all, score_measure(HELPFUL)),
        None if are_all_scored else sides(answers.was_given, COVERAGE),
    )
    agreement, margin = scores.agreement_in(last_year), run.terms.margin_points / 100
    return judged_score(HELPFUL, summed, agreement, margin, USUAL_MINIMUM_N).shown


def incidents_after(known: Sequence[Tracked], answers: Answers, now: datetime) -> list[Tracked]:
    return Tracker(_WATCH, evidence_at(answers, now), _ALL_WAS_READ, USUAL_MINIMUM_N).after(known)


def evidence_at(answers: Answers, now: datetime) -> dict[str, OracleEvidence]:
    span, dimensions = span_before(now), list(_WATCH.dimensions)
    thumbs = answers.between(span.start, now).rated()
    recent = answers.between(_WATCH.answers_from(span), now)
    counted = {DOWN.name: (thumbs, thumbs.thumb < 0)}
    counted |= {name: (recent, hit) for name, hit in recent.harms.items()}
    return {
        name: OracleEvidence.on(rows, hit, dimensions, now, name)
        for name, (rows, hit) in counted.items()
    }


def _models(answers: Answers) -> TwoArms:
    return TwoArms(answers, "model", "cheap", "dear")


def _ends_of_days(answers: Answers) -> list[datetime]:
    return [MONDAY + (day + 1) * DAY - INSTANT for day in range(answers.at[-1] // TICKS_A_DAY + 1)]


def _by_thumbs(arms: TwoArms, now: datetime, margin_points: float) -> DailyResult:
    return daily_result(now.date(), arms.by_thumbs(), arms.sizes(), margin_points, USUAL_MINIMUM_N)


def _in_stage(run: Run, answers: Answers) -> Flags:
    versions = answers.arms[STAGE.name]
    found: Flags = np.any([versions.holds(str(one)) for one in run.versions_of_stage], axis=0)
    return found
