"""A check is one row of the state table, and the list of rollouts has a check of each."""

import json
from datetime import timedelta

from response_feedback.analysis.decision.models import DailyResult
from response_feedback.analysis.decision.series import MOST_DAYS, MOST_SCORES
from response_feedback.analysis.load.scores import MOST_VERSIONS
from response_feedback.analysis.models import Compared, Difference
from response_feedback.analysis.question import MOST_DAYS as DAYS_IN_A_WINDOW
from response_feedback.answers.scores import MOST_SCORES as SCORES_ON_AN_ANSWER
from response_feedback.rollouts.run import HOLDOUT_LASTS
from response_feedback.rollouts.store import Checked
from response_feedback.table.keys import CHECKS
from tests.support.rollouts import NAME, as_planned, check_on, started

KB = 1024
MANY = 10_000_000
LONGEST_SCORE = f"{'n' * 64}@{'v' * 64}"


def at_its_largest(check, days):
    """With every score, and every figure of every day as long as it can be written."""
    decision, drawn = check.decision, min(days, MOST_DAYS)
    side = Compared(n=MANY, users=MANY, down_rate=0.1234, out_of=MANY)
    look = DailyResult(
        date=check.at.date(),
        decision="rollBack",
        difference=Difference(value=-0.1234, low=-0.1234, high=-0.1234),
        of_candidate=side,
        of_control=side,
    )
    values, counts = [0.123456] * drawn, [MANY // 10] * drawn
    full = {"candidate": values, "candidate_n": counts, "control": values, "control_n": counts}
    measures = [decision.daily.measures[-1].model_copy(update=full)]
    measures *= 1 + len(decision.guardrails) + MOST_SCORES
    daily = decision.daily.model_copy(update={"dates": [look.date] * drawn, "measures": measures})
    scores = decision.scores * SCORES_ON_AN_ANSWER * MOST_VERSIONS
    largest = {"history": [look] * days, "daily": daily, "scores": scores}
    return check.model_copy(update={"decision": decision.model_copy(update=largest)})


def size(model):
    return len(model.model_dump_json(by_alias=False).encode())


def test_the_largest_run_fits_in_a_row_with_both_of_its_checks():
    run = started(slowAfterMs="9000")
    answers = [
        one._replace(columns={"answer_scores": f"{LONGEST_SCORE}={int(place % 3 > 0)}"})
        for place, one in enumerate(as_planned(run, 600, on=1, down=0.2))
    ]
    check = check_on(run, answers, on=1.1)
    trial = at_its_largest(check, DAYS_IN_A_WINDOW)
    holdout = at_its_largest(check, (HOLDOUT_LASTS + timedelta(days=1)).days)
    assert trial.decision.scores[0].difference
    assert size(trial.decision.daily) < 35 * KB
    assert size(Checked(run=run, check=trial, holdout_check=holdout)) < 380 * KB


def test_a_rollout_has_its_daily_figures_but_the_list_does_not(begin, rollout, traffic, table):
    def daily_figures():
        one, (listed,) = rollout("status", "--json"), rollout("list", "--json").json()["rollouts"]
        return one.json()["decision"]["daily"] is not None, listed["decision"]["daily"] is not None

    begin(stages="50%")
    traffic(4)
    rollout("check")
    assert daily_figures() == (True, False)

    key = {"PK": CHECKS, "SK": f"NAME#{NAME}"}
    row = table.state.get_item(Key=key)["Item"]
    body = json.loads(row["body"])
    del body["decision"]["daily"]  # An older release stored none.
    table.state.put_item(Item=row | {"body": json.dumps(body)})
    assert daily_figures() == (False, False)
