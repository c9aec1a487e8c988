"""Give rows their arms, and apply the filters.

A dimension's rule is Python. It is applied once to each value that its fact has, and the engine
looks the result up. In the engine an arm is a number, so that no name needs quoting again.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from response_feedback.analysis.dimensions import Dimension, Grouping, declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.names import Names
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import all_of, among, values
from response_feedback.answers.facts import as_it_is

_NO_ARM: Any = (None, None, None)


class ArmColumn(NamedTuple):
    name: str
    codes: dict[str, int]  # By arm. No two columns share a code.

    def holds(self, arm: str) -> str:
        return f"{self.name} = {self.codes[arm]}" if arm in self.codes else "false"


class Arms:
    """Of one query's rows. They have the question's facts, and `joined` if those are known."""

    def __init__(self, engine: Engine, question: Asked, rows: str, names: Names) -> None:
        self._question = question
        self.names = names
        self.raw: dict[Dimension, ArmColumn] = {}  # As the table spells them.
        self.merged: dict[Dimension, ArmColumn] = {}  # One arm for a thing with several names.
        self._lookups: dict[Dimension, list[tuple[Any, int, int]]] = {}
        facts = list(fact_columns(question))
        distinct = ", ".join(f"list(DISTINCT {fact})" for fact in facts)
        (found,) = engine.rows(f"SELECT {distinct} FROM ({rows}) WHERE joined")
        codes = count()
        for name, grouping in question.dimensions.items():
            self._add(name, grouping, found[facts.index(grouping.fact)] or [], codes)

    def known(self) -> dict[Dimension, set[str]]:
        """Merged, and whatever the filters."""
        return {name: set(column.codes) for name, column in self.merged.items()}

    def shown(self, dimension: Dimension, merged_arm: str) -> str:
        unspelt = declaration(dimension).unspelt(merged_arm)
        return self.names.get(dimension, {}).get(unspelt, merged_arm)

    def strata(self, dimension: Dimension) -> list[str]:
        """The columns of the kinds of work that are held equal."""
        return [self.merged[name].name for name in declaration(dimension).within]

    def columns(self) -> list[str]:
        return list(dict.fromkeys(one.name for one in (*self.raw.values(), *self.merged.values())))

    def added_to(self, rows: str, *only: Dimension) -> str:
        """That query, with the arms' columns, which are null where a row is in no arm."""
        columns, joins = ["given.*"], []
        for number, name in enumerate(only or self.raw):
            lookup, raw, merged = f"lookup_{number}", self.raw[name], self.merged[name]
            table = values(self._lookups[name] or [_NO_ARM])
            fact = self._question.dimensions[name].fact
            joins.append(
                f"LEFT JOIN {table} AS {lookup}(fact, raw, merged) "
                f"ON given.{fact} IS NOT DISTINCT FROM {lookup}.fact"
            )
            for column, part in {merged.name: "merged", raw.name: "raw"}.items():
                columns.append(f"CASE WHEN given.joined THEN {lookup}.{part} END AS {column}")
        return f"SELECT {', '.join(columns)} FROM ({rows}) AS given {' '.join(joins)}"

    def filters(self) -> str:
        """The question's filters, as a condition on the facts."""
        tests = []
        for name in self._question.wanted:
            arms = self.merged[name].codes
            kept = {arms[arm] for arm in arms if self._question.keeps(name, arm)}
            facts = [fact for fact, _, merged in self._lookups[name] if merged in kept]
            tests += ["joined", among(self._question.dimensions[name].fact, facts)]
        return all_of(tests)

    def _add(
        self, name: Dimension, grouping: Grouping, facts: list[Any], codes: Iterator[int]
    ) -> None:
        declared, number = grouping.declared, len(self.raw)
        raw: dict[str, int] = defaultdict(codes.__next__)
        merged = raw if declared.merged is as_it_is else defaultdict(codes.__next__)
        self._lookups[name] = []
        for fact in facts:
            if arm := declared.arm(fact):
                shown = self.shown(name, declared.merged(arm))
                self._lookups[name].append(
                    (fact, raw[shown if merged is raw else arm], merged[shown])
                )
        self.raw[name] = ArmColumn(f"arm_{number}", dict(raw))
        self.merged[name] = (
            self.raw[name] if merged is raw else ArmColumn(f"merged_{number}", dict(merged))
        )


def fact_columns(question: Asked) -> dict[str, str]:
    """Each fact that the question's dimensions are made from, and its place in a SELECT."""
    return {
        one.fact: f"{one.made_by} AS {one.fact}" if one.made_by else one.fact
        for one in question.dimensions.values()
    }
