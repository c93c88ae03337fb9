"""No small Apple trace costs more than 1 GB or 5 s: docs/limits.md."""

import gzip
import struct

import pytest

from apple.support import save
from apple.writer import Range, Recorder, Thread, atrc, chunk, pack_marks, pack_ranges, records_chunk, v2, v3
from apple.writer.container import compress, pack_records
from support import capped
from viewer_client import viewer

pytestmark = pytest.mark.release_only
MIB = 2**20


def bomb(tag, start, piece, mebibytes, end=b""):
    """A gzipped trace whose one chunk holds `piece` over and over."""
    block = piece * (MIB // len(piece))
    header = chunk(tag, b"", length=len(start) + len(block) * mebibytes + len(end))
    return gzip.compress(v3() + header + start) + gzip.compress(block) * mebibytes + gzip.compress(end)


def repeating(make):
    """The start of a compressed chunk, and a piece that goes on from it for ever: `make` adds round number N."""
    recorder = Recorder()
    for number in range(1, 81):
        make(recorder, number)
    packed = compress(recorder.records)
    return bytes(12) + b"".join(packed), b"".join(packed[-len(packed) // 80 :])


def binary_list(*objects):
    body, offsets = b"bplist00", b""
    for item in objects:
        offsets += struct.pack(">I", len(body))
        body += item
    return body + offsets + struct.pack(">6xBBQQQ", 4, 1, len(objects), 0, len(body))


def doubling_list(levels):
    return binary_list(*(bytes([0xA2, level + 1, level + 1]) for level in range(levels)), b"\x09")


@pytest.mark.parametrize(
    ("tag", "start", "piece", "end", "command", "message"),
    [
        (0x8010, b"[", b"0,", b"0]", "processes", "would expand past the limit"),
        (0x8010, b"<plist><array>", b"<true/>", b"</array></plist>", "processes", "would expand past the limit"),
        (0x800F, b"", b"0x4 a\n0x4 b\n", b"", "kevents", "its event names need more memory than the limit"),
    ],
)
def test_a_document_that_unpacks_to_many_values(tag, start, piece, end, command, message, tmp_path):
    assert message in capped("kdebug", command, save(tmp_path, bomb(tag, start, piece, 40, end))).err


def test_a_chunk_past_256_mib_is_not_read(tmp_path):
    assert "the limit is 256 MiB" in capped("kdebug", "images", save(tmp_path, bomb(0x8004, b"", b"\0", 257))).err


def test_many_lists_that_each_expand_share_one_budget(tmp_path):
    trace = save(tmp_path, v3(chunk(0x8010, doubling_list(14)) * 2000))
    assert "would expand past the limit" in capped("kdebug", "processes", trace).err


@pytest.mark.parametrize(
    ("make", "command", "what"),
    [
        (lambda recorder, number: recorder.on(number).enter(3), "kdebug stats", "threads|unfinished events"),
        (lambda recorder, number: recorder.switch(700), "dump", "context switches"),
    ],
)
def test_records_that_each_leave_something_to_remember(make, command, what, tmp_path):
    trace = save(tmp_path, bomb(0x1F00, *repeating(make), 60))
    error = capped(*command.split(), trace, *["timeline"] * (command == "dump")).err
    assert any(f"its {name} need more memory than the limit" in error for name in what.split("|")), error


def test_the_viewer_shows_what_came_before_the_limit(tmp_path):
    trace = save(tmp_path, bomb(0x1F00, *repeating(lambda recorder, number: recorder.call(3).wake(701)), 30))
    with viewer(trace) as client:
        status = client.wait()
        assert "need more memory than the limit" in str(status) and client.tracks()


def test_many_cpu_trace_files(tmp_path):
    trace = gzip.compress(v3()) + gzip.compress(chunk(0x1000A, b"") * 2**16) * 100
    assert "its CPU Trace files need more memory" in capped("kdebug", "cpu-trace", save(tmp_path, trace)).err


def test_many_sets_do_not_each_read_the_same_marks(tmp_path):
    start = atrc(v3(), [("0-UnitMarks.bin", pack_marks([(0, 1)] * 200_000))], 0)
    one_set = atrc(b"", [("0-Ranges.bin", pack_ranges([Range(0x1004, 4, 10)]))], 0)
    result = capped("kdebug", "cpu-trace", save(tmp_path, start + one_set * 10_000), "--format", "json", status=0)
    assert len(result.json["sets"]) == 10_000


@pytest.mark.parametrize("start", [v2([]), v3()], ids=["v2", "v3"])
def test_zeros_without_end(start, tmp_path):
    trace = save(tmp_path, gzip.compress(start) + gzip.compress(bytes(MIB)) * 200)
    assert capped("kdebug", "kevents", trace, status=0).out == ""


def test_a_loss_costs_no_more_with_many_threads(tmp_path):
    threads = [Thread(tid, 70, "demo") for tid in range(1, 100_000)]
    trace = v2([], threads) + pack_records(Recorder().enter(3).emit(0x07020008).records) * 50_000
    calls = capped("stats", save(tmp_path, trace), "--format", "json", status=0).json["system_calls"]
    assert [call["unfinished"] for call in calls] == [50_000]


def test_thread_ids_that_were_chosen_to_collide(tmp_path):
    inverse = pow(0x9E3779B97F4A7C15, -1, 2**64)
    threads = [Thread(number * inverse % 2**64, 70, "demo") for number in range(1, 200_001)]
    assert capped("info", save(tmp_path, v2([], threads)), "--format", "json", status=0).json["threads"] == 200_000


def test_a_large_plain_trace_is_within_the_budget(tmp_path):
    """What the compressed file above is refused for."""
    start, piece = repeating(lambda recorder, number: recorder.on(number).enter(3))
    trace = save(tmp_path, v3(chunk(0x1F00, start + piece * 600_000), records_chunk([])))
    assert capped("info", trace, "--format", "json", status=0).json["threads"] == 600_080
