"""The shape of a finding, and the parts of it that the decision and the watch also show."""

from typing import Literal, Self

from pydantic import Field

from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.statistics.comparison import Side
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.model import Output

FindingVerdict = Literal["worse", "better", "noWorse", "unclear"]


class Difference(Output):
    """The arm's down rate minus the reference's."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, gap: Interval) -> Self:
        value, low, high = (round(bound, 4) for bound in gap)
        return cls(value=value, low=low, high=high)


class Compared(Output):
    """The thumbs of one arm that went into a comparison."""

    n: int
    users: int
    down_rate: float | None = Field(description="As adjusted. Null if either arm has too few.")

    @classmethod
    def of(cls, side: Side, *, has_enough: bool = True) -> Self:
        return cls(
            n=side.n, users=side.users, down_rate=round(side.rate, 4) if has_enough else None
        )


class Saving(Output):
    """The reference's cost minus the arm's, like for like. Below zero, the arm is dearer."""

    per_answer_usd: float
    per_month_usd: float | None = Field(description="Over 30 days, at the arm's present volume.")
    per_month_if_all_usd: float | None = Field(
        description="The same, if the arm also gave the reference's answers."
    )
    basis: Literal["allAnswers", "ratedAnswers"]
    n: int = Field(description="The arm's answers whose cost is known.")
    reference_n: int


class Shortage(Output):
    """Why there is no verdict yet."""

    arm: str
    of: Literal["thumbs", "people", "overlap"] = Field(
        description="overlap: the arms have no stratum in common."
    )


class Finding(Output):
    dimension: Dimension
    arm: str
    reference: str
    verdict: FindingVerdict
    difference: Difference | None = Field(description="Like for like, with users' weights capped.")
    raw_difference: Difference | None = Field(description="With every thumb counted alike.")
    within: list[Dimension]
    reversed: bool = Field(description="The two differences point opposite ways.")
    reversed_by: Literal["mix", "heavyRaters"] | None
    saving: Saving | None
    of_arm: Compared
    of_reference: Compared
    short: Shortage | None
    thumbs_needed: int | None = Field(description="Roughly how many more the short arm needs.")
    sentence: str = ""
