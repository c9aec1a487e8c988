"""What a kept rollout has saved so far: its saving for one answer, times the answers since."""

from datetime import datetime

from pydantic import Field

from response_feedback.analysis.decision.decide import arms_of
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.totals import PRICED, UNPRICED
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Saving
from response_feedback.model import Output


class Saved(Output):
    """An estimate: control's cost is known only from the trial. Below zero, it was dearer."""

    usd: float
    low: float
    high: float
    answers: int = Field(description="Those that the candidate gave, in the trial and since.")
    as_of: datetime


def saved_by(question: DecisionQuestion, saving: Saving, loaded: Loaded) -> Saved | None:
    """Returns None if the window has none of the candidate's answers."""
    candidate, _ = arms_of(question, loaded)
    its_arms = [candidate, "kept"] if question.marked else [candidate]
    is_its = " OR ".join(map(loaded.arms.columns[question.dimension].holds, its_arms))
    ((answers,),) = loaded.engine.rows(
        f"SELECT sum(succeeded) FROM totals WHERE part IN ({PRICED}, {UNPRICED}) AND ({is_its})"
    )
    if not (answers and (as_of := loaded.completeness.answers.until)):
        return None
    usd, low, high = (
        round(each * answers, 2) for each in (saving.per_answer_usd, saving.low, saving.high)
    )
    return Saved(usd=usd, low=low, high=high, answers=answers, as_of=as_of)
