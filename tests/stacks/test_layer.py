"""The layer that no deploy test builds: for Lambda's default processor, and with no Python 3.13."""

import sys
from types import SimpleNamespace

import pytest
from aws_cdk import App, Stack

from stacks import bundling
from stacks.layer import SharedLayer
from tests.stacks.conftest import synthesized

pytestmark = pytest.mark.usefixtures("synth")  # So that they share the templates' process.


ELF_MACHINE = slice(18, 20)
AARCH64 = (183).to_bytes(2, "little")


def test_it_builds_for_arm64_anywhere_and_warns_if_it_cannot_precompile(tmp_path, monkeypatch):
    monkeypatch.setattr(
        bundling, "sys", SimpleNamespace(version="3.11.0", executable=sys.executable)
    )
    with monkeypatch.context() as nowhere:
        for name in ("PATH", "PYENV_ROOT", "UV_PYTHON_INSTALL_DIR"):
            nowhere.setenv(name, str(tmp_path))
        nowhere.delenv("VIRTUAL_ENV", raising=False)
        nowhere.chdir(tmp_path)
        found = bundling.lambdas_python.__wrapped__()
    monkeypatch.setattr(bundling, "lambdas_python", lambda: found)
    stack = Stack(App(outdir=str(tmp_path)), "Chat")

    SharedLayer(stack, "Layer", architecture="arm64", with_jwt=True)

    assert "not precompiled" in str(synthesized(stack).warnings)
    (packages,) = tmp_path.glob("asset.*/python")
    assert (packages / "response_feedback/jobs.py").is_file()
    assert (packages / "jwt").is_dir()
    assert not list(packages.rglob("*.pyc"))
    native = list(packages.rglob("*.so"))
    with_native = {path.relative_to(packages).parts[0] for path in native}
    assert with_native >= {"cryptography", "isal", "pydantic_core"}
    assert {path.read_bytes()[ELF_MACHINE] for path in native} == {AARCH64}
