"""Replays each fuzz target's seeds, and the inputs that once broke it."""

import subprocess

import pytest

import fuzz


@pytest.mark.parametrize("name", fuzz.NAMES)
def test_replay(name, tmp_path):
    folder = tmp_path / name
    folder.mkdir()
    inputs = fuzz.prepare(name, folder)
    target = fuzz.PROGRAM.parent / "tests/fuzz" / name
    done = subprocess.run([target, *inputs], cwd=folder, capture_output=True, timeout=600)
    report = done.stderr.decode(errors="replace")
    assert done.returncode == 0, report
    assert report.count("Running: ") == len(inputs) > 0
