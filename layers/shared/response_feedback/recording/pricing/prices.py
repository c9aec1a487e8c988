"""What a call cost."""

import re
from collections.abc import Iterable, Mapping
from copy import copy
from datetime import UTC, datetime
from decimal import Decimal

from genai_prices.types import ModelPrice, TieredPrices

from response_feedback.answers.model_ids import base_model, without_gateway
from response_feedback.recording.cost_row import Spent
from response_feedback.recording.inputs import AboutCall, Price
from response_feedback.recording.pricing.price_list import Listed, find_listed
from response_feedback.recording.pricing.usage import Counted, billed_usd, counted
from response_feedback.recording.problems import Problems
from response_feedback.recording.reading.reply import Reply

_STANDARD_TIERS = {"", "standard", "default", "auto", "unspecified", "traffic_type_unspecified"}
_FEES = ("web_searches", "storage_searches", "code_executions", "generated_images")
_BILLS_SEARCHES_AS_ONE = re.compile(r"gemini-[12]\.")


class _Unpriced(Exception):
    """Its text completes "The cost of this model is not tracked:"."""


class Prices:
    def __init__(self, own: Mapping[str, Price], problems: Problems) -> None:
        self._own = {model.lower(): _as_listed(price) for model, price in own.items()}
        self._problems = problems
        # The list and its rules load on first use, which must not be in an answer.
        example = Reply(usage={"prompt_tokens": 1, "completion_tokens": 1})
        self.spent_on(AboutCall(model_id="gpt-4o"), example, datetime.now(UTC))

    def spent_on(self, call: AboutCall, reply: Reply, at: datetime) -> Spent:
        counts = counted(reply.usage)
        said = billed_usd(reply.usage) if call.cost_usd is None else call.cost_usd
        if reply.hides_calls:
            counts, said = None, call.cost_usd
        spent = Spent(call.model_id, counts.tokens() if counts else {}, said)
        if said is not None:
            return spent
        try:
            usd, is_list_priced = self._priced(call, reply, counts, at)
        except _Unpriced as cause:
            self._problems.warn_once(
                f"The cost of {spent.model or 'a call'} is not tracked: {cause}."
            )
            return spent
        return spent._replace(cost_usd=usd, is_list_priced=is_list_priced)

    def _priced(
        self, call: AboutCall, reply: Reply, counts: Counted | None, at: datetime
    ) -> tuple[float, bool]:
        if reply.hides_calls or (counts and not counts.is_whole):
            raise _Unpriced("its counts leave out some steps. Give cost_usd")
        if counts is None:
            raise _Unpriced(
                "its usage lacks the input count or the output count, or has an unknown shape"
            )
        if call.model_id is None:
            raise _Unpriced("its response does not name the model. Give model_id")

        listed = find_listed(call.model_id, call.provider, counts.provider)
        names = [call.model_id, without_gateway(call.model_id), base_model(call.model_id)]
        names += [listed.model.id] if listed else []
        own = next(filter(None, (self._own.get(name.lower()) for name in names)), None)
        if own:
            price = _with_fees(own, listed.model.get_prices(at)) if listed else own
        else:
            price = _list_price(listed, (*reply.tiers, *counts.tiers), at)
        fees = dict(reply.fees)
        if fees.get("web_searches") and _BILLS_SEARCHES_AS_ONE.search(call.model_id):
            fees["web_searches"] = 1
        return _calculated(price, counts, fees), own is None


def _list_price(listed: Listed | None, tiers: Iterable[object], at: datetime) -> ModelPrice:
    # The list also has models for which it knows no price. They would come out as free.
    if not listed or listed.model.get_prices(at) == ModelPrice():
        raise _Unpriced("no price is known. Give provider, prices or cost_usd")
    variants = [
        variant.when
        for variant in listed.model.price_variants or ()
        if listed.is_sellers_own and (not variant.constraint or variant.constraint.active(at))
    ]
    context: dict[str, str] = {}
    # Vertex says ON_DEMAND for its standard tier, and ON_DEMAND_FLEX for flex.
    names = {str(tier or "").lower().removeprefix("on_demand").strip("_") for tier in tiers}
    for name in names - _STANDARD_TIERS:
        if not (when := next((one for one in variants if name in one.values()), None)):
            raise _Unpriced("no price is known for its service tier. Give prices or cost_usd")
        context |= when
    return listed.model.get_prices(at, context)


def _calculated(price: ModelPrice, counts: Counted, fees: Mapping[str, int]) -> float:
    used = {name: vars(counts.usage).get(name) or fees.get(name) for name in _FEES}
    usage = copy(counts.usage)
    for name in filter(used.get, used):
        if vars(price).get(f"{name}_kcount") is None:
            raise _Unpriced(f"no price is known for its {name.replace('_', ' ')}. Give cost_usd")
        setattr(usage, name, used[name])
    by_length = (one for one in vars(price).values() if isinstance(one, TieredPrices))
    if counts.is_sum and any(usage.input_tokens > one.tiers[0].start for one in by_length):
        raise _Unpriced("its usage sums several calls, whose price depends on each one's length")
    try:
        return float(price.calc_price(usage)["total_price"])
    except ValueError:
        raise _Unpriced("its counts do not add up") from None


def _with_fees(own: ModelPrice, listed: ModelPrice) -> ModelPrice:
    """An app's own prices are for tokens, so a search still costs what the list says."""
    fees = {name: fee for name, fee in vars(listed).items() if name.endswith("_kcount")}
    return ModelPrice(**fees, **vars(own))


def _as_listed(price: Price) -> ModelPrice:
    given = price.model_dump(exclude_none=True)
    return ModelPrice(**{f"{kind}_mtok": Decimal(str(usd)) for kind, usd in given.items()})
