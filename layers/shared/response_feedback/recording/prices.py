"""What a call cost. Importing this loads genai-prices' list, which takes most of a second."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelInfo, ModelPrice

from response_feedback.answers.model_ids import base_model, without_gateway
from response_feedback.recording.cost_row import Spent
from response_feedback.recording.inputs import AboutCall, Price
from response_feedback.recording.problems import Problems
from response_feedback.recording.usage import Counted, billed_usd, counted

# A model's name, or a gateway's prefix, is enough to choose one of these. Anyone can serve the
# other makers' models, each at their own price, and so anyone can serve gpt-oss.
_KNOWN_BY_NAME = {"openai", "azure", "anthropic", "google", "aws", "openrouter", "x-ai"}
_HAS_NO_PRICES_OF_ITS_OWN = "litellm"
# Of "bedrock/converse/", LiteLLM leaves only the second part in its response.
_SELLERS = dict.fromkeys(("converse", "invoke", "bedrock_converse"), "aws")


class Prices:
    def __init__(self, own: Mapping[str, Price], problems: Problems) -> None:
        self._own = {model.lower(): _as_listed(price) for model, price in own.items()}
        self._problems = problems
        # The list and its rules load on first use, which must not be in an answer.
        example = {"prompt_tokens": 1, "completion_tokens": 1}
        self.spent_on(AboutCall(model_id="gpt-4o"), example, datetime.now(UTC))

    def spent_on(self, call: AboutCall, usage: Mapping[str, Any], at: datetime) -> Spent:
        counts = counted(usage)
        said = billed_usd(usage) if call.cost_usd is None else call.cost_usd
        spent = Spent(call.model_id, counts.tokens() if counts else {}, said)
        if said is not None:
            return spent
        if counts is None:
            return self._unpriced(spent, "its usage lacks the input count or the output count")
        if not counts.is_whole:
            return self._unpriced(spent, "its counts leave out some steps. Give cost_usd")
        if call.model_id is None:
            return self._unpriced(spent, "its response does not name the model. Give model_id")

        listed = _listed(call.model_id, call.provider, counts)
        names = (call.model_id, without_gateway(call.model_id), base_model(call.model_id))
        names_in_list = [listed.id] if listed else []
        own = next(filter(None, (self._own.get(n.lower()) for n in (*names, *names_in_list))), None)
        price = own or (listed and listed.get_prices(at))
        # The list also has models for which it knows no price. They would come out as free.
        if not price or price == ModelPrice():
            return self._unpriced(spent, "no price is known. Give provider, prices or cost_usd")
        try:
            usd = price.calc_price(counts.usage)["total_price"]
        except ValueError:
            return self._unpriced(spent, "its counts do not add up")
        return spent._replace(cost_usd=float(usd), is_list_priced=own is None)

    def _unpriced(self, spent: Spent, cause: str) -> Spent:
        self._problems.warn_once(f"The cost of {spent.model or 'a call'} is not tracked: {cause}.")
        return spent


def _listed(model_id: str, provider: str | None, counts: Counted) -> ModelInfo | None:
    if provider and provider.lower() == _HAS_NO_PRICES_OF_ITS_OWN:
        provider = None
    seller = provider or counts.provider
    for name, sold_by in _places_to_look(model_id, seller):
        with suppress(LookupError):
            found, model = get_snapshot().find_provider_model(name, None, sold_by, None)
            is_open = found.id == "openai" and "gpt-oss" in model.id
            if seller or (found.id in _KNOWN_BY_NAME and not is_open):
                return model
    return None


def _places_to_look(model_id: str, seller: str | None) -> Iterator[tuple[str, str | None]]:
    prefix, _, rest = model_id.removeprefix("litellm_proxy/").partition("/")
    bare = without_gateway(model_id)
    if seller:
        yield from ((name, seller) for name in (model_id, rest, bare) if name)
    elif rest and prefix != "models":
        yield from ((name, _SELLERS.get(prefix, prefix)) for name in (rest, bare))
    else:
        yield from ((bare, sold_by) for sold_by in (None, "aws"))


def _as_listed(price: Price) -> ModelPrice:
    given = price.model_dump(exclude_none=True)
    return ModelPrice(**{f"{kind}_mtok": Decimal(str(usd)) for kind, usd in given.items()})
