"""A decision in words."""

from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.wording import (
    dollars,
    figures_phrase,
    quoted,
    saving_sentence,
    shortage_sentence,
)


def decision_sentence(decision: Decision) -> str:
    candidate, control = quoted(decision.candidate), quoted(decision.control)
    margin, saving = f"the margin of {decision.margin_points:g} points", decision.saving
    keep = "is surely a little worse" if decision.slightly_worse else "is no worse"
    is_past = decision.difference and decision.difference.low * 100 > decision.margin_points
    reach = "by more than" if is_past else "perhaps by more than"
    why_wait = "It is too early" if decision.short else "Too few of the days were read"
    lead = {
        "keep": f"Keep {candidate}. It {keep} than {control}, within {margin}",
        "rollBack": f"Roll back {candidate}. It is worse than {control}, {reach} {margin}",
        "wait": f"Wait. {why_wait} to tell {candidate} from {control}",
    }[decision.decision]
    figures = figures_phrase(
        decision.of_candidate, decision.of_control, decision.difference, decision.within
    )
    parts = [f"{lead}: {figures}."]
    if decision.short:
        parts.append(shortage_sentence(decision.short, decision.within, quoted))
    if days := decision.days_needed:
        parts.append(f"At this pace, that takes about {days:,} more day{'s' * (days != 1)}.")
    elif decision.short and decision.difference:
        parts.append("At this pace, that takes over a year.")
    parts.append(
        saving_sentence(saving, candidate)
        if saving
        else "Too few costs are known to give a saving."
    )
    if saving and saving.per_month_if_all_usd:
        verb = "save" if saving.per_month_if_all_usd > 0 else "cost an extra"
        monthly = dollars(saving.per_month_if_all_usd)
        parts.append(f"With both arms' traffic, it would {verb} {monthly} a month.")
    return " ".join(parts)
