"""What several tests of the Python package share."""

import re
import subprocess
import sys

from support import REPOSITORY


def python(*words, **options):
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, timeout=100, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def manual_s_programs(with_dataframes):
    """Those with dataframes need the packages that scripts/test-dataframes installs."""
    programs = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.DOTALL)
    return [each for each in programs if bool(re.search("duckdb|dask", each)) == with_dataframes]
