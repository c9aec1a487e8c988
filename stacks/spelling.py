"""Catch a misspelt setting, which CDK would pass over in silence."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from response_feedback.answers.own_dimensions import folded
from response_feedback.settings import HOSTS_TABLE_VARIABLE, TABLE_VARIABLE

from .settings import CONTEXT_KEYS, FUNCTION_SETTINGS, BadSetting

# From here on, a key is taken for a slip and not for some other program's.
ALIKE = 0.8
_KEY_OF_VARIABLE = {name: key for key, name in FUNCTION_SETTINGS.items()} | {
    TABLE_VARIABLE: "tableName",
    HOSTS_TABLE_VARIABLE: "tableName",
}


def closest(typed: str, known: Sequence[str]) -> str:
    return max(known, key=lambda name: _likeness(typed, name))


def check_spelling(context_keys: Iterable[str]) -> Iterator[str]:
    """Raises for a key that is nearly a setting. Yields a warning for any other plain name."""
    for typed in context_keys:
        if typed in CONTEXT_KEYS or ":" in typed:
            continue
        meant = _KEY_OF_VARIABLE.get(typed.upper()) or closest(typed, CONTEXT_KEYS)
        if typed.upper() in _KEY_OF_VARIABLE or _likeness(typed, meant) >= ALIKE:
            raise BadSetting(f"{typed} is not a setting. Did you mean {meant}?")
        if typed.isidentifier():
            yield f"{typed} is not a setting, and has no effect. See docs/reference/settings.md."


def _likeness(typed: str, name: str) -> float:
    typed, name = folded(typed), folded(name)
    ratio = SequenceMatcher(a=typed, b=name).ratio()
    is_a_part = len(typed) >= len("table") and typed in name
    return max(ratio, ALIKE + ratio / 10) if is_a_part else ratio
