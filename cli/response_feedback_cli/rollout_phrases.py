"""What the commands say of one rollout: who gets what, and on which terms."""

from datetime import datetime

from response_feedback.analysis.wording import dollars, listed, quoted
from response_feedback.rollouts.models import Rollout
from response_feedback.rollouts.run import HOLDOUT_LASTS, Reason, Terms
from response_feedback.rollouts.wording import (
    SHOULD,
    drawn_words,
    hold_words,
    share_words,
    time_words,
)
from response_feedback_cli.score_text import missing_sentence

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


def state_sentence(rollout: Rollout) -> str:
    terms, label = rollout.terms, rollout.state_label
    title = f" ({rollout.tested_label})" if rollout.tested_label else ""
    if not rollout.is_current:
        standing = label if label in SHOULD.values() else f"was {label}"
        return (
            f"Run {rollout.run} of {rollout.name}{title} {standing}. "
            "The name has since been started again, so this run gives nobody anything."
        )
    said = f"{rollout.name}{title} {label if label in SHOULD.values() else f'is {label}'}"
    if follows := terms.follows:
        arms = f"{quoted(follows.candidate)} against {quoted(follows.control)}"
        return f"{said}. It follows {follows.dimension}, {arms}, and tells but cannot act."
    candidate, control = side_names(rollout)
    if has_lapsed(rollout):
        return f"{said}, but it has lapsed at stage {rollout.stage}, so everyone gets {control}."
    if rollout.state == "running":
        stage = f"stage {rollout.stage} of {len(terms.stages)}"
        drawn = f" of {drawn_words(terms)}" * (terms.split_by != "user")
        return f"{said} at {share_phrase(rollout.share)}{drawn}, {stage}."
    if rollout.share and rollout.share < 1:
        return f"{said}, so {share_words(rollout.share)} of {drawn_words(terms)} get {candidate}."
    return f"{said}, so everyone gets {candidate if rollout.share else control}."


def headline(rollout: Rollout) -> str:
    return " ".join([state_sentence(rollout), *outlook_sentences(rollout)])


def outlook_sentences(rollout: Rollout) -> list[str]:
    """What it waits for, and any harm that its trial's figures do not show."""
    return [
        one for one in (rollout.outlook and rollout.outlook.sentence, rollout.overruled_by) if one
    ]


def still_missing(rollout: Rollout) -> str | None:
    """What a keep by a score lacked at the last step, unless the run has had a verdict."""
    has_no_verdict = rollout.state not in ("kept", "rolledBack")
    return missing_sentence(rollout.decision) if rollout.decision and has_no_verdict else None


def app_warnings(rollout: Rollout) -> list[str]:
    """They no longer matter once the run can give nobody the candidate."""
    is_live = rollout.is_current and rollout.state not in ("rolledBack", "undecided")
    return [one for one in rollout.warnings if is_live and one != rollout.overruled_by]


def has_lapsed(rollout: Rollout) -> bool:
    return bool(rollout.outlook and rollout.outlook.code == "lapsed")


def side_names(rollout: Rollout) -> tuple[str, str]:
    names = rollout.tested.names if rollout.tested else {}
    return names.get("candidate", "the candidate"), names.get("control", "control")


def terms_sentence(rollout: Rollout) -> str:
    terms = rollout.terms
    limits = {"duration": terms.max_duration, "cost": terms.max_cost}
    parts = [
        f"decided by {'the score ' * bool(terms.decide_by)}{decider(terms)}",
        *([] if terms.follows else [f"split by {terms.split_by}"]),
        f"a margin of {terms.margin_points:g} points",
        f"a guardrail margin of {terms.guard_margin_points:g}",
        *(
            f"{name} up to {limit:g}x control's" if limit else f"no limit on {name}"
            for name, limit in limits.items()
        ),
        *([f"slow after {terms.slow_after_ms:,} ms"] if terms.slow_after_ms else []),
        *(f"only {name} {quoted(arm)}" for name, arm in terms.filters.items()),
    ]
    if follows := terms.follows:
        parts.append(f"answers from {time_of(rollout, follows.since)}")
        if follows.planned_share:
            parts.append(f"a planned share of {share_words(follows.planned_share)}")
    else:
        stages = listed([share_words(share) for share in terms.stages])
        parts.append(f"at least {hold_words(terms.hold_hours)} at {stages}")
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


def share_phrase(share: float | None) -> str:
    return "not ours" if share is None else share_words(share)


def time_of(rollout: Rollout, at: datetime) -> str:
    return time_words(at, rollout.terms.time_zone)
