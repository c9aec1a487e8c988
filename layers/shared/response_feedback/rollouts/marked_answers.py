"""Read the labels and models of the answers that carry a run's mark."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import cast

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.dimensions import MARKED_ARM
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.sql import literal
from response_feedback.answers.calls import Call
from response_feedback.answers.marks import Arm, read_mark
from response_feedback.answers.model_ids import base_model
from response_feedback.answers.stored_maps import entries_in
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.tested import Given, Latest, Marked, Tested, commonest

LATEST_WITHIN, LATEST_ANSWERS = 3 * DAY, 1000
_MODEL = "CASE WHEN succeeded THEN model_id END"


class MarkedAnswers:
    """It ignores the filters, which choose what is judged, and not who gets the candidate."""

    def __init__(self, run: Run, loaded: Loaded) -> None:
        self._run, self._engine = run, loaded.engine
        self._side = loaded.arms.columns[MARKED_ARM.name]
        self._arms = {code: cast(Arm, arm) for arm, code in self._side.codes.items()}

    def tested(self) -> Tested | None:
        is_candidate = self._side.holds("candidate")
        ((since,),) = self._engine.rows(
            f"SELECT min(answered_at) FROM all_answers WHERE {is_candidate}"
        )
        if since is None:
            return None
        since = since.replace(tzinfo=UTC)
        given = self._given(f"answered_at < {literal(since + DAY)}")
        return Tested(since=since, candidate=given["candidate"], control=given["control"])

    def still_given(self, tested: Tested, in_stage: str) -> Given | None:
        """What the candidate has been since its first day, if it had several values in that day."""
        if not tested.candidate.has_several:
            return None
        is_later = f"answered_at >= {literal(tested.since + DAY)}"
        return self._given(f"{in_stage} AND {is_later}")["candidate"]

    def latest(self, now: datetime) -> Latest | None:
        rows = self._engine.rows(f"""
            SELECT {self._side.name} AS code, labels, {_MODEL}, person FROM all_answers
            WHERE code IS NOT NULL AND in_sample AND answered_at > {literal(now - LATEST_WITHIN)}
            ORDER BY answered_at DESC, person LIMIT {LATEST_ANSWERS}""")
        return Latest.of([self._marked(*row) for row in rows])

    def _given(self, where: str) -> dict[str, Given]:
        labels: dict[str, Counter[str]] = defaultdict(Counter)
        models: dict[str, Counter[str]] = defaultdict(Counter)
        for code, text, model, n in self._engine.rows(
            f"SELECT {self._side.name} AS code, labels, {_MODEL}, count(*) FROM all_answers "
            f"WHERE code IS NOT NULL AND ({where}) GROUP BY ALL"
        ):
            one = self._marked(code, text, model, None)
            labels[one.arm].update({one.label: n} if one.label else {})
            models[one.arm].update({one.model: n} if one.model else {})
        return {
            arm: Given(labels=commonest(labels[arm]), models=commonest(models[arm]))
            for arm in ("candidate", "control")
        }

    def _marked(self, code: int, labels: str | None, model: str | None, user: object) -> Marked:
        label = entries_in(labels).get(self._run.name)
        return Marked(self._arms[code], label, model and base_model(model), user)


def latest_among(newest_first: Iterable[Call], run: Run) -> Latest | None:
    """For a run that is no longer judged, whose answers are not worth loading."""

    def marked() -> Iterator[Marked]:
        for call in newest_first:
            mark = read_mark(run.name, (call.fact("rollouts") or {}).get(run.name))
            if mark and mark.run == run.run and call.recorded:
                # After a failed call, the model may be a fallback.
                is_clean = call.fact("outcome") == "completed" and not call.fact("failed_calls")
                model = base_model(call.model) if call.model and is_clean else None
                label = (call.recorded.labels or {}).get(run.name)
                yield Marked(mark.arm, label, model, call.user_id)

    return Latest.of(list(marked()))
