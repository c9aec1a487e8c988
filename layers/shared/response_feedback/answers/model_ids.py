"""Bedrock has several ids for one model, which differ only in where a request may run."""

import re
from functools import lru_cache

_ROUTING = re.compile(
    r"(arn:[a-z-]+:bedrock:[^:]*:[^:]*:(inference-profile|foundation-model)/)?"
    r"((global|us|us-gov|amer|ca|eu|apac|jp|au)\.)?",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def base_model(model_id: str) -> str:
    """An application profile's ARN does not name its model, and so stays as it is."""
    return _ROUTING.sub("", model_id, count=1) or model_id
