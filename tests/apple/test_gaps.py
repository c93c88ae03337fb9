"""Padding, other messages, zeros and garbage are never taken for records, and no real record goes with them."""

import gzip
import plistlib
import random
import struct

import pytest

from apple.support import THREADS, kdebug, piped, rows_of, save, texts
from apple.writer import (
    CALL,
    MANIFEST,
    RETURN,
    Range,
    Recorder,
    atrc,
    chunk,
    compressed_chunk,
    pack_marks,
    pack_ranges,
    records_chunk,
    stackshot,
    thread_map_chunk,
    v1,
    v2,
    v3,
)
from apple.writer.container import compress, pack_records
from support import CORPUS, Result, capped, needs_corpus, tickscope

CODES_TEXT = b"0x40c0888\tBSC_tracker_action\n"
MAP_END = 288 + 32 * len(THREADS)
PLIST = plistlib.dumps({"$archiver": "NSKeyedArchiver", "$objects": ["$null", 7]}, fmt=plistlib.FMT_BINARY)


def calls(count=150, word=8):
    """As on a machine that has been up for 44 minutes. Most arguments are zero, which makes a misread look right."""
    recorder = Recorder(time=63_187_161_606, step=977, cpu=1, word=word)
    for number in range(count):
        recorder.call(6, number)
    return recorder.records


RECORDS = calls()


def events(folder, data):
    result = tickscope("dump", save(folder, data), "events")
    return result.out.splitlines()[1:], result.codes


def assert_reads_as(folder, data, records):
    """Without a warning: from a file, compressed, and from a pipe."""
    assert events(folder, data) == events(folder, gzip.compress(data)) == (rows_of(records), set())
    assert piped(data, "kevents") == kdebug(folder, data, "kevents")


STALE = {
    "text": lambda size: (CODES_TEXT * size)[:size],
    "random": lambda size: random.Random(size).randbytes(size),
    "zeros, then text": lambda size: bytes(size - 100) + (CODES_TEXT * 4)[:100],
    "text, then zeros": lambda size: CODES_TEXT + bytes(size - len(CODES_TEXT)),
    "small numbers": lambda size: (
        (struct.pack("<8Q", 5, 0, 0, 0, 0, 1, 3, 0) + bytes(64)) * (size // 128) + bytes(size % 128)
    ),
}


@pytest.mark.parametrize("page", [4096, 16384])
@pytest.mark.parametrize("kind", STALE)
def test_stale_padding(kind, page, tmp_path):
    data = v2([], THREADS, alignment=1) + STALE[kind](page - MAP_END) + pack_records(RECORDS)
    assert_reads_as(tmp_path, data, RECORDS)


@pytest.mark.parametrize("before", [b"", CODES_TEXT.ljust(96)])
def test_older_records_in_the_padding(before, tmp_path):
    padding = (before + pack_records(Recorder().call(3).records) * 40)[: 4096 - MAP_END]
    assert_reads_as(tmp_path, v2([], THREADS, alignment=1) + padding + pack_records(RECORDS), RECORDS)


def test_stale_padding_that_does_not_end_with_a_page(tmp_path):
    data = v2([], THREADS, alignment=1).ljust(1024, b"x") + pack_records(RECORDS)
    assert_reads_as(tmp_path, data, RECORDS)


def test_stale_padding_before_32_bit_records_a_message_or_nothing(tmp_path):
    start = v2([], THREADS, 4, alignment=1)
    narrow = calls(word=4)
    assert_reads_as(tmp_path, start + STALE["text"](4096 - len(start)) + pack_records(narrow, 4), narrow)
    start = v2([], THREADS, alignment=1) + STALE["text"](4096 - MAP_END)
    assert_reads_as(tmp_path, start + PLIST + pack_records(RECORDS), RECORDS)
    assert_reads_as(tmp_path, start, [])


@pytest.mark.parametrize("alignment", [1, 64, 512, 4096, 16384, 65536])
def test_zero_padding_of_any_length(alignment, tmp_path):
    assert_reads_as(tmp_path, v2(RECORDS, THREADS, alignment=alignment), RECORDS)


@pytest.mark.parametrize(("alignment", "damaged"), [(1, 0), (1, 5), (64, 5), (4096, 0), (4096, 5)])
def test_damage_in_the_first_page_is_not_padding(alignment, damaged, tmp_path):
    packed = [record.pack() for record in RECORDS]
    packed[damaged] = b"\xee" * 64
    rows, codes = events(tmp_path, v2([], THREADS, alignment=alignment) + b"".join(packed))
    assert (rows, codes) == (rows_of(RECORDS[:damaged] + RECORDS[damaged + 1 :]), {"NOT_RECORDS"})


MESSAGES = {
    "property list": PLIST,
    "the shortest list": plistlib.dumps(True, fmt=plistlib.FMT_BINARY),
    "a list that holds records": plistlib.dumps({"data": pack_records(RECORDS * 9)}, fmt=plistlib.FMT_BINARY),
    "a list that holds a list": plistlib.dumps([PLIST], fmt=plistlib.FMT_BINARY),
    "stackshot": stackshot([bytes(48), pack_records(RECORDS[:3])]),
    "several": PLIST + stackshot([]) + PLIST,
}


@pytest.mark.parametrize("name", MESSAGES)
def test_messages_between_records(name, tmp_path):
    parts = [v2([], THREADS), pack_records(RECORDS[:1]), pack_records(RECORDS[1:201]), pack_records(RECORDS[201:]), b""]
    assert_reads_as(tmp_path, MESSAGES[name].join(parts), RECORDS)


def test_a_message_without_an_end_is_damage(tmp_path):
    data = v2(RECORDS[:100], THREADS) + PLIST[:-40] + pack_records(RECORDS[100:])
    assert events(tmp_path, data) == (rows_of(RECORDS), {"NOT_RECORDS"})


def test_a_record_that_looks_like_a_message_or_has_no_class(tmp_path):
    records = Recorder(time=0x59A25807 - 3).emit(0x21000000).emit(0x21000000).emit(0).emit(4).emit(0x21000000).records
    assert_reads_as(tmp_path, v2(records), records)


LAYOUTS = {
    "v1": (v1(RECORDS, THREADS), RECORDS, 64),
    "v1 32-bit": (v1(calls(word=4), THREADS, 4), calls(word=4), 32),
    "v2": (v2(RECORDS, THREADS), RECORDS, 64),
    "v2 32-bit": (v2(calls(word=4), THREADS, 4), calls(word=4), 32),
    "v3": (v3(thread_map_chunk(THREADS), records_chunk(RECORDS)), RECORDS, 64),
}


def overwritten(data, start, filling):
    return data[:start] + filling + data[start + len(filling) :]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_second_half_of_zeros(name, tmp_path):
    data, records, size = LAYOUTS[name]
    first = len(data) - size * len(records)
    for inside in (0, 3, 8, size // 2, size * 3 // 4):
        start = first + 100 * size + inside
        damaged = overwritten(data, start, bytes(len(data) - start))
        assert events(tmp_path, damaged) == (rows_of(records[:100]), {"NOT_RECORDS"})
    result = tickscope("info", save(tmp_path, damaged), "--strict", status=1)
    assert f"{200 * size} bytes at offset {first + 100 * size} are left out" in result.err and "are zeros" in result.err
    assert piped(damaged, "kevents").out == kdebug(tmp_path, damaged, "kevents").out


@pytest.mark.parametrize("filling", ["zeros", "random", "text"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_damage_in_the_middle_costs_only_the_records_that_it_touches(name, filling, tmp_path):
    data, records, size = LAYOUTS[name]
    chance = random.Random(name + filling)
    for _ in range(6):
        first, last = sorted(chance.sample(range(1, len(records) - 2), 2))
        # A 32-bit record has no field that would show garbage which spares its time.
        head = 0 if size == 32 and filling != "zeros" else chance.randrange(0, size * 3 // 4, 8)
        length = (last - first) * size - head + chance.randrange(8, size + 1, 8)
        fillings = {"zeros": bytes(length), "random": chance.randbytes(length), "text": STALE["text"](length)}
        damaged = overwritten(data, len(data) - size * (len(records) - first) + head, fillings[filling])
        assert events(tmp_path, damaged) == (rows_of(records[:first] + records[last + 1 :]), {"NOT_RECORDS"})


@pytest.mark.parametrize("length", [1, 7, 63, 65, 1000])
def test_added_bytes_lose_no_record(length, tmp_path):
    data = v2(RECORDS[:100], THREADS) + random.Random(length).randbytes(length) + pack_records(RECORDS[100:])
    assert events(tmp_path, data) == (rows_of(RECORDS), {"NOT_RECORDS"})


@pytest.mark.parametrize("length", [1, 8, 16, 40, 63])
def test_lost_bytes_lose_one_record(length, tmp_path):
    data = v2(RECORDS[:100], THREADS) + pack_records(RECORDS[100:])[length:]
    assert events(tmp_path, data) == (rows_of(RECORDS[:100] + RECORDS[101:]), {"NOT_RECORDS"})


@pytest.mark.parametrize("factor", [1 / 300, 1 / 200, 1 / 3, 3, 200, 300])
def test_a_jump_in_time_is_no_damage(factor, tmp_path):
    later = [record._replace(timestamp=int(record.timestamp * factor)) for record in RECORDS[100:]]
    assert_reads_as(tmp_path, v2(RECORDS[:100] + later, THREADS), RECORDS[:100] + later)


def test_a_version_2_file_with_only_zeros_after_its_map(tmp_path):
    assert events(tmp_path, v2([], THREADS) + bytes(16384)) == ([], {"NOT_RECORDS"})


def test_nothing_is_paired_across_a_gap(tmp_path):
    before, after = Recorder().enter(3, 1).call(6, 5), Recorder(time=1500).leave(3).call(6, 7)
    data = v2(before.records, THREADS) + bytes(640) + pack_records(after.records)
    assert texts(kdebug(tmp_path, data, "traces")) == ["close(5)", "close(7)"]
    lines = texts(kdebug(tmp_path, data, "traces", "--all"))
    assert lines[0::2] == ["close(5)", "close(7)"] and lines[1].endswith(", unfinished")
    tickscope("export", save(tmp_path, data), "--format", "sqlite", "-o", tmp_path / "trace.db")


def test_zeros_in_place_of_chunks(tmp_path):
    first, second, third = (records_chunk(RECORDS[at : at + 100]) for at in (0, 100, 200))
    assert events(tmp_path, v3(first, bytes(len(second + third)))) == (rows_of(RECORDS[:100]), {"NOT_RECORDS"})
    for zeros in (24, 1000, len(second)):
        data = v3(first, overwritten(second, 0, bytes(zeros)), third)
        assert events(tmp_path, data) == (rows_of(RECORDS[:100] + RECORDS[200:]), {"NOT_RECORDS"})
    listed = tickscope("dump", save(tmp_path, v3(first, bytes(32), chunk(0x7777, b"odd"))), "chunks")
    assert listed.rows[-1]["tag"] == "0x7777"


def test_zeros_in_compressed_records(tmp_path):
    whole, sizes = compressed_chunk(RECORDS[:200]), [len(packed) for packed in compress(RECORDS[:200])]
    for inside in range(sizes[100]):
        start = 28 + sum(sizes[:100]) + inside
        for length in (40, len(whole) - start):
            data = v3(overwritten(whole, start, bytes(length)), compressed_chunk(RECORDS[200:]))
            assert events(tmp_path, data) == (rows_of(RECORDS[:100] + RECORDS[200:]), {"NOT_RECORDS"})


@pytest.mark.parametrize("seed", range(8))
def test_garbage_in_compressed_records(seed, tmp_path):
    """It shows only after some records, so a few of them may get through."""
    start = 28 + sum(len(packed) for packed in compress(RECORDS[:100]))
    damaged = overwritten(compressed_chunk(RECORDS[:250]), start, random.Random(seed).randbytes(512))
    rows, codes = events(tmp_path, v3(damaged, compressed_chunk(RECORDS[250:])))
    assert (rows[:100], rows[-50:], codes) == (rows_of(RECORDS[:100]), rows_of(RECORDS[250:]), {"NOT_RECORDS"})
    assert len(rows) <= 150 + 5


RANGES = [Range(0x1000, 4, 10, CALL), Range(0x2000, 8, 30, RETURN), Range(0x1010, 1, 5)] * 100
MARKS = [(index, 1000 + index) for index in range(0, 300, 30)]


def cpu_trace(folder, ranges, marks):
    files = [("manifest.json", MANIFEST), ("0-UnitMarks.bin", marks), ("0-Ranges.bin", ranges)]
    return kdebug(folder, atrc(v3(), files), "cpu-trace", "--format", "json")


def test_cpu_trace_files_that_end_in_zeros(tmp_path):
    ranges, marks = pack_ranges(RANGES), pack_marks(MARKS)
    assert cpu_trace(tmp_path, ranges, marks).codes == set()
    result = cpu_trace(tmp_path, ranges[:1804].ljust(len(ranges), b"\0"), marks[:130].ljust(len(marks), b"\0"))
    [found] = result.json["sets"]
    assert (found["ranges"], found["marks"], found["cycles"], result.codes) == (150, 5, 50 * 45, {"NOT_RECORDS"})
    assert len(tickscope("dump", tmp_path / "trace.ktrace", "ranges").rows) == 150


def test_zeros_and_garbage_among_ranges(tmp_path):
    ranges, marks = pack_ranges(RANGES), pack_marks(MARKS)
    result = cpu_trace(tmp_path, overwritten(ranges, 360, bytes(360)), marks)
    assert result.json["sets"][0]["cycles"] == 90 * 45 and "30 ranges of 0-Ranges.bin, from number 30" in result.err
    result = cpu_trace(tmp_path, overwritten(ranges, 360, random.Random(1).randbytes(360)), marks)
    assert not result.json["sets"][0]["decoded"] and "as garbage would" in result.err


@pytest.mark.release_only
@pytest.mark.parametrize("piece", [b"bplist00", b"\x07\x58\xa2\x59\0\0\0\0", b"\xff", b"\1\0\0\0\0\0\0\0" + bytes(120)])
def test_garbage_without_end_is_passed_quickly(piece, tmp_path):
    data = gzip.compress(v2(RECORDS)) + gzip.compress(piece * (2**20 // len(piece))) * 40
    assert "NOT_RECORDS" in capped("info", save(tmp_path, data), status=0).codes


@needs_corpus
def test_the_faults_of_the_corpus():
    stale = (CORPUS / "kdebug-faults/stale-padding.kdebug").read_bytes()
    result = piped(stale, "kevents")
    assert [line.split()[0] for line in result.out.splitlines()] == ["257", "514"] and result.err == ""
    assert tickscope("kdebug", "kevents", CORPUS / "kdebug-faults/stale-padding.kdebug", "--strict").out == result.out
    between = CORPUS / "kdebug-faults/plist-between.kdebug"
    for command in ("kevents", "traces", "callstacks"):
        wanted = tickscope("kdebug", command, CORPUS / "kdebug/real-ios-v2-coreprofile/trace.kdebug").out
        assert tickscope("kdebug", command, between, "--strict").out == wanted
        assert piped(between.read_bytes(), command) == Result(0, wanted, "")


@needs_corpus
def test_a_real_capture_with_stale_padding(tmp_path):
    real = (CORPUS / "kdebug/real-ios-v2-coreprofile/trace.kdebug").read_bytes()
    stale = overwritten(real, 0x7BA0, STALE["text"](0x8000 - 0x7BA0))
    assert kdebug(tmp_path, stale, "traces", "--strict").out == kdebug(tmp_path, real, "traces").out != ""


@needs_corpus
def test_every_trace_of_the_corpus_with_its_second_half_zeroed(tmp_path):
    traces = [path for path in CORPUS.glob("kdebug/*/*") if path.is_file()]
    assert len(traces) >= 19
    for trace in traces:
        data = trace.read_bytes()
        whole, _ = events(tmp_path, data)
        cut, _ = events(tmp_path, data[: len(data) // 2])
        rows, codes = events(tmp_path, data[: len(data) // 2].ljust(len(data), b"\0"))
        assert codes and rows[: len(cut)] == cut and len(rows) <= len(cut) + 1, trace
        assert [row.split(",")[0] for row in rows] == [row.split(",")[0] for row in whole[: len(rows)]], trace
