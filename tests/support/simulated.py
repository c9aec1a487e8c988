"""The benchmark's synthetic answers, as the rows that the product's SQL reads."""

import pytest
from pydantic import BaseModel

from benchmarks.verdicts.answers import (
    FAILED,
    FAILED_CALLS,
    HELPFUL,
    INCOMPLETE,
    MONDAY,
    REGENERATED,
    STOPPED,
    moment_of,
)
from benchmarks.verdicts.self_running import NAME
from response_feedback.analysis.calendar import DAY, INSTANT
from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.dimensions import MARKED_ARM, STAGE
from response_feedback.answers.marks import Mark
from response_feedback.answers.turn_facts import Turn
from response_feedback.incidents.series import TOOL_ERRORS, TOOLS_FAILED
from tests.support.answers import asked
from tests.support.relation import Answer, engine_with, loaded_at

_CALLS = {"never": None, "same call": 0, "1-3 calls": 2, "4+ calls": 9}


def rows_of(answers):
    arms = {name: [one.names[code] for code in one.codes] for name, one in answers.arms.items()}
    rows, is_scored = [], answers.is_scored
    for row, thumb in enumerate(answers.thumb):
        harms = {name: bool(hits[row]) for name, hits in answers.harms.items()}
        turn = _turn(answers, row, {name: each[row] for name, each in arms.items()}, harms)
        is_down, columns = bool(thumb < 0) if thumb else None, {REGENERATED: harms.get(REGENERATED)}
        if answers.conversation is not None:
            columns["session_id"] = str(answers.conversation[row])
        if is_scored[row]:
            columns["answer_scores"] = f"{HELPFUL.text}={answers.score[row]:g}"
        rows.append(Answer(int(answers.user[row]), turn, is_down, columns))
    return rows


def _turn(answers, row, arms, harms):
    if TOOL_ERRORS.name in arms:
        harms["toolErrors"] = arms[TOOL_ERRORS.name] == TOOLS_FAILED.arm
    outcome = {True: "error", False: "completed"}.get(harms.get(FAILED))
    outcome = "stopped" if harms.get(STOPPED) else outcome
    ending = {True: "truncated", False: "complete"}.get(harms.get(INCOMPLETE))
    duration_ms = {True: 20_000, False: 2000}.get(harms.get("slow"))
    side = arms.get(MARKED_ARM.name)
    return Turn(
        answered_at=moment_of(answers.at[row]),
        cost_usd=None if answers.cost_usd is None else float(answers.cost_usd[row]),
        turn_class=arms.get("turnClass"),
        model=arms.get("model"),
        agent=arms.get("agent"),
        app_version=arms.get("appVersion"),
        agent_switched=arms.get("agentSwitch") == "switched agent",
        calls_since_compaction=_CALLS[arms.get("callsSinceCompaction", "never")],
        duration_ms=duration_ms if answers.duration_ms is None else int(answers.duration_ms[row]),
        tool_errors={True: 1, False: 0}.get(harms.get("toolErrors")),
        outcome=outcome,
        ending=ending if outcome == "completed" else None,
        failed_calls=1 if harms.get(FAILED_CALLS) else None,
        own_values={"variant": arms.get("variant")},
        rollouts=side and {NAME: Mark(NAME, 1, int(arms[STAGE.name]), side).code},
    )


def decision_after(days, answers):
    """The product sets the cheap model against the dear one, at the end of that many days."""
    now, arms = MONDAY + days * DAY - INSTANT, {"control": "dear", "candidate": "cheap"}
    window = {"from": f"{MONDAY:%F}", "slowAfterMs": "10000"}
    question = asked(DecisionQuestion, dimension="model", **arms, **window)
    with engine_with(rows_of(answers.between(MONDAY, now))) as engine:
        return decide(question, loaded_at(now, engine, question), now, 20)


def plain(value):
    """Models and tuples become lists and dicts, which `about` can stand for."""
    if isinstance(value, BaseModel):
        return plain(value.model_dump())
    if isinstance(value, dict):
        return {key: plain(one) for key, one in value.items()}
    return [plain(one) for one in value] if isinstance(value, list | tuple) else value


def about(value):
    """It equals the `plain` value, whatever the order in which its floats were added."""
    value = plain(value)
    if isinstance(value, dict):
        return {key: about(one) for key, one in value.items()}
    if isinstance(value, list):
        return [about(one) for one in value]
    return pytest.approx(value, rel=1e-8, abs=1e-10) if isinstance(value, float) else value
