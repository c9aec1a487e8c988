"""The rules are pure, so their tests start no emulator."""

import pytest


@pytest.fixture(scope="session")
def emulator():
    return None
