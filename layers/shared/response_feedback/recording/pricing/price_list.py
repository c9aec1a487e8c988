"""Find a model in the list of genai-prices, which takes most of a second to import."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import (
    ClauseAnd,
    ClauseContains,
    ClauseOr,
    ClauseStartsWith,
    MatchLogic,
    ModelInfo,
)

from response_feedback.answers.model_ids import without_gateway

# A model's name, or a gateway's prefix, is enough to choose one of these. Anyone can serve the
# other makers' models, each at their own price, and so anyone can serve gpt-oss.
_KNOWN_BY_NAME = {"openai", "azure", "anthropic", "google", "aws", "openrouter", "x-ai"}
_HAS_NO_PRICES_OF_ITS_OWN = "litellm"
# Of "bedrock/converse/", LiteLLM leaves only the second part in its response.
_SELLERS = dict.fromkeys(("converse", "invoke", "bedrock_converse"), "aws")
# These name a release of one model, as in -20250929-v1:0 or -preview-05-06, and not a sibling.
_RELEASE = re.compile(r"([-_.@]?(\d{2,}+|v\d++|latest|preview|exp|instruct)|:\d++k?|:thinking)*")


class Listed(NamedTuple):
    model: ModelInfo
    # A reseller with no entry of its own gets the maker's standard prices, but not its tiers.
    is_sellers_own: bool


def find_listed(model_id: str, provider: str | None, shapes_provider: str | None) -> Listed | None:
    if provider and provider.lower() == _HAS_NO_PRICES_OF_ITS_OWN:
        provider = None
    seller = provider or shapes_provider
    for name, sold_by in _places_to_look(model_id, seller):
        with suppress(LookupError):
            found, model = get_snapshot().find_provider_model(name, None, sold_by, None)
            is_open = found.id == "openai" and "gpt-oss" in model.id
            is_sold_there = seller or (found.id in _KNOWN_BY_NAME and not is_open)
            if is_sold_there and not _is_a_sibling(name.lower(), model):
                return Listed(model, any(model is own for own in found.models))
    return None


def _places_to_look(model_id: str, seller: str | None) -> Iterator[tuple[str, str | None]]:
    prefix, _, rest = model_id.removeprefix("litellm_proxy/").partition("/")
    bare = without_gateway(model_id)
    if seller:
        # The Vercel AI SDK adds the API to the provider, as in groq.chat.
        sellers = dict.fromkeys((seller, seller.partition(".")[0]))
        yield from ((name, one) for one in sellers for name in (model_id, rest, bare) if name)
    elif rest and prefix != "models":
        yield from ((name, _SELLERS.get(prefix, prefix)) for name in (rest, bare))
    else:
        yield from ((bare, sold_by) for sold_by in (None, "aws"))


def _is_a_sibling(name: str, model: ModelInfo) -> bool:
    """The list takes any name that starts as a known one does, such as gemini-2.5-pro-lite."""
    if name == model.id.lower() or name.startswith("ft:"):  # A fine-tune ends in its owner's name.
        return False
    leftovers = list(_left_over(name, model.match))
    return bool(leftovers) and not any(map(_RELEASE.fullmatch, leftovers))


def _left_over(name: str, clause: MatchLogic) -> Iterator[str]:
    """Gives what each matching clause leaves unexplained at the end of the name."""
    if not clause.is_match(name):
        return
    match clause:
        case ClauseOr(or_=clauses):
            for one in clauses:
                yield from _left_over(name, one)
        case ClauseAnd(and_=clauses):
            yield max((rest for one in clauses for rest in _left_over(name, one)), key=len)
        case ClauseStartsWith(starts_with=known) | ClauseContains(contains=known):
            yield name.partition(known.lower())[2]
        case _:
            yield ""
