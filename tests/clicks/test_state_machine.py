"""Random clicks, host activity and faults, checked against a dictionary of who wrote last.

After every step, a session's counters must be as far from its rows as they were before. Only a
crash, a fault that was reported, a click while they are off, or expiry may change that distance.
"""

import itertools
import json
from collections import Counter
from datetime import timedelta
from typing import NamedTuple

import time_machine
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from response_feedback.table.client import shared_client
from tests.support import wire as faults
from tests.support.client import Client
from tests.support.rows import ago
from tests.support.stamper import run_stamper

USERS = ("user-1", "user-2")
COUNTERS = ("thumbsUp", "thumbsDown")
# Every attempt at the call fails, or it lands with the function none the wiser.
FAILURES = {
    "throttled": (faults.throttled, 3),
    "timeout": (faults.unreachable, 3),
    "reply lost": (faults.reply_lost, 1),
    "every reply lost": (faults.reply_lost, 3),
    "lands, then 500": (faults.lands_then_500, 1),
    "crash": (faults.crash, 1),
}


class Click(NamedTuple):
    user: str
    message: int
    action: int | str  # 1, -1, 0 to withdraw, or a signal.


users = st.sampled_from(USERS)
clicks = st.builds(Click, users, st.integers(0, 1), st.sampled_from([1, -1, 1, -1, 0, 0, "copy"]))
call_numbers = st.integers(0, 3)


def machine_for(table, wire, command, clock, logs, seen):
    apis = {on: Client(COST_DIAGNOSTICS_ENABLED=str(on)) for on in (True, False)}

    class Machine(RuleBasedStateMachine):
        @initialize(legacy=st.booleans())
        def start(self, legacy):
            moves = itertools.count(1)
            self.next_key = lambda: f"S#ACTIVE#{next(moves):04}#s1"
            for row in table.rows():
                table.remove(row)
            self.host_rows = {
                user: table.add_session(
                    user=user, title="x", SK=self.next_key() if legacy else "S#s1"
                )
                for user in USERS
            }
            self.cost_row = table.add_cost(0, "full", ttl=None)
            self.thumbs = {}  # (user, message) to value, for rows in the table.
            self.expired = set()
            self.signals = set()
            self.counters_on = True
            self.drift = dict.fromkeys(USERS, (0, 0))
            self.may_have_drifted = set()
            self.some_rows_expired = False
            self.index_pages = {}
            self.clicking = []
            self.writes = 0

        # What clients do

        @rule(click=clicks)
        def plain_click(self, click):
            self.with_faults(click)

        @rule(click=clicks, at=call_numbers, failure=st.sampled_from(sorted(FAILURES)))
        def click_that_meets_a_failure(self, click, at, failure):
            self.with_faults(click, at, *FAILURES[failure], may_fail=True)

        @rule(click=clicks)
        def click_whose_write_loses_its_reply(self, click):
            self.click_that_meets_a_failure(click, 1, "reply lost")

        @rule(
            click=clicks,
            at=call_numbers,
            fault=st.sampled_from([faults.empty_page, faults.throttled]),
        )
        def click_that_meets_a_hiccup(self, click, at, fault):
            self.with_faults(click, at, fault)

        @rule(click=clicks)
        def click_on_a_lagging_index(self, click):
            self.with_faults(click, 0, self.stale_index, faults.ALWAYS)

        @rule(click=clicks, at=call_numbers, other=clicks, same_thumb=st.booleans())
        def click_overtaken_by_another(self, click, at, other, same_thumb):
            other = click._replace(action=other.action) if same_thumb else other
            stored_by_other = []

            def overtake():
                clock.shift(1)
                self.click(other)
                stored_by_other.append(self.thumbs.get((other.user, other.message)))

            self.with_faults(click, at, faults.first(overtake))
            if stored_by_other and other.action != "copy":
                assert stored_by_other == [self.thumbs.get((other.user, other.message))]
                seen["overtaken"] += same_thumb

        @rule(click=clicks, at=call_numbers, for_good=st.booleans())
        def click_while_the_session_moves(self, click, at, for_good):
            self.with_faults(click, at, faults.first(lambda: self.move(click.user, for_good)))

        @rule(user=users, value=st.sampled_from([1, -1]))
        def withdraw_after_a_crash_before_the_counters(self, user, value):
            self.with_faults(Click(user, 2, value), 0, self.crash_at_the_counters, faults.ALWAYS)
            self.plain_click(Click(user, 2, 0))

        # What the host, the operator and time do

        @rule(user=users, really=st.integers(0, 3))
        def delete_session(self, user, really):
            if really == 3:
                table.add(table.session(user=user) | {"deleted": True})
                self.host_rows[user]["deleted"] = True
                self.index_pages.clear()

        @rule()
        def flip_the_flag(self):
            self.counters_on = not self.counters_on

        @rule(wait=st.sampled_from([timedelta(hours=2)] * 3 + [timedelta(days=366)]))
        def time_passes(self, wait):
            clock.shift(wait)
            if wait.days:
                self.expired, self.some_rows_expired = set(self.thumbs), True
            wire.reset()
            run_stamper()
            self.check()

        @rule()
        def dynamodb_deletes_expired_rows(self):
            for user, message in self.expired:
                table.remove({"PK": f"USER#{user}", "SK": f"F#s1#{message}"})
                del self.thumbs[user, message]
                self.may_have_drifted.add(user)
            self.expired = set()
            self.check()

        @rule()
        def reconcile(self):
            wire.reset()
            before = {user: table.counts(user=user) or (0, 0) for user in USERS}
            assert command("reconcile", "--apply", "--settle=0").code == 0
            if self.some_rows_expired:
                for user in USERS:
                    wanted = tuple(map(max, before[user], self.true_counts(user)))
                    assert (table.counts(user=user) or (0, 0)) == wanted
                self.may_have_drifted.update(USERS)
            self.drift = dict.fromkeys(USERS, (0, 0))
            self.check()

        # Plumbing

        def with_faults(self, click, at=0, fault=None, times=1, *, may_fail=False):
            wire.reset()
            wire.on_landed = self.note_landing
            if fault:
                wire.inject(lambda call: None, times=at)
                wire.inject(fault, times=times)
            try:
                self.click(click, may_fail=may_fail)
            except faults.Crash:
                self.may_have_drifted.add(click.user)
            wire.reset()
            self.check()

        def click(self, click, *, may_fail=False):
            api, where = apis[self.counters_on], {"user": click.user, "message": click.message}
            landed, reports, writes = [], self.reports(), self.writes
            # With no counters, a click takes an old thumb as uncounted, which undoes some drift.
            heals = any(self.drift[click.user]) and table.counts(user=click.user) is None
            self.clicking.append((click, landed))
            try:
                if click.action == "copy":
                    reply = api.signal(**where)
                else:
                    reply = api.put(click.action, **where) if click.action else api.delete(**where)
            finally:
                self.clicking.pop()
            if heals or not self.counters_on or self.reports() > reports:
                self.may_have_drifted.add(click.user)
                seen["reported"] += self.reports() > reports
            if not (may_fail and reply.status_code == 503):
                deleted = self.host_rows[click.user].get("deleted", False)
                assert reply.status_code in ((404,) if deleted else (200, 204, 409))
                overtaken = not landed and self.writes > writes
                assert reply.status_code != 409 or not landed
                assert overtaken or bool(landed) != deleted, "an acknowledged click was lost"

        def reports(self):
            return sum(line["message"] == "Counters not updated" for line in logs())

        def note_landing(self, call, page):
            if "IndexName" in call.parameters:
                self.index_pages.setdefault(json.dumps(call.parameters), page)
            if call.is_write and call.row.startswith("F#"):
                (user, message, action), landed = self.clicking[-1]
                landed.append(call)
                self.writes += 1
                if action == "copy":
                    self.signals.add((user, message))
                    return
                self.expired.discard((user, message))
                self.thumbs.pop((user, message), None)
                if action:
                    self.thumbs[user, message] = action

        def crash_at_the_counters(self, call):
            if call.is_write and call.row.startswith("S#"):
                raise faults.Crash

        def stale_index(self, call):
            old_page = self.index_pages.get(json.dumps(call.parameters))
            return old_page and faults.answer(200, old_page)

        def move(self, user, for_good):
            if self.host_rows[user]["SK"] != "S#s1":
                self.host_rows[user]["SK"] = "S#s1" if for_good else self.next_key()
                table.move_session(self.host_rows[user]["SK"], user=user)

        def true_counts(self, user):
            values = [value for (owner, _), value in self.thumbs.items() if owner == user]
            return values.count(1), values.count(-1)

        def check_counters(self, session, rows):
            counted = [row.get("countedAs", row.get("value")) for row in rows]
            up, down = (session.get(name, 0) for name in COUNTERS)
            user, drift = session["userId"], (up - counted.count(1), down - counted.count(-1))
            excused = user in self.may_have_drifted
            assert excused or drift == self.drift[user]
            self.drift[user] = drift
            seen["excused" if excused else "checked"] += 1
            seen["below zero"] += min(up, down) < 0

        def check(self):
            rows = table.rows()
            ours = [row for row in rows if row["SK"].startswith("F#")]
            hosts = [row for row in rows if row not in ours]
            ours = [row for row in ours if row["signal"] != "withdrawn"]
            assert {(row["userId"], row["SK"]): row.get("value") for row in ours} == {
                **{(user, f"F#s1#{m}"): value for (user, m), value in self.thumbs.items()},
                **{(user, f"F#s1#{m}#copy"): None for user, m in self.signals},
            }
            assert [{k: v for k, v in row.items() if k not in COUNTERS} for row in hosts] == [
                self.cost_row,
                *self.host_rows.values(),
            ]
            for row in hosts[1:]:
                self.check_counters(row, [one for one in ours if one["userId"] == row["userId"]])
            self.may_have_drifted.clear()

            profile = apis[True].profile().json
            shown = profile["feedback"]["up"], profile["feedback"]["down"]
            assert min(*shown, *(profile["session"][name] or 0 for name in COUNTERS)) >= 0
            if live := [value for key, value in self.thumbs.items() if key not in self.expired]:
                assert shown == (live.count(1), live.count(-1))

    return Machine


def test_no_sequence_of_faults_loses_a_click_or_harms_a_host_row(host, table, wire, command, logs):
    options = settings(
        max_examples=16,
        stateful_step_count=20,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    seen = Counter()
    try:
        with time_machine.travel(ago(seconds=0)) as clock:
            machine = seed(2026)(machine_for(table, wire, command, clock, logs, seen))
            run_state_machine_as_test(machine, settings=options)
    finally:
        shared_client.cache_clear()  # The faults have used up its retry quota.
    assert all(seen[case] for case in ("below zero", "reported", "overtaken")), seen
    assert seen["checked"] > 4 * seen["excused"], seen
