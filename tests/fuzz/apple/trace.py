import gzip
import plistlib
import struct
from collections.abc import Iterator

from apple.writer import (
    Recorder,
    Thread,
    chunk,
    compressed_chunk,
    logs_chunks,
    plist_chunk,
    records_chunk,
    stackshot,
    thread_map_chunk,
    v1,
    v2,
    v3,
)
from apple.writer.container import pack_records
from apple.writer.demo import Scene

from .. import join

THREADS = [Thread(700, 70, "demo"), Thread(701, 71, "other")]


def short_story(word: int = 8) -> Recorder:
    recorder = Recorder(word=word).name_thread("main").map_image(bytes(range(16)), 0x1000, "/usr/lib/libdemo.dylib")
    recorder.call(5, 0, 0x601, 0o644, paths=["/a/rather/long/path/that/takes/several/records"], result=3)
    recorder.trap(47, 1, 2).fault(0x4000, 70).sample(70, [0x1010, 0x1020], [0xFF00]).wake(701).switch(701)
    recorder.disk_request(0xB0, 4096).disk_done(0xB0).disk_done(0xB1).disk_request(0xB2, 512)
    return recorder.emit(0x07000004, 702, 72).string(0x07010004, "child").enter(3, 1)


def seeds() -> Iterator[bytes]:
    records, threads = short_story().records, thread_map_chunk(THREADS)
    for word in (4, 8):
        narrow = short_story(word).records
        yield v1(narrow, THREADS, word)
        yield v2(narrow, THREADS, word, alignment=64)
        yield v3(thread_map_chunk(THREADS, word), records_chunk(narrow, word), word=word)
    for between in (plistlib.dumps([1], fmt=plistlib.FMT_BINARY), stackshot([b"item"]), bytes(200), b"garbage"):
        yield v2(records[:4], THREADS, alignment=64) + between + pack_records(records[4:])
    yield v2([], THREADS, alignment=1).ljust(4096, b"x") + pack_records(records[:4])
    yield v3(threads, bytes(40), records_chunk(records[:4]))
    yield v3(threads, compressed_chunk(records), wall_time=False)
    yield gzip.compress(v3(threads, records_chunk(records)), mtime=0)
    yield v3(records_chunk(Scene(1).records[:200]))
    yield join(v3(threads, records_chunk(records)), "0x1400000\tSWITCH\t#Params: a b\n0x40c0014 BSC_open\n")
    yield v3(logs_chunks([{"cm": "two\nlines", "p": "demo", "mct": 2000, "tid": 700, "pid": 70, "lt": 16}]))
    image = {"Name": "demo", "Path": "/bin/demo", "UUID": bytes(16), "Address": 4096, "Size": 4096}
    document = {"Processes": [{"PID": 70, "Name": "demo", "Binaries": [image]}], "Binaries": [image], "r": [0.5, True]}
    cpus = chunk(0x1C00, struct.pack("<IIII32s", 0x55AA0101, 1, 0, 0, b"AP"), 1)
    for tag in (0x8004, 0x8005, 0x8010, 0x8C00, 0x12001):
        yield v3(threads, plist_chunk(tag, document), records_chunk(records[:4]), header_chunks=cpus)
    yield v3(chunk(0x5203, v3(threads, records_chunk(records[:4]))), chunk(1, records_chunk(records[4:9]), 0x8000))
    yield v3(chunk(0x8005, plistlib.dumps(document)), chunk(0x800F, b"0x1400000 SWITCH\n"), records_chunk(records))
