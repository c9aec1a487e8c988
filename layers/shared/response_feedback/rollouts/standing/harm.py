"""The evidence against a candidate: why it was rolled back, and what a keep would overrule."""

from typing import NamedTuple

from response_feedback.analysis.guardrails import breaches, gravest_breach
from response_feedback.analysis.measures import DOWN, score_of
from response_feedback.analysis.plain_lines import after, guardrail_line
from response_feedback.rollouts.assessment import ROLLING_BACK, breach_in, is_swap_in, is_worse_in
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.standing.models import Lead
from response_feedback.rollouts.wording import swap_sentence


class Harm(NamedTuple):
    line: str
    lead: Lead | None = None  # None if no figures show it.

    @property
    def with_its_verdict(self) -> str:
        """For where no headline says what the figures amount to."""
        if not self.lead:
            return self.line
        is_deciding = self.lead.measure == DOWN.name or score_of(self.lead.measure)
        return f"{'It was found worse' if is_deciding else 'It breached a guardrail'}. {self.line}"


def harm_behind(run: Run, check: Check | None, cause: str) -> Harm:
    """`cause` is one that rolls a run back, and `check` is the latest that was saved."""
    if cause == "swapped":
        return Harm(swap_sentence(run))
    if check and (harm := _in_figures(run, check, cause)):
        return harm
    line = f"{_what_it_did(run, cause)}, but those figures could not be saved."
    return Harm(after("After it was kept,", line) if run.holdout else line.capitalize())


def known_harms(run: Run, check: Check | None) -> list[Harm]:
    """All that is known against it, however the run came to be in its state."""
    is_swapped = run.swapped_to or (check and is_swap_in(run, check))
    harms = [Harm(swap_sentence(run))] if is_swapped else []
    if check and (found := breach_in(check) or ("worse" if is_worse_in(run, check) else None)):
        return [*harms, harm_behind(run, check, found)]
    causes = [one.reason for one in run.history if one.reason in set(ROLLING_BACK) - {"swapped"}]
    if run.history[-1].reason in causes:
        harms.append(harm_behind(run, check, causes[-1]))
    elif causes:  # A keep by hand puts aside a holdout's figures, but not what they showed.
        harms.append(Harm(f"It had been rolled back, as {_what_it_did(run, causes[-1])}."))
    return harms


def _what_it_did(run: Run, cause: str) -> str:
    if cause == "worse":
        return "it was scored or rated worse" if run.terms.decide_by else "it was rated worse"
    return "it breached a guardrail" + " in its last hours" * (cause == "recentGuardrail")


def _in_figures(run: Run, check: Check, cause: str) -> Harm | None:
    decision, recent = check.decision, check.recent_breach
    if cause == "recentGuardrail":
        if not (recent and (breach := gravest_breach(recent.guardrails))):
            return None
        line = after(f"In the last {recent.hours} hours,", guardrail_line(breach))
        lead = Lead(measure=breach.measure, hours=recent.hours)
    elif breaches(decision.guardrails) if cause == "guardrail" else decision.decision == "rollBack":
        line, lead = decision.summary, Lead(measure=decision.lead_measure)
    else:
        return None
    if not run.holdout:
        return Harm(line, lead)
    line = f"It had been kept. {line}" if lead.hours else after("After it was kept,", line)
    return Harm(line, lead.model_copy(update={"figures": "holdout"}))
