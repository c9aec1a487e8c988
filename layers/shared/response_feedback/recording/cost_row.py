"""One row sums up all of an answer's calls, so that it is written whole or not at all."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from response_feedback.answers.facts import total, total_of_known
from response_feedback.answers.marks import Mark
from response_feedback.answers.model_ids import are_several, is_dated_form, main_writer
from response_feedback.answers.turn_facts import UNFINISHED, TurnClass
from response_feedback.recording.inputs import Facts, Message

# How each count adds up. Only some calls are meant to have the last three.
_TOKEN_SUMS = {
    **dict.fromkeys(("inputTokens", "outputTokens", "totalTokens"), total),
    **dict.fromkeys(
        ("cacheReadInputTokens", "cacheWriteInputTokens", "reasoningTokens"), total_of_known
    ),
}
# These follow from how the answer ended, so a row that is written again must not keep old ones.
OF_THE_END = ("cost", "tokenUsage", "outcome", "turnDurationMs")


class Spent(NamedTuple):
    """On one model call."""

    model: str | None = None
    tokens: Mapping[str, int] = MappingProxyType({})  # By their names in `tokenUsage`.
    cost_usd: float | None = None
    is_list_priced: bool = False
    was_cut: bool = False  # It failed or was stopped.

    @property
    def wrote(self) -> int | None:
        """Less its reasoning, of which a small model can spend much on a title."""
        output = self.tokens.get("outputTokens")
        return output and max(output - self.tokens.get("reasoningTokens", 0), 0)


def cost_row(
    message: Message,
    facts: Facts,
    calls: Sequence[Spent] | None,
    *,
    is_attempt: bool,
    marks: Collection[Mark] = (),
) -> dict[str, Any]:
    """Without what says whose it is and when. With no `calls`, the answer is still being given."""
    row: dict[str, Any] = {
        "messageId": message.message_id,
        "wholeTurn": True,
        "toolCalls": _known(
            {"all": _known({"calls": facts.tool_calls, "errors": facts.tool_errors})}
        ),
        **_document_attributes(facts.turn_class),
        **_nested(facts.codes),
    }
    if not message.part:  # A helper that fails, or has a name, does not make the answer so.
        row |= {
            "turnAgentId": facts.agent_id,
            "appVersion": facts.app_version,
            "outcome": facts.outcome,
            "turnDurationMs": facts.duration_ms,
        }
    model, wrote = answers_model(facts, calls or ())
    recorded: dict[str, Any] = {
        "attempt": is_attempt and not message.part,
        "part": message.part,
        "wrote": wrote,
        "rollouts": {mark.name: mark.code for mark in marks} or None,
        "labels": {mark.name: mark.label for mark in marks if mark.label} or None,
    }
    if calls is not None:
        recorded["calls"] = len(calls)
        recorded["ending"] = facts.ending
        recorded["failedCalls"] = facts.failed_calls
        recorded["firstTokenMs"] = None if message.part else facts.first_token_ms
        recorded["severalModels"] = are_several(call.model for call in calls) or None
    # A call that failed or was stopped gives no response, but may have been billed.
    may_lack_a_call = facts.outcome in UNFINISHED or facts.ending == "noCall"
    if calls or (calls is not None and not may_lack_a_call):
        costs = [call.cost_usd for call in calls]
        row["cost"] = total(costs)
        row["tokenUsage"] = _known(
            {name: add([c.tokens.get(name) for c in calls]) for name, add in _TOKEN_SUMS.items()}
        )
        if (known := total_of_known(costs)) is not None:
            recorded["listPriced"] = any(call.is_list_priced for call in calls)
            recorded["knownCost"] = round(known, 10) if row["cost"] is None else None
    row["modelInfo"] = _known({"modelId": model, "recorded": _known(recorded)})
    return _known(row) or {}


def answers_model(facts: Facts, calls: Sequence[Spent]) -> tuple[str | None, int | None]:
    """Also gives how many tokens that model wrote in one call."""
    whole = [call for call in calls if not call.was_cut] or calls
    model, wrote = main_writer((call.model, call.wrote) for call in whole)
    meant = facts.model_id
    # A title that succeeded must not take the blame for the answer that did not.
    if meant and (model is None or facts.outcome in UNFINISHED):
        as_answered = (call.model for call in calls if is_dated_form(call.model, of=meant))
        return next(as_answered, meant), None if calls else 0
    return model, wrote


def _document_attributes(turn_class: TurnClass | None) -> dict[str, object]:
    """These give the class when `turn_facts` reads them back."""
    if turn_class is None:
        return {}
    return {
        "hasDocuments": turn_class == "full",
        "documentDigests": int(turn_class == "digestOnly"),
        "documentReads": {"pages": int(turn_class == "retrieved")},
    }


def _nested(by_path: dict[str, str]) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for path, value in by_path.items():
        *parents, name = path.split(".")
        holder = attributes
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[name] = value
    return attributes


def _known(attributes: Mapping[str, Any]) -> dict[str, Any] | None:
    return {name: value for name, value in attributes.items() if value is not None} or None
