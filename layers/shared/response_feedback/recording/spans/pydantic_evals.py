"""Run pydantic-evals' evaluators as judges. Without Logfire, no span tells their calls apart."""

from collections.abc import Awaitable, Callable
from functools import cache, partial
from importlib import import_module

from response_feedback.recording.judging import Judging

MODULE = "pydantic_evals.evaluators.evaluator"


@cache
def run_evaluators_as_judges() -> None:
    # It is imported by name because it is the app's, and no dependency of ours.
    evaluator = import_module(MODULE).Evaluator
    look_up = evaluator.__getattribute__

    # Wrapping the method itself would miss the evaluators that override it, as its docs advise.
    def look_up_for_a_judge(instance: object, name: str) -> object:
        found = look_up(instance, name)
        return partial(_as_a_judge, found) if name == "evaluate_async" else found

    evaluator.__getattribute__ = look_up_for_a_judge


async def _as_a_judge(
    evaluate: Callable[..., Awaitable[object]], /, *arguments: object, **options: object
) -> object:
    with Judging():
        return await evaluate(*arguments, **options)
