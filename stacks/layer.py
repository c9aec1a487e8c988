"""The shared layer, of our package and its pinned dependencies, and two that few functions load."""

from collections.abc import Callable
from pathlib import Path

import jsii
from aws_cdk import Annotations, BundlingOptions, FileSystem, ILocalBundling
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from . import bundling
from .settings import Architecture

RUNTIME = lambda_.Runtime.PYTHON_3_13
ARCHITECTURES = {"arm64": lambda_.Architecture.ARM_64, "x86_64": lambda_.Architecture.X86_64}
_NOT_PRECOMPILED = (
    f"Python {bundling.PYTHON_VERSION} was not found, so the layer is not precompiled and cold "
    f"starts will be slower. Run `uv python install {bundling.PYTHON_VERSION}`, and deploy again."
)

Build = Callable[[Path, Architecture, Path], None]


@jsii.implements(ILocalBundling)
class _LocalBuild:
    def __init__(self, build: Build, architecture: Architecture, pinned: Path) -> None:
        self._build = build
        self._architecture: Architecture = architecture
        self._pinned = pinned

    def try_bundle(self, output_dir: str, *_args: object, **_options: object) -> bool:
        self._build(Path(output_dir), self._architecture, self._pinned)
        return True


class SharedLayer(Construct):
    def __init__(
        self, scope: Construct, name: str, *, architecture: Architecture, with_jwt: bool
    ) -> None:
        super().__init__(scope, name)
        if not bundling.lambdas_python():
            Annotations.of(self).add_warning_v2(
                "response-feedback:notPrecompiled", _NOT_PRECOMPILED
            )
        self.architecture = ARCHITECTURES[architecture]
        pinned = bundling.requirements(with_jwt=with_jwt)
        source = FileSystem.fingerprint(str(bundling.PACKAGE), exclude=["**/__pycache__"])
        self.version = _layer(self, "Version", bundling.build_layer, architecture, pinned, source)


def duckdb_layer(scope: Construct, architecture: Architecture) -> lambda_.LayerVersion:
    pinned = bundling.DUCKDB_REQUIREMENTS
    return _layer(scope, "DuckDb", bundling.build_library_layer, architecture, pinned)


def prices_layer(scope: Construct, architecture: Architecture) -> lambda_.LayerVersion:
    pinned = bundling.PRICES_REQUIREMENTS
    return _layer(scope, "Prices", bundling.build_library_layer, architecture, pinned)


def _layer(
    scope: Construct,
    name: str,
    build: Build,
    architecture: Architecture,
    pinned: Path,
    source_fingerprint: str = "",
) -> lambda_.LayerVersion:
    # Everything that shapes the result, so that an unchanged layer is not built again.
    inputs = (
        source_fingerprint,
        architecture,
        pinned.read_text(),
        "compiled" if bundling.lambdas_python() else "",
        Path(bundling.__file__).read_text(),
    )
    return lambda_.LayerVersion(
        scope,
        name,
        code=lambda_.Code.from_asset(
            str(bundling.PACKAGE),
            asset_hash="".join(inputs),
            bundling=BundlingOptions(
                image=RUNTIME.bundling_image,  # Required, and never used.
                local=_LocalBuild(build, architecture, pinned),
            ),
        ),
        compatible_runtimes=[RUNTIME],
        compatible_architectures=[ARCHITECTURES[architecture]],
    )
