"""One framework in a process, because each instruments libraries that the others use too."""

import os
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest

from response_feedback_cli.local.dynamodb import create_state_table, create_table
from response_feedback_cli.local.server import LOOPBACK, serving
from tests.frameworks import captured
from tests.frameworks.cases import CASES, FRAMEWORKS
from tests.frameworks.real.stand_in import StandIn
from tests.support.project import ROOT

_OF_A_REAL_ACCOUNT = ("OTEL_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_", "ANTHROPIC_", "GOOGLE_")


def pytest_addoption(parser):
    parser.addoption("--framework", choices=FRAMEWORKS, required=True)
    parser.addoption("--save-spans", action="store_true", help="Write the spans that CI replays.")


def pytest_generate_tests(metafunc):
    framework = metafunc.config.getoption("framework")
    if "case_name" in metafunc.fixturenames:
        names = [name for name, case in CASES.items() if framework in case.frameworks]
        metafunc.parametrize("case_name", names)
    if "provider" in metafunc.fixturenames:
        driver = import_module(f"tests.frameworks.real.on_{framework}")
        metafunc.parametrize("provider", list(driver.PROVIDERS))


def pytest_ignore_collect(collection_path, config):
    only_for = collection_path.stem.partition("test_only_")[2]
    return True if only_for and not only_for.startswith(config.getoption("framework")) else None


def _stay_on_loopback(event, arguments):
    """Frameworks upload traces and fetch price lists unless they are told not to."""
    if event == "socket.getaddrinfo" and arguments[0] not in (LOOPBACK, LOOPBACK.encode()):
        raise OSError(f"A test tried to reach {arguments[0]}.")


@pytest.fixture(scope="session")
def _stand_in(emulator):
    sys.addaudithook(_stay_on_loopback)
    for name in [*os.environ]:
        if name.startswith(_OF_A_REAL_ACCOUNT) or name.lower().endswith("_proxy"):
            del os.environ[name]
    stand_in = StandIn()
    with serving(stand_in.app) as url:
        os.environ.update(
            OPENAI_BASE_URL=f"{url}/v1",
            ANTHROPIC_BASE_URL=url,
            GOOGLE_GEMINI_BASE_URL=url,
            AWS_ENDPOINT_URL_BEDROCK_RUNTIME=url,
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), "dummy"),
        )
        yield stand_in


@pytest.fixture
def model(_stand_in):
    _stand_in.says()
    return _stand_in


@pytest.fixture(scope="session")
def _started(_stand_in, pytestconfig):
    """Imports the guide's example, which is all the start-up that these tests have."""
    name = pytestconfig.getoption("framework")
    table = create_table("answers")
    os.environ["FEEDBACK_TABLE"] = table.name
    os.environ["FEEDBACK_STATE_TABLE"] = create_state_table("state").name
    sys.path.insert(0, str(ROOT / "examples/frameworks"))
    example, start_up = import_module(f"with_{name}"), import_module("start_up")
    start_up.tracer_provider.add_span_processor(capture := captured.Capture())
    started = SimpleNamespace(
        name=name,
        example=example,
        recorder=start_up.recorder,
        table=SimpleNamespace(resource=table),
        driver=import_module(f"tests.frameworks.real.on_{name}"),
        capture=capture,
        runs={},
    )
    yield started
    if pytestconfig.getoption("save_spans"):
        captured.save(name, started.runs)


@pytest.fixture
def app(_started):
    yield _started
    table = _started.table.resource
    for row in table.scan()["Items"]:
        table.delete_item(Key={"PK": row["PK"], "SK": row["SK"]})
