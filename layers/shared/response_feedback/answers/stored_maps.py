"""Stamps and snapshot files store a map as one text, such as "build=7 variant=b".

Only the code that writes or reads those formats sees the text. No key or value can hold a space.
"""

from collections.abc import Mapping

from response_feedback.answers.own_dimensions import OwnValues, code


def as_text(values: Mapping[str, str | float | None] | None) -> str | None:
    if values is None:
        return None
    return " ".join(f"{key}={'' if one is None else one}" for key, one in sorted(values.items()))


def own_values_in(text: str | None) -> OwnValues:
    return {path: code(value) for path, value in entries_in(text).items()}


def scores_in(text: str) -> dict[str, float]:
    return {evaluator: float(score) for evaluator, score in entries_in(text).items()}


def entries_in(text: str | None) -> dict[str, str]:
    entries = (entry.partition("=") for entry in (text or "").split())
    return {key: value for key, _, value in entries}
