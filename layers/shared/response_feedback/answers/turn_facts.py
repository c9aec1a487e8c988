"""The content-free facts of a turn, each declared once, as a field of `Turn`.

The cost-row projection, stamps, export columns, dimensions and filters follow from these fields.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Annotated, Literal, NamedTuple, get_args

from response_feedback.answers.facts import (
    AsDimension,
    Fact,
    Reference,
    amount,
    facts_declared_on,
    flag,
    label,
    latest,
    one_of,
    total,
    total_of_known,
    whole,
)
from response_feedback.answers.marks import marks_of_row
from response_feedback.answers.model_ids import base_model
from response_feedback.answers.own_dimensions import OwnValues, latest_of_each

TurnClass = Literal["full", "digestOnly", "retrieved", "none"]
Outcome = Literal["completed", "paused", "error", "stopped", "interrupted"]
UNFINISHED: tuple[Outcome, ...] = ("error", "stopped", "interrupted")
Ending = Literal["complete", "truncated", "refused", "malformed", "empty", "noCall"]
TURN_CLASSES: tuple[TurnClass, ...] = get_args(TurnClass)
# What only the recorder says of a row. It is inside this map because any new top-level name could
# be one that an app already uses for a code of its own.
RECORDED = "modelInfo.recorded"
_KIND_OF_WORK = ("model", "turnClass", "agent")


def turn_class(
    has_documents: bool | None, pages_read: float | None, digests: float | None
) -> TurnClass | None:
    if has_documents is None and pages_read is None and digests is None:
        return None
    if has_documents:
        return "full"
    if (pages_read or 0) > 0:
        return "retrieved"
    return "digestOnly" if (digests or 0) > 0 else "none"


def _class_of_call(has_documents: object, reads: object, digests: object) -> TurnClass | None:
    pages = (amount(reads.get("pages")) or 0) if isinstance(reads, dict) else amount(reads)
    return turn_class(flag(has_documents), pages, amount(digests))


def _class_of_turn(classes: Sequence[TurnClass | None]) -> TurnClass | None:
    """Pages are on the row of the call that asked for them, which is not the last."""
    at_the_end = latest(classes)
    return "retrieved" if at_the_end != "full" and "retrieved" in classes else at_the_end


def _cost(cost: object) -> float | None:
    usd = amount(cost.get("total") if isinstance(cost, dict) else cost)
    return None if usd is None else round(usd, 10)


def _of_all_tools(count: str, tool_calls: object) -> int | None:
    """The keys are tool names, which can be any text, so only the count leaves here."""
    if not isinstance(tool_calls, dict) or not tool_calls:
        return None
    counts = [whole(tool.get(count)) for tool in tool_calls.values() if isinstance(tool, dict)]
    known: int | None = total_of_known(counts)
    return known


def _calls(recorded: object) -> int | None:
    return whole(recorded.get("calls")) if isinstance(recorded, dict) else 1


def _recorded(name: str, read: Callable[[object], object]) -> Callable[[object], object]:
    return lambda recorded: read(recorded.get(name)) if isinstance(recorded, dict) else None


def _any_known(flags: Sequence[bool | None]) -> bool | None:
    return any(flags) or latest(flags)


def _switch_arm(switched: bool | None) -> str | None:
    if switched is None:
        return None
    return "switched agent" if switched else "same agent"


def _since_compaction(distances: Sequence[int | None]) -> int | None:
    return 0 if 0 in distances else latest(distances)


def _compaction_arm(calls: int | None) -> str:
    if calls is None:
        return "never"
    if calls == 0:
        return "same call"
    return "1-3 calls" if calls <= 3 else "4+ calls"


class Turn(NamedTuple):
    """One answer, however many model calls it took. A new fact goes last, with a default."""

    answered_at: Annotated[datetime, Fact("", None, latest, means="The last call's time")]
    cost_usd: Annotated[
        float | None,
        Fact("cost", _cost, total, means="A map gives its `total`. A negative is unknown."),
    ]
    turn_class: Annotated[
        TurnClass | None,
        Fact(
            "hasDocuments documentReads documentDigests",
            _class_of_call,
            _class_of_turn,
            AsDimension(
                "turnClass",
                filter_help="Only this turn class.",
                within=("model", "agent"),
                reference="full",
                # An answer with no document answers another kind of question, and saves nothing.
                not_compared=("none",),
                in_words="turn class",
            ),
            means="It is `full` with whole documents, or else `retrieved` if pages were read, "
            "or else `digestOnly` or `none`",
        ),
    ]
    model: Annotated[
        str | None,
        Fact(
            "modelInfo.modelId",
            label,
            latest,
            AsDimension(
                "model",
                filter_help="Only this model, under any of its ids.",
                comes_first=True,
                within=("turnClass", "agent"),
                reference=Reference.DEAREST,
                merged=base_model,
                ignores_case=True,
            ),
            means="With `wholeTurn`, the model that wrote most",
        ),
    ]
    agent: Annotated[
        str | None,
        Fact(
            "turnAgentId",
            label,
            latest,
            AsDimension("agent", filter_help="Only this agent.", is_chosen=False),
        ),
    ]
    app_version: Annotated[
        str | None,
        Fact(
            "appVersion",
            label,
            latest,
            AsDimension(
                "appVersion",
                filter_help="Only this app version.",
                reference=Reference.PREDECESSOR,
                in_words="app version",
            ),
        ),
    ]
    agent_switched: Annotated[
        bool | None,
        # With none on record, it is the same agent, as in the host.
        Fact(
            "agentSwitched",
            flag,
            any,
            AsDimension(
                "agentSwitch",
                _switch_arm,
                within=_KIND_OF_WORK,
                reference="same agent",
                in_words="agent switch",
                is_chosen=False,
            ),
        ),
    ]
    calls_since_compaction: Annotated[
        int | None,
        Fact(
            "",
            None,
            _since_compaction,
            AsDimension(
                "callsSinceCompaction",
                _compaction_arm,
                arm_order=("never", "same call", "1-3 calls", "4+ calls"),
                within=_KIND_OF_WORK,
                reference="never",
                in_words="calls since compaction",
                is_chosen=False,
            ),
            means="Calls since the last `applied` in `compactionEvents`",
        ),
    ]
    calls: Annotated[int | None, Fact(RECORDED, _calls, total)] = None
    input_tokens: Annotated[
        int | None, Fact("tokenUsage.inputTokens", whole, total, means="Cached tokens are left out")
    ] = None
    output_tokens: Annotated[int | None, Fact("tokenUsage.outputTokens", whole, total)] = None
    duration_ms: Annotated[int | None, Fact("turnDurationMs", whole, total_of_known)] = None
    tool_errors: Annotated[
        int | None, Fact("toolCalls", partial(_of_all_tools, "errors"), total_of_known)
    ] = None
    outcome: Annotated[
        Outcome | None,
        Fact(
            "outcome",
            one_of(get_args(Outcome)),
            latest,
            means=f"One of {', '.join(get_args(Outcome))}",
        ),
    ] = None
    own_values: Annotated[
        OwnValues | None,
        Fact("", None, latest_of_each, means="Your own dimensions, as in `build=7 variant=b`"),
    ] = None
    cache_read_tokens: Annotated[
        int | None, Fact("tokenUsage.cacheReadInputTokens", whole, total_of_known)
    ] = None
    cache_write_tokens: Annotated[
        int | None, Fact("tokenUsage.cacheWriteInputTokens", whole, total_of_known)
    ] = None
    reasoning_tokens: Annotated[
        int | None,
        Fact("tokenUsage.reasoningTokens", whole, total_of_known, means="The output includes them"),
    ] = None
    tool_calls: Annotated[
        int | None, Fact("toolCalls", partial(_of_all_tools, "calls"), total_of_known)
    ] = None
    list_priced: Annotated[
        bool | None, Fact(RECORDED, _recorded("listPriced", flag), _any_known)
    ] = None
    # Also true where the turn's rows name different models.
    several_models: Annotated[
        bool | None, Fact(RECORDED, _recorded("severalModels", flag), _any_known)
    ] = None
    rollouts: Annotated[
        OwnValues | None,
        Fact(RECORDED, marks_of_row, latest_of_each, means="Its side, as in `name=1.2.candidate`"),
    ] = None
    empty_answer: Annotated[bool | None, Fact("emptyAnswer", flag, latest)] = None
    # It is that of the last call by the answer's model.
    ending: Annotated[
        Ending | None,
        Fact(
            RECORDED,
            _recorded("ending", one_of(get_args(Ending))),
            latest,
            means=f"One of {', '.join(get_args(Ending))}",
        ),
    ] = None
    failed_calls: Annotated[
        int | None,
        Fact(
            RECORDED,
            _recorded("failedCalls", whole),
            total_of_known,
            means="It counts even if a retry answered",
        ),
    ] = None
    first_token_ms: Annotated[
        int | None,
        Fact(
            RECORDED,
            _recorded("firstTokenMs", whole),
            latest,
            means="The wait for the stream's first output",
        ),
    ] = None
    usage_estimated: Annotated[
        bool | None,
        Fact("usageEstimated", flag, _any_known, means="True if any call's cost was estimated"),
    ] = None


FACTS = facts_declared_on(Turn)
