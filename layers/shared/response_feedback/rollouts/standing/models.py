"""The fields that say what happened to a run, why, and what to do."""

from typing import Literal, Self

from pydantic import Field

from response_feedback.model import Output
from response_feedback.rollouts.conditions import Condition
from response_feedback.rollouts.run import Terms
from response_feedback.rollouts.tested import Tested

Tone = Literal["good", "bad", "waiting", "attention", "neutral"]
_UNNAMED = {"candidate": "the candidate", "control": "control"}


class SideNames(Output):
    candidate: str
    control: str

    @classmethod
    def of(cls, terms: Terms, tested: Tested | None) -> Self:
        if follows := terms.follows:
            return cls(candidate=follows.candidate, control=follows.control)
        return cls(**_UNNAMED | (tested.names if tested else {}))

    @property
    def subject(self) -> str:
        """The candidate, to begin a sentence. A model's name keeps its own case."""
        return (
            self.candidate.capitalize() if self.candidate in _UNNAMED.values() else self.candidate
        )


class Lead(Output):
    """The measure to show first."""

    measure: str
    figures: Literal["trial", "holdout"] = Field(
        default="trial", description="trial: it is in `decision`. holdout: in `holdout.decision`."
    )
    hours: int | None = Field(default=None, description="Set if it is in that one of `recent`.")


class ChecklistItem(Output):
    code: Condition = Field(
        description="range: the deciding measure is surely within the margin. running, read, "
        "tested, coverage and variation are listed only while they are not met."
    )
    label: str
    met: bool
    needs_a_person: bool
    sentence: str
    days_to_go: int | None = Field(description="Null if it is met, or if that is not known.")


class Standing(Output):
    headline: str = Field(description="What happened, or is happening.")
    reason: str = Field(description="Why. Show this, and not the verdict in `decision`.")
    advice: str = Field(description="What to do, even if that is nothing.")
    tone: Tone = Field(description="attention: a person is needed.")
    lead: Lead | None = Field(description="Null if no measure bears on its state.")
    checklist: list[ChecklistItem] = Field(
        description="All that a keep needs. Empty once it is kept or rolled back."
    )
    days_to_go: int | None = Field(
        description="Roughly, until it could be kept. Null if unknown, or if a person is needed."
    )
