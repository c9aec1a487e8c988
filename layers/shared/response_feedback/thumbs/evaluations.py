"""What the host's offline judge made of some thumbs: numbers and evaluator ids only."""

from collections import Counter, defaultdict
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


def packed_scores(scores: Mapping[str, float]) -> str:
    """As one text, such as "Correctness=0.5 Faithfulness=1.0", which any engine can group by."""
    return " ".join(f"{evaluator}={scores[evaluator]}" for evaluator in sorted(scores))


def unpacked_scores(packed: str) -> dict[str, float]:
    entries = (entry.partition("=") for entry in packed.split())
    return {evaluator: float(score) for evaluator, _, score in entries}


def judged_scores(thumbs_with: Counter[str]) -> JudgedScores | None:
    """`thumbs_with` says how many thumbs have each packed set of scores."""
    judged = [unpacked_scores(packed) for packed in thumbs_with.elements()]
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
