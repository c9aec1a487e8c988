from itertools import count
from types import SimpleNamespace

import pytest

from response_feedback.rollouts.run import Run
from response_feedback.rollouts.store import Store
from response_feedback.rollouts.terms import AskedTerms
from response_feedback.table.client import shared_client
from response_feedback_cli.demo.host_rows import write_rows
from tests.support.answers import DEPLOYMENT, asked
from tests.support.marked_rows import marked_row
from tests.support.rollouts import NAME
from tests.support.rows import ago
from tests.support.snapshots import our_table


@pytest.fixture(autouse=True)
def _own_retry_quota():
    yield
    shared_client.cache_clear()


@pytest.fixture(autouse=True)
def _seeded_salts(monkeypatch):
    salts = (f"salt-{number}" for number in count())
    drawn = SimpleNamespace(token_hex=lambda _: next(salts))
    monkeypatch.setattr("response_feedback.rollouts.service.secrets", drawn)


@pytest.fixture
def store(table):
    return Store(our_table().beside(table.state.name))


@pytest.fixture
def rollout(command):
    """The command, with the usual name where one is needed."""

    def run(action, *flags, name=NAME):
        return command(
            "rollout", action, *[name] * (action not in ("plan", "check", "list")), *flags
        )

    return run


@pytest.fixture
def begin(store):
    """Stores a first run as `rollout start` does, without the plan, which is a whole analysis."""
    salts = (f"salt-{number}" for number in count())

    def start(name=NAME, **terms):
        now = ago(seconds=0)
        fixed = asked(AskedTerms, **terms).fixed(DEPLOYMENT, now)
        return store.put(Run.started(name, fixed, next(salts), "command", now, None), None)

    return start


@pytest.fixture
def stored(begin, store):
    """Starts a run at 90%, which gives user-1 the candidate, and then changes those fields."""

    def start(**fields):
        read = begin(stages="90%")
        store.put(read.run.model_copy(update=fields), read)

    return start


@pytest.fixture
def arm(token_api):
    def ask(user="user-1", name=NAME, **labels):
        query = {"userId": user, **labels}
        return token_api.call("GET", f"/rollouts/{name}/arm", user=None, query_string=query).json

    return ask


@pytest.fixture
def traffic(table, store):
    """Answers as the recorder would leave them, each by a new user."""
    numbers = count()

    def add(n, *, failing=False, names=(NAME,)):
        runs, rows = [store.get(name).run for name in names], []
        for user in (f"user-{next(numbers)}" for _ in range(n)):
            marks = [run.renewed(ago(days=0)).mark_for(user, ago(days=0)) for run in runs]
            usd = 0.03 if marks[0].arm == "control" else None if failing else 0.01
            rows.append(marked_row(user, f"of-{user}", ago(seconds=0), "a-model", usd, marks))
        write_rows(table.resource, rows)
        return rows

    return add
