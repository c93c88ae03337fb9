"""`explain` of Apple traces. Each finding has a planted case that fires it, and a near one that does not."""

import itertools

import pytest

from apple.bundle_support import (
    APP,
    DAEMON,
    MAIN,
    MS,
    SERVER,
    WORKER,
    columns,
    library,
    profile,
    program,
    report,
    save_bundle,
    signpost,
)
from apple.support import save, trace_of
from apple.writer import END, START, Recorder
from apple.writer.images import Image
from apple.writer.tables import RecordedThread, Run, kdebug_table, table
from support import tickscope

READ, OPEN, ENOENT, EAGAIN = 3, 5, 2, 35
CODE, SYSTEM = program(), library()
RUN_LOOP = [SYSTEM.at("UIApplicationMain"), CODE.at("main")]


class Explained:
    def __init__(self, path):
        self.json = report("explain", path, "--strict")
        self.text = " ".join(tickscope("explain", path).out.split())
        self.findings = {finding["finding"]: finding for finding in self.json["findings"]}

    def rows(self, section, names):
        return columns(self.json[section], names)

    def verdict(self, key):
        return columns([self.findings[key]], "title severity")[0] if key in self.findings else None


@pytest.fixture
def explain(tmp_path):
    numbers = itertools.count()

    def of_tables(*tables, images=(), duration=1000 * MS):
        run = Run(list(tables), [CODE, SYSTEM, *images], target=APP, duration=duration)
        return Explained(save_bundle(tmp_path, run, name=f"{next(numbers)}.trace"))

    return of_tables


def phases(*parts, process=APP, start=0):
    rows = []
    for name, length in parts:
        rows.append((start * MS, length * MS, process, name))
        start += length
    return table("life-cycle-period", rows)


def test_an_empty_run_says_what_it_lacks(explain):
    explained = explain(profile())
    assert explained.findings == {} and explained.json["launch"] is None
    assert "No verdict: the trace has no samples" in explained.text
    assert "no wake-ups; no system calls; no disk I/O; no signposts" in explained.text


def test_the_launch_by_phase_and_what_ran_in_each(explain):
    linking, initialising = (
        "Initializing - System Interface Initialization",
        "Initializing - Static Runtime Initialization",
    )
    explained = explain(
        phases(("Launching - Initial Frame Rendering", 5), ("Foreground", 1), process=DAEMON),
        phases((linking, 20), (initialising, 30), ("Foreground", 900), ("Launching - again", 50), start=10),
        profile((30, MAIN, [SYSTEM.at("link")]), (30, MAIN, [CODE.at("load")]), (9, MAIN, [CODE.at("later")])),
        profile((30, SERVER, [SYSTEM.at("serve")]), start=30),
    )
    launch = explained.json["launch"]
    assert columns([launch], "pid complete duration_ns") == [(70, True, 50 * MS)]
    assert columns(launch["phases"], "name start_ns duration_ns") == [
        (linking, 10 * MS, 20 * MS),
        (initialising, 30 * MS, 30 * MS),
    ]
    ran = [columns(phase["ran"], "function total") for phase in launch["phases"]]
    assert ran == [[("link", 20 * MS)], [("load", 30 * MS)]]
    title = "Static initialisers are the longest phase of the launch: 30.00 ms of 50.00 ms"
    assert explained.verdict("launch") == (title, "medium")
    assert f'In "{initialising}", of 30.00 ms sampled: 30.00 ms load (demo)' in explained.text


@pytest.mark.parametrize(
    ("phase", "subject"),
    [
        ("Initializing - Process Creation", "Creating the process"),
        ("Initializing - System Interface Initialization", "Loading and linking the libraries"),
        ("Launching - UIKit Initialization", "Setting up the user interface's framework"),
        ("Launching - UIKit Scene Creation", "Creating the first scene"),
        ("Launching - didFinishLaunchingWithOptions()", "The application delegate"),
        ("Launching - Initial Frame Rendering", "Drawing the first frame"),
        ("Launching - Unheard", '"Launching - Unheard"'),
    ],
)
def test_a_slow_launch(explain, phase, subject):
    title = f"{subject} is the longest phase of the launch: 401.00 ms of 401.00 ms"
    assert explain(phases((phase, 401), ("Foreground", 1))).verdict("launch") == (title, "high")


def test_a_launch_that_never_ends_is_no_finding(explain):
    explained = explain(phases(("Initializing - Static Runtime Initialization", 900)))
    assert explained.findings == {} and "never tells of a first frame" in explained.text


@pytest.mark.parametrize(("length", "severity"), [(99, None), (100, "medium"), (249, "medium"), (250, "high")])
def test_a_busy_main_thread(explain, length, severity):
    explained = explain(profile((length, MAIN, [CODE.at("sort"), *RUN_LOOP]), start=7))
    assert explained.rows("stretches", "state tid start_ns duration_ns") == [("busy", 700, 7 * MS, length * MS)]
    title = f"The main thread is busy for {length}.00 ms on end"
    assert explained.verdict("main_thread_busy") == (severity and (title, severity))
    assert f"{length}.00 ms busy Main Thread 700 of demo(70) sort" in explained.text


def test_busy_threads_that_keep_nobody_waiting(explain):
    work = [CODE.at("sort"), *RUN_LOOP]
    for tables in (
        [profile((300, MAIN, [CODE.at("sort"), CODE.at("main")]))],
        [profile((1, MAIN, work), (300, WORKER, work))],
        [profile((300, MAIN, work)), phases(("Launching - Initial Frame Rendering", 300), ("Foreground", 1))],
        [profile((90, MAIN, work), (11, WORKER, work), (90, MAIN, work))],
    ):
        assert "main_thread_busy" not in explain(*tables).findings


def test_a_main_thread_is_known_by_its_stack_or_else_guessed(explain):
    older, younger = RecordedThread(1, APP), RecordedThread(2, APP)
    guessed = explain(profile((20, older, RUN_LOOP), (20, younger, RUN_LOOP)))
    assert guessed.rows("stretches", "tid main_thread_guessed") == [(1, True)] and "is a guess" in guessed.text
    known = explain(profile((20, older, RUN_LOOP), (20, younger, [*RUN_LOOP, SYSTEM.at("start")])))
    assert known.rows("stretches", "tid main_thread_guessed") == [(2, False)]


def test_a_blocked_main_thread_from_samples(explain):
    idle = [SYSTEM.at("mach_msg2_trap"), SYSTEM.at("__CFRunLoopServiceMachPort"), *RUN_LOOP]
    locked = [SYSTEM.at("__psynch_mutexwait"), *RUN_LOOP]
    explained = explain(profile((1, MAIN, RUN_LOOP), (400, MAIN, idle, "Blocked"), (120, MAIN, locked, "Blocked")))
    assert explained.rows("stretches", "state start_ns duration_ns") == [("blocked", 401 * MS, 120 * MS)]
    title = "The main thread is blocked for 120.00 ms in __psynch_mutexwait"
    assert explained.verdict("main_thread_blocked") == (title, "medium")
    assert explained.rows("functions", "function own")[0] == ("UIApplicationMain", MS)


def states(*rows):
    return table("thread-state", [(start * MS, length * MS, *rest) for start, length, *rest in rows])


def calls(*rows):
    return table("syscall", [(start * MS, length * MS, *rest) for start, length, *rest in rows])


def test_a_blocked_main_thread_from_scheduling(explain):
    explained = explain(
        states(
            (0, 20, MAIN, "Running", None),
            (20, 300, MAIN, "Blocked", None),
            (320, 2, MAIN, "Runnable", SERVER),
            (322, 5, MAIN, "Running", None),
            (300, 40, SERVER, "Running", None),
        ),
        calls((19, 304, MAIN, "BSC_read", 0, "/slow")),
    )
    own = [stretch for stretch in explained.json["stretches"] if stretch["tid"] == 700]
    assert columns(own, "state duration_ns call call_text") == [
        ("blocked", 300 * MS, "read", "/slow"),
        ("busy", 20 * MS, None, None),
    ]
    assert explained.verdict("main_thread_blocked") == ("The main thread is blocked for 300.00 ms in read", "high")
    assert "It was woken by server 710 of daemon(71)." in explained.findings["main_thread_blocked"]["detail"]
    assert explained.rows("threads", "tid cpu_ns") == [(710, 40 * MS), (700, 25 * MS)]
    assert "1 2.00 ms 2.00 ms server 710 of daemon(71) Main Thread 700 of demo(70)" in explained.text


@pytest.mark.parametrize(("count", "duration", "fires"), [(200, 200, True), (199, 100, False), (200, 201, False)])
def test_frequent_wakes(explain, count, duration, fires):
    rows = [(number * 1000, 10 + number % 2, WORKER, "Runnable", MAIN) for number in range(count)]
    explained = explain(table("thread-state", rows), duration=duration * MS)
    (wakes,) = explained.json["wakeups"]
    assert (wakes["waker"]["tid"], wakes["woken"]["tid"], wakes["count"]) == (700, 701, count)
    assert (wakes["delay_ns"], wakes["longest"]["duration_ns"]) == (10 * count + count // 2, 11)
    verdict = ("One thread wakes another 1000 times a second", "medium")
    assert explained.verdict("frequent_wakes") == (verdict if fires else None)


@pytest.mark.parametrize(("longest", "fires"), [(70, True), (69, False)])
def test_slow_calls(explain, longest, fires):
    explained = explain(
        calls(
            (0, 900, MAIN, "MSC_mach_msg2_trap", 0, None),
            (0, 30, WORKER, "BSC_fsync", 0, "/a"),
            (100, longest, WORKER, "BSC_fsync", 0, "/b"),
        )
    )
    assert explained.rows("system_calls", "call count time_ns example only_waits") == [
        ("mach_msg2_trap", 1, 900 * MS, None, True),
        ("fsync", 2, (30 + longest) * MS, "/b", False),
    ]
    assert explained.verdict("slow_calls") == (("demo(70) spends 100.00 ms in fsync", "medium") if fires else None)
    assert "main_thread_blocked" not in explained.findings


@pytest.mark.parametrize(("call", "advice"), [("BSC_ulock_wait2", "for a lock"), ("BSC_write", "larger buffer")])
def test_many_short_calls_get_the_advice_of_their_kind(explain, call, advice):
    explained = explain(calls(*[(10 * number, 5, WORKER, call, 0, None) for number in range(50)]))
    assert advice in explained.findings["slow_calls"]["advice"]


@pytest.mark.parametrize(("count", "error", "fires"), [(100, ENOENT, True), (99, ENOENT, False), (100, EAGAIN, False)])
def test_failing_calls(explain, count, error, fires):
    failing = [(number, 0, WORKER, "BSC_open", error, f"/{number}") for number in range(count)]
    explained = explain(
        calls(*failing, (200, 0, WORKER, "BSC_open", 0, "/found"), (201, 0, WORKER, "BSC_open", -2, ""))
    )
    assert explained.rows("failures", "call count error example") == [("open", count, error, "/0")]
    assert explained.rows("system_calls", "count failures") == [(count + 2, count)]
    verdict = ("open fails 100 times with ENOENT in demo(70)", "low")
    assert explained.verdict("failing_calls") == (verdict if fires else None)


@pytest.mark.parametrize(("count", "size", "fires"), [(100, 16384, True), (99, 512, False), (100, 16385, False)])
def test_disk(explain, count, size, fires):
    rows = [(number, 10, WORKER, "Data Write", size, "/db") for number in range(count)]
    rows += [(500, 7, SERVER, "Data Read", 4096, "/db"), (600, 8, SERVER, "Page In", 4096, "/db")]
    explained = explain(table("disk-io-routine", rows))
    assert explained.rows("disk", "pid file reads read_bytes writes written_bytes time_ns") == [
        (70, "/db", 0, 0, count, count * size, 10 * count),
        (71, "/db", 2, 8192, 0, 0, 15),
    ]
    verdict = ("demo(70) goes to the disk 100 times for one file", "low")
    assert explained.verdict("small_transfers") == (verdict if fires else None)
    assert "2 8,192 0 0 15 ns daemon(71) /db" in explained.text


def test_signposts_by_name(explain):
    steps = [
        (0, "End", "Early"),
        *[(1, "Begin", "Load", 1), (2, "Begin", "Load", 2), (3, "Begin", "Load", 3), (4, "End", "Load", 2, WORKER)],
        *[(8, "End", "Load", 3), (21, "End", "Load", 1), (22, "Begin", "Load", 1), (23, "Event", "Load")],
    ]
    explained = explain(table("os-signpost", [signpost(*step) for step in steps]))
    assert explained.rows("signposts", "name intervals time_ns median_ns unfinished moments") == [
        ("Load", 3, 27 * MS, 5 * MS, 1, 1),
        ("Early", 0, 0, None, 0, 1),
    ]
    assert "3 27.00 ms 5.00 ms 20.00 ms 1 1 Load com.example" in explained.text


@pytest.mark.parametrize(("scope", "length"), [("Thread", 4), ("Process", 2), ("System", 1)])
def test_a_signpost_ends_within_its_scope(explain, scope, length):
    steps = [(1, "Begin", MAIN), (2, "End", SERVER), (3, "End", WORKER), (5, "End", MAIN)]
    rows = [signpost(time, kind, "A", thread=thread, scope=scope) for time, kind, thread in steps]
    assert explain(table("os-signpost", rows)).rows("signposts", "intervals time_ns") == [(1, length * MS)]


@pytest.mark.parametrize(
    ("key", "name", "function"),
    [
        ("allocation", "libsystem_malloc.dylib", "tiny_free"),
        ("locks", "libsystem_kernel.dylib", "__psynch_mutexwait"),
        ("swift_types", "libswiftCore.dylib", "swift_dynamicCast"),
        ("reference_counting", "libobjc.dylib", "objc_retain"),
        ("copying", "libsystem_platform.dylib", "_platform_memmove"),
        ("system_calls", "libsystem_kernel.dylib", "write"),
    ],
)
def test_overheads(explain, key, name, function):
    image = library(name, 1)
    overhead, rest = [image.at(function), CODE.at("caller"), CODE.at("main")], [SYSTEM.at("other")]

    def findings(count, others):
        return explain(profile((count, WORKER, overhead), (others, WORKER, rest)), images=[image]).json["findings"]

    (found,) = findings(10, 90)
    assert (found["finding"], found["severity"]) == (key, "medium") and found["title"].endswith(": 10.0% of CPU time")
    assert found["detail"] == "That is 10.00 ms. The largest parts are for caller (10.0%)."
    assert columns(findings(25, 75), "finding severity") == [(key, "high")]
    assert findings(9, 91) == findings(50, 49) == []


@pytest.mark.parametrize(("count", "severity"), [(14, None), (15, "medium"), (25, "high")])
def test_a_hot_function(explain, count, severity):
    lines = [CODE.at("blur", "/src/blur.c", line) for line in (8, 9)]
    rest = [SYSTEM.at("other"), CODE.at("main")]
    explained = explain(profile((4, WORKER, lines[:1]), (count - 4, WORKER, lines[1:]), (100 - count, WORKER, rest)))
    assert explained.verdict("hot_function") == (severity and (f"blur takes {count}.0% of CPU time", severity))
    assert (f"Its hottest line is blur.c:9, with {count - 4}.0%" in explained.text) == bool(severity)


def test_the_branches_skip_functions_that_only_pass_time_on(explain):
    app = Image("/bin/other", 0x2_0000_0000)
    outer = [app.at("run"), app.at("wrapper"), app.at("main")]
    samples = profile((60, WORKER, [app.at("a"), *outer]), (36, WORKER, [app.at("b"), *outer]), (4, WORKER, outer))
    branches = explain(samples, images=[app]).rows("branches", "level function total")
    assert branches == [(0, "run", 100 * MS), (1, "a", 60 * MS), (1, "b", 36 * MS)]


def records(millisecond):
    """The main thread waits in a read until the server wakes it, and then fails to open a file and uses the disk."""
    recorder = Recorder(time=millisecond, step=0).on(SERVER.tid)

    def at(time):
        recorder.time = time * millisecond
        return recorder

    at(1).switch(MAIN.tid)
    at(21).enter(READ, 4, 0x1000, 10).switch(SERVER.tid)
    at(171).wake(MAIN.tid)
    at(173).switch(MAIN.tid).leave(READ, 10).call(OPEN, paths=["/absent"], errno=ENOENT)
    at(174).enter(OPEN).lookup("/db", vnode=77).leave(OPEN, 5).disk_request(1, 4096, flags=2).disk_request(2, 512)
    at(177).disk_done(1, flags=2, vnode=77).disk_done(2, vnode=78).emit(0x210A0000 + 4 * 7 | START)
    at(181).emit(0x210A0000 + 4 * 7 | END).switch(SERVER.tid)
    return recorder


@pytest.mark.parametrize("form", ["raw", "bundle"])
def test_each_section_from_kdebug_records(tmp_path, form):
    if form == "raw":
        explained = Explained(save(tmp_path, trace_of(records(24_000))))
    else:
        explained = Explained(save_bundle(tmp_path, Run([kdebug_table(records(MS).records, [MAIN, SERVER])])))
    own = [stretch for stretch in explained.json["stretches"] if stretch["tid"] == 700]
    assert columns(own, "state duration_ns call") == [("blocked", 150 * MS, "read"), ("busy", 20 * MS, None)]
    assert own[0]["waker"]["tid"] == 710 and own[0]["main_thread_guessed"] == (form == "raw")
    assert explained.verdict("main_thread_blocked") == ("The main thread is blocked for 150.00 ms in read", "medium")
    assert explained.rows("threads", "tid cpu_ns") == [(710, 152 * MS), (700, 28 * MS)]
    assert explained.rows("wakeups", "count answered delay_ns") == [(1, 1, 2 * MS)]
    assert explained.rows("system_calls", "call count time_ns") == [("read", 1, 152 * MS), ("open", 2, 0)]
    assert explained.rows("failures", "call error_name") == [("open", "ENOENT")]
    assert "/absent" in explained.json["failures"][0]["example"]
    assert explained.rows("disk", "pid file read_bytes written_bytes time_ns") == [
        (70, "/db", 4096, 0, 3 * MS),
        (70, "vnode 0x4e", 0, 512, 3 * MS),
    ]
    assert explained.rows("signposts", "name intervals time_ns") == [("code 7", 1, 4 * MS)]


def test_raw_samples_are_counted_and_not_taken_for_time(tmp_path):
    recorder = Recorder()
    for _ in range(120):
        recorder.sample(70, [0x2000, 0x1000, 0x9999])
    explained = Explained(save(tmp_path, recorder))
    assert explained.rows("functions", "function own total") == [("0x2000", 120, 120), ("0x1000", 0, 120)]
    assert explained.findings == {} and "They stand for time only if a timer did" in explained.text
