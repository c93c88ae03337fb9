"""scripts/check_layers.py."""

import subprocess
import sys

import pytest

from gpu_capture import put
from support import REPOSITORY

pytestmark = pytest.mark.release_only


def check(root):
    done = subprocess.run(
        [sys.executable, REPOSITORY / "scripts/check_layers.py", root], capture_output=True, text=True
    )
    return done.returncode, done.stderr.strip()


def test_the_repository_keeps_its_layers():
    assert check(REPOSITORY) == (0, "")


@pytest.mark.parametrize(
    ("file", "included", "complaint"),
    [
        ("src/base/a.c", '"att/wave.h"', "base/ may not include att/"),
        ("src/att/a.h", '"kdebug/a.h"', "att/ may not include kdebug/"),
        ("src/cli/a.c", "<att/reader.h>", "cli/ may not include att/"),
        ("src/base/a.c", '"../att/wave.h"', "base/ may not include ../"),
        ("include/tickscope/a.h", '"base/map.h"', "tickscope/ may not include base/"),
        ("src/misc/a.c", "<stdio.h>", "its folder has no place in the layers"),
    ],
)
def test_a_wrong_include_fails(file, included, complaint, tmp_path):
    put(tmp_path / "src/att/fine.c", '#include "base/map.h"\n#include <sys/stat.h>\n')
    put(tmp_path / file, f"#include {included}\n")
    assert check(tmp_path) == (1, f"{file}: {complaint}")
