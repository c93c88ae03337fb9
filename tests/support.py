"""Running the program, and finding the corpus."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from corpus_folder import find_corpus

REPOSITORY = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("TICKSCOPE", REPOSITORY / "build/tickscope")).resolve()
CORPUS = find_corpus()
IS_WEBASSEMBLY = PROGRAM.suffix == ".js"
HAS_CODE_OBJECTS = bool(CORPUS and any(CORPUS.glob("att/*/*.out")))
needs_corpus = pytest.mark.skipif(not CORPUS, reason="NO CORPUS: real traces were not checked (set TICKSCOPE_CORPUS)")
needs_code_objects = pytest.mark.skipif(
    IS_WEBASSEMBLY or not HAS_CODE_OBJECTS,
    reason="WebAssembly reads no code objects"
    if IS_WEBASSEMBLY
    else "NO CODE OBJECTS in the corpus: real kernels were not disassembled (run its complete.py)",
)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def codes(self):
        return set(re.findall(r"^warning: .* \[(\w+)\]$", self.err, re.MULTILINE))

    @property
    def rows(self):
        return read_csv(self.out)

    @property
    def json(self):
        return json.loads(self.out)

    def total(self, column):
        return sum(int(row[column]) for row in self.rows)


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def tickscope(*arguments, status=0, env=None, cwd=None):
    """Runs the program. `status` is the exit status, or a tuple of them, that it must end with."""
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)], capture_output=True, env=os.environ | (env or {}), cwd=cwd, timeout=120
    )
    result = Result(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert result.status in (status if isinstance(status, tuple) else (status,)), result.err
    assert "Sanitizer" not in result.err and "runtime error" not in result.err, result.err
    return result


def stats(path, *flags, **options):
    return tickscope("stats", path, "--format", "csv", *flags, **options)


def dispatches(path, *flags, **options):
    return tickscope("info", path, "--format", "json", *flags, **options).json["dispatches"]


def copy_case(name, target, code_objects=True):
    """A corpus case without its answers."""
    target.mkdir(parents=True, exist_ok=True)
    for file in (CORPUS / "att" / name).iterdir():
        if file.suffix == ".att" or (code_objects and file.suffix == ".out"):
            shutil.copyfile(file, target / file.name)
    return target


def zstd(content):
    return subprocess.run(["zstd", "-qc"], input=content, capture_output=True, check=True).stdout


def capped(*arguments, status=1, cwd=None):
    """Runs the program with 1 GB of address space and 5 s of processor time. Not for the sanitizers' builds."""
    limits = ["prlimit", f"--as={2**30}", "--cpu=5"]
    done = subprocess.run([*limits, PROGRAM, *map(str, arguments)], capture_output=True, cwd=cwd, timeout=300)
    result = Result(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert result.status == status and "out of memory" not in result.err, (result.status, result.err)
    return result
