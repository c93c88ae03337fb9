"""Empty, cut, zero-filled and foreign streams. All are synthetic."""

import random
import re
from pathlib import Path

import pytest

from gpu.capture import WAVE, code, encode, hits, put_capture, put_object, put_stream, stream, totals
from gpu.writer import trace_path, write_demo
from support import REPOSITORY, dispatches, stats, tickscope


def advice(folder):
    return dispatches(folder)[0]["why_empty"]


def test_waves_on_other_cus_give_the_flags_to_try(tmp_path):
    for engine, cus in enumerate([[], [4, 6], [6]]):
        waves = "; ".join(f"+4 wave_start cu={cu}; +40 wave_end cu={cu}" for cu in cus)
        put_stream(tmp_path, stream(waves=waves), engine=engine)
    assert "(CU 1). Waves ran on CU 4, 6. Try rocprofv3 --att-target-cu 6 --att-shader-engine-mask 0x6" in advice(
        tmp_path
    )
    assert "--att-target-cu 6" in tickscope("stats", tmp_path).out
    result = stats(tmp_path)
    assert result.rows == [] and "--att-target-cu 6" in result.err


@pytest.mark.parametrize(
    ("chip", "trace", "expected"),
    [
        ("gfx1100", "wave_start wgp=3 simd=2; +9 wave_end wgp=3 simd=2", "--att-target-cu 3 --att-simd-select 2"),
        ("gfx1201", "wave_start sa=1; +9 wave_end sa=1", "only in the second shader array"),
        ("gfx950", "signature", "No wave ran on the traced shader engines"),
        ("gfx950", "wave_start; +8 wave_end", "nothing but s_endpgm"),
        ("gfx950", "wave_start", "cut or damaged"),
    ],
)
def test_other_reasons_for_an_empty_capture(chip, trace, expected, tmp_path):
    put_stream(tmp_path, encode(trace, chip))
    assert expected in advice(tmp_path)


@pytest.mark.parametrize("size", [0, 300_000])
def test_a_file_of_zeros(size, tmp_path):
    put_stream(tmp_path, bytes(size))
    assert "only zeros" in advice(tmp_path) and "--att-target-cu" in advice(tmp_path)
    result = stats(tmp_path, status=1)
    assert (result.out, result.codes) == ("", {"ZERO_FILLED"}) and "--att-target-cu" in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"<html>404</html>", "is not an AMD GPU thread trace"), (b"\x11\x80\x1f", "is cut short")],
)
def test_a_foreign_file_spoils_only_itself(content, message, tmp_path):
    put_stream(tmp_path, content, engine=1)
    for command in [["stats", tmp_path], ["dump", tmp_path, "waves"]]:
        result = tickscope(*command, status=1)
        assert result.out == "" and message in result.err
    result = stats(put_capture(tmp_path))
    assert (hits(result), result.codes) == (totals(), {"NOT_A_TRACE"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\3", "gzip"),
        (b"BZh91AY&SY", "bzip2"),
    ],
)
def test_a_wrapped_trace_is_named_for_what_it_is(content, message, tmp_path):
    assert message in stats(put_stream(tmp_path, content), status=1).err


def test_a_cut_between_traced_waves_shows_in_the_other_cus(tmp_path):
    put_object(tmp_path)
    result = stats(put_stream(tmp_path, stream(waves=f"wave_start cu=5; {WAVE}")))
    assert (hits(result), result.codes) == (totals(), {"CUT"})


@pytest.mark.parametrize("chip", ["gfx950", "gfx1100", "gfx1201"])
def test_a_cut_before_the_first_wave_shows_in_its_last_token(chip, tmp_path):
    found = dispatches(put_stream(tmp_path, encode("signature; cut 3", chip)))[0]
    assert [warning["code"] for warning in found["warnings"]] == ["CUT"] and "cut or damaged" in found["why_empty"]


def test_a_stream_of_another_family_in_a_dispatch_is_noticed(tmp_path):
    put_capture(tmp_path)
    put_stream(tmp_path, stream(code(chip="gfx1100"), "wave_start; +4 valu; +4 immed; +4 wave_end"), engine=1)
    for threads in [1, 2]:
        result = stats(tmp_path, "--threads", threads)
        assert hits(result) == totals() and "CODE_MISMATCH" in result.codes


@pytest.fixture(scope="module", params=["gfx950", "gfx1100", "gfx1201"])
def demo(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder, request.param, iterations=2, engines=1)
    return folder


def records_by_dispatch(folder):
    result = tickscope("dump", folder, "records")
    rows = {}
    for line in result.out.splitlines()[1:]:
        dispatch, _, row = line.partition(",")
        rows.setdefault(int(dispatch), set()).add(row)
    return rows


def test_damage_anywhere_is_told_and_what_came_before_is_kept(demo):
    """Dispatch 1 is whole. The others are cut, end in zeros, or have a hole."""
    whole = trace_path(demo).read_bytes()
    places = random.Random(1).sample(range(len(whole) // 4, len(whole) * 3 // 4), 4)
    damaged = [whole[:at] + rest for at in places for rest in [b"", bytes(4096), bytes(1024) + whole[at + 1024 :]]]
    for number, content in enumerate(damaged, 2):
        trace_path(demo, dispatch=number).write_bytes(content)
    first, *others = dispatches(demo)
    assert first["warnings"] == [] and len(others) == 12
    for found, expected in zip(others, ["WAVE_INCOMPLETE", "ZERO_FILLED", "DAMAGED"] * 4, strict=True):
        assert expected in [warning["code"] for warning in found["warnings"]]
    rows = records_by_dispatch(demo)
    for number in range(2, 14, 3):
        # Only the last few records of each wave can have been waiting for a token.
        assert len(rows[number]) > len(rows[1]) // 8 and len(rows[number] - rows[1]) <= 2 * first["waves"]


@pytest.mark.release_only
def test_the_manual_lists_every_warning_code():
    calls = re.findall(r"\bwarn\((.*?)\);", "".join(map(Path.read_text, REPOSITORY.glob("src/gpu/**/*.c"))), re.DOTALL)
    codes = {code for call in calls for code in re.findall(r'"([A-Z_]{3,})"', call)} | {"TOO_MANY"}
    assert (
        set(re.findall(r"^\| `([A-Z_]+)` \|", (REPOSITORY / "docs/gpu-traces.md").read_text(), re.MULTILINE)) == codes
    )
