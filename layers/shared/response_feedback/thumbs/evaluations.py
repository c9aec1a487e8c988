"""What the host's offline judge made of some thumbs: numbers and evaluator ids only."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from response_feedback.model import Output

EVALUATOR_ID_PATTERN = "[A-Za-z0-9._:-]{1,128}"


class Judgement(NamedTuple):
    scores: Mapping[str, float]
    tool_failure_reported: bool
    tool_failure_corroborated: bool


class EvaluatorScore(Output):
    n: int
    mean: float


class JudgedScores(Output):
    judged: int
    by_evaluator: dict[str, EvaluatorScore]


class Evaluations(JudgedScores):
    tool_failures_reported: int
    tool_failures_corroborated: int


def judged_scores(judged: Sequence[Mapping[str, float]]) -> JudgedScores | None:
    return JudgedScores(judged=len(judged), by_evaluator=_means(judged)) if judged else None


def evaluations(judgements: Sequence[Judgement]) -> Evaluations | None:
    if not judgements:
        return None
    return Evaluations(
        judged=len(judgements),
        by_evaluator=_means([one.scores for one in judgements]),
        tool_failures_reported=sum(one.tool_failure_reported for one in judgements),
        tool_failures_corroborated=sum(one.tool_failure_corroborated for one in judgements),
    )


def _means(judged: Sequence[Mapping[str, float]]) -> dict[str, EvaluatorScore]:
    given: dict[str, list[float]] = defaultdict(list)
    for scores in judged:
        for evaluator, score in scores.items():
            given[evaluator].append(score)
    return {
        evaluator: EvaluatorScore(n=len(scores), mean=round(fmean(scores), 4))
        for evaluator, scores in sorted(given.items())
    }
