"""Each test sets a release beside today's code. The scripts here run with either on the path."""

import pytest

from tests.support.releases import RELEASES, SECOND


@pytest.fixture(params=RELEASES)
def commit(request):
    return request.param


@pytest.fixture
def released(releases, commit):
    return releases[commit]


@pytest.fixture(scope="session")
def second(releases):
    """The first release that has a snapshot, a construct and every analysis."""
    return releases[SECOND]
