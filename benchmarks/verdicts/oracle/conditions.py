"""Work out, on columns of numbers, the small SQL conditions with which the watch picks its rows."""

import operator
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import numpy as np
from sqlglot import exp, parse_one

from benchmarks.verdicts.answers import ticks

Column = Callable[[str], Any]

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    exp.And: operator.and_,
    exp.Or: operator.or_,
    exp.EQ: operator.eq,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
}
_parsed = lru_cache(maxsize=4096)(parse_one)


def evaluated(condition: str, column: Column) -> Any:
    """No column may hold a null. The result is one flag if the condition names no column."""

    def value(node: Any) -> Any:
        match node:
            case exp.Paren():
                return value(node.this)
            case exp.Column():
                return column(node.name)
            case exp.Boolean():
                return np.bool_(node.this)
            case exp.Literal():
                return int(node.name)
            case exp.Cast():
                return ticks(datetime.fromisoformat(node.name).replace(tzinfo=UTC))
            case exp.Not():
                return ~value(node.this)
            case exp.Between():
                tested = value(node.this)
                return (value(node.args["low"]) <= tested) & (tested <= value(node.args["high"]))
        return _OPERATORS[type(node)](value(node.this), value(node.expression))

    return value(_parsed(condition))
