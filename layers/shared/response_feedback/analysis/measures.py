"""What is measured of answers. A guardrail is one entry of `GUARDRAILS`, and needs nothing else."""

from typing import Literal, NamedTuple

from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.answers.scores import ScoreId, score_id_in

Unit = Literal["ms", "usd"]


class Measure(NamedTuple):
    """Its SQL is on the snapshot's columns, and Athena must be able to run it."""

    name: str
    rows: str  # The condition for the answers that it counts.
    value: str  # A condition gives a share of those. With `is_mean`, it is a number.
    label: str  # Its one name, in a row, a column or a list: the words of `name`.
    words: str  # These complete "3% of its answers …" with that name, or name the mean.
    worse: Literal["higher", "lower"] = "higher"
    is_mean: bool = False  # Its values are from 0 to 1, unless it has a `unit`.
    # The condition that shows that the app records the fact, if `rows` takes in more than those.
    recorded: str | None = None
    # Some apps write the fact only when it happens. If no row has it otherwise, all rows count.
    may_be_only_hits: bool = False
    least_ratio: float = 0  # A breach must also look this many times control's.
    # With a unit, the candidate's mean is judged as a ratio to control's.
    unit: Unit | None = None
    most_ratio: float | None = None  # With none, that ratio is only shown.
    least_rise: float = 0  # A smaller rise, in that unit, is no harm at any ratio.
    means: str = ""  # A sentence, if its name needs explaining.

    @property
    def harm(self) -> str:
        """An answer's value as SQL, turned so that higher is worse. It is null if not counted."""
        value = self.value if self.is_mean else f"CASE WHEN {self.value} THEN 1 ELSE 0 END"
        harm = value if self.worse == "higher" else f"1 - ({value})"
        return f"CASE WHEN {self.rows} THEN {harm} END"

    def level(self, harm: float) -> float:
        return harm if self.worse == "higher" else 1 - harm

    def levels(self, harm: Interval) -> Interval:
        return Interval(self.level(harm.value), *sorted(map(self.level, harm[1:])))

    def difference(self, harm: Interval) -> Interval:
        """Turns a difference in harm into one in the measure's own direction, or back."""
        return harm if self.worse == "higher" else Interval(-harm.value, -harm.high, -harm.low)


class Counted(NamedTuple):
    """A measure that the window's answers can give, as SQL on their table."""

    measure: Measure
    harm: str  # It is null for an answer that does not count.
    is_recorded: str
    is_only_hits: bool = False  # An arm with no record of it then had none.


FAILED = Measure(
    "failed",
    rows="outcome IS NOT NULL",
    value="outcome IN ('error', 'interrupted')",
    label="Failed",
    words="failed",
    may_be_only_hits=True,
)
# People also stop and regenerate for harmless reasons.
_CLEARLY_MORE = 1.25
GUARDRAILS = [
    FAILED,
    Measure(
        "stopped",
        rows=FAILED.rows,
        recorded=f"NOT ({FAILED.value})",
        value="outcome = 'stopped'",
        label="Stopped",
        words="were stopped",
        may_be_only_hits=True,
        least_ratio=_CLEARLY_MORE,
    ),
    Measure(
        "incomplete",
        # A host may leave out `emptyAnswer` when it is false. For an attempt by the recorder, which
        # always has `regenerated`, a missing ending is unknown.
        rows="ending IS NOT NULL OR empty_answer IS NOT NULL "
        "OR (outcome = 'completed' AND regenerated IS NULL)",
        recorded="(ending IS NOT NULL OR empty_answer IS NOT NULL)",
        value="ending <> 'complete' OR empty_answer",
        label="Incomplete",
        words="were incomplete",
        means="An incomplete answer is cut off, refused, empty or missing.",
        may_be_only_hits=True,
    ),
    Measure(
        "regenerated",
        rows="regenerated IS NOT NULL",
        recorded="regenerated",  # An app that regenerates under a new message id shows none.
        value="regenerated",
        label="Regenerated",
        words="were regenerated",
        may_be_only_hits=True,
        least_ratio=_CLEARLY_MORE,
    ),
    Measure(
        "toolErrors",
        rows="true",  # An answer that used no tool has no count of errors.
        recorded="tool_errors IS NOT NULL",
        value="tool_errors > 0",
        label="Tool errors",
        words="had a tool error",
    ),
    Measure(
        "failedCalls",
        rows="failed_calls IS NOT NULL OR outcome IS NOT NULL",
        recorded="failed_calls IS NOT NULL",
        value="failed_calls > 0",
        label="Failed calls",
        words="had a failed call",
        may_be_only_hits=True,
    ),
]

# An answer that was cut short is quick and cheap, which must not count in its side's favour.
WAS_GIVEN = "coalesce(outcome, 'completed') IN ('completed', 'paused') "
WAS_GIVEN += "AND ending IS DISTINCT FROM 'noCall'"
DURATION = Measure(
    "duration",
    rows=f"duration_ms IS NOT NULL AND {WAS_GIVEN}",
    value="duration_ms",
    label="Duration",
    words="took",
    is_mean=True,
    unit="ms",
    least_rise=1000,
)
COST = Measure(
    "cost",
    rows=f"cost_usd IS NOT NULL AND {WAS_GIVEN}",
    value="cost_usd",
    label="Cost",
    words="cost",
    is_mean=True,
    unit="usd",
)


def slower_than(milliseconds: int) -> Measure:
    return Measure(
        "slow", "duration_ms IS NOT NULL", f"duration_ms > {milliseconds}", "Slow", "were slow"
    )


DOWN = Measure("down", "thumb IS NOT NULL", "thumb = -1", "Down rate", "were rated down")
SUCCEEDED = f"coalesce(NOT ({FAILED.value}), true)"

RATED = Measure("rated", "rateable", DOWN.rows, "Rated", "were rated")
# Only a sweep finds an answer's signals.
COPIED = Measure("copied", "rateable AND copied IS NOT NULL", "copied", "Copied", "were copied")
CONTINUED = Measure("continued", COPIED.rows, "continued", "Continued", "were continued")
RETRIED = Measure(
    "retried",
    rows="rateable",
    value=f"{DOWN.value} AND (retry_message_id IS NOT NULL OR retry_message_text_id IS NOT NULL)",
    label="Retried",
    words="were retried",
)
SIGNALS = (RATED, COPIED, CONTINUED, RETRIED)


_OF_A_SCORE = "score:"


def score_measure(score: ScoreId) -> Measure:
    after_its_name = f"split_part(' ' || answer_scores, ' {score.text}=', 2)"
    value = f"try_cast(split_part({after_its_name}, ' ', 1) AS double)"
    return Measure(
        _OF_A_SCORE + score.text,
        rows=f"{value} IS NOT NULL",
        value=value,
        label=f"Score {score.text}",
        words=f"{score.text} score",
        worse="lower",
        is_mean=True,
    )


def score_of(measure: str) -> ScoreId | None:
    is_score = measure.startswith(_OF_A_SCORE)
    return score_id_in(measure.removeprefix(_OF_A_SCORE)) if is_score else None


def measure_named(name: str) -> Measure:
    """A stored check or incident can name a guardrail that this release does not declare."""
    if score := score_of(name):
        return score_measure(score)
    known = {one.name: one for one in (DOWN, *GUARDRAILS, DURATION, COST, slower_than(0))}
    return known.get(name) or Measure(name, "false", "false", name, f"counted as {name}")
