"""Give rows their arms, and apply the filters.

A dimension's rule is Python. It is applied once to each value that its fact has, and the engine
looks the result up. In the engine an arm is a number, so that no name needs quoting again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import all_of, among, values
from response_feedback.answers.model_ids import dated_forms

_NO_ARM: Any = (None, None)


class ArmColumn(NamedTuple):
    name: str
    codes: dict[str, int]  # By arm. No two columns share a code.

    def holds(self, arm: str) -> str:
        return f"{self.name} = {self.codes[arm]}" if arm in self.codes else "false"


class Arms:
    """A thing with several names is one arm, under the spelling that has the most thumbs."""

    def __init__(self, engine: Engine, question: Asked, counts: str) -> None:
        """`counts` is a query with the question's facts, `answers`, `succeeded` and `thumbs`."""
        self._question = question
        self.columns: dict[Dimension, ArmColumn] = {}
        self._names: dict[Dimension, dict[str, str]] = {}
        self._lookups: dict[Dimension, list[tuple[Any, int]]] = {}
        codes = count()
        for name, grouping in question.dimensions.items():
            sums = "sum(answers), sum(succeeded), sum(thumbs)"
            query = f"SELECT {grouping.fact}, {sums} FROM ({counts})"
            self._add(name, engine.rows(f"{query} GROUP BY 1 ORDER BY 1"), codes)

    def known(self) -> dict[Dimension, set[str]]:
        """The window has a thumb or an answer for each of these, whatever the filters."""
        return {name: set(column.codes) for name, column in self.columns.items()}

    def shown(self, dimension: Dimension, arm: str) -> str:
        declared = declaration(dimension)
        merged = declared.merged(arm)
        return self._names.get(dimension, {}).get(declared.unspelt(merged), merged)

    def strata(self, dimension: Dimension) -> list[str]:
        """The columns of the kinds of work that are held equal."""
        return [self.columns[name].name for name in declaration(dimension).within]

    def column_names(self) -> list[str]:
        return [column.name for column in self.columns.values()]

    def added_to(self, rows: str) -> str:
        """That query, with `kept` and the arms' columns, which are null where a row is in no arm.

        Its rows have the question's facts, and `joined` if those are known.
        """
        columns, joins = ["given.*", f"coalesce({self.filters()}, false) AS kept"], []
        for name, column in self.columns.items():
            lookup, fact = f"of_{column.name}", self._question.dimensions[name].fact
            joins.append(
                f"LEFT JOIN {values(self._lookups[name] or [_NO_ARM])} AS {lookup}(fact, code) "
                f"ON given.{fact} IS NOT DISTINCT FROM {lookup}.fact"
            )
            columns.append(f"CASE WHEN given.joined THEN {lookup}.code::int END AS {column.name}")
        return f"SELECT {', '.join(columns)} FROM ({rows}) AS given {' '.join(joins)}"

    def filters(self) -> str:
        """The question's filters, as a condition on the facts."""
        tests = []
        for name in self._question.wanted:
            arms = self.columns[name].codes
            kept = [code for arm, code in arms.items() if self._question.keeps(name, arm)]
            tests += ["joined", self.by_fact(name, kept)]
        return all_of(tests)

    def by_fact(self, dimension: Dimension, codes: Iterable[int]) -> str:
        """The condition for those arms, on rows that have no arms' columns yet."""
        wanted = set(codes)
        facts = [fact for fact, code in self._lookups[dimension] if code in wanted]
        return among(self._question.dimensions[dimension].fact, facts)

    def _add(self, name: Dimension, counted: list[tuple[Any, ...]], codes: Iterator[int]) -> None:
        declared = self._question.dimensions[name].declared
        arms = {fact: arm for fact, *_ in counted if (arm := declared.merged_arm(fact))}
        answers, successes, thumbs = Counter[str](), Counter[str](), Counter[str]()
        for fact, n, succeeded, rated in counted:
            if arm := arms.get(fact):
                answers[arm] += n
                thumbs[arm] += rated
                successes[declared.unspelt(arm)] += succeeded
        # Unrated answers count only if nothing is rated, or a snapshot would rename the arm.
        by_use = sorted(answers, key=lambda a: (thumbs[a], 0 if thumbs[a] else answers[a], a))
        names = {declared.unspelt(arm): arm for arm in by_use}
        if name == "model":
            names |= {asked: names[dated] for asked, dated in dated_forms(successes).items()}
        self._names[name] = names
        numbered: dict[str, int] = defaultdict(codes.__next__)
        self._lookups[name] = [
            (fact, numbered[names[declared.unspelt(arm)]]) for fact, arm in arms.items()
        ]
        self.columns[name] = ArmColumn(f"arm_{len(self.columns)}", dict(numbered))


def fact_columns(question: Asked) -> dict[str, str]:
    """Each fact that the question's dimensions are made from, and its place in a SELECT."""
    return {
        one.fact: f"{one.made_by} AS {one.fact}" if one.made_by else one.fact
        for one in question.dimensions.values()
    }
