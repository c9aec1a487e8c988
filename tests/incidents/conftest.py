import pytest

from response_feedback.table.client import shared_client
from tests.support.rows import ago


@pytest.fixture(autouse=True)
def _own_retry_quota():
    yield
    shared_client.cache_clear()


@pytest.fixture
def usual(table):
    table.add_rated("old", up=24, appVersion="1.0", at=ago(days=10))


@pytest.fixture
def drop(table, usual):
    table.add_rated("beside", up=12, appVersion="1.0", at=ago(minutes=30))
    table.add_rated("bad", down=24, appVersion="1.1", reason="wrong", at=ago(minutes=30))
