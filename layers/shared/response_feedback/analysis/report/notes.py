"""Tell the reader where their question could not be taken as asked."""

from collections.abc import Iterable, Iterator, Sequence

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.question import Scope
from response_feedback.analysis.tallies import Tallies
from response_feedback.analysis.traffic import TrafficTallies
from response_feedback.analysis.wording import in_words, known_arms_sentence, quoted


def known_arms(dimension: Dimension, tallies: Tallies) -> set[str]:
    """Merged, and whatever the filters."""
    left_out = (key for name, key in tallies.left_out if name == dimension)
    return set(map(declaration(dimension).merged, [*tallies.arms_of(dimension), *left_out]))


def filter_notes(
    question: Scope, tallies: Tallies, traffic: TrafficTallies | None
) -> Iterator[str]:
    if tallies.read.joined_and_admitted or (traffic and traffic.spending.cells):
        return
    for name, wanted in question.wanted.items():
        known = known_arms(name, tallies)
        if wanted.casefold() not in map(str.casefold, known):
            yield f"The {name} filter matches nothing. {known_arms_sentence(name, known)}"


def baseline_notes(removed: Iterable[tuple[Dimension, str]]) -> Iterator[str]:
    for name, key in dict.fromkeys(removed):
        yield (
            f"The filters leave out the baseline, {in_words(name)} {quoted(key)}, "
            "so the usual reference is used."
        )


def time_notes(unfinished: Sequence[Dimension]) -> Iterator[str]:
    if unfinished:
        yield (
            f"Time ran out, so findings are missing for {', '.join(map(in_words, unfinished))}. "
            "Ask for fewer days, or use `response-feedback report`."
        )
