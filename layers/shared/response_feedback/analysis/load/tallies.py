"""The columns in which the snapshot's answers are counted. Athena can run this SQL."""

from collections.abc import Iterable

from response_feedback.analysis.measures import SUCCEEDED, Measure

PRICED = "cost_usd IS NOT NULL"
PRICED_SUCCESS = f"{PRICED} AND {SUCCEEDED}"


class Tallies:
    """A column for each test, with the number of answers for which it holds."""

    def __init__(self, measures: Iterable[Measure], *more_tests: str) -> None:
        tests = dict.fromkeys([*(test for one in measures for test in one.tests), *more_tests])
        self._columns = {test: f"tally_{number}" for number, test in enumerate(tests)}

    def __getitem__(self, test: str) -> str:
        return self._columns[test]

    def of(self, measure: Measure) -> tuple[str, str]:
        """The columns of its n and its hits."""
        n, hits = measure.tests
        return self[n], self[hits]

    def flags(self) -> str:
        """As columns that are null or not, which is much quicker than a test within each count."""
        columns = self._columns.items()
        return ", ".join(f"CASE WHEN {test} THEN true END AS {name}" for test, name in columns)


def added_up(function: str, columns: Iterable[str]) -> str:
    return ", ".join(f"{function}({name}) AS {name}" for name in dict.fromkeys(columns))
