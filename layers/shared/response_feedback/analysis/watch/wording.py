"""A drop in words."""

from collections.abc import Sequence

from response_feedback.analysis.watch.models import Drop
from response_feedback.analysis.wording import (
    figures_phrase,
    in_words,
    listed,
    printable,
    quoted,
)


def drop_sentence(drop: Drop, zone_name: str) -> str:
    before = "the rest of the fleet's earlier weeks" if drop.is_new else "the weeks before"
    reason = "No one gave a reason."
    if leading := drop.leading_reason:
        reason = (
            f"The leading reason is {quoted(leading.reason)}, "
            f"from {leading.users:,} of the {leading.of_users:,} people who gave a down."
        )
    return (
        f"Answers got worse {_where(drop)}, since about {drop.since:%Y-%m-%d %H:%M} {zone_name}. "
        f"The last {drop.hours} hours against {before}: "
        f"{figures_phrase(drop.recent, drop.earlier, drop.difference)}. {reason}"
    )


def message_about(drops: Sequence[Drop]) -> str:
    """One drop shows in several series, so the clearest speaks for them all."""
    clearest, *others = drops
    paragraphs = [clearest.sentence]
    if others:
        paragraphs.append(f"It also shows {listed([_where(drop) for drop in others])}.")
    paragraphs.append(f"To see it: GET {clearest.query}")
    return "\n\n".join(map(printable, paragraphs))


def _where(drop: Drop) -> str:
    if not (drop.dimension and drop.arm):
        return "overall"
    return f"for {'the new ' * drop.is_new}{in_words(drop.dimension)} {quoted(drop.arm)}"
