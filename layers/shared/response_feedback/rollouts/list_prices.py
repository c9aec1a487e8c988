"""One model's list price. This is slow to import, so only a plan that names a model loads it."""

import re
from datetime import datetime
from decimal import ROUND_DOWN, Decimal

from genai_prices import Usage
from genai_prices.types import ModelPrice, TieredPrices

from response_feedback.errors import InvalidInput
from response_feedback.recording.pricing.price_list import find_listed
from response_feedback.rollouts.candidate_cost import ListPrice, Tokens

# Pydantic AI and LangChain write a colon after the seller, where gateways write a slash.
_SELLER_AND_COLON = re.compile(r"^(?!arn:|ft:)([a-z_-]+):")
_FINE = Decimal("1e-9")
_UNKNOWN = (
    "candidateModel: the price list has no such model, or no price for its tokens. Give its id as "
    "its API takes it, such as gpt-4o-mini. Unless it is by OpenAI, Anthropic, Google or xAI, or "
    "is on Bedrock, put its seller first, as in groq/openai/gpt-oss-120b"
)


def list_price_of(typed: str, now: datetime) -> ListPrice:
    name = _SELLER_AND_COLON.sub(r"\1/", "-".join(typed.lower().split()))
    seller, _, sold_as = name.partition("/")
    listed = find_listed(name, None, None) or find_listed(sold_as, seller, None)
    price = listed.model.get_prices(now) if listed else ModelPrice()
    if not listed or price.input_mtok is None or price.output_mtok is None:
        raise InvalidInput(_UNKNOWN)

    def usd_for(tokens: Tokens) -> float:
        # A mean's parts must add up exactly, and to no more than the length that it stands for.
        plain, read, written, output = (Decimal(one).quantize(_FINE, ROUND_DOWN) for one in tokens)
        usage = Usage(
            input_tokens=plain + read + written,
            cache_read_tokens=read,
            cache_write_tokens=written,
            output_tokens=output,
        )
        return float(price.calc_price(usage)["total_price"])

    by_length = (one for one in vars(price).values() if isinstance(one, TieredPrices))
    lengths = {tier.start for one in by_length for tier in one.tiers}
    return ListPrice(listed.model.id, sorted(lengths), usd_for)
