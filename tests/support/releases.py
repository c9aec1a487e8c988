"""The released commits, unpacked from git and run in processes of their own."""

import os
import shutil

from tests.support.project import run

FIRST, SECOND = RELEASES = ("5f4002c", "c978e38")
# The folders that an install renames.
_PACKAGES = {
    "handlers": "response_feedback_handlers",
    "stacks": "response_feedback_cdk",
    "web": "response_feedback_web",
}


class Release:
    def __init__(self, folder):
        self.folder = folder

    def environment(self):
        """Puts this release's code in place of today's."""
        paths = [self.folder, self.folder / "layers/shared", self.folder / "cli"]
        return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}


def unpack(commit, folder):
    archive = folder / "released.tar"
    found = run("git", "archive", commit, "--output", archive, check=False)
    assert found.returncode == 0, "These tests need git's history: run `git fetch --unshallow`."
    run("tar", "-xf", archive, cwd=folder)
    for name, package in _PACKAGES.items():
        shutil.copytree(folder / name, folder / package)
        # As a regular package, it comes before the installed one.
        (folder / package / "__init__.py").touch()
    return Release(folder)
