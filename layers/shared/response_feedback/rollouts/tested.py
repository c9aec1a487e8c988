"""Which values a run tried, and whether the app has since put another in the candidate's place."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple, Self

from pydantic import Field

from response_feedback.answers.marks import NO_LABEL, Arm
from response_feedback.answers.model_ids import are_several
from response_feedback.model import Output

MOST_LABELS = 5  # Regions can differ, so one candidate can have a few.
# What the app does now is judged by so many of the newest answers.
NEWEST = 50
LEAST_USERS_FOR_A_SWAP, LEAST_ANSWERS_BESIDE_A_SWAP = 10, 5


class Marked(NamedTuple):
    """One answer that carries a run's mark."""

    arm: Arm
    label: str | None  # An app on 0.3.0 gives none.
    model: str | None  # None unless it succeeded.
    user: object


class Given(Output):
    """What one side was given. The commonest comes first."""

    labels: list[str] = Field(description=f'"{NO_LABEL}" stands for values that have none.')
    models: list[str] = Field(description="Those that wrote its answers.")

    @property
    def codes(self) -> list[str]:
        return [label for label in self.labels if label != NO_LABEL]

    @property
    def has_several(self) -> bool:
        return len(self.labels) > 1 or len(self.models) > 1

    def among(self, later: "Given") -> "Given":
        """Those that were also given later, in that order. If none were, they all stay."""
        labels = [label for label in later.labels if label in self.labels]
        models = sorted(
            (model for model in self.models if _is_among(model, later.models)),
            key=lambda model: [_is_among(model, [one]) for one in later.models].index(True),
        )
        return Given(labels=labels or self.labels, models=models or self.models)

    def led_by(self, later: "Given") -> "Given":
        first = self.among(later)
        return Given(
            labels=list(dict.fromkeys([*first.labels, *self.labels])),
            models=list(dict.fromkeys([*first.models, *self.models])),
        )


class Tested(Output):
    """The two sides in the first day of the candidate's answers.

    One day cannot tell a value that was replaced from one that serves a quiet region. So those
    that are still given come first and name the candidate, and a step keeps no others.
    """

    since: datetime
    candidate: Given
    control: Given

    @property
    def names(self) -> dict[str, str]:
        """What to call each side. Two prompts for one model get no names."""
        sides = {"candidate": self.candidate, "control": self.control}
        names = {arm: side.codes[0] for arm, side in sides.items() if side.codes}
        if self._models_differ:
            names = {arm: side.models[0] for arm, side in sides.items()} | names
        return names if len(set(names.values())) == len(names) else {}

    @property
    def allowed_labels(self) -> list[str]:
        """A run with no labels checks none."""
        return self.candidate.labels if self.candidate.codes else []

    def swapped_to(self, latest: "Latest") -> str | None:
        """The model that now answers in the candidate's place, if its label does not tell."""
        model, tried = latest.model, self.candidate.models
        is_named = any(_is_among(label, tried) for label in self.candidate.codes)
        # An answer by control's model is a fallback, and no harm.
        if not (model and tried) or is_named or _is_among(model, [*tried, *self.control.models]):
            return None
        # In a trial of prompts, the app can change the model of both sides together.
        return model if self._models_differ or latest.is_only_the_candidates else None

    def also_trusting(self, model: str) -> Self:
        models = [*self.candidate.models, model]
        return self.with_candidate(Given(labels=self.candidate.labels, models=models))

    def with_candidate(self, candidate: Given) -> Self:
        return self.model_copy(update={"candidate": candidate})

    @property
    def _models_differ(self) -> bool:
        return are_several([*self.candidate.models[:1], *self.control.models[:1]])


class Latest(Output):
    """What a run's newest answers show of the app."""

    untested: list[str]
    is_mostly_untested: bool
    has_old_app: bool
    model: str | None  # It wrote the candidate's last answer to most of its users.
    is_only_the_candidates: bool  # Control has meanwhile answered with other models alone.

    @classmethod
    def of(cls, newest_first: Sequence[Marked]) -> Self | None:
        if not newest_first:
            return None
        untested = [one.label or NO_LABEL for one in newest_first if one.arm == "untested"]
        newest = newest_first[:NEWEST]
        model, since = _candidates_model(newest_first)
        beside = [one.model for one in newest_first[:since] if one.arm == "control" and one.model]
        return cls(
            untested=commonest(Counter(untested)),
            is_mostly_untested=2 * sum(one.arm == "untested" for one in newest) > len(newest),
            has_old_app=any(one.label is None for one in newest),
            model=model,
            is_only_the_candidates=len(beside) >= LEAST_ANSWERS_BESIDE_A_SWAP
            and not (model and _is_among(model, beside)),
        )


def commonest(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:MOST_LABELS]


def _candidates_model(newest_first: Sequence[Marked]) -> tuple[str | None, int]:
    """The result also has the place of the oldest answer that counted for that model."""
    by_user: dict[object, tuple[str, int]] = {}
    for place, one in enumerate(newest_first):
        if one.model and one.arm in ("candidate", "kept") and len(by_user) < NEWEST:
            by_user.setdefault(one.user, (one.model, place))
    if len(by_user) < LEAST_USERS_FOR_A_SWAP:
        return None, 0
    ((model, users),) = Counter(model for model, _ in by_user.values()).most_common(1)
    since = max(place for its, place in by_user.values() if its == model)
    return (model, since) if 2 * users > len(by_user) else (None, 0)


def _is_among(model: str, models: Iterable[str]) -> bool:
    return any(not are_several((model.casefold(), one.casefold())) for one in models)
