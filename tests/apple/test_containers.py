"""Every layout gives the same records, and damage gives what can be saved."""

import gzip
import os
import plistlib
import random
import select
import struct
import subprocess

import pytest

from apple.support import THREADS, kdebug, piped, rows_of, save, texts, trace_of
from apple.writer import Record, Recorder, Thread, chunk, compressed_chunk, records_chunk, thread_map_chunk, v1, v2, v3
from support import PROGRAM, tickscope


def random_records(count, word=8):
    """Values of every width, some repeated, and times that also step back. The first time's low byte is zero."""
    chance = random.Random(count)
    pool = [chance.getrandbits(bits) for bits in range(8 * word + 1)]
    records = [Record(0x100, 0, 700, 0x21000001, (1, 2, 3, 4))]
    while len(records) < count:
        time = (records[-1].timestamp + chance.choice([0, 9, 70000, -50, 2**40])) % 2**56
        arguments = tuple(chance.choice(pool) ^ chance.choice([0, 0, 3]) for _ in range(4))
        records.append(Record(time, chance.randrange(9), chance.choice([700, 701]), 0x21000000 + count % 7, arguments))
    return records


WIDE, NARROW = random_records(700), random_records(700, word=4)
MAP = thread_map_chunk(THREADS)
LAYOUTS = {
    "v1": v1(WIDE, THREADS),
    "v1 32-bit": v1(NARROW, THREADS, word=4),
    "v1 with zero entries": v1(WIDE, THREADS + [Thread(0, 0, "")] * 400),
    "v2": v2(WIDE, THREADS),
    "v2 16 KiB": v2(WIDE, THREADS, alignment=16384),
    "v2 unpadded": v2(WIDE, THREADS, alignment=1),
    "v2 32-bit": v2(NARROW, THREADS, word=4),
    "v3": v3(MAP, records_chunk(WIDE[:1]), records_chunk([]), chunk(0x7777, b"odd"), records_chunk(WIDE[1:])),
    "v3 32-bit": v3(thread_map_chunk(THREADS, 4), records_chunk(NARROW, 4), word=4),
    "v3 compressed": v3(MAP, compressed_chunk(WIDE[:600]), chunk(0x2000, bytes(9)), compressed_chunk(WIDE[600:])),
    "v3 nested": v3(MAP, chunk(0x5203, v3(chunk(0x5203, v3(records_chunk(WIDE[:9]))))), records_chunk(WIDE[9:])),
    "v3 list": v3(chunk(0x7000, MAP + chunk(0x800C, bytes(4)) + records_chunk(WIDE), major=0x8000)),
    "v3 without last padding": v3(MAP, records_chunk(WIDE), chunk(0x7777, b"odd"))[:-5],
}


def events(path, **options):
    result = tickscope("dump", path, "events", **options)
    return result.out.splitlines()[1:], result.codes


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout(name, tmp_path):
    data, wanted = LAYOUTS[name], rows_of(NARROW if "32-bit" in name else WIDE)
    assert events(save(tmp_path, data, "no-suffix")) == (wanted, set())
    members = gzip.compress(data[:1001], 1) + gzip.compress(data[1001:], 1) + bytes(100)
    assert events(save(tmp_path, members, "zipped")) == (wanted, set())
    lines = kdebug(tmp_path, data, "kevents").out
    assert "demo(70)" in lines and piped(data, "kevents").out == lines == piped(members, "kevents").out


def test_the_published_compressed_record(tmp_path):
    trace = v3(chunk(0x1F00, bytes(12) + bytes.fromhex("8f0fb02c000042e6073f191003002840")))
    assert events(save(tmp_path, trace))[0] == ["8858370405,2,12,0x01400018,0x1f9,0x1f,0x0,0x3"]


def test_a_version_2_header_of_zeros_has_64_bit_records(tmp_path):
    assert events(save(tmp_path, b"\0\2\xaa\x55" + bytes(284) + WIDE[0].pack()))[0] == rows_of(WIDE[:1])


def test_a_thread_map_after_the_records(tmp_path):
    trace = v3(records_chunk(WIDE[:1]), MAP)
    assert "demo(70)" in kdebug(tmp_path, trace, "kevents").out
    with open(save(tmp_path, trace), "rb") as file:
        assert b"demo(70)" in subprocess.check_output([PROGRAM, "kdebug", "kevents", "-"], stdin=file)


def test_a_file_over_4_gb(tmp_path):
    gap = 5 << 30
    path = save(tmp_path, v3(records_chunk(WIDE[:2]), chunk(0x2000, b"", length=gap)))
    with open(path, "r+b") as file:
        offset = file.seek(gap, os.SEEK_END)
        file.write(records_chunk(WIDE[2:4]))
    assert events(path) == (rows_of(WIDE[:4]), set())
    assert tickscope("dump", path, "chunks").rows[-1]["offset"] == str(offset)
    path.unlink()


def test_an_instruments_folder(tmp_path):
    folder = tmp_path / "my recording.trace"
    save(folder, b"other", "form.template")
    assert "has no tables" in tickscope("info", folder, status=1).err
    save(folder, LAYOUTS["v3"], "Trace1.run/Attachments/trace-data.atrc")
    assert events(folder) == (rows_of(WIDE), set())
    save(folder, v3(), "Trace2.run/Attachments/trace-data.atrc")
    assert events(folder) == (rows_of(WIDE), {"SEVERAL_RUNS"})


def test_a_folder_with_a_renamed_trace(tmp_path):
    save(tmp_path, b"other", "a note")
    save(tmp_path, LAYOUTS["v3"], "attachments/boot.bin")
    assert events(tmp_path) == (rows_of(WIDE), set())


@pytest.mark.parametrize("layout", ["v1", "v2", "v3", "compressed", "gzip"])
def test_a_pipe_is_answered_as_data_arrives(layout):
    records = Recorder().call(6, 3).call(6, 4).records
    data = {
        "v1": v1(records),
        "v2": v2(records),
        "v3": v3(records_chunk(records)),
        "compressed": v3(compressed_chunk(records)).rstrip(b"\0"),
        "gzip": gzip.compress(v2(records), 0)[:-8],
    }[layout]
    with subprocess.Popen([PROGRAM, "kdebug", "traces", "-c2", "-"], bufsize=0, stdin=-1, stdout=-1) as process:
        for piece, line in [(data[:-2], b"close(3)\n"), (data[-2:], b"close(4)\n")]:
            process.stdin.write(piece)
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline().endswith(line)
        assert process.wait(60) == 0


def test_a_named_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen([PROGRAM, "kdebug", "traces", tmp_path / "pipe"], stdout=-1) as process:
        (tmp_path / "pipe").write_bytes(trace_of(Recorder().call(6, 3)))
        assert process.stdout.read().endswith(b"close(3)\n")


@pytest.mark.parametrize("name", ["v1", "v1 32-bit", "v2", "v3", "v3 compressed", "v3 nested", "v3 list"])
def test_a_cut_file_gives_the_records_before_the_cut(name, tmp_path):
    """tests/unit/apple/api.c cuts at every byte."""
    wanted = rows_of(NARROW if "32-bit" in name else WIDE)
    got, codes = events(save(tmp_path, LAYOUTS[name][:-9]))
    assert (got, codes) == (wanted[:-1], {"TRUNCATED"})
    assert events(save(tmp_path, LAYOUTS[name][:21])) == ([], {"TRUNCATED"})
    assert "cut off" in tickscope("info", save(tmp_path, LAYOUTS[name][:-9]), "--strict", status=1).err


def test_cut_and_damaged_gzip(tmp_path):
    data = gzip.compress(LAYOUTS["v2"])
    got, codes = events(save(tmp_path, data[:-3000]))
    assert codes == {"TRUNCATED"} and len(got) > 100 and got == rows_of(WIDE)[: len(got)]
    assert events(save(tmp_path, data[:-8] + bytes(8))) == (rows_of(WIDE), {"BAD_GZIP"})


def test_a_chunk_that_ends_inside_a_record(tmp_path):
    short = chunk(0x1F00, compressed_chunk(WIDE[:1])[16:].rstrip(b"\0") + b"\xff")
    trace = v3(short, chunk(0x1E00, bytes(8) + WIDE[1].pack() + b"rest"), records_chunk(WIDE[2:3]))
    assert events(save(tmp_path, trace)) == (rows_of(WIDE[:3]), {"PARTIAL_RECORD"})


def test_records_of_an_unknown_layout_are_not_guessed_at(tmp_path):
    trace = v3(chunk(0x1E00, bytes(72), major=1), chunk(0x51F6, bytes(72)), records_chunk(WIDE[:1]))
    assert events(save(tmp_path, trace)) == (rows_of(WIDE[:1]), {"UNKNOWN_RECORDS"})


@pytest.mark.parametrize(
    ("tag", "length"),
    [(0x7777, 2**64 - 1), (0x1E00, 2**62), (0x1E00, 2**31), (0x1E00, 8 + 64 * 1000), (0x8010, 2**31), (0x8010, 9999)],
)
def test_a_length_past_the_end_is_an_error(tag, length, tmp_path):
    trace = v3(records_chunk(WIDE[:2]), chunk(tag, bytes(72), length=length), MAP)
    result = tickscope("dump", save(tmp_path, trace), "events", status=1)
    assert result.out.splitlines()[1:] == rows_of(WIDE[:2])
    assert f"at offset 208 is damaged: its length of {length} bytes runs past the end" in result.err


def only_text(value):
    return value if isinstance(value, str) else ""


def nested(depth):
    return v3(chunk(0x5203, nested(depth - 1))) if depth else v3()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b"\0\3", "too short"),
        (b"\x7fELF" + bytes(99), "not a kdebug trace: it starts with 0x464c457f"),
        (gzip.compress(b"plain text"), "not a kdebug trace"),
        (struct.pack("<II", 0x55AA0200, 2**31) + bytes(999), "claims 2147483648 threads"),
        (struct.pack("<II", 0x55AA0101, 2**31) + bytes(999), "claims 2147483648 threads"),
        (chunk(0x55AA0300, bytes(40), major=2), "has version 2.0"),
        (v3(chunk(0x5203, chunk(0x7777, b"", length=64)), MAP), "past the end of the chunk that holds it"),
        (nested(40), "nested more than 32 deep"),
    ],
    ids=only_text,
)
def test_refusal(data, cause, tmp_path):
    assert cause in kdebug(tmp_path, data, "kevents", status=1).err
    assert cause in tickscope("info", save(tmp_path, data), status=1).err


def binary_plist(objects):
    offsets, body = b"", b"bplist00"
    for encoded in objects:
        offsets, body = offsets + struct.pack(">I", len(body)), body + encoded
    return body + offsets + struct.pack(">6xBBQQQ", 4, 4, len(objects), 0, len(body))


def list_of(*references):
    return struct.pack(f">BBI{len(references)}I", 0xAF, 0x12, len(references), *references)


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (binary_plist([*(list_of(i + 1, i + 1) for i in range(60)), b"\x09"]), "would expand past the limit"),
        (binary_plist([list_of(*[1] * 20000), b"\x5f\x12\0\2\0\0" + b"x" * 0x20000]), "would expand past the limit"),
        (binary_plist([list_of(0)]), "holds itself"),
        (binary_plist([*(list_of(i + 1) for i in range(50000)), b"\x09"]), "nested more than 256 deep"),
        (binary_plist([b"\xaf\x13" + b"\xff" * 8]), "not a valid property list"),
        (b"<plist>" + b"<array><!-- </array> -->" * 100000, "nested more than 256 deep"),
        (b"[" * 100000, "nested more than 256 deep"),
        (plistlib.dumps({"a": 1}, fmt=plistlib.FMT_BINARY)[:-3], "not a valid property list"),
        (b'{"a": tru}', "not valid JSON"),
    ],
    ids=only_text,
)
def test_a_bad_document_stops_only_what_needs_it(payload, cause, tmp_path):
    trace = trace_of(Recorder().call(6, 3), chunk(0x8010, payload), chunk(0x8011, payload))
    for command in ("processes", "logs"):
        assert cause in kdebug(tmp_path, trace, command, status=1).err
    listing = kdebug(tmp_path, trace, "chunks")
    assert listing.codes == {"BAD_CHUNK"} and listing.json[-1]["content"] is None
    assert texts(kdebug(tmp_path, trace, "traces", "--strict")) == ["close(3)"]
