"""Tickscope's own disassembler, and when the system's LLVM serves in its place. All captures are synthetic."""

import re
import shutil
import subprocess

import pytest

from gpu.capture import hits, put, put_capture, put_object, put_stream, stream, totals
from gpu.writer.toolchain import assemble
from support import PROGRAM, stats

OWN = PROGRAM.parent / "disassembler/libtickscope-disassembler.so"
SYSTEM = "libLLVM.so.22.1"

# Stands for an LLVM that is newer than any at hand. It passes gfx1170 off as gfx1151 to the one it is built with.
NEWER_LLVM = """
#include <dlfcn.h>
void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) { *major = 23; *minor = *patch = 0; }
void *LLVMCreateDisasmCPU(const char *triple, const char *chip, void *info, int tag, void *operand, void *symbol)
{
    void *real = dlopen(REAL, RTLD_LAZY);
    __typeof__(LLVMCreateDisasmCPU) *create = dlsym(real, "LLVMCreateDisasmCPU");
    return create(triple, "gfx1151", info, tag, operand, symbol);
}
"""


def run_and_watch(program, trace, *flags, **env):
    """The statistics as CSV, and the paths of the disassemblers that were loaded."""
    command = [program, "stats", trace, "--strict", "--format", "csv", *flags]
    done = subprocess.run(command, env={"LD_DEBUG": "files", **env}, capture_output=True, text=True, check=True)
    return done.stdout, re.findall(r"calling init: (.*(?:libLLVM|disassembler\.so).*)", done.stderr)


def test_ours_serves_unless_another_is_named(tmp_path):
    assert hits(stats(put_capture(tmp_path))) == totals()
    ours, loaded = run_and_watch(PROGRAM, tmp_path)
    assert loaded == [str(OWN)]
    theirs, (named,) = run_and_watch(PROGRAM, tmp_path, "--llvm", SYSTEM)
    assert theirs == ours and named.endswith(SYSTEM)


def test_it_moves_with_the_build_folder_and_the_system_s_serves_without_it(tmp_path):
    trace, program = put_capture(tmp_path / "trace"), shutil.copy(PROGRAM, tmp_path)
    theirs, (system,) = run_and_watch(program, trace)
    assert "/libLLVM" in system
    (tmp_path / "disassembler").mkdir()
    moved = shutil.copy(OWN, tmp_path / "disassembler")
    assert run_and_watch(program, trace) == (theirs, [moved])


def test_a_newer_system_llvm_serves_only_the_chips_that_ours_lacks(tmp_path):
    newer = tmp_path / "libLLVM.so.23.1"
    link = ["-Wl,--no-as-needed", OWN, "-ldl"]
    compiler = ["cc", "-shared", "-fPIC", f'-DREAL="{OWN}"', "-xc", "-", "-xnone", *link, "-o", newer]
    subprocess.run(compiler, input=NEWER_LLVM, text=True, check=True)
    kernel = assemble("gfx1151", "function scale\ns_nop 0\ns_endpgm\n")
    trace = tmp_path / "trace"
    put_stream(trace, stream(kernel, "@100 wave_start; @120 immed; @140 wave_end"))
    code_object = put_object(trace, kernel)
    known, loaded = run_and_watch(PROGRAM, trace, LD_LIBRARY_PATH=str(tmp_path))
    assert "s_nop 0" in known and loaded == [str(OWN)]
    put(code_object, kernel.image[:48] + b"\x5d" + kernel.image[49:])  # the ELF machine of gfx1170
    assert run_and_watch(PROGRAM, trace, LD_LIBRARY_PATH=str(tmp_path)) == (known, [str(OWN), str(newer)])


@pytest.mark.release_only
def test_it_needs_only_glibc_and_shows_only_what_we_call():
    needed = re.findall(r"NEEDED +(\S+)", subprocess.check_output(["objdump", "-p", OWN], text=True))
    assert needed and all(re.match(r"lib(c|m|dl|pthread)\.so|ld-linux", name) for name in needed)
    shown = subprocess.check_output(["nm", "-D", "--defined-only", "-j", OWN], text=True).split()
    assert len(shown) == 7 and all(name.startswith("LLVM") for name in shown)


@pytest.mark.release_only
def test_no_library_is_sought_in_the_current_folder():
    """That may be a trace's. An empty entry of a run path stands for it."""
    (run_path,) = re.findall(r"RUNPATH +(\S+)", subprocess.check_output(["objdump", "-p", PROGRAM], text=True))
    assert all(entry.startswith(("$ORIGIN/", "/")) for entry in run_path.split(":"))
