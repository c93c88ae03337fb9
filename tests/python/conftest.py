"""These tests import the Python package from the build that is under test."""

import os
import sys

from support import PROGRAM

PACKAGES = PROGRAM.parent / "python"
sys.path.insert(0, str(PACKAGES))
os.environ["PYTHONPATH"] = str(PACKAGES)

# A sanitized extension loads only where the sanitizer's runtime came first. `./dev test` has a run for that.
if b"san.so" in (PACKAGES / "tickscope/_native.abi3.so").read_bytes() and "LD_PRELOAD" not in os.environ:
    collect_ignore_glob = ["test_*"]
