"""The messages that tell people of a run's changes, and of what holds it up."""

from collections.abc import Iterator

from response_feedback.analysis.decision.models import Need
from response_feedback.analysis.decision.wording import dollar_sentences, grounds
from response_feedback.analysis.guardrail_wording import breach_sentences, one_sided_sentences
from response_feedback.analysis.wording import counted, margin_phrase, printable, quoted
from response_feedback.messages.formats import Message
from response_feedback.rollouts.assessment import ROLLING_BACK, Assessment
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.standing.figures import shown_decision
from response_feedback.rollouts.standing.harm import known_harms
from response_feedback.rollouts.standing.holdups import HEADLINES, holdup
from response_feedback.rollouts.wording import (
    HAPPENED,
    SHOULD,
    drawn_words,
    share_words,
    swap_sentence,
    tested_phrase,
    time_words,
    untested_sentence,
)


def message_of_change(run: Run, check: Check | None) -> Message:
    """`run` is as the change left it."""
    change, happened = run.history[-1], HAPPENED[run.state]
    headline = SHOULD.get(run.state, happened) if run.terms.follows else happened
    subject = f"{run.name} {headline}"
    opening = [f"{subject}.", _effect(run), _tested(run, check)]
    if change.reason == "swapped":
        return _message(subject, opening, [swap_sentence(run), _how_to_test(run)])
    harms = known_harms(run, check) if change.reason == "byHand" else []
    if change.reason == "byHand":
        opening.insert(1, f"A person did this, through the {change.through}.")
        opening += [harm.with_its_verdict for harm in harms]
    elif change.reason == "timeUp":
        opening.insert(1, f"Its {counted(run.terms.max_days, 'day')} ran out.")
    elif run.state == "rolledBack" and run.holdout:
        opening.append("It had been kept, and these figures are of the days since.")
    closing = []
    if change.reason == "worse" and check and _may_be_within_margin(check):
        closing = [
            f"The harm may still be within {margin_phrase(run.terms.margin_points)}. "
            f"To keep it after all: response-feedback rollout keep {run.name} --force"
        ]
    figures = _figures(
        run, check, change.reason, goes_back=run.state == "rolledBack" or bool(harms)
    )
    return _message(subject, opening, *figures, closing)


def message_without_change(run: Run, check: Check | None, assessment: Assessment) -> Message:
    headline = f"{run.name} {HEADLINES[assessment]}"
    if assessment in ("noAnswers", "silent", "lapsed"):
        reason, advice, _ = holdup(run, check, assessment)
        return _message(headline, [f"{headline}.", reason, advice])
    if assessment == "snapshot" and check:
        return _message(headline, [f"{headline}.", grounds(check.decision)])
    opening = [f"{headline}.", "It only advises, so nothing has changed.", _tested(run, check)]
    if assessment == "swapped":
        return _message(headline, opening, [swap_sentence(run)])
    if assessment == "wrongSplit" and check:
        warned = (one.sentence for one in check.decision.warnings if one.code == "split")
        opening[1] = (check.stage and check.stage.wrong_split) or next(warned)
    closing = []
    if assessment == "worse" and check and _may_be_within_margin(check):
        closing = ["The harm may still be within the margin."]
    figures = _figures(run, check, assessment, goes_back=assessment in ROLLING_BACK)
    return _message(headline, opening, *figures, closing)


def message_of_untested(run: Run, label: str) -> Message:
    headline = f"{run.name} was offered a candidate that it never tested"
    return _message(headline, [f"{headline}.", untested_sentence(run, label), _how_to_test(run)])


def message_of_one_side(run: Run, check: Check) -> Message:
    headline = f"{run.name} cannot be kept while only one side records a guardrail"
    return _message(headline, [f"{headline}.", *one_sided_sentences(check.decision.guardrails)])


def message_of_need(run: Run, need: Need) -> Message:
    headline = f"{run.name} cannot be kept by the score {run.terms.decide_by} as things stand"
    goes_on = "It runs on, and is kept if that changes. Harm can still roll it back."
    return _message(headline, [f"{headline}.", need.sentence], [goes_on])


def _how_to_test(run: Run) -> str:
    first = "" if run.state == "rolledBack" else "roll this run back, and "
    return f"To test the new one, {first}start {run.name} again."


def _tested(run: Run, check: Check | None) -> str:
    phrase = tested_phrase(run.tested or (check.tested if check else None))
    return f"It tested {phrase}." if phrase else ""


def _effect(run: Run) -> str:
    if follows := run.terms.follows:
        arm = {"kept": follows.candidate, "rolledBack": follows.control}.get(run.state)
        todo = f" Give everyone {quoted(arm)} yourself." if arm else ""
        return f"Something else splits its users, so this service cannot act.{todo}"
    drawn = drawn_words(run.terms)
    if run.state == "running":
        return f"{share_words(run.planned_share or 0)} of {drawn} get the candidate again."
    if holdout := run.holdout_at(run.history[-1].at):
        return (
            f"{share_words(1 - holdout.share)} of {drawn} now get the candidate. "
            f"The rest stay on control until {time_words(holdout.until, run.terms.time_zone)}, "
            "and harm can still roll it back. After that, everyone gets it."
        )
    return f"Everyone now gets {'the candidate' if run.state == 'kept' else 'control'}."


def _figures(run: Run, check: Check | None, cause: str, *, goes_back: bool) -> Iterator[list[str]]:
    """The evidence, and then the dollars."""
    if check is None:
        when = "could be read at its end" if cause == "timeUp" else "has been read yet"
        yield [f"Nothing {when}, so it has no figures and no dollars."]
        return
    decision = shown_decision(run, check)
    if cause == "recentGuardrail" and (recent := check.recent_breach):
        subject = f"In the last {recent.hours} hours it"
        yield breach_sentences(recent.guardrails, subject, decision.named(decision.control))
    else:
        is_old = cause in ("byHand", "timeUp")
        yield [f"As of {check.at:%Y-%m-%d %H:%M} UTC:" * is_old, grounds(decision)]
    goes_back = goes_back or decision.does_harm
    estimated = decision.estimated_costs.sentence if decision.estimated_costs else ""
    yield [*dollar_sentences(decision, goes_back=goes_back), decision.price_note or "", estimated]
    doubts = ("leftOut", "unpriced", "estimated", "mixedModels", "ratedShare", "score")
    yield [f"Warning: {one.sentence}" for one in decision.warnings if one.code in doubts]


def _may_be_within_margin(check: Check) -> bool:
    harm = check.decision.least_harm
    return harm is not None and harm * 100 <= check.decision.margin_points


def _message(subject: str, *paragraphs: list[str]) -> Message:
    joined = (printable(" ".join(filter(None, sentences))) for sentences in paragraphs)
    return Message(subject=subject, body="\n\n".join(filter(None, joined)))
