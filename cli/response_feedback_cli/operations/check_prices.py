"""How old is the price list that the recorder uses?"""

import re
from datetime import date
from importlib.metadata import version

from response_feedback.analysis.wording import counted
from response_feedback_cli.operations.findings import Finding, note, ok

OLD_AFTER_DAYS = 60
# The list does not say when it was made. Its notes say when a price was seen, and they also name
# days that were still to come, which this leaves out.
_SEEN_ON = re.compile(
    r"\b(?:released|launched|checked|verified)\b[^.\d]{0,20}(\d{4}-\d\d-\d\d)", re.I
)
_UPGRADE = "Upgrade genai-prices in your app, which may also have another version than this."


def check_prices(today: date) -> Finding:
    from genai_prices.data import providers  # Slow to import, and every command loads this file.

    notes = " ".join(model.price_comments or "" for one in providers for model in one.models)
    newest = max(_SEEN_ON.findall(notes), default=None)
    name = f"genai-prices {version('genai-prices')}"
    if newest is None:
        return note("price list", f"{name}, of unknown age", _UPGRADE)
    days = max((today - date.fromisoformat(newest)).days, 0)
    found = f"{name}, {counted(days, 'day')} old by its newest entry ({newest})"
    return note("price list", found, _UPGRADE) if days > OLD_AFTER_DAYS else ok("price list", found)
