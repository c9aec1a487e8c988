"""Which model an id names, and which of an answer's models wrote it."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

_AWS_REGION = r"[a-z]{2,4}(-[a-z]{2,4})?-(north|south|east|west|central){1,2}-\d"
# These say only how a request gets to the model. They are stored in labels, so none can hold text.
_GATEWAYS = (
    rf"((litellm_proxy|openrouter|bedrock(_converse)?|converse|invoke|{_AWS_REGION}"
    r"|openai|azure|anthropic|gemini|google|vertex_ai|models)/)*"
)
_BEDROCK_ARN = (
    rf"(arn:aws(-[a-z]{{2,4}}){{0,2}}:bedrock:({_AWS_REGION})?:\d{{0,12}}:"
    r"(inference-profile|foundation-model)/)?"
)
# Bedrock keeps adding countries. Two letters are one if a maker's name and a model follow them.
_BEDROCK_REGION = r"((global|us|us-gov|amer|ca|eu|emea|apac|jp|au)\.|[a-z]{2}\.(?=[a-z]\w+\.))?"
ROUTING = _GATEWAYS + _BEDROCK_ARN + _BEDROCK_REGION
_ROUTING = re.compile(ROUTING, re.IGNORECASE)
_GATEWAY_PREFIX = re.compile(_GATEWAYS, re.IGNORECASE)

# A call whose output nobody counted, such as a stream, ranks above a title and below an answer.
UNCOUNTED_OUTPUT = 50


@lru_cache(maxsize=1024)
def base_model(model_id: str) -> str:
    """An application profile's ARN does not name its model, and so stays as it is."""
    return _ROUTING.sub("", model_id, count=1) or model_id


def without_gateway(model_id: str) -> str:
    """The region stays, because a price can depend on it."""
    return _GATEWAY_PREFIX.sub("", model_id, count=1) or model_id


def is_dated_form(model: str | None, of: str) -> bool:
    """As gpt-4o-2024-08-06 is of gpt-4o, and gpt-4o-mini is not."""
    return bool(model and re.fullmatch(rf"{re.escape(of)}[-@]\d{{4}}-?\d\d-?\d\d", model))


def dated_forms(successes: Mapping[str, int]) -> dict[str, str]:
    """For each id that only ever failed, the one dated form of it that succeeded.

    An app names a failed call as it asked for it, while a response has the model's dated id.
    Left apart, one arm would seem always to fail, and the other never.
    """
    forms = {
        asked: [model for model, n in successes.items() if n and is_dated_form(model, of=asked)]
        for asked, succeeded in successes.items()
        if not succeeded
    }
    return {asked: dated[0] for asked, dated in forms.items() if len(dated) == 1}


def are_several(model_ids: Iterable[str | None]) -> bool:
    models = {base_model(one) for one in model_ids if one}
    if len(models) < 2:
        return False
    undated = {one for one in models if any(is_dated_form(other, of=one) for other in models)}
    return len(models - undated) > 1


def main_writer(calls: Iterable[tuple[str | None, int | None]]) -> tuple[str | None, int | None]:
    """Of each call's model and the tokens that it wrote: the longest, or the last of equals."""
    named = [(model, wrote) for model, wrote in calls if model]
    named.sort(key=lambda call: UNCOUNTED_OUTPUT if call[1] is None else call[1])
    return named[-1] if named else (None, None)
