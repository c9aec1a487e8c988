from collections.abc import Callable
from datetime import datetime
from functools import partial

from response_feedback.analysis.dimensions import DIMENSIONS, Dimension, Sorter, sorters
from response_feedback.analysis.load.live import RatedAnswer
from response_feedback.answers.turn_facts import Turn

ArmOf = Callable[[Turn], str | None]


def dimensions(split_at: datetime | None) -> dict[Dimension, ArmOf]:
    def arm_of(sorter: Sorter, turn: Turn) -> str | None:
        if split_at and sorter.made_by:
            return sorter.declared.arm(turn.answered_at < split_at)
        return sorter.declared.arm(getattr(turn, sorter.fact))

    return {name: partial(arm_of, sorter) for name, sorter in sorters(split_at, {}).items()}
