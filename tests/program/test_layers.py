"""scripts/check_layers.py."""

import subprocess
import sys

import pytest

from gpu.capture import put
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
        ("src/base/a.c", '"os/file.h"', "base/ may not include os/"),
        ("src/base/a.c", '"../gpu/read/a.h"', "base/ may not include ../"),
        ("include/tickscope/a.h", '"base/map.h"', "tickscope/ may not include base/"),
        ("src/gpu/read/a.h", '"toy/a.h"', "gpu/read/ may not include toy/"),
        ("src/gpu/code/a.c", '"gpu/read/a.h"', "gpu/code/ may not include gpu/read/"),
        ("src/gpu/read/deep/a.c", '"formats/folded.h"', "gpu/read/ may not include formats/"),
        ("src/formats/a.c", '"gpu/code/a.h"', "formats/ may not include gpu/code/"),
        ("src/query/a.c", '"gpu/read/a.h"', "query/ may not include gpu/read/"),
        ("src/cli/gpu/a.c", "<gpu/read/a.h>", "cli/ may not include gpu/read/"),
        ("src/cli/a.c", '"gpu/report/a.h"', "cli/ may not include gpu/report/"),
        ("plugins/xrt/a.c", '"npu/script/a.h"', "xrt/ may not include npu/"),
        ("src/gpu/unlisted/a.c", "<stdio.h>", "its folder has no place in the layers"),
        ("src/misc/a.c", "<stdio.h>", "its folder has no place in the layers"),
    ],
)
def test_a_wrong_include_fails(file, included, complaint, tmp_path):
    put(
        tmp_path / "src/gpu/README.md",
        "| `code/` | the lower part |\n| `read/` | the upper part |\n| `report/` | the top |\n",
    )
    put(tmp_path / "src/gpu/family.c", '#include "gpu/read/fine.h"\n#include "family/family.h"\n')
    put(tmp_path / "src/gpu/read/fine.h", '#include "gpu/code/fine.h"\n#include <sys/stat.h>\n')
    put(tmp_path / "src/cli/gpu/fine.c", '#include "gpu/report/fine.h"\n')
    put(tmp_path / "src/toy/family.c", '#include "toy/fine.h"\n')
    put(tmp_path / file, f"#include {included}\n")
    assert check(tmp_path) == (1, f"{file}: {complaint}")
