"""Steps and people at random, overtaking each other at any call, while calls and sends fail."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from response_feedback.errors import FeedbackError, TopicUnavailable
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.service import Rollouts
from response_feedback.rollouts.stepping import Stepper
from tests.support import wire as faults
from tests.support.answers import DEPLOYMENT
from tests.support.rollouts import NAME, check_on, daily, day, started

FAULTS = {
    "throttled": (faults.throttled, 3),
    "reply lost": (faults.reply_lost, 1),
    "every reply lost": (faults.reply_lost, 3),
    "lands, then 500": (faults.lands_then_500, 1),
    "crash": (faults.crash, 1),
}
TERMS = {"stages": "40%,50%", "hold": "0", "maxDays": "300"}
READS_NOTHING = SimpleNamespace(table=None)
actors = st.sampled_from(["good", "good", "bad", "pause", "resume", "keep", "roll-back"])
call_numbers = st.integers(0, 5)


@cache
def finding(failing):
    run = started(**TERMS)
    return check_on(run, daily(run, 500, days=range(8), down=0.2, failing=failing), on=8)


def machine_for(table, store, wire, seen):
    class Machine(RuleBasedStateMachine):
        @initialize()
        def start(self):
            wire.reset()
            for row in table.state.scan()["Items"]:
                table.state.delete_item(Key={"PK": row["PK"], "SK": row["SK"]})
            self.now, self.sent, self.topic_is_down, self.may_repeat = day(8), [], False, False
            self.stored = store.put(started(**TERMS), None).run

        def send(self, message):
            if self.topic_is_down:
                raise TopicUnavailable
            self.sent.append(message.subject)

        def act(self, actor):
            parts = Parts(store, READS_NOTHING, DEPLOYMENT, self.send, lambda: self.now)
            with suppress(FeedbackError, faults.Crash):
                if actor in ("good", "bad"):
                    check, stepper = finding(0.5 * (actor == "bad")), Stepper(parts)
                    stepper._check = lambda run, *_: check.model_copy(
                        update={"version": run.version}
                    )
                    stepper.take(store.everything())
                else:
                    Rollouts(parts).change(NAME, actor, "console")

        def watching(self, actor, number=0, fault=None, times=1):
            """Every write that lands must follow from the one before it."""
            wire.reset()
            wire.on_landed = self.landed
            wire.inject(lambda call: None, times=number)
            if fault:
                wire.inject(fault, times=times)
            self.act(actor)
            wire.reset()

        def landed(self, call, _reply):
            if not call.is_write:
                return
            body = call.parameters["ExpressionAttributeValues"][":body"]["S"]
            before, after = self.stored, Run.model_validate_json(body)
            assert after.history[: len(before.history)] == before.history
            assert after.version - before.version == len(after.history) - len(before.history) <= 1
            if after.version > before.version and after.history[-1].through == "step":
                assert before.is_judged(self.now)
                seen[after.state] += 1
            self.stored = after

        @rule(actor=actors)
        def alone(self, actor):
            self.watching(actor)

        @rule(actor=actors, number=call_numbers, rival=actors)
        def overtaken(self, actor, number, rival):
            version, rivals = self.stored.version, []

            def overtake():
                self.act(rival)
                rivals.append(self.stored.version)

            self.watching(actor, number, faults.first(overtake))
            if number and rivals and rivals[0] > version:  # Both read one version.
                assert self.stored.version == rivals[0]
                seen["overtaken"] += 1

        @rule(actor=actors, number=call_numbers, fault=st.sampled_from(sorted(FAULTS)))
        def failing(self, actor, number, fault):
            sent = len(self.sent)
            self.watching(actor, number, *FAULTS[fault])
            # Only a send that could not be noted may be repeated.
            self.may_repeat |= len(self.sent) > sent and fault in ("throttled", "crash")

        @rule(is_down=st.booleans())
        def later(self, is_down):
            self.now += timedelta(minutes=15)
            self.topic_is_down = is_down

        def teardown(self):
            if not hasattr(self, "stored"):
                return
            self.later(is_down=False)
            self.watching("good")
            assert self.stored == store.get(NAME).run
            assert self.stored.unsent == []
            history = self.stored.history
            changes = sum(one.state != before.state for before, one in pairwise(history))
            assert len(self.sent) >= changes if self.may_repeat else len(self.sent) == changes
            seen["told exactly once"] += changes * (not self.may_repeat)

    return Machine


def test_two_cannot_both_win_and_no_step_undoes_a_roll_back(table, store, wire):
    options = settings(
        max_examples=15,
        stateful_step_count=10,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    seen = Counter()
    machine = seed(2026)(machine_for(table, store, wire, seen))
    run_state_machine_as_test(machine, settings=options)
    cases = "running", "kept", "rolledBack", "overtaken", "told exactly once"
    assert all(seen[case] for case in cases), seen


@pytest.mark.parametrize("rival", ["bad", "roll-back"])
@pytest.mark.parametrize("actor", ["good", "bad", "keep"])
def test_nor_when_one_overtakes_the_other_at_each_of_its_calls(table, store, wire, actor, rival):
    """Chance seldom lands between a read and its write, or between a claim and its send."""
    seen = Counter()
    for number in range(1, 5):
        machine = machine_for(table, store, wire, seen)()
        machine.start()
        machine.overtaken(actor, number, rival)
        machine.teardown()
    assert seen["overtaken"]
