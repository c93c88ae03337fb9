"""The flags and output formats of the kdebug commands."""

import datetime
import json
import os
import plistlib
import pty
import random
import re
import struct
import subprocess

import pytest

from apple.support import THREADS, kdebug, piped, save, trace_of
from apple.writer import START, Record, Recorder, Thread, chunk, logs_chunks, plist_chunk, v1, v2, v3
from support import PROGRAM, REPOSITORY, tickscope

ESCAPE = re.compile(r"\x1b\[\d+m")


def closes():
    """close(n) starts n milliseconds after the first record. Odd ones are on the other thread."""
    recorder = Recorder()
    for fd in range(5):
        recorder.on(700 + fd % 2, cpu=fd).call(6, fd).wait(24000 - 6)
    return recorder


def descriptors(result):
    return [int(fd) for fd in re.findall(r"close\((\d)\)", result.out)]


def json_lines(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_kevents_prints_arguments_as_python_does(tmp_path):
    chance = random.Random(1)
    blobs = [bytes(range(at, at + 32)) for at in range(0, 256, 32)]
    blobs += [bytes(chance.choices(b"\0\0\0'\"\\a\xa7&(", k=chance.randrange(33))).ljust(32, b"\0") for _ in range(300)]
    times = [*(10**power + step for power in range(20) for step in (-1, 0)), 2**64 - 1]
    times += [chance.getrandbits(64) for _ in blobs[len(times) :]]
    records = [
        Record(time, 0, 9, 0x01400002, struct.unpack("<4Q", blob)) for time, blob in zip(times, blobs, strict=True)
    ]
    assert kdebug(tmp_path, Recorder(records=records), "kevents", "--show-tid").out == "".join(
        f"{time} {'MACH_SCHED (0x1400000)':58}{'DBG_FUNC_END':15}{'0x9':12}{'Error: tid 9':27}{blob}\n"
        for time, blob in zip(times, blobs, strict=True)
    )


def test_columns_count_characters(tmp_path):
    result = kdebug(tmp_path, v2(Recorder().call(36).records, [Thread(700, 7, "café\x1b")]), "traces")
    assert result.out == "1000 {:34}sync()\n".format(r"café\x1b(7)")


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("-c 2", [0, 1]),
        ("-c2", [0, 1]),
        ("--count=0", []),
        ("-c -1", [0, 1, 2, 3, 4]),
        ("--tid 701", [1, 3]),
        ("--process demo -c 2", [0, 2]),
        ("--process 71", [1, 3]),
        ("--process dem", []),
        ("-cf 1", []),
        ("-cf 1 --class-filters 0b100", [0, 1, 2, 3, 4]),
        ("-cf 1 -sf 0o2014 -c 1", [0]),
        ("--subclass-filters 0x040d", []),
        ("--from 1ms --to 3ms", [1, 2]),
        ("--from 1000126ns", [2, 3, 4]),
        ("--to .0025s", [0, 1, 2]),
        ("--from 49000", [2, 3, 4]),
        ("--to 0", []),
        ("--from 2025-07-24T09:40:00.253", [3, 4]),
        ("--to 2025-07-24T11:40:00.252+02:00", [0, 1]),
    ],
)
def test_filter(flags, wanted, tmp_path):
    assert descriptors(kdebug(tmp_path, closes(), "traces", *flags.split())) == wanted
    if "-c" not in flags.replace("-cf", "").replace("--class", ""):
        assert len(kdebug(tmp_path, closes(), "kevents", *flags.split()).out.splitlines()) == 2 * len(wanted)


@pytest.mark.parametrize(
    "flags",
    ["-c many", "-cf 256", "-sf x", "--from 1h", "--to 2025-02-30", "--timebase 1/0", "--start-time 5", "--time gmt"],
)
def test_wrong_usage(flags, tmp_path):
    assert kdebug(tmp_path, closes(), "traces", *flags.split(), status=2).out == ""


@pytest.mark.parametrize(
    ("flags", "start"),
    [
        ("--time relative", "0.001000000 other"),
        ("--time utc", "2025-07-24 09:40:00.251000 other"),
        ("--time local", "2025-07-24 11:40:00.251000 other"),
        ("--time relative --timebase 1", "0.000024000 other"),
        ("--time utc --start-time 2024-02-29T23:59:59.9995Z", "2024-03-01 00:00:00.000500 other"),
        ("--show-cpu --show-tid", "25000 cpu 1          701 other"),
        ("--show-tid --no-show-tid", "25000 other"),
    ],
)
def test_line_start(flags, start, tmp_path):
    assert (
        kdebug(tmp_path, closes(), "traces", *flags.split(), env={"TZ": "EST5"}).out.splitlines()[1].startswith(start)
    )


def test_a_time_that_the_file_cannot_give(tmp_path):
    records = closes().records
    assert "--start-time" in kdebug(tmp_path, v2(records), "kevents", "--time", "utc", status=2).err
    assert "--timebase" in kdebug(tmp_path, v1(records), "traces", "--from", "1ms", status=2).err
    assert kdebug(tmp_path, v1(records), "traces", "--time", "utc", "--timebase", "125/3").out.startswith(
        "2025-07-24 09"
    )
    assert tickscope("stats", save(tmp_path, v1(records))).codes == {"TIMEBASE_GUESSED"}
    exact = tickscope("stats", save(tmp_path, v1(records)), "--timebase", "1/1", "--format", "json", "--strict")
    assert exact.json["system_calls"][0]["time_ns"] == 15


def on_a_terminal(*arguments, **environment):
    ours, theirs = pty.openpty()
    plain = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    subprocess.run([PROGRAM, *arguments], stdout=theirs, env=plain | {"TERM": "xterm"} | environment, check=True)
    text = os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    return text


@pytest.mark.parametrize("command", ["traces", "logs"])
def test_colour(command, tmp_path):
    log = logs_chunks([{"cm": "hello", "p": "demo", "pid": 70, "mct": 1000}])
    path = save(tmp_path, trace_of(Recorder().call(5, 0, 2, paths=["é"], errno=2), log))
    plain, coloured = (tickscope("kdebug", command, path, *flags).out for flags in ([], ["--color"]))
    assert "\x1b" not in plain and coloured != plain and ESCAPE.sub("", coloured) == plain
    assert b"\x1b" in on_a_terminal("kdebug", command, path)
    assert b"\x1b" not in on_a_terminal("kdebug", command, path, "--no-color")
    assert b"\x1b" not in on_a_terminal("kdebug", command, path, NO_COLOR="1")


def test_json_lines(tmp_path):
    recorder = Recorder(cpu=2).call(5, -1, paths=['a"\\b'], errno=2).map_image(b"\x11" * 16, 64).sample(70, [65], [7])
    shared = {"timestamp": 1000, "relative_ns": 0, "cpu": 2, "tid": 700, "pid": 70, "process": "demo"}
    shared |= {"event_id": 0x040C0014, "name": "BSC_open", "arguments": ["0xffffffffffffffff", "0x0", "0x0", "0x0"]}
    assert json_lines(kdebug(tmp_path, recorder, "kevents", "--format", "json"))[0] == shared | {"function": "start"}
    assert json_lines(kdebug(tmp_path, recorder, "traces", "--format", "json", "--time", "local"))[1] == shared | {
        "time": "2025-07-24T11:40:00.250000+02:00",
        "text": 'open("a"\\b", O_RDONLY), errno: ENOENT(2)',
        "end": 1006,
        "duration_ns": 250,
        "results": ["0x2", "0x0", "0x0", "0x0"],
        "call": "open",
        "paths": ['a"\\b'],
        "error": 2,
        "error_name": "ENOENT",
    }
    [sample] = json_lines(kdebug(tmp_path, recorder, "callstacks", "--format", "json", "--all"))
    assert sample["frames"] == [
        {"address": "0x7", "kernel": True},
        {"address": "0x41", "kernel": False, "uuid": "11111111-1111-1111-1111-111111111111", "offset": "0x1"},
    ]


def names(result):
    return [line.split()[1] for line in result.out.splitlines()]


def test_names_come_from_the_user_then_the_trace_then_us(tmp_path):
    recorder = Recorder().emit(0x21990000).emit(0x21990004).emit(0x01400000).emit(0x01400008).emit(0x21990008)
    trace = trace_of(recorder, chunk(0x800F, b"0x21990000\tA\n0x21990004\tB\n"), chunk(0x800F, b"0x1400000 SWITCH\0"))
    assert names(kdebug(tmp_path, trace, "kevents")) == ["A", "B", "SWITCH", "MACH_STKHANDOFF", "0x21990008"]
    codes = save(tmp_path, b"0x21990004 MINE\n", "codes")
    assert names(kdebug(tmp_path, trace, "kevents", "--codes", codes))[:2] == ["A", "MINE"]


@pytest.mark.parametrize(
    "text",
    [
        b"0x2199000c\tMine\t#Params: a b\n",
        b"\xef\xbb\xbf# names\r\n\r\n  0X2199000C   Mine  \r\n",
        b'"2199000c","Mine"\r',
        b"0x2199000c;Mine",
        "0x2199000c Mine\r\n".encode("utf-16"),
        "0x2199000c Mine\n".encode("utf-32"),
        b"Mine,0x2199000c",
    ],
)
def test_a_codes_file_as_people_save_it(text, tmp_path):
    codes = save(tmp_path, text, "codes")
    assert names(kdebug(tmp_path, Recorder().emit(0x2199000C), "kevents", "--codes", codes, "--strict")) == ["Mine"]


def test_a_bad_codes_file(tmp_path):
    flags = ["--codes", save(tmp_path, b"hello\n", "codes")]
    assert "names no event" in kdebug(tmp_path, closes(), "kevents", *flags, status=1).err
    save(tmp_path, "0x4 A\n".encode("utf-16-le"), "codes")
    assert "Save it as UTF-8" in kdebug(tmp_path, closes(), "kevents", *flags, status=1).err
    save(tmp_path, b"0x4 A\nhello\n", "codes")
    assert "first line 2 [BAD_CODES]" in kdebug(tmp_path, closes(), "kevents", *flags).err


LOGS = [
    {"cm": "two\nlines \x1b[0m✓", "p": "demo", "pid": 70, "tid": 700, "mct": 1000, "sub": "com.example", "lt": 17},
    {"cm": "nameless", "tid": 701, "mct": 25000},
]


def test_logs(tmp_path):
    trace = trace_of(closes(), logs_chunks(LOGS))
    first = f"2025-07-24 09:40:00.250000  {'demo(70)':27} two\nlines \\x1b[0m✓\n"
    second = "2025-07-24 09:40:00.251000 nameless\n"
    assert kdebug(tmp_path, trace, "logs", "--show-tid").out == first + second == piped(trace, "logs").out
    for flags, wanted in [("-c 1", first), ("--process 70", first), ("--tid 701", second), ("--from 1ms", second)]:
        assert kdebug(tmp_path, trace, "logs", *flags.split()).out == wanted
    assert kdebug(tmp_path, trace, "logs", "--time", "local").out.startswith("2025-07-24 11:40:00.250000  demo")
    log = json_lines(kdebug(tmp_path, trace, "logs", "--format", "json"))[0]
    assert (log["level"], log["subsystem"], log["time"]) == ("fault", "com.example", "2025-07-24T09:40:00.250000Z")


def test_nested_files_number_their_log_texts_anew(tmp_path):
    inner = [chunk(0x5203, v3(logs_chunks([{"cm": text, "mct": 1000}]))) for text in ("a", "b")]
    outer = logs_chunks([{"cm": "c", "mct": 1000}])
    split = 16 + -(-struct.unpack_from("<Q", outer, 8)[0] // 8) * 8
    assert kdebug(tmp_path, v3(outer[:split], *inner, outer[split:]), "logs").out.split()[2::3] == ["c", "a", "b"]
    assert kdebug(tmp_path, v3(outer[:split]), "logs").codes == {"MISSING_TEXT"}


DOCUMENT = {
    "text": 'é ✓ 😀 "\\\n\t\x7f\x85',
    "numbers": [0, -1, -(2**63), 2**63, 2**64 - 1],
    "reals": [0.5, 1.0, -0.0, 0.1, 1e-5, 0.0001, 1e15, 1e16, 123456.789, 1 / 3, 5e-324, float("inf")],
    "empty": [[], {}, ""],
    "truth": [True, False],
}


def test_documents_print_as_python_does(tmp_path):
    trace = v3(plist_chunk(0x8010, {"old": 1}), plist_chunk(0x8010, DOCUMENT), plist_chunk(0x8004, [1], major=1))
    assert kdebug(tmp_path, trace, "processes").out == json.dumps(DOCUMENT, indent=4) + "\n"
    assert kdebug(tmp_path, trace, "images").out == "[\n    1\n]\n"
    assert kdebug(tmp_path, trace, "kexts").json == {"Binaries": []}
    trace = v3(*(plist_chunk(0x8005, {"Binaries": part}) for part in ([1, 2], [], [3])))
    assert kdebug(tmp_path, trace, "kexts").json == {"Binaries": [1, 2, 3]}
    assert kdebug(tmp_path, v2([]), "processes").out == "{}\n"


def test_chunks(tmp_path):
    odd = {"bytes": b"\0\xab", "date": datetime.datetime(2025, 7, 24, 9, 40)}
    trace = v3(
        plist_chunk(0x51FF, odd),
        chunk(0x5203, v3(chunk(0x8008, plistlib.dumps({"xml": [-1, "<&>"]})))),
        chunk(0x8016, b'{"chunkCount": 18446744073709551615, "x": [1.5, null, -2]}\0'),
        chunk(0x7777, b"odd"),
        plist_chunk(0x7778, {"new": 1}),
    )
    assert [(row["name"], row["depth"], row.get("content")) for row in kdebug(tmp_path, trace, "chunks").json] == [
        ("file header", 0, None),
        ("IOKit registry", 0, {"bytes": "00ab", "date": "2025-07-24T09:40:00.000000Z"}),
        ("nested file", 0, None),
        ("file header", 1, None),
        ("display", 1, {"xml": [-1, "<&>"]}),
        ("statistics", 0, {"chunkCount": 2**64 - 1, "x": [1.5, None, -2]}),
        ("unknown", 0, None),
        ("unknown", 0, {"new": 1}),
    ]


def test_info(tmp_path):
    cpus = chunk(0x1C00, struct.pack("<IIII32sII32s", 0, 2, 0, 0, b"AP", 1, 1, b"ANE"))
    header = plist_chunk(0x8C00, {"hw_model": "Mac16,1"}) + cpus
    path = save(tmp_path, trace_of(closes(), chunk(0x7777, b"odd"), header_chunks=header))
    info = tickscope("info", path, "--format", "json").json
    assert (info["version"], info["records"], info["duration_ns"]) == (3, 10, 4_000_125)
    assert (info["machine"], info["start_time"]) == ({"hw_model": "Mac16,1"}, "2025-07-24T11:40:00.250000+02:00")
    assert {"tag": "0x7777", "name": "unknown", "count": 1, "bytes": 3} in info["chunks"]
    text = tickscope("info", path).out
    assert "\n  machine   Mac16,1\n" in text and "1, and coprocessors: ANE" in text and "10 in 4.00 ms" in text
    nameless = save(tmp_path, trace_of(closes(), header_chunks=plist_chunk(0x8C00, {})))
    assert "\n  machine" not in tickscope("info", nameless).out


def schedule():
    """On CPU 0 thread 700 runs from 1000 to 1300, the idle thread 10 to 1900, and 700 to 2200. On CPU 1, 701 for 30."""
    recorder = Recorder(step=0).switch(700).emit(0x25010014, 700, 70).name_thread("=main")
    recorder.enter(3).wait(30).leave(3).enter(3).wait(90).leave(3, errno=35).trap(26, result=0x903).trap(36, result=14)
    recorder.wait(180).switch(10).emit(0x01400024 | START).wait(600).emit(0x01400008, 0, 700).on(700)
    recorder.wait(300).switch(10).on(701, cpu=1).emit(0x25010014, 701, 71).enter(7).wait(30).emit(0x25010014, 9, 99)
    return recorder


def test_timeline(tmp_path):
    assert tickscope("dump", save(tmp_path, schedule()), "timeline").out.split() == [
        "cpu,tid,pid,start,end",
        *("0,700,70,1000,1300", "0,10,0,1300,1900", "0,700,70,1900,2200", "1,701,71,2200,2230"),
    ]


def test_stats(tmp_path):
    path = save(tmp_path, schedule())
    assert tickscope("stats", path, "--format", "csv").out.split() == [
        "kind,name,pid,tid,count,errors,ticks,time_ns",
        *('bsd,"read",,,2,1,120,5000', 'mach,"mach_reply_port",,,1,0,0,0', 'mach,"semaphore_wait",,,1,1,0,0'),
        'bsd,"wait4",,,1,0,0,0',
        *('process,"kernel_task",0,,1,,600,25000', 'process,"demo",70,,2,,600,25000', 'process,"other",71,,1,,30,1250'),
        *('thread,"idle",0,10,1,,600,25000', 'thread,"\'=main",70,700,2,,600,25000', 'thread,"",71,701,1,,30,1250'),
    ]
    text = tickscope("stats", path, "--top", "1").out
    assert re.search(r"5.00 us +100.0% +2 +1 +2.50 us +3.75 us  read\n  and 3 more", text)
    assert "kernel_task(0), of which idle 25.00 us" in text
    part = kdebug(
        tmp_path, schedule(), "stats", "--format", "json", "--process", "demo", "--from", "1010", "--to", "2000"
    )
    assert [(thread["tid"], thread["ticks"]) for thread in part.json["threads"]] == [(700, 390)]
    assert (part.json["system_calls"][0]["count"], part.json["system_calls"][0]["longest_ns"]) == (1, 3750)
    assert "not by loop" in tickscope("stats", path, "--by", "loop", status=2).err


def test_output_that_cannot_be_written(tmp_path):
    path = save(tmp_path, v2(closes().records * 2000, THREADS))
    with subprocess.Popen([PROGRAM, "kdebug", "kevents", path], stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    with open(path, "rb") as read_only:
        done = subprocess.run([PROGRAM, "kdebug", "traces", path], stdout=read_only, stderr=-1)
    assert done.returncode == 1 and b"cannot write the output" in done.stderr


@pytest.mark.release_only
def test_the_reader_builds_alone(tmp_path):
    options = ["-DTICKSCOPE_GPU=OFF", "-DTICKSCOPE_AIE=OFF", "-DTICKSCOPE_WERROR=ON", "-DCMAKE_BUILD_TYPE=None"]
    subprocess.run(
        ["cmake", "-S", REPOSITORY, "-B", tmp_path, "-G", "Ninja", *options], check=True, capture_output=True
    )
    built = subprocess.run(["ninja", "-C", tmp_path, "tickscope"], capture_output=True, text=True)
    assert built.returncode == 0, built.stdout
    path = save(tmp_path, closes())
    output = subprocess.check_output([tmp_path / "tickscope", "kdebug", "traces", path], text=True)
    assert output == tickscope("kdebug", "traces", path).out and "close(4)" in output


def test_relative_times_skip_a_first_record_of_no_thread(tmp_path):
    recorder = Recorder(records=[Record(10**9, 0, 0, 0x25000001, (0,) * 4), *closes().records])
    assert descriptors(kdebug(tmp_path, recorder, "traces", "--from", "3ms")) == [3, 4]


def test_no_span_crosses_dropped_records(tmp_path):
    recorder = Recorder().switch(700).emit(0x07020008).switch(701).switch(700)
    assert tickscope("dump", save(tmp_path, recorder), "timeline").out.split()[1:] == ["0,701,71,1006,1009"]


def test_a_nested_file_with_another_clock(tmp_path):
    other = v3().replace(struct.pack("<II", 125, 3), struct.pack("<II", 1, 1))
    assert kdebug(tmp_path, v3(chunk(0x5203, other)), "kevents").codes == {"MIXED_CLOCKS"}
