"""What a report says of one score: whether it agrees with users, how it moves, and what to do."""

from response_feedback.analysis.plain_lines import plain_percents
from response_feedback.analysis.score_wording import DOUBTS
from response_feedback.analysis.scores import Agreement, Movement, ScoreSummary
from response_feedback.analysis.wording import counted, percent
from response_feedback.answers.scores import ScoreId

_HEADLINES = {
    "shown": "{} agrees with your users' thumbs",
    "tooFew": "Too few thumbs can check {}",
    "none": "{} has not been shown to agree with thumbs",
}


def with_lines(score: ScoreSummary) -> ScoreSummary:
    movement, name = _movement(score), ScoreId(score.name, score.version).text
    has_fallen = movement is not None and movement.verdict == "worse"
    lines = {
        "movement": movement,
        "headline": _HEADLINES[score.agreement.status].format(name),
        "summary": _agreement_line(score.agreement),
        "advice": "Find out why it fell. " * has_fallen + _whether_to_decide(score),
    }
    return score.model_copy(update=lines)


def _movement(score: ScoreSummary) -> Movement | None:
    days = [(one.date, one.mean) for one in score.daily if one.mean]
    if not (score.mean and days):
        return None
    date, last = days[-1]
    figure = f"on {date:%b} {date.day}: {percent(last.value)} (n={last.n:,})."
    if last.high < score.mean.low:
        return Movement(verdict="worse", sentence=f"Below its mean {figure}")
    if last.low > score.mean.high:
        return Movement(verdict="better", sentence=f"Above its mean {figure}")
    return Movement(verdict="unclear", sentence=f"No clear change {figure}")


def _agreement_line(agreement: Agreement) -> str:
    failed, passed, n = agreement.failed, agreement.passed, agreement.n
    if agreement.status == "tooFew":
        have = f"{counted(n, 'answer')} {'has' if n == 1 else 'have'}"
        return f"In the last year, {have} both this score and a thumb."
    if failed.down_rate is None or passed.down_rate is None:
        return f"It gave all {n:,} rated answers the same mark."
    of_low, of_high = plain_percents(failed.down_rate, passed.down_rate)
    return (
        f"{of_low} of the {counted(failed.n, 'rated answer')} that it marked low got a down "
        f"thumb, against {of_high} of the {passed.n:,} that it marked high."
    )


def _whether_to_decide(score: ScoreSummary) -> str:
    if score.only_rated:
        return DOUBTS["onlyRated"]
    if score.agreement.status == "shown":
        return "You can let it decide a rollout."
    if more := score.agreement.more_needed:
        needed = counted(more, "more rated answer")
        return f"Do not let it decide yet. About {needed} should settle it."
    return "Do not let it decide a rollout. Improve the judge, and give it a new version."
