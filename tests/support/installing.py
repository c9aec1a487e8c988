"""Install the package as a user would, outside the checkout."""

import shutil
import sys

from uv import find_uv_bin

from tests.support.project import ROOT, run

UV = find_uv_bin()


def as_a_repository(folder):
    """A git repository of the working tree as it is, committed or not."""
    for name in run("git", "ls-files", "-co", "--exclude-standard").stdout.splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    anyone = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], [*anyone, "commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run("git", *step, cwd=folder)
    return folder


def wheel_of(repository, folder):
    run(UV, "build", "--wheel", "--out-dir", folder, cwd=repository)
    return next(folder.glob("*.whl")).as_uri()


def install(folder, requirement, python=sys.executable):
    run(UV, "venv", "--allow-existing", "--python", python, cwd=folder)
    pinned = ["--python", folder / ".venv", "--constraint", ROOT / "requirements/dev.txt"]
    run(UV, "pip", "install", *pinned, requirement, cwd=folder)
    return folder / ".venv/bin/response-feedback"
