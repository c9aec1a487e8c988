"""Compare fleet reports that were made at different moments, or from different sources."""


def arms(report, dimension="model"):
    return {arm["key"]: arm for arm in report["arms"][dimension]}


def _of_thumbs(warnings):
    return [one for one in warnings if one["code"] not in ("unpriced", "mixedModels")]


def thumb_figures(report):
    """All that does not need a snapshot."""
    rated = {
        name: [arm | {"traffic": None} for arm in listed if arm["n"]]
        for name, listed in report["arms"].items()
    }
    of_every_answer = dict.fromkeys(
        ["saving", "sentence", "summary", "advice", "ended", "guardrails", "durations"]
    )
    findings = [
        one | of_every_answer | {"warnings": _of_thumbs(one["warnings"])}
        for one in report["findings"]
    ]
    findings.sort(key=lambda one: (one["dimension"], one["arm"]))
    return report | {
        "findings": findings,
        "arms": rated,
        "traffic": None,
        "knownArms": None,
        "snapshot": None,
        "completeness": None,
        "window": None,
    }
