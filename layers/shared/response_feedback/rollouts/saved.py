"""What a kept rollout has saved so far: its saving for one answer, times the answers since."""

from datetime import datetime

from pydantic import Field

from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.names import commonest_spellings
from response_feedback.analysis.measures import SUCCEEDED
from response_feedback.analysis.models import Saving
from response_feedback.analysis.sql import between
from response_feedback.model import Output
from response_feedback.snapshot.columns import ANSWER, TABLE


class Saved(Output):
    """An estimate: control's cost is known only from the trial. Below zero, it was dearer."""

    usd: float
    low: float
    high: float
    answers: int = Field(description="Those that the candidate gave, in the trial and since.")
    as_of: datetime


def saved_by(
    question: DecisionQuestion, saving: Saving, engine: Engine, as_of: datetime
) -> Saved | None:
    """None if the snapshot has none of its answers."""
    window, name = between("answered_at", question.span(as_of).start, as_of), question.dimension
    engine.table(
        "given",
        f"SELECT {', '.join(fact_columns(question).values())}, true AS joined, count(*) AS answers "
        f"FROM {TABLE} WHERE kind = '{ANSWER}' AND {SUCCEEDED} AND {window} GROUP BY ALL",
    )
    names = commonest_spellings(engine, question.dimensions, "FROM given", size="answers")
    arms = Arms(engine, question, "FROM given", names)
    candidate = arms.shown(name, question.arms_among(arms.merged[name].codes)[0])
    its_arms = [candidate, "kept"] if question.marked else [candidate]
    ((answers,),) = engine.rows(
        f"SELECT sum(answers) FROM ({arms.added_to(f'FROM given WHERE {arms.filters()}')}) "
        f"WHERE {' OR '.join(map(arms.merged[name].holds, its_arms))}"
    )
    if not answers:
        return None
    usd, low, high = (
        round(each * answers, 2) for each in (saving.per_answer_usd, saving.low, saving.high)
    )
    return Saved(usd=usd, low=low, high=high, answers=answers, as_of=as_of)
