"""An earlier release, unpacked from git, to be run in processes of its own."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
YARDSTICK = "c978e38"  # The release that today's speed is measured against.


class Release(NamedTuple):
    folder: Path

    def environment(self) -> dict[str, str]:
        """Puts the released code in place of today's."""
        paths = [self.folder, self.folder / "layers/shared", self.folder / "cli"]
        return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}


def unpack(commit: str, folder: Path) -> Release:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise LookupError(f"Git's history lacks {commit}. Run `git fetch --unshallow`.")
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    # These two are installed under other names. As regular packages, they come before today's.
    for name in ("handlers", "web"):
        package = folder / f"response_feedback_{name}"
        shutil.copytree(folder / name, package)
        (package / "__init__.py").touch()
    return Release(folder)
