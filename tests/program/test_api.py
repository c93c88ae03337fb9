"""libtickscope as another program meets it. tests/unit/gpu/api.c checks what its functions promise."""

import re
import subprocess

import pytest

from gpu.capture import put, put_capture
from support import PROGRAM, REPOSITORY

pytestmark = pytest.mark.release_only

BUILD, INCLUDE = PROGRAM.parent, REPOSITORY / "include"
HEADERS = sorted(INCLUDE.glob("tickscope/*.h"))
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-I", INCLUDE]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def symbols(table, library):
    return set(re.findall(r"^\w+ [^A] (\S+)", run("nm", table, "--defined-only", BUILD / library), re.MULTILINE))


def test_no_released_symbol_has_gone():
    """A new symbol is no failure; `./dev lint --fix` adds it to the list."""
    released = set((REPOSITORY / "cmake/released_symbols.txt").read_text().split())
    assert "tks_open@@TICKSCOPE_0" in released and released - symbols("--dynamic", "libtickscope.so") == set()
    assert re.search(r"SONAME +libtickscope\.so\.0$", run("objdump", "-p", BUILD / "libtickscope.so"), re.MULTILINE)


@pytest.mark.parametrize(("library", "table"), [("libtickscope.so", "--dynamic"), ("libtickscope.a", "--extern-only")])
def test_a_library_shows_what_the_headers_declare_and_no_more(library, table):
    declared = {name for header in HEADERS for name in re.findall(r"TKS_API [^(;]*?(tks_\w+)\(", header.read_text())}
    shown = {symbol.partition("@")[0] for symbol in symbols(table, library)}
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


@pytest.mark.parametrize(("library", "table"), [("libtickscope.so", "--dynamic"), ("libtickscope.a", "--extern-only")])
def test_a_library_calls_nothing_that_tunes_the_allocator(library, table):
    imported = set(re.findall(r" U (\w+)", run("nm", table, "--undefined-only", BUILD / library)))
    assert "malloc" in imported and imported & {"mallopt", "malloc_trim"} == set()


MAPS_A_BLOCK_AFTER_READING = """
#include <malloc.h>
#include <stdio.h>
#include <tickscope/tickscope.h>

int main(int count, char **words)
{
    tks_gpu_visitor visitor = {.size = sizeof visitor};
    if (tks_gpu_read(tks_open(words[1], NULL, NULL), &visitor, NULL) != TKS_OK)
        return 1;
    int mapped_before = mallinfo().hblks;
    void *volatile block = malloc(1900 << 10);
    printf("%d", mallinfo().hblks - mapped_before);
}
"""


def test_reading_leaves_the_host_s_allocator_as_it_was(tmp_path):
    """Freeing one large block tunes glibc too: from then on it maps no block of that size."""
    program = put(tmp_path / "host.c", MAPS_A_BLOCK_AFTER_READING)
    run("cc", "-I", INCLUDE, program, "-L", BUILD, "-ltickscope", f"-Wl,-rpath,{BUILD}", "-o", tmp_path / "host")
    assert run(tmp_path / "host", put_capture(tmp_path)) == "1"
