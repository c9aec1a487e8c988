"""A function loads only what it needs. `lint-imports` checks that imports point one way."""

import json
import sys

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


# Each function starts in its own fork of a process that has loaded only what they all need.
LOAD_EACH = """
import gc, importlib, json, os, sys
gc.disable()
import response_feedback.observability, response_feedback.table.table
for module in sys.argv[1:]:
    if not os.fork():
        importlib.import_module(module)
        print(json.dumps(list(sys.modules)), flush=True)
        os._exit(0)
    assert os.wait()[1] == 0, module
"""


def test_no_function_loads_code_that_only_another_needs(host):
    functions = sorted(set().union(*ONLY_FOR.values()))
    modules = [f"response_feedback_handlers.{function}" for function in functions]
    lines = run(sys.executable, "-c", LOAD_EACH, *modules).stdout.splitlines()

    for function, own, loaded in zip(functions, modules, map(json.loads, lines), strict=True):
        allowed = {name for name, users in ONLY_FOR.items() if function in users}
        assert ONLY_FOR.keys() & loaded == allowed, function
        assert [name for name in loaded if name.startswith("response_feedback_handlers.")] == [own]


def test_the_recorder_loads_the_price_list_when_it_is_made_and_nothing_in_an_answer(table):
    script = f"""
import sys
from response_feedback.recorder import Recorder
print(sys.modules.keys() & {{"duckdb", "aws_cdk", "genai_prices"}})
recorder = Recorder({table.resource.name!r}, strict=True)
before = set(sys.modules)
with recorder.answer(user_id="u", session_id="s", message_id="m") as answer:
    answer.add({anthropic()})
print("duckdb" in sys.modules, [name for name in sys.modules.keys() - before if "price" in name])
"""
    assert run(sys.executable, "-c", script).stdout.split() == ["set()", "False", "[]"]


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
