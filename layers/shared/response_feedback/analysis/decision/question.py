"""What an admin asks about a rollout."""

from collections.abc import Collection
from typing import Annotated, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from response_feedback.analysis.as_typed import read_share
from response_feedback.analysis.dimensions import ArmOf, Dimension, declaration
from response_feedback.analysis.question import (
    DAY,
    LONGEST_ARM,
    Breakdown,
    Scope,
    TypedDate,
    breakdown_for,
)
from response_feedback.answers.own_dimensions import folded


class DecisionQuestion(Scope):
    """It takes no `days`: the interval survives daily looks only if its window's start is fixed."""

    merges_arms: ClassVar[bool] = True

    dimension: str = Field(description="What the rollout changes, such as model.")
    control: str = Field(max_length=LONGEST_ARM, description="The arm that you would go back to.")
    candidate: str = Field(max_length=LONGEST_ARM, description="The arm that is on trial.")
    from_: TypedDate = Field(
        validation_alias="from", description="The rollout's first day, in UTC. Keep it the same."
    )
    share: Annotated[float, BeforeValidator(read_share)] | None = Field(
        default=None, description="The candidate's planned share of the two arms' traffic."
    )

    @model_validator(mode="after")
    def _two_arms(self) -> Self:
        if self.dimension == "period" and not self.split_at:
            raise ValueError("the dimension period needs splitAt")
        if self.dimension in self.wanted:
            raise ValueError(f"a filter on {self.dimension} would leave only one arm")
        if self._spelling(self.control) == self._spelling(self.candidate):
            raise ValueError("control and candidate must be different arms")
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
        has_fixed_arms = declared.reference is not None
        return folded(arm) if has_fixed_arms else declared.merged(arm).casefold()

    def listed_dimensions(self) -> dict[Dimension, ArmOf]:
        return {self.dimension: self.merged_dimensions[self.dimension]}

    def breakdowns(self) -> set[Breakdown]:
        return {(*breakdown_for(self.dimension), DAY)}
