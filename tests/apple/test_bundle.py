"""Reading written Instruments bundles: `info`, `stats`, `dump`, runs, and the forms that a bundle travels in."""

import json
import subprocess
import zipfile

import pytest

from apple.bundle_support import (
    APP,
    MAIN,
    MS,
    WORKER,
    columns,
    library,
    own_weights,
    profile,
    program,
    report,
    row_counts,
    save_bundle,
    small_run,
    stacks,
)
from apple.support import save
from apple.writer.bundle import bundle, save_folder, zipped
from apple.writer.bundle_demo import demo_run
from apple.writer.images import Image
from apple.writer.tables import Run, table
from support import PROGRAM, tickscope

OWN = {"parse": 4 * MS, "strlen": 3 * MS, "hash": 2 * MS, "read": MS}
ROWS = {
    "core-animation-fps-estimate": 2,
    "life-cycle-period": 1,
    "os-log": 1,
    "os-signpost": 2,
    "syscall": 0,
    "thread-info": 3,
    "time-profile": 10,
}


@pytest.fixture
def trace(tmp_path):
    return save_bundle(tmp_path, small_run())


@pytest.mark.parametrize("xcode", [8, 10, 11, 13, 16])
@pytest.mark.parametrize("compressed", [False, True])
def test_info_of_each_xcode(tmp_path, xcode, compressed):
    trace = save_bundle(tmp_path, small_run(), xcode=xcode, compressed=compressed)
    info = report("info", trace, "--strict")
    assert dict(columns(info.pop("tables"), "name rows")) == ROWS
    assert info == {
        "kind": "instruments",
        "path": str(trace),
        "run": 1,
        "runs": [1],
        "synthetic": True,
        "duration_ns": 12 * MS,
        "samples": 10,
        "unit": "ns",
        "weight": 10 * MS,
        "waiting_weight": MS,
        "named_weight": 10 * MS,
        "sampled_ns": 10 * MS,
        "instruments_version": f"{xcode}.0",
        "template": "Time Profiler",
        "model": "Synthetic (made-up data)",
        "system": "macOS: 15.0",
        "start_time": "2023-11-14T22:13:20.000000Z",
        "pid": 70,
        "process": "demo",
    }
    innermost = "hash" if xcode > 11 else "look_up"
    assert own_weights(trace) == {"parse": 4 * MS, "strlen": 3 * MS, innermost: 2 * MS, "read": MS}


@pytest.mark.parametrize("command", ["info", "stats", "explain"])
def test_only_a_synthetic_run_is_labelled(tmp_path, trace, command):
    other = save_bundle(tmp_path, small_run(model="MacBook Air"), name="b.trace")
    assert "run 1 (synthetic)" in tickscope(command, trace).out
    assert "(synthetic)" not in tickscope(command, other).out


def test_stats_by_function_count_a_recursion_once(trace):
    assert columns(report("stats", trace)["rows"], "function image own total") == [
        ("parse", "demo", 4 * MS, 7 * MS),
        ("strlen", "libsystem_c.dylib", 3 * MS, 3 * MS),
        ("hash", "demo", 2 * MS, 2 * MS),
        ("read", "libsystem_c.dylib", MS, MS),
        ("main", "demo", 0, 7 * MS),
        ("look_up", "demo", 0, 2 * MS),
    ]


def test_stats_by_line_image_and_thread(trace):
    assert columns(report("stats", trace, "--by", "line")["rows"], "file line function own total") == [
        ("/src/parse.c", 20, "parse", 4 * MS, 7 * MS),
        (None, None, "strlen", 3 * MS, 3 * MS),
        ("/src/hash.h", 5, "hash", 2 * MS, 2 * MS),
        (None, None, "read", MS, MS),
        ("/src/main.c", 10, "main", 0, 7 * MS),
        ("/src/parse.c", 25, "parse", 0, 3 * MS),
        ("/src/table.c", 30, "look_up", 0, 2 * MS),
    ]
    assert columns(report("stats", trace, "--by", "image")["rows"], "image own total") == [
        ("demo", 6 * MS, 9 * MS),
        ("libsystem_c.dylib", 4 * MS, 4 * MS),
    ]
    assert columns(report("stats", trace, "--by", "Thread")["rows"], "tid thread pid process own") == [
        (700, "Main Thread", 70, "demo", 7 * MS),
        (701, "worker", 70, "demo", 2 * MS),
        (710, "server", 71, "daemon", MS),
    ]
    assert "by function, line, image or thread" in tickscope("stats", trace, "--by", "loop", status=2).err


@pytest.mark.parametrize("by", ["function", "line", "image", "thread"])
def test_stats_as_csv_agree_with_json(trace, by):
    result = tickscope("stats", trace, "--by", by, "--format", "csv", "--top", 2)
    rows = report("stats", trace, "--by", by)["rows"][:2]
    texts = [{key: "" if value is None else str(value) for key, value in row.items()} for row in rows]
    assert result.rows == [row | {"unit": "ns"} for row in texts]
    assert "synthetic" in result.err


def test_stats_as_text(trace):
    lines = [" ".join(line.split()) for line in tickscope("stats", trace, "--top", 1).out.splitlines()]
    assert "The profile has 10.00 ms. 10.0% of that is of threads that were waiting." in lines
    assert lines[-2:] == ["4.00 ms 40.0% 7.00 ms 70.0% demo parse", "and 5 more"]


def test_dump(trace):
    rows = tickscope("dump", trace, "Time-Profile").rows
    assert rows[4] == {
        "time": "5000000",
        "thread": "700",
        "process": "demo(70)",
        "core": "0",
        "thread-state": "Running",
        "weight": "1000000",
        "stack": "strlen < parse < parse < main",
    }
    assert [row["stack"] for row in rows[7:]] == ["hash < look_up", "hash < look_up", "read"]
    rates = tickscope("dump", trace, "core-animation-fps-estimate").out
    assert rates == "interval,period,fps\n0,5000000,60\n5000000,5000000,29.5\n"
    assert tickscope("dump", trace, "syscall").out == "start,duration,thread,call,errno,path\n"
    assert "os-log, os-signpost, thread-info" in tickscope("dump", trace, "absent", status=2).err


def test_each_form_of_value(tmp_path):
    app = program()
    place = app.at("emit")
    pieces = [("PrototypeString", "took "), ("Duration", 5), ("OSLogMetadata", [("PrototypeString", " on ")])]
    values = {
        "thread:Thread": (MAIN, "700"),
        "message:OSLogMetadata": ([*pieces, ("Process", APP)], "took 5 ns on demo(70)"),
        "symbol:TextSymbol": (place, "emit"),
        "location:ReturnLocation": (place, "emit"),
        "tagged:TaggedBacktrace": ([place, 0x1234], "emit < 0x1234"),
        "raw:CoreProfileCallstack": ([place, app.start + 0x10], "emit < demo+0x10"),
        "word:KDebugArgument": (2**64 - 1, "0xffffffffffffffff"),
        "share:Percentage": (-1.25, "-1.25"),
        "size:SizeInBytes": (2**40, str(2**40)),
        "new:Unheard": (2**63 + 5, str(2**63 + 5)),
    }
    rows = [(1, *(value for value, _ in values.values())), (2, *[None] * len(values))]
    trace = save_bundle(tmp_path, Run([table("odd", rows, " ".join(["time:StartTime", *values]))], [app]))
    full, empty = tickscope("dump", trace, "odd", "--strict").rows
    assert list(full.values()) == ["1", *(text for _, text in values.values())]
    assert {name: text for name, text in empty.items() if text} == {"time": "2", "word": "0xffffffffffffffff"}
    decodings = columns(report("info", trace)["tables"][0]["columns"], "name decoding")
    doubted = {name: decoding for name, decoding in decodings if decoding != "known"}
    assert doubted == {"location": "guessed", "size": "guessed", "new": "none"}
    assert "size (a guess), new (not decoded)" in tickscope("info", trace).out


def test_stores_of_one_table_are_joined_in_the_order_of_their_numbers(tmp_path):
    stores = [table("odd", [(number, number)], "time:StartTime a:CPUCore") for number in range(11)]
    stores += [
        table("odd", [], "time:StartTime"),
        table("odd", [(11, "x", 11)], "time:StartTime b:RawString a:CPUCore"),
    ]
    rows = tickscope("dump", save_bundle(tmp_path, Run(stores)), "odd", "--strict").rows
    assert columns(rows, "time a b") == [(str(number), str(number), "x" * (number == 11)) for number in range(12)]


def test_raw_samples_serve_where_there_is_no_profile(tmp_path):
    app, kernel = program(), Image("/System/Library/Kernels/kernel", 0xFFFF_FE00_0000_0000)
    user = [app.at("leaf"), app.at("main")]
    rows = [
        (1, MAIN, 0, "Running", [kernel.at("copyin"), kernel.at("trap")], user),
        (2, MAIN, 0, "Running", None, user),
    ]
    trace = save_bundle(tmp_path, Run([table("time-sample", rows)], [app], kernel_images=[kernel]))
    assert stacks(trace) == {"demo(70);main;leaf;trap;copyin": 1, "demo(70);main;leaf": 1}
    assert report("stats", trace)["unit"] == "samples"


def test_samples_without_a_stack_or_a_name_keep_their_weight(tmp_path):
    app = program()
    run = Run([profile((3, MAIN, None), (2, MAIN, [app.start + 0x20]), (1, WORKER, [0xABC]))], [app])
    trace = save_bundle(tmp_path, run)
    assert own_weights(trace) == {None: 3 * MS, "demo+0x20": 2 * MS, "0xabc": MS}
    assert "100.0% of the profile is in code without a name. --symbols" in tickscope("stats", trace).out


def test_processor_trace_is_said_to_be_untried(tmp_path):
    app = program()
    layout = "start:StartTime duration:Duration thread:Thread self-duration:Duration backtrace:Backtrace"
    calls = [(0, 90, MAIN, 30, [app.at("main")]), (10, 60, MAIN, 60, [app.at("leaf"), app.at("main")])]
    trace = save_bundle(tmp_path, Run([table("processor-trace-intervals", calls, layout)], [app]))
    assert own_weights(trace) == {"leaf": 60, "main": 30}
    assert "untried" in tickscope("stats", trace).out


def test_runs(tmp_path):
    app, libc = program(), library()
    second = Run([profile((2, MAIN, [app.at("second")]))], [app], number=2)
    tenth = Run([profile((3, MAIN, [libc.at("tenth")]))], [libc], number=10)
    idle = Run([table("tick", [(0,), (MS,)], "time:SampleTimestamp"), profile()], number=11)
    trace = save_bundle(tmp_path, second, tenth, idle)
    assert columns([report("info", trace)], "run runs") == [(10, [2, 10, 11])]
    assert own_weights(trace) == {"tenth": 3 * MS}
    assert own_weights(trace, "--run", 2) == {"second": 2 * MS}
    assert stacks(trace, "--run", 2) == {"demo(70);second": 2 * MS}
    assert "The run has no samples" in tickscope("stats", trace, "--run", 11).out
    assert "no tables of run 3, only of 2, 10, 11" in tickscope("info", trace, "--run", 3, status=2).err
    (trace / "Trace2.run").mkdir()
    assert own_weights(trace / "Trace2.run") == {"second": 2 * MS}


def as_finder_zips(files):
    forks = {"__MACOSX/a.trace/{}/._{}".format(*name.rpartition("/")[::2]): b"\0\5\26\7" for name in files}
    return zipped({f"a.trace/{name}": content for name, content in files.items()} | forks, "")


SAVED_FORMS = {
    "zip": lambda folder, files: save(folder, zipped(files), "b.trace.zip"),
    "stored zip": lambda folder, files: save(folder, zipped(files, method=zipfile.ZIP_STORED), "b.ZIP"),
    "zip of the contents": lambda folder, files: save(folder, zipped(files, ""), "b"),
    "deep zip": lambda folder, files: save(folder, zipped(files, "my traces/é/b.trace/"), "b.zip"),
    "Finder's zip": lambda folder, files: save(folder, as_finder_zips(files), "b.zip"),
    "folder with a zip": lambda folder, files: save(folder, zipped(files), "b/b.zip").parent,
    "folder with a bundle": lambda folder, files: save_folder(folder / "b/b.trace", files).parent,
    "renamed": lambda folder, files: save_folder(folder / "my profile (2)", files),
    "slash": lambda folder, files: f"{save_folder(folder / 'b.trace', files)}/",
    "upper case": lambda folder, files: save_folder(folder / "B.TRACE", {n.upper(): c for n, c in files.items()}),
    "copied to a stick": lambda folder, files: save_folder(
        folder / "b.trace", files | {"/._".join(f"./{name}".rsplit("/", 1)): b"\0\5\26\7" for name in files}
    ),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_each_saved_form_equals_the_folder(tmp_path, trace, form):
    other = SAVED_FORMS[form](tmp_path, bundle(small_run()))
    assert own_weights(other, "--strict") == OWN
    for command in ("info", "explain"):
        assert report(command, other, "--strict") | {"path": ""} == report(command, trace) | {"path": ""}


def test_the_current_folder_may_be_the_bundle(trace):
    assert own_weights(".", cwd=trace) == OWN


def test_of_two_bundles_the_first_is_read_with_a_warning(tmp_path, trace):
    save_bundle(tmp_path, Run([profile((1, MAIN, [1]))]), name="b.trace")
    assert own_weights(tmp_path) == OWN
    assert tickscope("stats", tmp_path).codes == {"SEVERAL_RUNS"}


def test_the_demo_has_what_it_is_to_show(tmp_path):
    trace = save_bundle(tmp_path, demo_run())
    findings = [finding["finding"] for finding in report("explain", trace, "--strict")["findings"]]
    assert findings == ["launch", "main_thread_busy", "hot_function", "main_thread_blocked", "allocation"]
    assert columns([row_counts(trace)], "os-log os-signpost core-animation-fps-estimate") == [(5, 50, 18)]
    hottest = report("stats", trace, "--by", "line")["rows"][0]
    with open(hottest["file"]) as source:
        assert "source.neighbours" in source.readlines()[hottest["line"] - 1]


def ask_tools(*calls):
    messages = [
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        for name, arguments in calls
    ]
    lines = "".join(json.dumps(message) + "\n" for message in messages)
    done = subprocess.run([PROGRAM, "mcp"], input=lines, capture_output=True, text=True, check=True)
    results = [json.loads(line)["result"] for line in done.stdout.splitlines()]
    return [(bool(result.get("isError")), result["content"][0]["text"]) for result in results]


def test_mcp_tools(trace):
    opened, functions, threads, logs, absent = ask_tools(
        ("open", {"path": str(trace)}),
        ("profile", {"top": 1}),
        ("profile", {"by": "thread"}),
        ("rows", {"name": "os-log"}),
        ("rows", {"name": "absent"}),
    )
    assert [is_error for is_error, _ in (opened, functions, threads, logs, absent)] == [False] * 4 + [True]
    assert "life-cycle-period" in opened[1] and "(synthetic)" in functions[1]
    assert "4.00 ms 40.0% 7.00 ms 70.0% demo parse and 5 more" in " ".join(functions[1].split())
    assert "2.00 ms 20.0% worker 701 of demo(70)" in " ".join(threads[1].split())
    assert logs[1] == tickscope("dump", trace, "os-log").out and "no such key" in logs[1]
    assert 'no table "absent"' in absent[1]


def test_mcp_cuts_a_long_table_short(tmp_path):
    trace = save_bundle(tmp_path, Run([table("long", [(time,) for time in range(50_000)], "time:StartTime")]))
    ((is_error, text),) = ask_tools(("rows", {"name": "long", "path": str(trace)}))
    assert not is_error and text.startswith("time\n0\n1\n") and "\n49999\n" not in text
