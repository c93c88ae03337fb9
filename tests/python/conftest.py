"""These tests import the Python package from the build that is under test."""

import os
import signal
import subprocess
import sys

import pytest

from npu.writer.demo import write_demo as write_npu_demo
from npu.writer.event_demo import write_event_demo
from support import PROGRAM, REPOSITORY

PACKAGES = PROGRAM.parent / "python"
sys.path.insert(0, str(PACKAGES))
os.environ["PYTHONPATH"] = str(PACKAGES)

# A sanitized extension loads only where the sanitizer's runtime came first. `./dev test` has a run for that.
if b"san.so" in (PACKAGES / "tickscope/_native.abi3.so").read_bytes() and "LD_PRELOAD" not in os.environ:
    collect_ignore_glob = ["test_*"]


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_interrupts():
    """A shell starts a background job with SIGINT ignored, and Python and its children would leave it so."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def demos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    for writer, name in ((["gpu.writer", "demo"], "gpu"), (["apple.writer"], "kdebug")):
        command = [sys.executable, "-m", *writer, "-o", folder / name]
        subprocess.run(command, cwd=REPOSITORY / "tests", check=True, stdout=subprocess.DEVNULL)
    write_npu_demo(folder / "aie", PROGRAM)
    write_event_demo(folder / "events", passes=1)
    return folder
