"""Set today's reply beside the one that a release gave."""

import re

PROSE = ("/sentence", "/endSentence", "/headline")


def figures_in(text):
    return set(re.findall(r"\d[\d,.:-]*\d|\d", text))


def differences(today, then, place=""):
    """Name each field of `then` that today's reply has changed or lost. A reply may gain fields."""
    if isinstance(today, dict) and isinstance(then, dict):
        for key, value in then.items():
            if key in today:
                yield from differences(today[key], value, f"{place}/{key}")
            else:
                yield f"{place}/{key} is gone"
    elif isinstance(today, list) and isinstance(then, list):
        if place.endswith("/guardrails"):  # A later release may add one.
            today, then = ({one["measure"]: one for one in each} for each in (today, then))
            yield from differences(today, then, place)
        elif len(today) != len(then):
            yield f"{place} has {len(today)} items, and had {len(then)}"
        else:
            for position, pair in enumerate(zip(today, then, strict=True)):
                yield from differences(*pair, f"{place}/{position}")
    elif place.endswith(PROSE) and today and then:  # Words may change, but their figures may not.
        if lost := figures_in(then) - figures_in(today):
            yield f"{place} has lost {sorted(lost)}: {today}"
    elif today != then:
        yield f"{place} is {today!r}, and was {then!r}"
