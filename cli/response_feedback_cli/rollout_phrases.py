"""What the commands say of one rollout: its title, its dollars and its terms."""

from datetime import datetime

from response_feedback.analysis.wording import (
    counted,
    dollar_line,
    dollars,
    if_all_phrase,
    in_words,
    listed,
    points_phrase,
    quoted,
)
from response_feedback.rollouts.models import EarlierRun, Rollout
from response_feedback.rollouts.run import HOLDOUT_LASTS, Reason, Terms
from response_feedback.rollouts.standing.forecast import leans_to_harm
from response_feedback.rollouts.wording import share_words, time_words

REASONS: dict[Reason, str] = {
    "started": "started",
    "byHand": "by hand",
    "stagePassed": "the stage was passed",
    "guardrail": "a guardrail was breached",
    "recentGuardrail": "a recent breach",
    "worse": "proved worse",
    "swapped": "the model was swapped",
    "noWorse": "proved no worse",
    "timeUp": "its time was up",
}


def title(rollout: Rollout) -> str:
    return f"{rollout.name}: {rollout.headline}."


def days_phrase(days: int | None) -> str:
    return counted(days, "day") if days else ""


def dollars_sentence(rollout: Rollout) -> str | None:
    """Each figure says which kind it is, and a candidate that did harm is never said to save."""
    decision = rollout.decision
    saving = decision.saving if decision else None
    if saved := rollout.saved:
        answers = counted(saved.answers, "answer")
        harm = "Apart from that harm, it" if rollout.tone == "bad" else "It"
        return f"{harm} has {saved_phrase(saved.usd)} so far, by an estimate on {answers}."
    if not (decision and saving and rollout.is_current and rollout.lead):
        return None
    if not saving.is_clear:
        return "It is not clearly cheaper or dearer."
    looks_worse = rollout.outlook and rollout.outlook.code == "looksWorse"
    leans = decision.decision == "wait" and leans_to_harm(decision)
    is_in_doubt = looks_worse or leans or decision.does_harm
    does_harm = rollout.objection or rollout.tone == "bad"
    if rollout.state == "running" and rollout.share != 0 and not (is_in_doubt or does_harm):
        return dollar_line(saving, does_harm=False)
    # It has no share today that its trial's figures are of.
    amount = if_all_phrase(saving)
    if saving.per_answer_usd < 0:
        return f"It would cost an extra {amount}."
    if does_harm:
        return f"Avoiding that harm gives up a saving of {amount}."
    return f"{'Were it proved safe, it' if is_in_doubt else 'It'} would save {amount}."


def unsent_sentences(rollout: Rollout) -> list[str]:
    n = rollout.unsent_messages
    return [f"The next scheduled step sends {counted(n, 'message')} about it."] if n else []


def terms_sentence(rollout: Rollout) -> str:
    terms = rollout.terms
    limits = {"duration": terms.max_duration, "cost": terms.max_cost}
    parts = [
        f"decided by {'the score ' * bool(terms.decide_by)}{decider(terms)}",
        *([] if terms.follows else [f"split by {terms.split_by}"]),
        f"a margin of {points_phrase(terms.margin_points)}",
        f"a guardrail margin of {terms.guard_margin_points:g}",
        *(
            f"{name} up to {limit:g}x control's" if limit else f"no limit on {name}"
            for name, limit in limits.items()
        ),
        *([f"slow after {terms.slow_after_ms:,} ms"] if terms.slow_after_ms else []),
        *(f"only {in_words(name)} {quoted(arm)}" for name, arm in terms.filters.items()),
    ]
    if follows := terms.follows:
        arms = f"{quoted(follows.candidate)} against {quoted(follows.control)}"
        parts.append(f"it follows the {in_words(follows.dimension)}, {arms}, and cannot act")
        parts.append(f"answers from {time_of(rollout, follows.since)}")
        if follows.planned_share:
            parts.append(f"a planned share of {share_words(follows.planned_share)}")
    else:
        stages = listed([share_words(share) for share in terms.stages])
        parts.append(f"at least {rollout.hold_label} at {stages}")
        holdout = f"a holdout of {share_words(terms.holdout)} for {HOLDOUT_LASTS.days} days"
        parts.append(holdout if terms.holdout else "no holdout")
    parts.append(f"an end by {time_of(rollout, rollout.ends_by)}")
    return (
        f"Its terms: {'; '.join(parts)}."
        + " Thumbs can keep it even if the other answers cannot be read." * terms.thumbs_only
        + " It only advises." * terms.advise
    )


def decider(terms: Terms) -> str:
    return (terms.decide_by or "thumbs") + " (trusted)" * terms.trust_score


def saved_phrase(usd: float) -> str:
    return f"{'saved' if usd >= 0 else 'cost an extra'} {dollars(usd)}"


def saved_cell(one: Rollout | EarlierRun) -> str:
    if not one.saved:
        return "not known" * (one.state == "kept")
    return dollars(one.saved.usd) if one.saved.usd >= 0 else saved_phrase(one.saved.usd)


def share_phrase(share: float | None) -> str:
    return "not ours" if share is None else share_words(share)


def time_of(rollout: Rollout, at: datetime) -> str:
    return time_words(at, rollout.terms.time_zone)
