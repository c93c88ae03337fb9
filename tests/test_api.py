"""libtickscope as another program meets it. tests/unit/gpu_api.c checks what its functions promise."""

import re
import subprocess

import pytest

from gpu_capture import put, put_capture
from support import PROGRAM, REPOSITORY

pytestmark = pytest.mark.release_only

BUILD, INCLUDE = PROGRAM.parent, REPOSITORY / "include"
HEADERS = sorted(INCLUDE.glob("tickscope/*.h"))
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-I", INCLUDE]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def dependencies():
    """What the static library needs: the shared one's libraries, and libiberty, which is only ever static."""
    needed = re.findall(r"NEEDED +(lib\S+)", run("objdump", "-p", BUILD / "libtickscope.so"))
    return [f"-l:{name}" for name in needed] + ["-liberty"]


@pytest.mark.parametrize("library", ["libtickscope.so", "libtickscope.a"])
def test_the_example_builds_and_runs(library, tmp_path):
    flags = dependencies() if library.endswith(".a") else [f"-Wl,-rpath,{BUILD}"]
    run("cc", "-std=c11", *STRICT, REPOSITORY / "examples/hot_spots.c", BUILD / library, *flags, "-o", tmp_path / "hot")
    assert run(tmp_path / "hot", put_capture(tmp_path)) == "dispatch 1, scale: 64 of 84 cycles in s_waitcnt vmcnt(0)\n"


@pytest.mark.parametrize(("library", "table"), [("libtickscope.so", "--dynamic"), ("libtickscope.a", "--extern-only")])
def test_a_library_shows_what_the_headers_declare_and_no_more(library, table):
    declared = {name for header in HEADERS for name in re.findall(r"TKS_API [^(;]*?(tks_\w+)\(", header.read_text())}
    shown = set(re.findall(r"^\w+ [^A] (\w+)", run("nm", table, "--defined-only", BUILD / library), re.MULTILINE))
    assert "tks_open" in shown and shown == declared


def test_each_header_stands_alone_in_c_and_cpp():
    assert run("cc", "-std=c11", *STRICT, "-fsyntax-only", "-x", "c", *HEADERS) == ""
    assert run("clang-22", "-std=c++11", *STRICT, "-fsyntax-only", "-x", "c++", *HEADERS) == ""


def test_the_manual_s_visitor_adds_up_stalls(tmp_path):
    listing = re.findall(r"```c\n(.*?)```", (REPOSITORY / "docs/api.md").read_text(), re.DOTALL)[1]
    includes = "#include <stdio.h>\n#include <stdlib.h>\n#include <tickscope/tickscope.h>\n"
    main = 'int main(int n, char **words) { printf("%d", (int)stall_cycles(tks_open(words[1], NULL, NULL))); }'
    program = put(tmp_path / "stalls.c", includes + listing + main)
    run("cc", "-I", INCLUDE, program, "-L", BUILD, "-ltickscope", f"-Wl,-rpath,{BUILD}", "-o", tmp_path / "stalls")
    put_capture(tmp_path, engine=1)
    assert run(tmp_path / "stalls", put_capture(tmp_path)) == "160"
