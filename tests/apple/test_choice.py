"""Disk I/O, choosing events by name and group, the match filters, and `kdebug events`."""

import json
import random

import pytest

from apple.support import kdebug, piped, save, texts, trace_of
from apple.writer import END, START, Recorder, logs_chunks
from support import CORPUS, needs_corpus, tickscope

READ, OPEN, CLOSE, SOCKET, STAT64, OPEN_NOCANCEL = 3, 5, 6, 97, 338, 398
WRITTEN = "P_WrData, dev: 3,2, blkno: 0x27f, size: 155, resid: 0, error: 0"


def names(*words, **options):
    return tickscope("kdebug", "events", *words, **options).out.splitlines()


def test_disk_io_is_one_line_of_the_thread_that_asked(tmp_path):
    recorder = Recorder().disk_request(0xB0, 155).disk_request(0xB1, 4096, flags=0x0E, block=8).on(10)
    recorder.disk_done(0xB1, flags=0x0E, left=512, errno=5).disk_done(0xB0).disk_done(0xB0, flags=2, errno=5)
    wanted = ["P_RdMetaAsync, dev: 3,2, blkno: 0x8, size: 4096, resid: 512, error: 5", WRITTEN]
    assert kdebug(tmp_path, recorder, "traces").out == kdebug(tmp_path, recorder, "traces", "-cf", 3).out == ""
    for flags in (["--all"], ["--disk"], ["--all", "-sf", "0x302"]):
        assert texts(kdebug(tmp_path, recorder, "traces", *flags)) == [*wanted, "P_RdData, resid: 0, error: 5"]
    for flags in (["--tid", 700], ["--process", "demo"], ["--to", 1004]):
        assert texts(kdebug(tmp_path, recorder, "traces", "--all", *flags)) == wanted
    line = json.loads(kdebug(tmp_path, recorder, "traces", "-e", "P_WrData", "--format", "json").out)
    assert (line["timestamp"], line["end"], line["process"], line["text"]) == (1000, 1009, "demo", WRITTEN)


def test_disk_io_across_a_loss_and_without_a_name(tmp_path):
    recorder = Recorder().disk_request(0xB0, 1).emit(0x07020008).disk_done(0xB0)
    recorder.disk_request(0xB0, 2).disk_request(0xB0, 3, flags=0x1002).disk_done(0xB0, flags=0x1002)
    assert texts(kdebug(tmp_path, recorder, "traces", "--all")) == [
        "P_WrData, resid: 0, error: 0",
        "0x3024008, dev: 3,2, blkno: 0x27f, size: 3, resid: 0, error: 0",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_each_completion_finds_its_request(seed, tmp_path):
    chance, recorder, waiting, wanted = random.Random(seed), Recorder(), {}, []
    for size in range(3000):
        buffer = 0xFFFFFF8000000000 + 256 * chance.randrange(200)
        if buffer in waiting:
            recorder.on(10).disk_done(buffer)
            wanted.append(WRITTEN.replace("155", str(waiting.pop(buffer))))
        else:
            recorder.on(700).disk_request(buffer, size)
            waiting[buffer] = size
    assert texts(kdebug(tmp_path, recorder, "traces", "--disk")) == wanted


def mixed():
    recorder = Recorder().call(OPEN, paths=["/etc/Hosts"], result=3).call(READ, 3, 0, 9, result=9).call(CLOSE, 3)
    recorder.call(OPEN_NOCANCEL, paths=["/gone"], errno=2).call(STAT64, paths=["/tmp"]).call(SOCKET, 2, 1, result=4)
    recorder.trap(10, 1, 2, 3).emit(0x1F080008, 0, 0x40).switch(701)
    recorder.emit(0x29000044 | START, 1, 2).emit(0x29000044 | END, 3).emit(0x29000100, 7)
    return recorder.emit(0x2E030004, 5).emit(0x211200D8, 6).emit(0x0140004C, 8)


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("-s open", "open open_nocancel"),
        ("--syscall close -s sys_close -s read", "read close"),
        ("--fs", "open open_nocancel stat64"),
        ("--io --net", "read close socket"),
        ("--mem", "mach_vm_allocate"),
        ("--mach --dyld", "mach_vm_allocate dlclose"),
        ("-e MACH_SCHED -cf 0x1f", "dlclose MACH_SCHED"),
        ("-s open -sf 0x40c", "open read close open_nocancel stat64 socket"),
        ("--xpc", "XPC_connection_send_message 0x29000100"),
        ("--dispatch --runloop", "DISPATCH_MACH_MSG_hdr_move CFRL_IS_WAITING"),
        ("--proc --signal --cred --sync", ""),
    ],
)
def test_choices_add_up(flags, wanted, tmp_path):
    result = kdebug(tmp_path, mixed(), "traces", *flags.split())
    assert [text.replace(",", "(").split("(")[0] for text in texts(result)] == wanted.split()
    assert piped(trace_of(mixed()), "traces", *flags.split()).out == result.out


def test_a_chosen_call_has_its_path_and_a_raw_event_its_arguments(tmp_path):
    assert texts(kdebug(tmp_path, mixed(), "traces", "-s", "open"))[0] == 'open("/etc/Hosts", O_RDONLY), fd: 3'
    assert texts(kdebug(tmp_path, mixed(), "traces", "--xpc")) == [
        "XPC_connection_send_message(0x1, 0x2, 0x0, 0x0), end: (0x3, 0x0, 0x0, 0x0)",
        "0x29000100(0x7, 0x0, 0x0, 0x0)",
    ]
    codes = save(tmp_path, b"0x140004c MINE\n", "trace.codes")
    assert texts(kdebug(tmp_path, mixed(), "traces", "--codes", codes, "-e", "MINE")) == ["MINE(0x8, 0x0, 0x0, 0x0)"]
    assert names("mine", "--codes", codes)[-1] == "MINE"
    assert kdebug(tmp_path, mixed(), "traces", "--bsc").out == kdebug(tmp_path, mixed(), "traces", "-sf", "0x40c").out
    records = kdebug(tmp_path, mixed(), "kevents", "-s", "read").out.splitlines()
    assert [line.split()[1] for line in records] == ["BSC_read"] * 2


def test_an_event_that_only_informs_others_still_does(tmp_path):
    recorder = Recorder().sample(70, [0x10], [0xFF00])
    assert texts(kdebug(tmp_path, recorder, "traces", "-e", "PERF_STK_KHdr")) == ["PERF_STK_KHdr(0x5, 0x1, 0x0, 0x0)"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-s", "nosuch"], 'no system call is called "nosuch"'),
        (["-e", "BSC_"], 'no event is called "BSC_"'),
        (["-r", "a("], '"a(" is no POSIX extended regular expression'),
    ],
)
def test_a_bad_choice_is_refused(flags, cause, tmp_path):
    assert cause in kdebug(tmp_path, mixed(), "traces", *flags, status=2).err


MATCHES = [
    (["-m", "open", "--match", "fd: 3"], lambda line: "open" in line and "fd: 3" in line),
    (["-m", "hosts"], lambda line: False),
    (["-mi", "hOSTS"], lambda line: "Hosts" in line),
    (["-v", "open", "-v", "other"], lambda line: "open" not in line and "other" not in line),
    (["-vi", "OPEN", "-m", "demo(70)"], lambda line: "open" not in line and "demo(70)" in line),
    (["-r", r"fd: \d$", "-ri", r"^[\d]+ DEMO.*CLOSE\("], lambda line: "fd: " in line or "close(" in line),
]


@pytest.mark.parametrize(("flags", "holds"), MATCHES, ids=[" ".join(flags) for flags, _ in MATCHES])
def test_matches_see_the_plain_line(flags, holds, tmp_path):
    wanted = list(filter(holds, kdebug(tmp_path, mixed(), "traces").out.splitlines()))
    assert wanted or flags == ["-m", "hosts"]
    assert kdebug(tmp_path, mixed(), "traces", *flags).out.splitlines() == wanted
    assert kdebug(tmp_path, mixed(), "traces", "-c", 1, *flags).out.splitlines() == wanted[:1]
    assert len(kdebug(tmp_path, mixed(), "traces", "--color", *flags).out.splitlines()) == len(wanted)
    lines = kdebug(tmp_path, mixed(), "traces", "--format", "json", *flags).out.splitlines()
    assert [json.loads(line)["timestamp"] for line in lines] == [int(line.split()[0]) for line in wanted]


def test_matches_of_records_stacks_and_logs(tmp_path):
    recorder = mixed().sample(70, [0x10, 0x20]).sample(70, [0x30])
    trace = trace_of(recorder, logs_chunks({"cm": text, "mct": 1000} for text in ("one", "two", "three")))
    [line] = kdebug(tmp_path, trace, "kevents", "-m", "BSC_read", "-v", "START", "-c", 1).out.splitlines()
    assert line.split()[1:4:2] == ["BSC_read", "DBG_FUNC_END"]
    assert kdebug(tmp_path, trace, "callstacks", "-m", "00020").out.split()[2:] == [f"{0x10:#018x}", f"{0x20:#018x}"]
    assert kdebug(tmp_path, trace, "logs", "-r", "t(wo|hree)", "-c", 1).out.split()[2:] == ["two"]


def test_the_list_of_events():
    everything = names()
    assert everything == sorted(set(everything)) and len(everything) > 3000
    assert names("DlSyM") == ["DBG_DYLD_TIMING_DLSYM"]
    assert names("-s", "open") == ["BSC_open", "BSC_open_dprotected_np", "BSC_open_nocancel"]
    assert names("--fs", "guarded") == ["BSC_guarded_open_dprotected_np", "BSC_guarded_open_np"]
    assert names("-cf", "0x29") == [] and names("--xpc") == ["XPC_connection_send_message"]
    assert "BSC_fork" not in names("--bsc") and "BSC_fork" in names("--bsc", "--all")
    assert names("-s", "nosuch", status=2) == []


@needs_corpus
def test_groups_on_a_real_trace():
    trace = CORPUS / "kdebug/real-pykdebugparser-tests/trace.ktrace"

    def lines(*flags):
        out = tickscope("kdebug", "traces", trace, "--format", "json", *flags).out
        return [json.loads(line) for line in out.splitlines()]

    found = 0
    for group in ("--fs", "--io", "--net", "--mach", "--dyld"):
        members = names(group)
        wanted = [line for line in lines("--all") if line["name"] in members]
        assert lines(group, "--all") == wanted
        found += len(wanted)
    assert found > 10
