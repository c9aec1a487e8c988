"""The shape of what an agent's author is told."""

from datetime import date
from typing import Literal

from pydantic import Field

from response_feedback.analysis.models import Difference
from response_feedback.model import Output
from response_feedback.thumbs.thumb import Reason

FEWEST_PEOPLE = 5
MOST_THUMBS_A_MONTH = 5  # From one person.


class Month(Output):
    """The completed weeks whose Sunday is in one month. All is null until it may be shown."""

    first_day: date
    last_day: date
    n: int | None = None
    down: int | None = None
    down_rate: float | None = Field(default=None, description="Also null below the minimum n.")
    low: float | None = None
    high: float | None = None
    reasons: dict[Reason, int] | None = Field(
        default=None, description="Downs, for the reasons that enough people gave."
    )


class AgentFeedback(Output):
    agent_id: str
    this_month: Month
    last_month: Month
    change: Literal["worse", "better", "unclear"]
    difference: Difference | None = Field(
        description="This month minus last, with each user's weight capped."
    )
    fewest_people: int = FEWEST_PEOPLE
    most_thumbs_each: int = Field(
        default=MOST_THUMBS_A_MONTH,
        description="Only so many of a person's first in a month count.",
    )
    minimum_n: int
    timezone: str = Field(
        default="UTC", description="The deployment's, which weeks are counted in."
    )
