"""How much a table can be read, from its description, and our share of that."""

from collections.abc import Mapping
from typing import Any

BYTES_PER_READ_UNIT = 8192  # For an eventually consistent read, as a Scan's is.


def read_capacity(description: Mapping[str, Any]) -> int | None:
    """The table's read units a second. None means an on-demand table with no maximum."""
    if description.get("BillingModeSummary", {}).get("BillingMode") == "PAY_PER_REQUEST":
        units = description.get("OnDemandThroughput", {}).get("MaxReadRequestUnits", 0)
    else:  # A table that has always been provisioned has no summary.
        units = description.get("ProvisionedThroughput", {}).get("ReadCapacityUnits", 0)
    return units if units > 0 else None  # A maximum that was removed reads as -1.


def our_share(capacity: int) -> float:
    """A Scan leaves nine tenths of the table's capacity to the app."""
    return capacity / 10
