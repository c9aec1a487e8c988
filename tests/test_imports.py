"""A function loads only what it needs. `lint-imports` checks that imports point one way."""

import sys

import pytest

from tests.support.project import run
from tests.support.responses import anthropic

COMPARE = {
    "fleet_report",
    "list_thumbs",
    "agent_feedback",
    "watch_quality",
    "incidents",
    "rollouts",
    "step_rollouts",
}
KNOW_INCIDENTS = {"watch_quality", "incidents", "fleet_report"}
RECORD = {"post_answer", "post_score", "rollout_arm"}
READ_COSTS = {"messages", "admin_profile", "stamp_thumbs", "sweep_table", *COMPARE}
# Modules that only these functions may load.
ONLY_FOR = {
    "response_feedback.clicks.service": {"put_thumb", "delete_thumb", "post_signal"},
    "response_feedback.conversation.service": {"messages"},
    "response_feedback.profile.summary": {"admin_profile"},
    "response_feedback.analysis": COMPARE,
    "response_feedback.rollouts": {"rollouts", "step_rollouts"},
    "response_feedback.state": {"rollouts", "step_rollouts", "rollout_arm", *KNOW_INCIDENTS},
    "response_feedback.incidents": KNOW_INCIDENTS,
    "response_feedback.stamping.service": {"stamp_thumbs"},
    "response_feedback.table.costs": READ_COSTS - {"incidents"},
    "response_feedback.answers.turn_facts": {*RECORD, *READ_COSTS},
    "response_feedback.answers.own_dimensions": {*RECORD, *READ_COSTS},
    "response_feedback.snapshot": {"sweep_table", *COMPARE} - {"incidents"},
    "response_feedback.pages": {"console"},
    "duckdb": {"sweep_table", *COMPARE} - {"incidents"},
    "response_feedback.time_zones": COMPARE,
    "genai_prices": {"post_answer"},
    "response_feedback.table.repair": set(),
    "response_feedback_cli": set(),
    "jwt": set(),
    "isal": set(),
    "boto3": set(),
}


def loaded_by(*modules):
    script = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(run(sys.executable, "-c", script).stdout.split())


@pytest.mark.parametrize("function", sorted(set().union(*ONLY_FOR.values())))
def test_no_function_loads_code_that_only_another_needs(host, function):
    own = f"response_feedback_handlers.{function}"
    loaded = loaded_by(own)
    assert loaded & ONLY_FOR.keys() == {
        name for name, users in ONLY_FOR.items() if function in users
    }
    assert {name for name in loaded if name.startswith("response_feedback_handlers.")} == {own}


def test_the_recorder_loads_the_price_list_when_it_is_made_and_nothing_in_an_answer(table):
    assert not loaded_by("response_feedback.recorder") & {"duckdb", "aws_cdk", "genai_prices"}
    script = f"""
import sys
from response_feedback.recorder import Recorder
recorder = Recorder({table.resource.name!r}, strict=True)
before = set(sys.modules)
with recorder.answer(user_id="u", session_id="s", message_id="m") as answer:
    answer.add({anthropic()})
print("duckdb" in sys.modules, [name for name in sys.modules.keys() - before if "price" in name])
"""
    assert run(sys.executable, "-c", script).stdout.split() == ["False", "[]"]


def test_a_click_starts_without_collecting_garbage_and_then_collects_again(host):
    script = """
import gc, response_feedback.start_up
runs = lambda: sum(generation["collections"] for generation in gc.get_stats())
gc.collect()
before = runs()
import response_feedback_handlers.put_thumb
print(runs() - before, gc.isenabled(), gc.get_freeze_count())
"""
    assert run(sys.executable, "-c", script).stdout.split() == ["0", "True", "0"]
