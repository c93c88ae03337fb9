"""Finding the code that ran: code objects, results files and LLVM. All captures are synthetic."""

import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from urllib.parse import quote

import pytest

from gpu.capture import (
    ADD,
    LOAD_ADDRESS,
    MUL,
    WAVE,
    code,
    encode,
    entry,
    hits,
    put,
    put_capture,
    put_decoded,
    put_object,
    put_results,
    put_stream,
    source,
    stream,
    totals,
)
from gpu.writer import assemble, write_demo
from support import dispatches, stats, tickscope

both_forms = pytest.mark.parametrize("form", ["db", "json"])


def test_without_code_there_is_still_timing_and_advice(tmp_path):
    put_stream(tmp_path)
    result = tickscope("stats", tmp_path, "--format", "json")
    assert result.json["dispatches"][0]["unplaced"] == [
        {"category": "VALU", "hits": 1, "latency": 20, "stall": 16, "idle": 20},
        {"category": "IMMED", "hits": 1, "latency": 64, "stall": 64, "idle": 0},
    ]
    assert all(hint in result.err for hint in ["synthetic_*_code_object_id_1.out", "--code-objects", "--listing"])
    assert "VALU (instruction not known)" in tickscope("stats", tmp_path).out


@pytest.mark.parametrize("name", ["deep/other_gfx950_code_object_id_1.out", "kernel.hsaco"])
def test_code_objects_in_a_named_folder(name, tmp_path):
    put_stream(tmp_path / "trace")
    put(tmp_path / "code" / name, code().image)
    put_object(tmp_path / "code", code(MUL), object_id=2)
    assert hits(stats(tmp_path / "trace", "--strict", "--code-objects", tmp_path / "code")) == totals()


def test_a_code_object_can_be_named_itself(tmp_path):
    trace = put_stream(tmp_path / "trace")
    assert hits(stats(trace, "--strict", "--code-objects", put(tmp_path / "k.elf", code().image))) == totals()
    assert "neither a folder nor a code object" in stats(trace, "--code-objects", trace, status=1).err
    assert "No such file" in stats(trace, "--code-objects", tmp_path / "gone", status=1).err


def test_a_named_code_object_replaces_the_one_beside_the_trace(tmp_path):
    folder = put_capture(tmp_path / "trace", code(MUL))
    assert hits(stats(folder, "--code-objects", put(tmp_path / "right.hsaco", code().image))) == totals()


@both_forms
def test_results_give_the_load_address(form, tmp_path):
    put_stream(tmp_path, stream(announces_load=False))
    put_object(tmp_path)
    put_object(tmp_path, code(MUL), object_id=9)
    result = stats(tmp_path)
    assert (hits(result), result.codes) == ([], {"NO_CODE"})
    put_results(tmp_path, form)
    assert hits(stats(tmp_path, "--strict")) == totals()


@both_forms
def test_results_name_the_kernel_and_chip_without_a_code_object(form, tmp_path):
    put_stream(tmp_path)
    put_results(tmp_path, form, symbol="_Z5scalePf")
    assert [(each["kernel"], each["chip"]) for each in dispatches(tmp_path)] == [("scale(float*)", "gfx950")]


@both_forms
def test_a_file_uri_leads_into_the_original_library(form, tmp_path):
    library = put(tmp_path / "lib dir/libké.so", b"x" * 4099 + code().image + b"more")
    trace = put_stream(tmp_path / "trace").parent
    put_results(trace, form, uri=f"file://{quote(str(library))}#offset=0x1003&size={len(code().image)}")
    assert hits(stats(trace, "--strict")) == totals()
    put(library, b"rebuilt" * 2000)
    result = stats(trace)
    assert hits(result) == [] and "is not an ELF file" in result.err


@both_forms
@pytest.mark.parametrize(
    ("difference", "message"),
    [
        ({"agent": 8}, "may have been overwritten by another process"),
        ({"load_address": LOAD_ADDRESS + 0x100000}, "may be from another run"),
        ({"uri": "memory://1#offset=0x10&size=999"}, "the results file says 999"),
    ],
)
def test_an_overwritten_code_object_is_not_used_silently(form, difference, message, tmp_path):
    put_stream(tmp_path)
    put_object(tmp_path, code(MUL))
    put_results(tmp_path, form, **difference)
    result = stats(tmp_path)
    assert result.codes == {"CODE_MISMATCH"} and message in result.err
    put_decoded(tmp_path)
    assert hits(stats(tmp_path)) == totals(), "the dispatch's own listing goes before a doubted code object"


def test_another_process_s_code_object_is_not_used_silently(tmp_path):
    put_stream(tmp_path, prefix="100")
    put_object(tmp_path, code(MUL), prefix="200")
    result = stats(tmp_path)
    assert hits(result) == totals(1, MUL) and "may be another process's" in result.err
    put_object(tmp_path, prefix="300")
    result = stats(tmp_path)
    assert hits(result) == [] and "neither is used" in result.err
    put_object(tmp_path, prefix="100")
    assert hits(stats(tmp_path, "--strict")) == totals()


WRONG_OBJECTS = {
    "is code for gfx1100, but the trace is from a gfx9 GPU": lambda: code(chip="gfx1100").image,
    "the trace and the code disagree": lambda: code("s_mov_b32 s0, 0").image,
    "and the trace says": lambda: assemble("gfx950", source() + ".fill 2000, 4, 0xbf800000").image,
    "is empty": lambda: b"",
    "is not an ELF file": lambda: bytes(len(code().image)),
    "damaged or cut ELF": lambda: code().image[:-300],
    "not for an AMD GPU": lambda: code().image[:18] + b"\x3e\0" + code().image[20:],
}


@pytest.mark.parametrize("message", WRONG_OBJECTS)
def test_a_wrong_code_object_is_named_and_the_timing_is_kept(message, tmp_path):
    put_stream(tmp_path)
    put(put_object(tmp_path), WRONG_OBJECTS[message]())
    result = tickscope("stats", tmp_path, "--format", "json")
    assert "CODE_MISMATCH" in result.codes and message in result.err and "code_object_id_1.out" in result.err
    assert result.json["dispatches"][0]["total"]["latency"] == 84


@pytest.mark.parametrize(("spare_pages", "codes"), [(0, set()), (1, {"CODE_MISMATCH"})])
def test_a_load_size_may_be_rounded_up_to_a_page(spare_pages, codes, tmp_path):
    kernel = assemble("gfx950", source() + ".data\n.long 0\n.text")
    put_object(tmp_path, kernel)
    size, start = (kernel.load_size // 4096 + 1 + spare_pages) * 4096, LOAD_ADDRESS + kernel.symbols["scale"]
    result = stats(put_stream(tmp_path, encode(f"load 1 size={size}; dispatch {start}; {WAVE}")))
    assert (hits(result), result.codes) == (totals(), codes)


def test_a_code_object_with_no_kernel_where_the_waves_start(tmp_path):
    put_object(tmp_path)
    put_stream(tmp_path, stream(waves=f"dispatch {LOAD_ADDRESS + entry() + 0x400}; {WAVE}"))
    result = stats(tmp_path)
    assert hits(result) == [] and f"waves start at {entry() + 0x400:#x}, where it has no kernel" in result.err


def replace_with_foreign_database(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("form", "damage"),
    [
        ("db", lambda path: put(path, b"")),
        ("db", lambda path: put(path, path.read_bytes()[:3000])),
        ("db", lambda path: put(path, path.read_bytes()[:100] + b"\xff" * 20000)),
        ("db", lambda path: put(path, "no database" * 50)),
        ("db", replace_with_foreign_database),
        ("json", lambda path: put(path, b"")),
        ("json", lambda path: put(path, path.read_bytes()[:70])),
        ("json", lambda path: put(path, '{"other": 1}')),
        ("json", lambda path: put(path, path.read_text().replace('"load_size": 4096', '"load_size": "4096"'))),
    ],
)
def test_damaged_results_are_named_and_done_without(form, damage, tmp_path):
    damage(put_results(put_capture(tmp_path), form))
    result = stats(tmp_path)
    assert (hits(result), result.codes) == (totals(), {"DAMAGED"})
    assert f"synthetic_results.{form}" in result.err


@pytest.mark.parametrize(("form", "lost"), [("db", 4096), ("json", 40)])
def test_the_load_addresses_of_cut_results_are_saved(form, lost, tmp_path):
    put_stream(tmp_path, stream(announces_load=False))
    put_object(tmp_path)
    put_object(tmp_path, code(MUL), object_id=9)
    results = put_results(tmp_path, form)
    put(results, results.read_bytes()[:-lost])
    result = stats(tmp_path)
    assert (hits(result), result.codes) == (totals(), {"DAMAGED"})


def test_the_only_kernel_gives_a_load_address_that_is_labelled_a_guess(tmp_path):
    put_stream(tmp_path, stream(announces_load=False))
    put_object(tmp_path)
    assert hits(stats(tmp_path, "--strict")) == totals()
    assert "load address guessed" in tickscope("stats", tmp_path).out
    assert "load address is a guess" in tickscope("info", tmp_path).out


@pytest.mark.parametrize(
    ("llvm", "reason"),
    [
        ("none", "switched off"),
        ("/gone/libLLVM.so", "No such file"),
        ("libm.so.6", "libm.so.6 is"),
        ("/gone/llvm-objdump", "cannot run"),
    ],
)
def test_without_llvm(llvm, reason, tmp_path):
    result = stats(put_capture(tmp_path), env={"TICKSCOPE_LLVM": llvm})
    assert hits(result) == [] and "NO_LLVM" in result.codes and reason in result.err
    assert "Leave out --llvm and $TICKSCOPE_LLVM" in result.err
    assert dispatches(tmp_path, "--llvm", llvm)[0]["kernel"] == "scale"
    put_decoded(tmp_path)
    assert hits(stats(tmp_path, "--strict", "--llvm", llvm)) == totals()


def test_a_chip_that_we_do_not_know_goes_to_objdump_or_needs_naming(tmp_path):
    put_stream(tmp_path)
    put(put_object(tmp_path), code().image[:48] + b"\xee" + code().image[49:])
    assert "its chip is unknown" in stats(tmp_path).err
    assert hits(stats(tmp_path, "--strict", "--chip", "GFX942")) == totals()
    assert dispatches(tmp_path, "--chip", "gfx942")[0]["chip"] == "gfx942"
    assert "not a known chip" in stats(tmp_path, "--chip", "mi300", status=2).err


def test_objdump_is_found_where_no_library_serves(tmp_path):
    """No library is tried for a chip that is not in our table, such as this old one."""
    put_stream(tmp_path)
    put(put_object(tmp_path), code(chip="gfx803").image)
    assert hits(stats(tmp_path, "--strict")) == totals()


def put_program(path, script):
    put(path, f"#!/bin/sh\n{script}\n").chmod(0o755)
    return path


def test_objdump_is_sought_in_rocm_then_by_its_plain_name_then_from_the_newest_version(tmp_path):
    put_stream(tmp_path / "trace")
    put(put_object(tmp_path / "trace"), code(chip="gfx803").image)
    places = ["rocm/llvm/bin/llvm-objdump", *(f"bin/llvm-objdump{version}" for version in ["", "-32", "-20", "-13"])]
    for place in places:
        put_program(tmp_path / place, f"echo {place} >> '{tmp_path}/tried'; exit 1")
    result = stats(tmp_path / "trace", env={"ROCM_PATH": str(tmp_path / "rocm"), "PATH": str(tmp_path / "bin")})
    assert "NO_LLVM" in result.codes and (tmp_path / "tried").read_text().split() == places


@pytest.mark.release_only
def test_no_fault_is_caught_while_objdump_runs(tmp_path):
    """This objdump leaves out an instruction at first, so it is run again in the middle of the function."""
    log = tmp_path / "caught"
    script = f"""[ -e '{log}' ] && lost=nothing || lost=s_waitcnt
        grep SigCgt /proc/$PPID/status >> '{log}'
        llvm-objdump-22 "$@" | grep -v $lost"""
    objdump = put_program(tmp_path / "llvm-objdump", script)
    assert hits(stats(put_capture(tmp_path / "trace"), "--strict", "--llvm", objdump)) == totals()
    masks = [int(line.split()[1], 16) for line in log.read_text().splitlines()]
    assert [mask >> (signal.SIGSEGV - 1) & 1 for mask in masks] == [0, 0]


def test_a_word_on_which_llvm_crashes_does_not_stop_the_walk(tmp_path):
    # An SDWA multiply that selects part 7 of an operand.
    result = stats(put_capture(tmp_path, code(".long 0x045e8ef9, 0x3047cc54")), "--strict")
    assert hits(result) == totals(1, "v_unknown 0x045e8ef9 0x3047cc54")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder, iterations=2, engines=1)
    return folder


def test_objdump_gives_what_the_library_gives(demo):
    assert stats(demo, "--strict", "--llvm", shutil.which("llvm-objdump-22")).out == stats(demo).out


def test_inlined_frames_are_those_of_llvm_symbolizer(demo):
    rows = stats(demo, "--strict").rows[1:]
    command = ["llvm-symbolizer-22", "--functions=none", "-e", next(demo.glob("*.out")), *(r["Vaddr"] for r in rows)]
    answers = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip().split("\n\n")
    chains = [" -> ".join(frame.rpartition(":")[0] for frame in answer.splitlines()) for answer in answers]
    assert [row["Source"] for row in rows] == chains
    assert max(chain.count(" -> ") for chain in chains) >= 1


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_Z4gemmPKDF16_Pf", "gemm(_Float16 const*, float*)"),
        ("_Z4gemmPKDF16bPf", "gemm(std::bfloat16_t const*, float*)"),
        ("_Z1kI" + "Li12345E" * 900 + "Evv", f"void k<{', '.join(['12345'] * 900)}>()"),
        ("_Z1kI" + "P" * 60000 + "iEvv", None),
        ("_Znonsense", None),
    ],
    ids=["half", "bfloat", "long", "deep", "not-mangled"],
)
def test_demangling(symbol, name, tmp_path):
    put_stream(tmp_path)
    put_results(tmp_path, "json", symbol=symbol)
    assert dispatches(tmp_path)[0]["kernel"] == (name or symbol)


def test_a_function_s_row_has_its_symbol_and_its_name(tmp_path):
    label = stats(put_capture(tmp_path, code(ADD, "_Z5scalePf"))).rows[0]
    assert (label["Instruction"], label["Source"]) == ("; _Z5scalePf", "scale(float*)")
    assert int(label["Vaddr"]) >= entry()
