"""Build the layer's files, without Docker."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from uv import find_uv_bin

from response_feedback.pages.scripts import folder_of

from .settings import Architecture

PYTHON_VERSION = "3.13"
PACKAGE, HANDLERS = folder_of("response_feedback"), folder_of("response_feedback_handlers")
_PINS = Path(__file__).with_name("requirements")
DUCKDB_REQUIREMENTS = _PINS / "layer-duckdb.txt"
PRICES_REQUIREMENTS = _PINS / "layer-prices.txt"

_SERVICES = ("dynamodb", "s3", "sns")
_NEVER_IMPORTED = ("aws_lambda_powertools/event_handler", "pydantic/v1")
_PLATFORMS = {"arm64": "aarch64-manylinux_2_34", "x86_64": "x86_64-manylinux_2_34"}


def requirements(*, with_jwt: bool) -> Path:
    return _PINS / ("layer-jwt.txt" if with_jwt else "layer.txt")


@cache
def lambdas_python() -> str | None:
    """An interpreter of Lambda's version, which alone can compile bytecode for it."""
    if sys.version.startswith(f"{PYTHON_VERSION}."):
        return sys.executable
    # uv cannot see a pyenv version that is not the active one.
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    wanted: Path | str = f"cpython@{PYTHON_VERSION}"
    if os.access(pyenv, os.R_OK):  # After a change of user, it can still be the other user's.
        wanted = next(pyenv.glob(f"versions/{PYTHON_VERSION}.*/bin/python3"), wanted)
    command = [find_uv_bin(), "python", "find", "--no-project", str(wanted)]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None


def build_layer(output: Path, architecture: Architecture, pinned: Path) -> None:
    packages = output / "python"
    install(pinned, packages, architecture)
    shutil.copytree(
        PACKAGE,
        packages / "response_feedback",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for unused in _NEVER_IMPORTED:
        shutil.rmtree(packages / unused)
    _keep_only_our_services(packages / "botocore" / "data")
    compile_bytecode(packages)


def build_library_layer(output: Path, architecture: Architecture, pinned: Path) -> None:
    install(pinned, output / "python", architecture)
    compile_bytecode(output / "python")


def install(pinned: Path, target: Path, architecture: Architecture) -> None:
    options = {
        "--requirement": pinned,
        "--target": target,
        "--python": sys.executable,
        "--python-version": PYTHON_VERSION,
        "--python-platform": _PLATFORMS[architecture],
        "--only-binary": ":all:",
        "--link-mode": "copy",  # A link would let the trimming below edit uv's cache.
    }
    flags = [f"{name}={value}" for name, value in options.items()]
    subprocess.run([find_uv_bin(), "pip", "install", "--quiet", "--no-deps", *flags], check=True)
    shutil.rmtree(target / "bin", ignore_errors=True)


def compile_bytecode(packages: Path) -> None:
    """CDK dates every file 1980 and /opt is read-only, so ordinary bytecode would go unused."""
    if not (python := lambdas_python()):
        return
    # The columns, which only a traceback's carets need, would take memory.
    compiler = [python, "-I", "-X", "no_debug_ranges", "-m", "compileall", "-q"]
    compiler += ["--invalidation-mode=unchecked-hash", f"-s{packages}", "-p/opt/python"]
    subprocess.run([*compiler, packages], check=True)
    # So would pydantic's manual, which is in its docstrings.
    for package in packages.glob("pydantic*/"):
        subprocess.run([*compiler, "-o2", package], check=True)
    for lean in list(packages.rglob("*.opt-2.pyc")):
        lean.replace(lean.with_name(lean.name.replace(".opt-2", "")))


def _keep_only_our_services(data: Path) -> None:
    """Drop other services and all prose. Every partition and region stays."""
    for service in data.iterdir():
        if service.is_dir() and service.name not in _SERVICES:
            shutil.rmtree(service)

    endpoints = json.loads((data / "endpoints.json").read_bytes())
    for partition in endpoints["partitions"]:
        services = partition["services"]
        partition["services"] = {name: services[name] for name in services if name in _SERVICES}
    (data / "endpoints.json").write_text(json.dumps(endpoints))

    for packed in list(data.glob("*/*/service-2.json.gz")):
        model = json.loads(gzip.decompress(packed.read_bytes()), object_hook=_without_prose)
        for parameter in model.get("clientContextParams", {}).values():
            parameter["documentation"] = ""  # Here alone, botocore needs the key.
        packed.with_suffix("").write_text(json.dumps(model))
        packed.unlink()


def _without_prose(node: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in node.items() if key != "documentation"}
