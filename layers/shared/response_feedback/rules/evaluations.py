"""What the host's offline judge made of a session's thumbs: numbers and evaluator ids only."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from response_feedback.rules.model import Output

EVALUATOR_ID_PATTERN = "[A-Za-z0-9._:-]{1,128}"


class Judgement(NamedTuple):
    scores: Mapping[str, float]
    tool_failure_reported: bool
    tool_failure_corroborated: bool


class EvaluatorScore(Output):
    n: int
    mean: float


class Evaluations(Output):
    judged: int
    by_evaluator: dict[str, EvaluatorScore]
    tool_failures_reported: int
    tool_failures_corroborated: int


def evaluations(judgements: Sequence[Judgement]) -> Evaluations | None:
    if not judgements:
        return None
    scores: dict[str, list[float]] = defaultdict(list)
    for judgement in judgements:
        for evaluator, score in judgement.scores.items():
            scores[evaluator].append(score)
    return Evaluations(
        judged=len(judgements),
        by_evaluator={
            evaluator: EvaluatorScore(n=len(given), mean=round(fmean(given), 4))
            for evaluator, given in sorted(scores.items())
        },
        tool_failures_reported=sum(one.tool_failure_reported for one in judgements),
        tool_failures_corroborated=sum(one.tool_failure_corroborated for one in judgements),
    )
