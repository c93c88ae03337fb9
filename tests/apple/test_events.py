"""What `traces` and `callstacks` make of records."""

import csv
import json

import pytest

from apple.support import THREADS, kdebug, texts, trace_of
from apple.writer import END, START, Record, Recorder, chunk, records_chunk, thread_map_chunk, v3
from support import CORPUS, needs_corpus

BUFFER = 0x16D001000
LONG_PATH = "/System/Library/Frameworks/Foundation.framework/Foundation"
ONES, TWOS = b"\x11" * 16, b"\x22" * 16
UUID_OF_ONES, UUID_OF_TWOS = "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"
NEW_THREAD, NEW_THREAD_PROCESS, EXEC, EXEC_NAME, THREAD_END = 0x07000004, 0x07010004, 0x07000008, 0x07010008, 0x0700000C


def word(text):
    return int.from_bytes(text.encode(), "little")


def last_line(folder, recorder, *flags):
    return texts(kdebug(folder, recorder, "traces", *flags))[-1]


def frames(folder, recorder, *flags):
    return [line.strip() for line in kdebug(folder, recorder, "callstacks", *flags).out.splitlines() if "(" not in line]


def two_threads_create_threads():
    recorder = Recorder().emit(NEW_THREAD, 800, 80).on(701).emit(NEW_THREAD, 810, 81)
    return (
        recorder.on(700)
        .emit(NEW_THREAD_PROCESS, word("eighty"))
        .on(701)
        .emit(NEW_THREAD_PROCESS, word("eightyon"), 101)
    )


def two_processes_load_at_one_address():
    return Recorder().map_image(ONES, 1 << 32).on(701).map_image(TWOS, 1 << 32).sample(71, [(1 << 32) + 0x40])


def check_line(line, *flags):
    def check(folder, recorder):
        assert last_line(folder, recorder, *flags) == line

    return check


def check_only_with_all(line):
    def check(folder, recorder):
        assert texts(kdebug(folder, recorder, "traces")) == []
        assert texts(kdebug(folder, recorder, "traces", "--all")) == [line]

    return check


def check_one_lookup(path):
    def check(folder, recorder):
        assert [line.split(", vnode")[0] for line in texts(kdebug(folder, recorder, "traces"))] == [f'lookup("{path}")']

    return check


def check_no_failure(folder, recorder):
    assert last_line(folder, recorder) == "read(3, 0x16d001000, 1), errno: EJUSTRETURN(-2)"
    [call] = kdebug(folder, recorder, "stats", "--format", "json").json["system_calls"]
    assert (call["count"], call["errors"]) == (1, 0)


def check_names_by_thread(folder, recorder):
    recorder.on(800).call(20).on(810).call(20)
    lines = kdebug(folder, recorder, "traces").out.splitlines()
    assert [line.split()[1] for line in lines[-2:]] == ["eighty(80)", "eightyone(81)"]


def check_own_image(folder, recorder):
    assert frames(folder, recorder) == [f"{UUID_OF_TWOS}:0x0000000000000040"]


def check_both_stacks(folder, recorder):
    assert frames(folder, recorder) == ["0x0000000000000040"]
    assert frames(folder, recorder, "--all") == ["0xfffffe0007001000", "0x0000000000000040"]


# Situations that pykdebugparser gets wrong, under the names that the corpus has for them.
VALUES = {
    "offset of preadv": (
        Recorder().call(540, 3, BUFFER, 2, 8192, result=10),
        check_line("preadv(3, 0x16d001000, 2, 8192), count: 10"),
    ),
    "AT_FDCWD, sign-extended": (
        Recorder().call(463, -2, BUFFER, paths=["a"], result=3),
        check_line('openat(-2, "a", O_RDONLY), fd: 3'),
    ),
    "AT_FDCWD, zero-extended": (
        Recorder().call(463, 0xFFFFFFFE, BUFFER, paths=["a"], result=3),
        check_line('openat(-2, "a", O_RDONLY), fd: 3'),
    ),
    "negative pid": (Recorder().call(37, 2**32 - 70, 15), check_line("kill(-70, 15)")),
    "ERESTART (-1)": (
        Recorder().call(3, 3, BUFFER, 1, errno=-1),
        check_line("read(3, 0x16d001000, 1), errno: ERESTART(-1)"),
    ),
    "EJUSTRETURN (-2)": (Recorder().call(3, 3, BUFFER, 1, errno=-2), check_no_failure),
    "64-bit result: low word in arg2, high word in arg3": (
        Recorder().call(199, 3, 0, 2, result=2**32 + 16),
        check_line("lseek(3, 0, 2), count: 4294967312"),
    ),
    "64-bit result of mmap": (
        Recorder().call(197, 0, 16384, 3, 4098, result=0x104000000),
        check_line("mmap(0x0, 16384, 3, 4098), count: 0x104000000"),
    ),
    "O_DIRECTORY": (
        Recorder().call(5, BUFFER, 0x1100000, paths=["d"], result=3),
        check_line('open("d", O_RDONLY | O_CLOEXEC | O_DIRECTORY), fd: 3'),
    ),
    "F_TRANSFEREXTENTS (110)": (
        Recorder().call(92, 3, 110, 4),
        check_line("fcntl(3, F_TRANSFEREXTENTS, 0x4), return: 0"),
    ),
    "CS_OPS_VALIDATION_CATEGORY (17)": (
        Recorder().call(169, 70, 17, BUFFER, 4),
        check_line("csops(70, CS_OPS_VALIDATION_CATEGORY, 0x16d001000, 4)"),
    ),
    "SO_BINDTODEVICE (0x1134)": (
        Recorder().call(105, 3, 0xFFFF, 0x1134, BUFFER),
        check_line("setsockopt(3, SOL_SOCKET, SO_BINDTODEVICE, 0x16d001000)"),
    ),
    "sigprocmask query, how = 0": (Recorder().call(48, 0, 0, BUFFER), check_line("sigprocmask(0, 0x0, 0x16d001000)")),
    "renameat that fails before its second lookup": (
        Recorder().call(465, 3, BUFFER, 4, BUFFER, paths=["a"], errno=2),
        check_line('renameat(3, "a", 4, ""), errno: ENOENT(2)'),
    ),
    "posix_spawn that fails before any lookup": (
        Recorder().call(244, BUFFER, 8, 0, BUFFER, errno=14),
        check_line('posix_spawn(0x16d001000, "", 0x0, 0x16d001000), errno: EFAULT(14)'),
    ),
    "path of three records": (Recorder().lookup(LONG_PATH), check_one_lookup(LONG_PATH)),
    "path that is not UTF-8": (Recorder().lookup(b"/tmp/\xff"), check_one_lookup(r"/tmp/\xff")),
    "string id registered before the trace began": (
        Recorder().emit(0x1F08000C | START, 1, 1, 0x9999).emit(0x1F08000C | END, 1, 2),
        check_line('dlsym(0x1, ""), address: 0x2'),
    ),
    "name record whose data record was lost": (
        Recorder().emit(NEW_THREAD_PROCESS, word("demo")),
        check_line("New thread of parent: demo"),
    ),
    "two threads create threads at once": (two_threads_create_threads(), check_names_by_thread),
    "exit never ends": (Recorder().enter(1, 3), check_only_with_all("exit(3)")),
    "syscall without a handler": (
        Recorder().call(7, 0xFFFFFFFF, BUFFER, result=71),
        check_only_with_all("wait4(-1, 0x16d001000, 0, 0x0), pid: 71"),
    ),
    "two processes load at one address (callstacks)": (two_processes_load_at_one_address(), check_own_image),
    "kernel stack (callstacks)": (Recorder().sample(70, [0x40], kernel=[0xFFFFFE0007001000]), check_both_stacks),
}


def corpus_table(name):
    path = CORPUS / "kdebug/synthetic-values/expected" / name
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize("case", VALUES)
def test_value(case, tmp_path):
    recorder, check = VALUES[case]
    check(tmp_path, recorder)


@needs_corpus
@pytest.mark.parametrize("case", VALUES)
def test_value_of_the_corpus(case, tmp_path):
    rows = {row["case"]: row for row in corpus_table("values.tsv")}
    assert rows.keys() == VALUES.keys()
    first, last = map(int, rows[case]["records"].split("-"))
    numbers = [[int(cell, 0) for cell in event.values()] for event in corpus_table("events.tsv")[first : last + 1]]
    VALUES[case][1](tmp_path, Recorder(records=[Record(*event[:4], tuple(event[4:])) for event in numbers]))


LINES = [
    (Recorder().call(3, 3, BUFFER, 1, errno=35), "read(3, 0x16d001000, 1), errno: EAGAIN(35)"),
    (Recorder().call(6, 3, errno=4000), "close(3), errno: 4000"),
    (Recorder().call(6, 0xDEAD_0000_0003), "close(3)"),
    (Recorder().call(46, 30, 0, 0), "sigaction(SIGUSR1, 0x0, 0x0)"),
    (Recorder().call(97, 30, 1, 0, result=4), "socket(AF_INET6, SOCK_STREAM, 0), fd: 4"),
    (Recorder().call(97, 99, 77, 0, result=4), "socket(99, 77, 0), fd: 4"),
    (Recorder().call(105, 3, 6, 1, 0), "setsockopt(3, 6, 1, 0x0)"),
    (Recorder().call(100, 0, 0, result=2**32 - 5), "getpriority(PRIO_PROCESS, 0), priority: -5"),
    (Recorder().call(197, 0, 1, 3, 2, result=0x1_8000_0000), "mmap(0x0, 1, 3, 2), count: 0x180000000"),
    (Recorder().call(199, 3, -8, 1, result=2**31), "lseek(3, -8, 1), count: 2147483648"),
    (Recorder().call(42, result=3 | 4 << 32), "pipe(), read_fd: 3, write_fd: 4"),
    (Recorder().call(5, 0, 0x10000601, paths=["f"]), 'open("f", O_WRONLY | O_CREAT | O_TRUNC | 0x10000000), fd: 0'),
    (Recorder().call(15, 0, 0o120400, paths=["f"]), 'chmod("f", S_IRUSR | S_IFLNK)'),
    (Recorder().call(266, 8, 0x202, 0o600, result=3), "shm_open(0x8, O_RDWR | O_CREAT, S_IWUSR | S_IRUSR), fd: 3"),
    (Recorder().call(33, 0, 0, paths=["f"]), 'access("f", F_OK)'),
    (Recorder().call(54, 5, 0x8004667E, 8), "ioctl(5, 0x8004667e /* _IOC(IOC_IN, 'f', 126, 4) */, 0x8)"),
    (Recorder().call(54, 5, 0x1B01, 8), r"ioctl(5, 0x1b01 /* _IOC(0, '\x1b', 1, 0) */, 0x8)"),
    (Recorder().call(128, paths=["café", LONG_PATH]), f'rename("café", "{LONG_PATH}")'),
    (Recorder().call(10, paths=["a\n\x1b[2J"]), r'unlink("a\x0a\x1b[2J")'),
    (Recorder().call(474, 0, 3, paths=["new"]), 'symlinkat("", 3, "new")'),
    (Recorder().call(474, 0, 3, paths=list("abcdefghij")), 'symlinkat("a", 3, "j")'),
    (Recorder().call(244, paths=list("012x45")), 'posix_spawn(0x0, "x", 0x0, 0x0)'),
    (Recorder().call(427, paths=["p"], errno=2), 'fsgetpath(0x0, 0, 0x0, 0), errno: ENOENT(2) path: "p"'),
    (Recorder().trap(38, 0x903, 1, 2, result=49), "semaphore_timedwait(0x903, 1, 2), result: KERN_OPERATION_TIMED_OUT"),
    (Recorder().emit(0x01400018, 5, 0, -1), "MACH_MKRUNNABLE, tid: 5, wait_result: -1"),
    (Recorder().emit(0x01400000, 0x40000003, 9), "MACH_SCHED, to: 9, reason: AST_PREEMPT | AST_QUANTUM | 0x40000000"),
    (
        Recorder().fault(0x4000, 70, kind=3),
        "MachVmfault, addr: 0x4000, is_kernel: False, result: 0, type: DBG_COW_FAULT, "
        "vm_prot: VM_PROT_READ | VM_PROT_WRITE, pid: 70",
    ),
    (
        Recorder().global_string(5, LONG_PATH).emit(0x1F080001, 1, 5, 2).global_string(5, "").emit(0x1F080002, 1, 16),
        f'dlopen("{LONG_PATH}", RTLD_NOW), handle: 0x10',
    ),
    (
        Recorder().name_thread("n" * 40).on(701).emit(THREAD_END, 700),
        f"Thread terminated tid: 700, pid: 70, name: {'n' * 40}",
    ),
]


@pytest.mark.parametrize(("recorder", "line"), LINES, ids=[line[:30] for _, line in LINES])
def test_line(recorder, line, tmp_path):
    assert last_line(tmp_path, recorder) == line


def test_a_start_pairs_with_the_end_on_its_own_thread(tmp_path):
    recorder = Recorder().leave(6).enter(5).on(701).enter(5).lookup("theirs").on(700).lookup("ours")
    recorder.on(701).leave(5, 8).on(700).leave(5, 7)
    assert kdebug(tmp_path, recorder, "traces", "--show-tid", "-cf", "4").out == (
        f'1006         701 {"other(71)":34}open("theirs", O_RDONLY), fd: 8\n'
        f'1003         700 {"demo(70)":34}open("ours", O_RDONLY), fd: 7\n'
    )


def test_kernel_threads_are_pid_0_and_unknown_threads_are_named_so(tmp_path):
    result = kdebug(tmp_path, Recorder().on(10).call(36).on(11).call(36).on(12).call(36), "traces")
    assert [line[5:39].rstrip() for line in result.out.splitlines()] == [
        "kernel_task(0)",
        "launchd(1)",
        "Error: tid 12",
    ]


def test_exec_renames_the_process_and_drops_its_images(tmp_path):
    recorder = Recorder().map_image(ONES, 0x1000).emit(EXEC, 70).emit(EXEC_NAME, word("sh")).sample(70, [0x1040])
    assert kdebug(tmp_path, recorder, "callstacks").out.split()[1:] == ["sh(70)", "0x0000000000001040"]


def test_an_unmapped_image_makes_way(tmp_path):
    recorder = Recorder().map_image(ONES, 0x1000).map_image(TWOS, 0x2000).sample(70, [0x2001])
    recorder.emit(0x1F050014, *recorder.words(TWOS), 0x2000).sample(70, [0x2001])
    assert frames(tmp_path, recorder) == [f"{UUID_OF_TWOS}:0x{1:016x}", f"{UUID_OF_ONES}:0x{0x1001:016x}"]


def test_the_shared_cache_is_in_every_process(tmp_path):
    recorder = Recorder().emit(0x1F070004 | START)
    recorder.emit(0x1F050028, *recorder.words(ONES), 0x1000).emit(0x1F070004 | END).on(701).sample(71, [0x1002, 8])
    assert kdebug(tmp_path, recorder, "callstacks").out.splitlines()[1:] == [
        f"{UUID_OF_ONES}:0x{2:016x}",
        f" 0x{8:016x}",
    ]


def test_a_sample_of_another_thread_uses_that_threads_images(tmp_path):
    recorder = Recorder().map_image(ONES, 0x1000).on(10).sample(70, [0x1002], tid=700)
    assert frames(tmp_path, recorder) == [f"{UUID_OF_ONES}:0x{2:016x}"]


def test_calls_that_never_end(tmp_path):
    recorder = Recorder().enter(6, 1).enter(6, 2).emit(THREAD_END, 700).on(701).enter(6, 3)
    recorder.emit(0x07020008).leave(6).on(11).enter(6, 4).on(701).enter(5).lookup("fifo")
    result = kdebug(tmp_path, recorder, "traces", "--all", "-cf", "4")
    assert texts(result) == [*(f"close({fd}), unfinished" for fd in (1, 2, 3, 4)), 'open("fifo", O_RDONLY), unfinished']
    assert result.codes == {"DATA_LOST"}
    assert texts(kdebug(tmp_path, recorder, "traces", "-cf", "4")) == ["close(3)"]


def test_every_call_number_prints(tmp_path):
    recorder = Recorder()
    for number in range(600):
        recorder.call(number, -1, -1, -1, -1, paths=["p"], result=-1).trap(number, -1, -1, -1, -1, result=-1)
    calls = ["-sf", "0x040c", "-sf", "0x010c"]
    assert len(texts(kdebug(tmp_path, recorder, "traces", *calls))) == 361 + 38
    lines = texts(kdebug(tmp_path, recorder, "traces", "--all", *calls))
    assert len(lines) == 1200
    assert {'stat("p", 0xffffffffffffffff)', "fork(), pid: -1", "swtch(), result: true"} <= set(lines)
    assert lines[-2].startswith("syscall_599(0xffffffffffffffff, ")


def test_the_traces_own_prototypes(tmp_path):
    calls = [
        {"number": 120, "name": "new_trap", "arguments": ["mach_port_name_t port", "int count", "char *text"]},
        {"number": 90, "name": "mach_wait_until", "arguments": ["uint64_t deadline"]},
        {"number": 33, "name": "renumbered", "arguments": ["boolean_t on"]},
        {"number": 60, "name": "swtch", "arguments": ["void"]},
        {"number": 300, "name": "bad{9:x}", "arguments": []},
    ]
    recorder = Recorder().trap(120, 0x903, -1, 16, 99, result=5).trap(90, 7).trap(33, 1).trap(60, result=1).trap(300)
    trace = trace_of(recorder, chunk(0x12001, json.dumps({"mach_syscalls": calls}).encode()))
    assert texts(kdebug(tmp_path, trace, "traces", "--all")) == [
        "new_trap(0x903, -1, 0x10), result: KERN_FAILURE",
        "mach_wait_until(7)",
        "renumbered(true), result: KERN_SUCCESS",
        "swtch(), result: true",
        "mach_trap_300(0x0, 0x0, 0x0, 0x0), result: KERN_SUCCESS",
    ]
    event = json.loads(kdebug(tmp_path, trace, "traces", "--format", "json").out.splitlines()[0])
    assert event["prototype"] == "mach_wait_until(uint64_t deadline)"


def test_strings_of_a_32_bit_kernel(tmp_path):
    records = Recorder(word=4).call(463, -2, paths=[LONG_PATH], result=3).records
    trace = v3(thread_map_chunk(THREADS, 4), records_chunk(records, 4), word=4)
    assert last_line(tmp_path, trace) == f'openat(-2, "{LONG_PATH}", O_RDONLY), fd: 3'


def test_a_string_without_end_is_cut_at_the_limit(tmp_path):
    recorder = Recorder().call(128, paths=[b"\xff" * 9000, b"\xfe" * 9000])
    assert last_line(tmp_path, recorder) == 'rename("{}", "{}")'.format(r"\xff" * 4088, r"\xfe" * 4088)


def test_only_long_ended_threads_are_forgotten(tmp_path):
    recorder = Recorder()
    for tid in range(1000, 1000 + 16386):
        recorder.emit(NEW_THREAD, tid, 71).emit(THREAD_END, tid)
    recorder.on(1001).call(36).on(1002).call(36).on(700).call(36)
    lines = kdebug(tmp_path, recorder, "traces", "-cf", "4").out.splitlines()
    assert [line.split()[1] for line in lines] == ["Error:", "other(71)", "demo(70)"]
