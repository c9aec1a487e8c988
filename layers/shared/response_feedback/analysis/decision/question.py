"""What an admin asks about a rollout."""

from collections.abc import Collection
from functools import cached_property
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from response_feedback.analysis.as_typed import read_share
from response_feedback.analysis.dimensions import (
    MARKED_ARM,
    STAGE,
    Dimension,
    Grouping,
    declaration,
    groupings,
    groupings_of_run,
)
from response_feedback.analysis.question import (
    CANDIDATE_HELP,
    CONTROL_HELP,
    DECIDE_BY_HELP,
    LONGEST_ARM,
    SHARE_HELP,
    THUMBS_ONLY_HELP,
    TRUST_SCORE_HELP,
    DayOrMoment,
    DecideBy,
    Scope,
    refuse_clashes_with,
)
from response_feedback.analysis.wording import side_name
from response_feedback.answers.own_dimensions import folded
from response_feedback.answers.scores import ScoreId, score_id_in


class DecisionQuestion(Scope):
    """It takes no `days`: the interval survives daily looks only if its window's start is fixed."""

    dimension: str = Field(description="What changed, such as model.")
    control: str = Field(max_length=LONGEST_ARM, description=CONTROL_HELP)
    candidate: str = Field(max_length=LONGEST_ARM, description=CANDIDATE_HELP)
    from_: DayOrMoment = Field(
        validation_alias="from", description="When the trial began. Never change it."
    )
    share: Annotated[float, BeforeValidator(read_share)] | None = Field(
        default=None, description=SHARE_HELP
    )
    thumbs_only: bool = Field(default=False, description=THUMBS_ONLY_HELP)
    decide_by: DecideBy = Field(default=None, description=DECIDE_BY_HELP)
    trust_score: bool = Field(default=False, description=TRUST_SCORE_HELP)
    arm_names: SkipJsonSchema[dict[str, str]] = Field(default={}, exclude=True)
    more_columns: SkipJsonSchema[dict[str, str]] = Field(default={}, exclude=True)

    def named(self, arm: str) -> str:
        """An arm as a sentence has it."""
        return side_name(self.dimension, arm, self.arm_names, self.local_split)

    @model_validator(mode="after")
    def _two_arms(self) -> Self:
        if self.dimension == "period" and not self.split_at:
            raise ValueError("the dimension period needs splitAt")
        if self.dimension in self.wanted:
            raise ValueError(f"a filter on {self.dimension} would leave only one arm")
        if self._spelling(self.control) == self._spelling(self.candidate):
            raise ValueError("control and candidate must be different arms")
        refuse_clashes_with(
            self.decide_by, trust_score=self.trust_score, thumbs_only=self.thumbs_only
        )
        return self

    def arms_among(self, known: Collection[str]) -> tuple[str, str]:
        """The candidate and control, as the table spells them."""

        def meant(typed: str) -> str:
            merged = declaration(self.dimension).merged(typed)
            alike = (key for key in sorted(known) if self._spelling(key) == self._spelling(typed))
            return merged if merged in known else next(alike, merged)

        return meant(self.candidate), meant(self.control)

    def _spelling(self, arm: str) -> str:
        """The same for every way to type one arm."""
        declared = declaration(self.dimension)
        has_fixed_arms = isinstance(declared.reference, str)
        return folded(arm) if has_fixed_arms else declared.merged(arm).casefold()

    @cached_property
    def dimensions(self) -> dict[Dimension, Grouping]:
        needed = {self.dimension, *declaration(self.dimension).within, *self.wanted}
        known = groupings(self.split_at, self.own)
        known |= groupings_of_run(*self.marked) if self.marked else {}
        return {name: one for name, one in known.items() if name in needed}

    @property
    def measured(self) -> list[Dimension]:
        return [self.dimension]

    @property
    def also_reads(self) -> dict[str, str]:
        return self.more_columns

    @property
    def deciding_score(self) -> ScoreId | None:
        return score_id_in(self.decide_by) if self.decide_by else None

    @property
    def sides(self) -> Grouping:
        return self.dimensions[self.dimension]


class MarkedQuestion(DecisionQuestion):
    """About a run whose arms we assign."""

    dimension: str = MARKED_ARM.name
    control: str = "control"
    candidate: str = "candidate"
    name_and_run: tuple[str, int] | None = Field(default=None, exclude=True)
    by_conversation: bool = Field(default=False, exclude=True)

    @property
    def is_paired(self) -> bool:
        return self.by_conversation

    @property
    def also_reads(self) -> dict[str, str]:
        return {"labels": "rollout_labels", "model_id": "model"} | self.more_columns

    @property
    def marked(self) -> tuple[str, int] | None:
        return self.name_and_run

    @property
    def measured(self) -> list[Dimension]:
        return [self.dimension, STAGE.name]
