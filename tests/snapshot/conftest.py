import pytest

from tests.snapshot.app import App


@pytest.fixture
def app(table, snapshot, clock):
    snapshot.make()
    return App(table, snapshot, clock)
