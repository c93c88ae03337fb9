"""Whoever clones the repository has no corpus, and CI has one."""

import os
import subprocess
import sys

import pytest

from support import REPOSITORY


@pytest.mark.release_only
def test_every_test_file_loads_and_the_skips_are_loud():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", "apple and test_corpus"]
    environment = os.environ | {"TICKSCOPE_CORPUS": "none"}
    done = subprocess.run(command, cwd=REPOSITORY, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "NO CORPUS" in done.stdout, done.stdout[-3000:]
