"""Choose one name for an arm that the window's rows name in several ways."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from response_feedback.analysis.dimensions import Dimension, Grouping
from response_feedback.analysis.engine import Engine
from response_feedback.answers.model_ids import base_model, is_dated_form

# For each dimension, from what `unspelt` gives for a merged arm to the name that is shown.
Names = Mapping[Dimension, Mapping[str, str]]


def commonest_spellings(
    engine: Engine, dimensions: Mapping[Dimension, Grouping], rows: str, size: str
) -> Names:
    """`size` is how many answers one of those rows stands for."""
    names: dict[Dimension, dict[str, str]] = defaultdict(dict)
    for name, (declared, fact, *_) in dimensions.items():
        if declared.ignores_case:
            used: Counter[str] = Counter()
            for value, n in engine.rows(f"SELECT {fact}, sum({size}) FROM ({rows}) GROUP BY 1"):
                used[declared.arm(value) or ""] += n
            for arm in sorted(used, key=lambda arm: (used[arm], arm)):
                names[name][declared.unspelt(arm)] = arm
    return dict(names)


def dated_models(engine: Engine, table: str) -> Names:
    """An app names a failed call as it asked for it, while a response has the model's dated id.

    Left apart, one arm would seem always to fail, and the other never.
    """
    succeeded: Counter[str] = Counter()
    for model, n in engine.rows(
        f"SELECT model, sum(succeeded::bigint) FROM {table} WHERE model IS NOT NULL GROUP BY model"
    ):
        succeeded[base_model(model)] += n
    dated = {
        asked: [model for model in +succeeded if is_dated_form(model, of=asked)]
        for asked, n in succeeded.items()
        if not n
    }
    return {"model": {asked: forms[0] for asked, forms in dated.items() if len(forms) == 1}}
