"""What is measured of answers. A guardrail is one entry of `GUARDRAILS`, and needs nothing else."""

from typing import Literal, NamedTuple

from response_feedback.analysis.statistics.intervals import Interval


class Measure(NamedTuple):
    """Its SQL is on the snapshot's columns, and Athena must be able to run it."""

    name: str
    rows: str  # The condition for the answers that it counts.
    value: str  # A condition gives a share of those. With `is_mean`, it is a number from 0 to 1.
    label: str  # This heads its row or column.
    words: str  # These complete "3% of its answers …", or name the mean.
    worse: Literal["higher", "lower"] = "higher"
    is_mean: bool = False
    # The condition that shows that the app records the fact, if `rows` takes in more than those.
    recorded: str | None = None
    # Some apps write the fact only when it happens. If no row has it otherwise, all rows count.
    may_be_only_hits: bool = False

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


FAILED = Measure(
    "failed",
    rows="outcome IS NOT NULL",
    value="outcome IN ('error', 'interrupted')",
    label="Failed",
    words="failed",
    may_be_only_hits=True,
)
GUARDRAILS = [
    FAILED,
    Measure(
        "toolErrors",
        rows="true",  # An answer that used no tool has no count of errors.
        recorded="tool_errors IS NOT NULL",
        value="tool_errors > 0",
        label="With a tool error",
        words="had a tool error",
    ),
    Measure(
        "empty",
        rows="empty_answer IS NOT NULL OR outcome = 'completed'",  # A host may leave out false.
        recorded="(empty_answer IS NOT NULL OR ending IS NOT NULL)",
        value="empty_answer OR ending = 'empty'",
        label="Empty",
        words="were empty",
        may_be_only_hits=True,
    ),
]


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


def measure_named(name: str) -> Measure:
    """A stored check or incident can name a guardrail that this release does not declare."""
    known = {one.name: one for one in (DOWN, *GUARDRAILS, slower_than(0))}
    return known.get(name) or Measure(name, "false", "false", name, f"counted as {name}")
