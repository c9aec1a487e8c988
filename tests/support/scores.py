"""Synthetic scores, for the analysis's relation and for the table."""

from itertools import count

from response_feedback.answers.scores import Score, score_id_in
from response_feedback.table.scores import Scores
from response_feedback.thumbs.thumb import MessageRef
from tests.support.answers import given, share


def judged(variant, n, *, fails=0.15, rated=0.1, agrees=True, name="helpful", down=0.2, **more):
    """n answers on each day, all with a score of 0 or 1. Some have a thumb.

    If the judge agrees, the downs go to the answers that it failed first. If not, they go to
    those that it failed and those that it passed alike.
    """
    answers, seen = [], {True: count(), False: count()}
    thumbs = {True: count(), False: count()}
    of_failed = min(down / fails, 0.6) if agrees and fails else down
    downs = {True: of_failed, False: (down - fails * of_failed) / (1 - fails)}
    for place, answer in enumerate(given(variant, n, **more)):
        has_failed = share(fails)(place)
        is_rated = share(rated)(next(seen[has_failed]))
        is_down = share(downs[has_failed])(next(thumbs[has_failed])) if is_rated else None
        columns = {"answer_scores": f"{name}={int(not has_failed)}"}
        answers.append(answer._replace(is_down=is_down, columns=columns))
    return answers


def unscored(answers, is_left_out=lambda _answer: True):
    return [one._replace(columns=None) if is_left_out(one) else one for one in answers]


def has_failed(answer):
    return answer.columns["answer_scores"].endswith("=0")


def give_score(table, name, value, *, user, session, message=1, at=None, attempt_at=None):
    """`table` is the product's own, whose clock says when the row was written."""
    score = Score(score_id_in(name), float(value), at or table.now(), attempt_at)
    Scores(table).add(MessageRef(user, session, message), score)
