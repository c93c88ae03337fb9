"""The trace writer itself: its bytes, its errors, and the demo and benchmark inputs."""

import csv
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from gpu.writer import (
    Stream,
    WriterError,
    join_copies,
    parse_script,
    trace_path,
    write_demo,
    write_long,
    write_script,
)
from gpu.writer.gemm import CHIPS, SOURCE
from gpu.writer.layouts import LAYOUTS

TESTS = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("TICKSCOPE", str(TESTS.parent / "build" / "tickscope"))


def rows_of(*arguments):
    """The program's CSV, from a run that must give no warning."""
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return list(csv.DictReader(done.stdout.splitlines()))


def hit_rows(folder, *flags):
    return [row for row in rows_of("stats", folder, "--format", "csv", *flags) if row["Hitcount"] != "0"]


def total(rows, column, prefix=""):
    return sum(int(row[column]) for row in rows if row.get("Instruction", "").startswith(prefix))


def run_writer(*arguments):
    command = [sys.executable, "-B", "-m", "gpu.writer", *arguments]
    return subprocess.run(command, cwd=TESTS, capture_output=True, text=True, check=False)


def trace_of(text, folder):
    write_script(parse_script(text), folder)
    return trace_path(folder)


def test_gfx9_bytes():
    stream = Stream("gfx942", cu=3)
    stream.token("inst", at=4, slot=2, simd=1, op=5)
    stream.token("wave_end", at=44, slot=9)
    assert stream.take().hex(" ", 2) == "1180 3f00 0000 0000 5a2a a000 c624"


def test_rdna_tokens_share_bytes():
    stream = Stream("gfx1100", wgp=1)
    stream.token("valu", at=2, slot=3)
    stream.token("immed", at=22, slot=1)
    stream.token("valu")
    assert stream.take().hex() == "9181000000000000" + "9381df090300"


@pytest.mark.parametrize("version", LAYOUTS)
def test_fields_fit_and_do_not_overlap(version):
    for layout in LAYOUTS[version].values():
        bits = [bit for low, width in layout.fields.values() for bit in range(low, low + width)]
        assert len(bits) == len(set(bits)), layout.name
        assert all(layout.prefix.bit_length() <= bit < layout.bits for bit in bits), layout.name


def test_saved_with_crlf_and_spaces(tmp_path):
    clean = trace_of("chip gfx942\n[trace]\n@8 wave_start slot=2\n", tmp_path / "clean")
    script = tmp_path / "odd.tks"
    script.write_bytes(b"\xef\xbb\xbfchip  gfx942\r\n [trace] # tokens\r\n\t@8 wave_start slot = 2 \r\n")
    assert run_writer("script", script, "-o", tmp_path / "odd").returncode == 0
    assert trace_path(tmp_path / "odd").read_bytes() == clean.read_bytes()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("wave_begin", "unknown token 'wave_begin'"),
        ("wave_start colour=1", "no field 'colour'"),
        ("wave_start slot=16", "slot=16 does not fit in 4 bits"),
        ("@8 issue; @4 issue", "time 4 cannot follow 8"),
        ("@6 issue", "steps of 4"),
        ("inst fast", "'fast' is not a number"),
        ("dispatch nowhere", "label 'nowhere'"),
        ("dispatch 0x1004", "not a multiple of 256"),
        ("load 1 adress=0", "unknown option 'adress'"),
        ("repeat 2", "'repeat' has no 'end'"),
        ("[expect nothing]", r"expected \[kernel"),
    ],
)
def test_errors_name_the_line(statement, message, tmp_path):
    with pytest.raises(WriterError, match=f"^script:3: .*{message}"):
        trace_of(f"chip gfx942\n[trace]\n{statement}\n", tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("chip", CHIPS)
def test_demo(chip, tmp_path):
    records = write_demo(tmp_path, chip, iterations=3)
    stats = hit_rows(tmp_path)
    waves = rows_of("dump", tmp_path, "waves")
    assert total(stats, "Hitcount") == total(waves, "records") == records

    traced_simds = 4 if chip == "gfx950" else 1
    by_slot = Counter((wave["se"], wave["simd"], wave["slot"]) for wave in waves)
    assert list(by_slot.values()) == [2] * (2 * traced_simds * 2)
    # 32 matrix instructions in each iteration, and in the tile after the loop.
    assert total(stats, "Hitcount", ("v_mfma", "v_wmma")) == len(waves) * 4 * 32
    assert total(stats, "Stall", "s_wait") > 500 * len(waves)
    assert total(hit_rows(tmp_path, "--rules", "0.1.7"), "Hitcount", "s_endpgm") == len(waves)
    assert any(row["Source"].startswith(f"{SOURCE}:") and " -> " in row["Source"] for row in stats)

    assert len({row["cu"] for row in rows_of("dump", tmp_path, "occupancy")}) == 8
    assert {row["value"] for row in rows_of("dump", tmp_path, "shaderdata")} == {"1", "2"}
    first_samples = {row["se"]: row for row in reversed(rows_of("dump", tmp_path, "realtime"))}
    assert first_samples["0"]["realtime"] == first_samples["1"]["realtime"]
    assert first_samples["0"]["time"] != first_samples["1"]["time"]
    if chip == "gfx950":
        assert total(rows_of("dump", tmp_path, "perf"), "c0") == total(stats, "Hitcount", "v_mfma")
    else:
        assert {row["category"] for row in rows_of("dump", tmp_path, "other_simd")} == {"LDS", "VMEM"}


def test_demo_is_the_same_every_time(tmp_path):
    for name in ("first", "second"):
        assert run_writer("demo", "-o", tmp_path / name, "--iterations", "2", "--engines", "3").returncode == 0
    first, second = ({file.name: file.read_bytes() for file in folder.iterdir()} for folder in tmp_path.iterdir())
    assert len(first) == 4
    assert first == second


@pytest.mark.parametrize("chip", CHIPS)
def test_long(chip, tmp_path):
    records = write_long(tmp_path, 1, chip)
    assert 1e6 <= trace_path(tmp_path).stat().st_size < 1.2e6
    assert total(hit_rows(tmp_path), "Hitcount") == records
    assert len(rows_of("dump", tmp_path, "waves")) == (8 if chip == "gfx950" else 2)


@pytest.mark.parametrize(
    ("chip", "body"),
    [
        # The second reset skips far ahead, and the file ends in half a token.
        ("gfx950", "misc reset; time clock=500; +40 issue; inst valu; misc reset; time clock=90000"),
        ("gfx1201", "+40 valu; +4 valu; +4 valu; +90000"),
    ],
)
def test_joined_copies_follow_each_other(chip, body, tmp_path):
    start = "signature; load 1; dispatch kernel; @100 wave_start"
    end = "+40 wave_end; wave_start slot=1; cut 2" if chip == "gfx950" else "+40 wave_end"
    source = trace_of(f"chip {chip}\n[kernel file=three_valu.s]\n[trace]\n{start}; {body}; {end}", tmp_path)
    one = source.rename(tmp_path / "one.bin")
    copies = join_copies(one, source, megabytes=0.001)
    assert copies > 2
    assert source.stat().st_size >= 1000

    waves = rows_of("dump", tmp_path, "waves")
    assert len(waves) == copies
    times = [int(wave[edge]) for wave in waves for edge in ("wave_begin", "wave_end")]
    assert times == sorted(times)
    assert all(80000 < end - begin < 100000 for begin, end in zip(times[::2], times[1::2], strict=True))


def test_join_refuses_what_is_not_a_trace(tmp_path):
    (tmp_path / "notes.txt").write_text("not a thread trace")
    done = run_writer("join", tmp_path / "notes.txt", "-o", tmp_path / "out.att", "--megabytes", "1")
    assert done.returncode == 1
    assert "does not start with a thread trace header" in done.stderr
    assert not (tmp_path / "out.att").exists()
