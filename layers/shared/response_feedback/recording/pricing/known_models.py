"""Whether a value is surely a model's id, and so is safe to store.

The price list matches by prefix and substring, which would let text through. Here the whole value
must be a listed name, with only known words before it and only a date or a version after it.
`make known-models` writes the same names and patterns for the TypeScript recorder.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import (
    ClauseAnd,
    ClauseContains,
    ClauseEquals,
    ClauseOr,
    ClauseStartsWith,
    MatchLogic,
)

from response_feedback.answers.marks import is_label
from response_feedback.answers.model_ids import ROUTING

_MOST_REMEMBERED = 256
# Frameworks call some sellers by names that the list does not.
_OTHER_SELLERS = (
    *("azure_ai", "azure_openai", "bedrock", "bedrock_converse", "fireworks_ai", "google-gla"),
    *("google-vertex", "google_genai", "google_vertexai", "litellm_proxy", "openai-responses"),
    *("together_ai", "xai"),
)
_DATE = r"20\d\d-?[01]\d-?[0-3]\d|[01]\d-[0-3]\d|[012]\d{3}|00\d"
RELEASE = re.compile(
    rf"(-latest|-preview|-exp)?([-@]({_DATE}))?(-v\d)?(:\d(:\d{{1,3}}k)?)?$", re.ASCII
)


class ListedNames(NamedTuple):
    prefix: re.Pattern[str]  # It matches the sellers, the gateways and the region before a name.
    names: frozenset[str]


class KnownModels:
    """It remembers only ids that it found, because any other value can be a user's text."""

    def __init__(self, own: Iterable[str]) -> None:
        self._prefix, listed = listed_names()
        self._names = listed | {self._prefix.sub("", name.lower()) for name in own}
        self._found: set[str] = set()

    def id_in(self, value: object) -> str | None:
        if not (isinstance(value, str) and is_label(model_id := value.strip())):
            return None
        if model_id in self._found:
            return model_id
        name = self._prefix.sub("", model_id.lower())
        if name not in self._names and RELEASE.sub("", name) not in self._names:
            return None
        if len(self._found) < _MOST_REMEMBERED:
            self._found.add(model_id)
        return model_id


@cache
def listed_names() -> ListedNames:
    providers = get_snapshot().providers
    models = [model for provider in providers for model in provider.models]
    ids = {name.lower() for model in models for name in (model.id, *_names_in(model.match))}
    ids = set(filter(is_label, ids))
    sellers = {*_OTHER_SELLERS, *(provider.id for provider in providers)}
    sellers |= {part for name in ids for part in name.split("/")[:-1] if part}
    any_seller = "|".join(seller.replace(".", r"\.") for seller in sorted(sellers))
    prefix = re.compile(f"^(({any_seller})[/:])*{ROUTING}", re.ASCII)
    names = {prefix.sub("", name) for name in ids}
    names |= {RELEASE.sub("", name) for name in names}
    # A plain word, such as "command" or "ada", is as likely to be something that a user typed.
    whole = (name for name in names if re.fullmatch(r"\w.*\w", name) and not name.isalpha())
    return ListedNames(prefix, frozenset(whole))


def _names_in(clause: MatchLogic) -> Iterator[str]:
    match clause:
        case ClauseOr(or_=clauses) | ClauseAnd(and_=clauses):
            for one in clauses:
                yield from _names_in(one)
        case (
            ClauseEquals(equals=name)
            | ClauseStartsWith(starts_with=name)
            | ClauseContains(contains=name)
        ):
            yield name
