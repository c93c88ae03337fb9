"""The limits of docs/limits.md for thread traces, under a cap on memory and processor time. All is synthetic."""

import gzip

import pytest

from gpu.capture import LOAD_ADDRESS, code, encode, hits, put, put_capture, put_object, put_stream, stream, totals
from gpu.writer import Queue, Stream
from support import capped, zstd

pytestmark = pytest.mark.release_only
START = f"signature; load 1 size=0x400000; dispatch {LOAD_ADDRESS + 4096}"


def tokens(trace, chip="gfx950"):
    return encode(f"{trace}; cut 0", chip)[8:]


def repeated(head, body, chip="gfx950", size=500_000):
    return encode(f"{head}; cut 0", chip) + tokens(body, chip) * (size // len(tokens(body, chip)))


def listing(folder, texts):
    rows = (f"1,{4096 + 4 * index},{text}\n" for index, text in enumerate(texts))
    return put(folder / "listing.csv", "CodeObj,Vaddr,Instruction\n" + "".join(rows))


@pytest.mark.parametrize("chip", ["gfx950", "gfx1201"])
def test_a_stream_that_unpacks_to_128_gigabytes(chip, tmp_path):
    head, zeros = zstd(encode("wave_start; +4 wave_end", chip)), zstd(bytes(1 << 25))
    result = capped("info", put_stream(tmp_path, head + zeros * (1 << 12)), status=0)
    assert "limit of 1100 times" in result.err and "1 traced" in result.out


def test_a_code_object_that_unpacks_to_a_gigabyte(tmp_path):
    path = put_object(put_capture(tmp_path))
    put(path, gzip.compress(code().image) + gzip.compress(bytes(1 << 22)) * 256)
    assert "limit of 100 times" in capped("stats", tmp_path, status=0).err


def test_large_files_that_are_no_code_objects_are_not_read(tmp_path):
    put_stream(tmp_path)
    with put(tmp_path / "slurm_1.out", "a job's log").open("ab") as log:
        log.truncate(8 << 30)
    assert "NO_CODE" in capped("stats", tmp_path, status=0).codes


def test_code_that_gives_almost_no_records(tmp_path):
    silent = 20_000
    code_file = listing(tmp_path, ["s_nop 0", *["s_delay_alu 0"] * silent, f"s_branch {0x10000 - silent - 1}"])
    content = repeated(f"{START}; wave_start; +4 immed", "+4 issue; inst jump", size=3_000_000)
    result = capped("stats", put_stream(tmp_path, content), "--listing", code_file, status=0)
    assert "limit of 32 instructions without a record" in result.err


def test_more_code_objects_and_kernels_than_are_tracked(tmp_path):
    written = Stream("gfx950")
    queue = Queue(written)
    for number in range(2, 8300):
        queue.load(number, number << 20, 4096)
        queue.dispatch(number << 20)
        written.token("wave_start", cu=5)
        written.token("wave_end", cu=5)
    put_object(tmp_path)
    result = capped("stats", put_stream(tmp_path, stream() + written.take()[8:]), "--format", "csv", status=0)
    assert hits(result) == totals() and result.codes == {"TOO_MANY"}
    assert "limit of 8192 code objects" in result.err and "limit of 4096 kernels" in result.err


ALL_SLOTS = "; ".join(f"wave_start slot={slot}" for slot in range(10))


@pytest.mark.parametrize(
    ("chip", "body"),
    [
        ("gfx950", "misc reset"),
        ("gfx950", "misc save"),
        ("gfx950", "+4 issue status=0xaaaaa"),
        ("gfx950", "+4 issue status=0xfffff"),
        ("gfx950", "+4 issue status=0x55555"),
        ("gfx950", "+4 issue; inst setpc"),
        ("gfx950", "inst_pc 0x5000"),
        ("gfx950", "+4 issue; inst 19"),
        ("gfx950", "+4 perf"),
        ("gfx950", "wave_end; wave_start"),
        ("gfx1100", "valu; valu; ready mask=0xffff"),
        ("gfx1201", "+1 immed_mask mask=0xffff"),
        ("gfx1201", "+1 inst setpc; nop"),
        ("gfx1201", "wave_start_long; extension"),
        ("gfx1201", "stamp value=0xfffffffffffff"),
        ("gfx1201", "raw 0x77"),
    ],
)
def test_a_stream_of_one_costly_token(chip, body, tmp_path):
    put_stream(tmp_path, repeated(f"{START}; {ALL_SLOTS}", body, chip))
    flags = ["--listing", listing(tmp_path, ["s_nop 0", "s_branch 65534"])]
    assert len(capped("dump", tmp_path, "waves", *flags, status=0).rows) >= 10


@pytest.mark.parametrize(
    ("chip", "body", "command"),
    [
        ("gfx950", "misc save", ["info"]),
        ("gfx950", "misc reset", ["stats"]),
        ("gfx950", "wave_end; wave_start", ["dump", "realtime"]),
        ("gfx950", "+4 issue status=0xfffff", ["explain"]),
        ("gfx1201", "+1 immed_mask mask=0xffff", ["stats", "--by", "loop"]),
        ("gfx1201", "+1 valu", ["dump", "waits"]),
    ],
)
def test_a_small_file_of_very_many_costly_tokens(chip, body, command, tmp_path):
    head = zstd(encode(f"{START}; {ALL_SLOTS}; cut 0", chip))
    put_stream(tmp_path, head + zstd(tokens(body, chip) * (1 << 21)) * 8)
    result = capped(command[0], tmp_path, *command[1:], "--listing", listing(tmp_path, ["s_nop 0"]), status=0)
    assert "limit of 1024 records for each stored byte" in result.err and not {"CUT", "WAVE_INCOMPLETE"} & result.codes


def test_a_hole_of_zeros_is_not_held_against_a_compressed_stream(tmp_path):
    waves = encode("wave_start; +4 wave_end")
    result = capped("info", put_stream(tmp_path, zstd(waves + bytes(64 << 20) + waves[8:] * 9999)), status=0)
    assert "TOO_MANY" not in result.codes and "10,000 traced" in result.out


@pytest.mark.parametrize(
    ("trace", "body", "limit"),
    [
        ("wave_start", "+4 issue", "limit of 64 issues"),
        ("wave_start; +4 issue; inst setpc", "+4 immed", "limit of 32768 records"),
    ],
)
def test_a_token_that_never_comes(trace, body, limit, tmp_path):
    flags = ["--listing", listing(tmp_path, ["s_setpc_b64 s[0:1]"])]
    assert limit in capped("stats", put_stream(tmp_path, repeated(f"{START}; {trace}", body)), *flags, status=0).err
    few = repeated(f"{START}; {trace}", body, size=200)
    assert "TOO_MANY" not in capped("stats", put_stream(tmp_path, few), *flags, status=0).codes


def test_an_engine_with_too_high_a_number(tmp_path):
    assert "above the limit of 4095" in capped("info", put_capture(tmp_path, engine=4096), status=0).err


def test_thousands_of_processes_in_one_folder(tmp_path):
    """Each has a code object of the same id, which is a candidate for every other."""
    for process in range(2500):
        put_capture(tmp_path, prefix=f"synthetic{process}", agent=process + 1)
    result = capped("stats", tmp_path, "--format", "csv", "--strict", "--threads", 2, status=0)
    assert hits(result) == totals(waves=2500)
