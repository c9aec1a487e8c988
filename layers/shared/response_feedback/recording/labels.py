"""What a rollout's two values are called. A label is stored, so it must never be text."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from response_feedback.answers.marks import LABEL_RULE, NO_LABEL, Labels, is_label
from response_feedback.errors import InvalidInput

if TYPE_CHECKING:
    from response_feedback.recording.pricing.known_models import KnownModels

GivenLabels = Sequence[str | int] | Mapping[str, str | int]

_SIDES = ("control", "candidate")


def labels_of(control: object, candidate: object, given: object, models: "KnownModels") -> Labels:
    if given is None:
        return models.id_in(control) or NO_LABEL, models.id_in(candidate) or NO_LABEL
    if isinstance(given, Mapping) and given.keys() == set(_SIDES):
        given = [given[side] for side in _SIDES]
    if not (isinstance(given, tuple | list) and len(given) == len(_SIDES)):
        raise InvalidInput("labels: must be a pair, or a mapping with control and candidate")
    return _checked(given[0]), _checked(given[1])


def _checked(given: object) -> str:
    label = str(given) if type(given) is int else given
    if not (isinstance(label, str) and is_label(label := label.strip())):
        raise InvalidInput(f"labels: each {LABEL_RULE}")
    return label
