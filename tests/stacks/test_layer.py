"""The layer that the deploy test cannot run: for Lambda's default processor, with tokens."""

from stacks.bundling import build_layer, requirements

ELF_MACHINE = slice(18, 20)
AARCH64 = (183).to_bytes(2, "little")


def test_the_token_layer_builds_for_arm64_on_any_machine(tmp_path):
    build_layer(tmp_path, "arm64", requirements(with_jwt=True))

    native = list(tmp_path.rglob("*.so"))
    packages = {path.relative_to(tmp_path / "python").parts[0] for path in native}
    assert packages >= {"cryptography", "isal", "pydantic_core"}
    assert {path.read_bytes()[ELF_MACHINE] for path in native} == {AARCH64}
    assert (tmp_path / "python" / "jwt").is_dir()
