"""Seeded random traces: what is written is read back, a cut keeps what came before it, and filters are exact."""

import gzip
import json
import random
import shutil
import subprocess

import pytest

from apple.support import THREADS, rows_of, save
from apple.writer import Record, Recorder, compressed_chunk, records_chunk, thread_map_chunk, v1, v2, v3
from apple.writer.container import compress
from support import REPOSITORY, tickscope

TIDS = [700, 701, 10, 11, 999]
PLAIN = {"TICKSCOPE_VECTORS": "off"}


def any_records(chance, count, word=8):
    def number(bits):
        return chance.choice([0, 1, 2**bits - 1, 2 ** (bits - 1), chance.getrandbits(chance.randint(1, bits))])

    times = sorted(chance.randrange(1, 2**56 if word == 4 else 2**64) for _ in range(count))
    return [
        Record(time, number(8), number(8 * word), number(32), tuple(number(8 * word) for _ in range(4)))
        for time in times
    ]


def story(chance, steps=400):
    """Calls that nest, span other threads' work and lose their ends, with threads that change their process."""
    recorder = Recorder()
    actions = [
        lambda: recorder.on(chance.choice(TIDS), chance.randrange(4)),
        lambda: recorder.call(5, 0, 1, paths=["/" + "d" * chance.randrange(90)], result=3),
        lambda: recorder.enter(chance.choice([3, 5, 188]), 4),
        lambda: recorder.leave(chance.choice([3, 5, 188]), errno=chance.choice([0, 2])),
        lambda: recorder.lookup("/late"),
        lambda: recorder.disk_request(chance.randrange(3), 512),
        lambda: recorder.disk_done(chance.randrange(3)),
        lambda: recorder.trap(47, 1).fault(0x4000, 70),
        lambda: recorder.sample(71, [0x1010] * chance.randrange(9), [0xFF00], tid=chance.choice([701, 999])),
        lambda: recorder.map_image(chance.randbytes(16), 0x1000, "/lib/a.dylib"),
        lambda: recorder.switch(chance.choice(TIDS)).wait(chance.randrange(50)),
        lambda: recorder.emit(0x07000004, 999, 72).string(0x07010004, "child").name_thread("worker"),
        lambda: recorder.emit(chance.choice([0x07020008, 0x2B000004, 0x040C7000 | chance.randrange(4)])),
    ]
    for _ in range(steps):
        chance.choice(actions)()
    return recorder.records


def forms(records, chance):
    middle = chance.randrange(len(records))
    chunks = thread_map_chunk(THREADS), records_chunk(records[:middle]), compressed_chunk(records[middle:])
    return [v2(records, THREADS), v3(*chunks), gzip.compress(v3(*chunks))]


def events(folder, data, **options):
    return tickscope("dump", save(folder, data), "events", **options).out.splitlines()[1:]


@pytest.mark.parametrize("seed", range(3))
def test_what_is_written_is_read_back(seed, tmp_path):
    chance = random.Random(seed)
    wide, narrow = any_records(chance, 600), any_records(chance, 600, 4)
    for data in forms(wide, chance):
        assert events(tmp_path, data) == rows_of(wide)
    assert events(tmp_path, v1(wide, THREADS)) == rows_of(wide)
    for data in (v2(narrow, THREADS, 4), v3(records_chunk(narrow, 4), word=4)):
        assert events(tmp_path, data) == rows_of(narrow)


@pytest.mark.parametrize("form", ["v2", "v3", "compressed"])
def test_a_cut_keeps_exactly_the_records_that_were_whole(form, tmp_path):
    chance = random.Random(form)
    records = any_records(chance, 40)
    sizes = [len(packed) for packed in compress(records)] if form == "compressed" else [64] * len(records)
    data, start = {
        "v2": (v2(records), 4096),
        "v3": (v3(records_chunk(records)), len(v3()) + 24),
        "compressed": (v3(compressed_chunk(records)), len(v3()) + 28),
    }[form]
    ends = [start + sum(sizes[: count + 1]) for count in range(len(sizes))]
    for cut in [*chance.sample(range(start, ends[-1]), 12), ends[5] - 1, ends[5], ends[5] + 1]:
        result = tickscope("dump", save(tmp_path, data[:cut]), "events")
        assert result.out.splitlines()[1:] == rows_of(records[: sum(end <= cut for end in ends)])
        assert result.codes == (set() if form == "v2" and cut in [start, *ends] else {"TRUNCATED"})


def some_filter(chance, records):
    """Its flags, and what they mean for a line of JSON."""
    start, end = sorted(record.timestamp for record in chance.sample(records, 2))
    tid, debugid = chance.choice(records).tid, chance.choice(records).debugid
    process = chance.choice(["demo", "71", "child"])
    parts = [
        (["--tid", tid], lambda line: line["tid"] == tid),
        (["--process", process], lambda line: process in (line["process"], str(line["pid"]))),
        (["--from", start, "--to", end], lambda line: start <= line["timestamp"] < end),
        chance.choice(
            [
                (["-cf", debugid >> 24], lambda line: line["event_id"] >> 24 == debugid >> 24),
                (["-sf", debugid >> 16, "-sf", 0x040C], lambda line: line["event_id"] >> 16 in (debugid >> 16, 0x040C)),
            ]
        ),
    ]
    chosen = chance.sample(parts, chance.choice([1, 1, 2]))
    return [word for flags, _ in chosen for word in flags], lambda line: all(holds(line) for _, holds in chosen)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("command", ["kevents", "traces", "callstacks"])
def test_a_filter_keeps_exactly_its_lines_with_or_without_vectors_and_threads(command, seed, tmp_path):
    chance = random.Random(f"{command}{seed}")
    records = any_records(chance, 700) if command == "kevents" and seed else story(chance)
    path = save(tmp_path, chance.choice(forms(records, chance)))

    def lines(*flags, **options):
        out = tickscope("kdebug", command, path, "--all", "--format", "json", *flags, **options).out
        return [json.loads(line) for line in out.splitlines()]

    everything, kept = lines(), 0
    for _ in range(8):
        flags, holds = some_filter(chance, records)
        expected = [line for line in everything if holds(line)]
        assert lines(*flags) == expected, flags
        assert lines(*flags, "--threads", 1, env=PLAIN) == expected, flags
        kept += len(expected)
    assert 0 < kept < 8 * len(everything)


@pytest.mark.release_only
@pytest.mark.skipif(
    not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")),
    reason="NO ARM TOOLS: the NEON sieve was not run (install g++-aarch64-linux-gnu and qemu-user)",
)
def test_the_neon_sieve(tmp_path):
    sources = ["tests/unit/apple/sieve.c", "src/apple/events/sieve.c", "src/base/cpu.c"]
    flags = ["-O2", "-static", "-Wall", "-Wconversion", "-Werror", "-Iinclude", "-Isrc", "-o", tmp_path / "sieve"]
    subprocess.run(["aarch64-linux-gnu-gcc", *flags, *sources], cwd=REPOSITORY, check=True)
    assert "with vectors" in subprocess.check_output(["qemu-aarch64", tmp_path / "sieve"], text=True)
