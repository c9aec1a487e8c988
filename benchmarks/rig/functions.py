"""Package each contender as Lambda would unpack it, and run it in a process of its own."""

import base64
import gzip
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from aws_cdk import App
from werkzeug import Request

from app import build
from benchmarks.rig import ROOT
from response_feedback.jobs import Route
from response_feedback_cli.local.events import to_event
from stacks.bundling import PACKAGE, compile_bytecode, install

Event = dict[str, Any]
RUNTIME = str(Path(__file__).with_name("runtime.py"))
YEAR_1980 = 315_532_800
_CONTEXT = {"architecture": "x86_64", "tableName": "unused", "hostApiUrl": "https://unused"}


class Package(NamedTuple):
    module: str
    folders: list[Path]
    environment: dict[str, str]


class Invocation(NamedTuple):
    result: dict[str, Any]
    wall: float
    cpu: float
    peak_mb: float

    def body(self) -> bytes:
        text: str = self.result.get("body", "")
        raw = base64.b64decode(text) if self.result.get("isBase64Encoded") else text.encode()
        zipped = self.result.get("headers", {}).get("content-encoding") == "gzip"
        return gzip.decompress(raw) if zipped else raw


def event(route: Route, session_id: str = "", message_id: int = 0, **body: object) -> Event:
    given = {"sessionId": session_id, "messageId": str(message_id)}
    path = {name: value for name, value in given.items() if f"{{{name}}}" in route.path}
    headers = {"cookie": "__Host-bff_session=x", "x-csrf-token": "x", "accept-encoding": "gzip"}
    request = Request.from_values(
        route.path.format(**path), method=route.method, headers=headers, json=body or None
    )
    return to_event(request, route, path)


def _resources_in(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "ResponseFeedback.template.json").read_text())["Resources"])


def synthesize(folder: Path, **settings: object) -> list[dict[str, Any]]:
    """The resources of a real synth, which leaves its assets in the folder."""
    build(App(outdir=str(folder), context=_CONTEXT | settings)).synth()
    return list(_resources_in(folder).values())


def synthesized(folder: Path) -> dict[str, Package]:
    """Our functions, from the assets and the environment of a real synth."""
    synthesize(folder)
    resources = {name: one.get("Properties", {}) for name, one in _resources_in(folder).items()}
    _as_unzipped(folder)

    def asset(code: dict[str, str]) -> Path:
        return folder / f"asset.{code['S3Key'].removesuffix('.zip')}"

    def package(function: dict[str, Any]) -> Package:
        layers = [asset(resources[one["Ref"]]["Content"]) / "python" for one in function["Layers"]]
        variables = function["Environment"]["Variables"]
        return Package(
            function["Handler"].split(".")[0],
            [asset(function["Code"]), *layers],
            # What only a deploy can resolve, such as the snapshot's bucket, is left unset.
            {name: text for name, text in variables.items() if isinstance(text, str)},
        )

    packages = [package(resource) for resource in resources.values() if "Handler" in resource]
    return {one.module: one for one in packages}


def contenders(folder: Path, our_layer: Path) -> dict[str, Package]:
    """Stock packages, at our versions and with our bytecode treatment, and one on our own layer."""
    install(ROOT / "requirements" / "baseline.txt", folder, "x86_64")
    shutil.copytree(PACKAGE, folder / "response_feedback")
    shutil.copytree(ROOT / "benchmarks" / "contenders", folder / "benchmarks" / "contenders")
    for cache in list(folder.rglob("__pycache__")):
        shutil.rmtree(cache)
    compile_bytecode(folder)
    _as_unzipped(folder)
    return {
        name: Package(f"benchmarks.contenders.{name}", [folder], {})
        for name in ("floor", "baseline")
    } | {"trimmed": Package("benchmarks.contenders.floor", [our_layer, folder], {})}


class Function:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def invoke(self, event: Event) -> Invocation:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps(event), file=self._process.stdin, flush=True)
        invocation = Invocation(*json.loads(self._process.stdout.readline()))
        assert invocation.result.get("statusCode", 200) < 300, invocation.body()
        return invocation


@contextmanager
def started(package: Package) -> Iterator[Function]:
    environment = {
        **package.environment,
        **os.environ,
        "AWS_LAMBDA_FUNCTION_NAME": package.module,
        "PYTHONPATH": os.pathsep.join(map(str, package.folders)),
        "PYTHONDONTWRITEBYTECODE": "1",  # As good as read-only, even for root.
    }
    command = [sys.executable, "-S", "-P", RUNTIME, package.module]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield Function(process)


def cold_start(package: Package, event: Event) -> float:
    """Seconds from starting the interpreter to the first answer."""
    began = time.perf_counter()
    with started(package) as function:
        function.invoke(event)
        return time.perf_counter() - began


def _as_unzipped(folder: Path) -> None:
    for path in folder.rglob("*"):
        os.utime(path, (YEAR_1980, YEAR_1980))
