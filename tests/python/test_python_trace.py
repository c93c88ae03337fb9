"""tickscope.open(), against values worked out by hand and against the command line."""

import io
import os
import re
import signal
import subprocess
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy
import pandas
import pytest
from python_support import manual_s_programs, python

import support
import tickscope
from gpu.capture import ADD, WAIT, WAVE, entry, put, put_capture, put_decoded, put_stream, stats_csv, stream
from support import CORPUS, PROGRAM, REPOSITORY, needs_corpus

cli = support.tickscope
pytestmark = pytest.mark.filterwarnings("ignore::tickscope.TraceWarning")


def as_lists(columns):
    return {name: values.tolist() for name, values in columns.items()}


def assert_is_dump(columns, path, table):
    text = subprocess.check_output([PROGRAM, "dump", path, table], stderr=subprocess.DEVNULL)
    hexadecimal = {"converters": dict.fromkeys(columns, plain_value)} if b"0x" in text else {}
    wanted = pandas.read_csv(io.BytesIO(text), **hexadecimal).fillna(-1)
    assert list(columns) == list(wanted) and as_lists(columns) == as_lists(wanted), table


def plain_value(text):
    return int(text, 0) if text[0].isdigit() else text


def test_records_and_statistics_of_one_wave(tmp_path):
    trace = tickscope.open(put_capture(tmp_path))
    records = trace.columns()
    assert trace.kind == "gpu" and records["time"].dtype == numpy.int64 and records["vaddr"].dtype == numpy.uint64
    wanted = {"index": [0, 1], "time": [120, 140], "duration": [20, 64], "stall": [16, 64], "wave_begin": [100, 100]}
    wanted |= {"category": ["VALU", "IMMED"], "code_object": [1, 1], "vaddr": [entry(), entry() + 4]}
    assert as_lists(records).items() >= wanted.items()
    frame = pandas.DataFrame(trace.stats())
    assert frame[["instruction", "latency"]].values.tolist() == [[ADD, 20], [WAIT, 64], ["s_endpgm", 0]]
    assert frame.synthetic.all() and list(frame.kernel) == ["scale"] * 3
    joined = pandas.DataFrame(records).merge(frame, on=["dispatch", "code_object", "vaddr"])
    assert list(joined.instruction) == [ADD, WAIT]


def test_statistics_by_line_and_function(tmp_path):
    trace = tickscope.open(put_decoded(tmp_path))
    lines = [("/src/inner.h", 3, 20), ("/src/k.hip", 11, 64)]
    for by in ("line", "instruction"):
        assert [(row["file"], row["line"], row["latency"]) for row in trace.stats(by) if row["hits"]] == lines
    assert [(row["function"], row["stall"]) for row in trace.stats("function")] == [("scale", 80)]


@pytest.mark.parametrize("kind", ["gpu", "kdebug", "aie"])
def test_documents_are_the_command_line_s(kind, demos):
    trace = tickscope.open(demos / kind)
    assert trace.kind == kind
    assert trace.info() == cli("info", demos / kind, "--format", "json").json
    assert trace.report() == cli("stats", demos / kind, "--format", "json").json


@pytest.mark.parametrize(
    ("kind", "title"), [("gpu", "AMD GPU"), ("kdebug", "Apple"), ("aie", "AMD NPU"), ("events", "AMD NPU")]
)
@pytest.mark.release_only
def test_every_table_is_that_of_dump(kind, title, demos):
    section = cli("dump", "--help").out.partition(f"\n{title} ")[2].partition("\n\n")[0]
    results, _, events = section.partition("For an event trace")
    tables = re.findall(r"^    (\w+)", events if kind == "events" else results, re.MULTILINE)
    trace = tickscope.open(demos / kind)
    assert as_lists(trace.columns()) == as_lists(trace.columns(tables[0]))
    for table in tables:
        assert_is_dump(trace.columns(table), demos / kind, table)


@needs_corpus
@pytest.mark.release_only
@pytest.mark.parametrize("case", sorted(CORPUS.glob("att/gfx*"))[::4] if CORPUS else [], ids=lambda case: case.name)
def test_records_of_real_captures_are_those_of_dump(case, tmp_path):
    path = support.copy_case(case.name, tmp_path)
    assert_is_dump(tickscope.open(path).columns("records"), path, "records")


@pytest.mark.parametrize(
    ("kind", "table", "rows"),
    [("gpu", "records", 50_000), ("gpu", "records", 70_000), ("gpu", "waves", 5), ("kdebug", "events", 1000)],
)
def test_batches_are_full_and_add_up_to_the_table(kind, table, rows, demos):
    trace = tickscope.open(demos / kind)
    whole, batches = pandas.DataFrame(trace.columns(table)), [*map(pandas.DataFrame, trace.batches(table, rows))]
    assert len(batches) > 1 and {len(batch) for batch in batches[:-1]} == {rows}
    parts = pandas.concat(batches)
    if table == "records":
        waves = ["dispatch", "se", "cu", "simd", "slot", "wave_begin"]
        parts = parts.sort_values(waves, kind="stable")
    pandas.testing.assert_frame_equal(parts.reset_index(drop=True), whole)


def test_an_empty_table_keeps_its_columns(tmp_path):
    trace = tickscope.open(put(tmp_path / "stats.csv", stats_csv()))
    assert trace.report()["dispatches"][0]["total"]["latency"] == 84
    empty = tickscope.open(put_capture(tmp_path / "raw"))
    assert as_lists(empty.columns("realtime")) == {"dispatch": [], "se": [], "time": [], "realtime": []}
    assert list(empty.batches("realtime")) == []


def test_npu_layers_are_the_rows_of_the_report(demos):
    for by, flags in (("layer", []), ("run", ["--per-run"])):
        rows = tickscope.open(demos / "aie", clock_mhz=1000, stream_bits=128).stats(by)
        wanted = cli(
            "aie", "report", demos / "aie", "--format=csv", "--clock-mhz=1000", "--stream-bits=128", *flags
        ).rows
        assert [(row["name"], row["run"] or "") for row in rows] == [(row["name"], row["run"]) for row in wanted]
        for name in ("time_us", "read_total_gb_per_second", "core_compute"):
            assert [row.get(name) for row in rows] == [float(row[name]) if row[name] else None for row in wanted]
        assert set(pandas.DataFrame(rows)) <= set(wanted[0]) and all(row["synthetic"] for row in rows)
    results = sorted((demos / "aie").glob("dtrace_dump*"))[:2]
    assert len(tickscope.open(results).info()["runs"]) == 2


def test_loops_and_findings_are_the_command_line_s(demos):
    trace, wanted = tickscope.open(demos / "gpu"), cli("explain", demos / "gpu", "--format=json").json
    assert trace.explain() == wanted
    (loop,), findings = wanted["dispatches"][0]["loops"], wanted["dispatches"][0]["findings"]
    columns = ["dispatch", "iterations", "causes_barrier", "synthetic"]
    assert pandas.DataFrame(trace.loops())[columns].values.tolist() == [[1, 2016, loop["causes"]["barrier"], True]]
    frame = pandas.DataFrame(trace.findings())
    assert len(findings) > 1 and list(frame.finding) == [finding["finding"] for finding in findings]
    assert frame.place_begin[0] == findings[0]["place"]["begin"] and frame.evidence[0] == findings[0]["evidence"]


def test_diff(demos, tmp_path):
    before, after = put_capture(tmp_path / "before"), put_capture(tmp_path / "after")
    put_stream(after, stream(waves=WAVE.replace("@200 immed; @220", "@260 immed; @280")))
    (slower,) = tickscope.diff(before, tickscope.open(after))
    assert (slower["kernel"], slower["verdict"], slower["change_percent"]) == ("scale", "slower", 50)
    assert (
        slower["synthetic"] and slower.items() >= cli("diff", before, after, "--format=json").json["kernels"][0].items()
    )
    trace = tickscope.open(before)
    assert tickscope.diff(trace, trace)[0]["verdict"] == "same"
    rows = tickscope.diff(trace, after, trace)
    assert [(row["version"], row.get("since_previous_verdict")) for row in rows] == [
        (1, None),
        (2, "slower"),
        (3, "faster"),
    ]
    for use in (lambda other: tickscope.diff(trace, other), tickscope.Trace.loops):
        with pytest.raises(tickscope.ArgumentError, match="is for AMD GPU thread traces"):
            use(tickscope.open(demos / "aie"))


def test_npu_results_are_explained_and_compared(demos):
    trace = tickscope.open(demos / "aie")
    wanted = cli("explain", demos / "aie", "--format=json").json
    assert trace.explain() == wanted
    findings = [finding["title"] for program in wanted["programs"] for finding in program["findings"]]
    assert findings and [row["title"] for row in trace.findings()] == findings
    rows = tickscope.diff(trace, demos / "aie")
    assert [row["name"] for row in rows] == [row["name"] for row in trace.stats()]
    assert {(row["overall_verdict"], row["synthetic"]) for row in rows} == {("same", True)}


def test_npu_event_traces(demos, tmp_path):
    path = demos / "events"
    trace = tickscope.open(path)
    assert (trace.kind, trace.info()) == ("aie", cli("info", path, "--format=json").json)
    assert trace.explain() == cli("explain", path, "--format=json").json
    assert [row["title"] for row in trace.findings()] == [row["title"] for row in trace.explain()["findings"]] != []
    spans = trace.columns()
    assert sum(row["cycles"] for row in trace.stats()) == (spans["end"] - spans["begin"]).sum() > 0
    assert [row["verdict"] for row in tickscope.diff(trace, path)] == ["same"] * len(trace.explain()["cores"])
    (design,) = path.rglob("*.mlir")
    moved = put(tmp_path / "moved.txt", (path / "trace.txt").read_bytes())
    assert tickscope.open(moved, design=design).stats() == trace.stats()
    with pytest.raises(tickscope.ArgumentError, match="stream_bits is for the results"):
        tickscope.open(path, stream_bits=32)
    with pytest.raises(tickscope.ArgumentError, match="is for event traces"):
        tickscope.open(demos / "aie", design=design)


def test_apple_statistics(demos):
    trace, wanted = tickscope.open(demos / "kdebug"), cli("stats", demos / "kdebug", "--format=json").json
    assert [trace.stats(), trace.stats("thread")] == [wanted["system_calls"], wanted["threads"]]
    slower = tickscope.open(demos / "kdebug", timebase=(100, 1)).stats("process")
    assert slower and all(row["time_ns"] == 100 * row["ticks"] for row in slower)


def test_options_select_dispatches_and_find_code(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9 run")
    for dispatch in (1, 2, 3):
        put_stream(folder, dispatch=dispatch)
    listing = put(tmp_path / "stats.csv", stats_csv())
    assert set(tickscope.open(folder, dispatch=[1, 3], threads=1).columns()["dispatch"]) == {1, 3}
    rows = tickscope.open(os.fsencode(folder), dispatch=numpy.int64(2), listing=listing, kernel="sc.le").stats(
        "function"
    )
    assert [(row["dispatch"], row["latency"]) for row in rows] == [(2, 84)]


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda path: tickscope.open(path / "gone"), OSError, "gone"),
        (lambda path: tickscope.open(put(path / "a/notes.txt", "hello")), tickscope.InputError, "notes.txt"),
        (lambda path: tickscope.open(path, dispatch=9), tickscope.InputError, "dispatch"),
        (lambda path: tickscope.open(path, dispatch=-1), ValueError, "dispatch takes 0 to"),
        (lambda path: tickscope.open(path, dispatch=[]), ValueError, "dispatch is empty"),
        (lambda path: tickscope.open(path, threads=0), ValueError, "threads takes 1 to"),
        (lambda path: tickscope.open(path, rules="0.1.5"), ValueError, "'0.1.6', '0.1.7', not '0.1.5'"),
        (lambda path: tickscope.open(path, clock_mhz=5), ValueError, "clock_mhz is for AMD NPU traces"),
        (lambda path: tickscope.open(io.BytesIO(b"x")), ValueError, "kdebug.open"),
        (lambda path: tickscope.open([]), ValueError, "give one path"),
        (lambda path: tickscope.open(path).stats("thread"), ValueError, "'instruction', 'line'"),
        (lambda path: tickscope.open(path).columns("events"), ValueError, "Its tables are: records"),
        (lambda path: tickscope.open(path).batches(rows=0), ValueError, "rows takes 1 to"),
    ],
)
def test_errors_are_exceptions_that_name_the_cause(use, error, message, tmp_path):
    with pytest.raises(error, match=message) as raised:
        use(put_capture(tmp_path))
    assert isinstance(raised.value, tickscope.Error)


def test_a_closed_trace_refuses_new_reads_and_finishes_old_ones(demos):
    with tickscope.open(demos / "gpu") as trace:
        total = len(trace.columns()["time"])
        batches = trace.batches()
        first = next(batches)
    with pytest.raises(ValueError, match="closed"):
        trace.info()
    assert sum(len(batch["time"]) for batch in (first, *batches)) == total


def test_warnings_point_at_the_caller_and_can_be_errors(tmp_path):
    trace = tickscope.open(put_stream(tmp_path))
    with pytest.warns(tickscope.TraceWarning) as caught:
        assert trace.stats() == []
    assert [(warning.message.code, warning.filename) for warning in caught][:1] == [("NO_CODE", __file__)]
    with warnings.catch_warnings(), pytest.raises(tickscope.TraceWarning, match=r"\[NO_CODE\]"):
        warnings.simplefilter("error")
        trace.stats()
    assert trace.report()["dispatches"][0]["total"]["latency"] == 84


@pytest.mark.parametrize("kind", ["gpu", "kdebug"])
def test_progress_comes_on_the_caller_s_thread_and_can_cancel(kind, demos):
    seen = []
    tickscope.open(demos / kind, on_progress=lambda *step: seen.append((threading.current_thread(), *step))).stats()
    assert {thread for thread, _, _ in seen} == {threading.current_thread()} and 0 < seen[-1][1] <= seen[-1][2]
    with pytest.raises(KeyboardInterrupt):
        tickscope.open(demos / kind, on_progress=lambda *_: signal.raise_signal(signal.SIGINT)).stats()


@pytest.mark.parametrize(
    ("kind", "form", "options", "flags"),
    [
        ("gpu", "perfetto", {"start": 2000, "end": 3000}, ["--from=2000", "--to=3000"]),
        ("kdebug", "folded", {"stacks": "samples"}, ["--stacks=samples"]),
        ("aie", "folded", {"end": "250us"}, ["--to=250us"]),
    ],
)
def test_exports_are_the_command_line_s(kind, form, options, flags, demos, tmp_path):
    trace, file = tickscope.open(demos / kind), io.BytesIO()
    cli("export", demos / kind, "--format", form, "-o", tmp_path / "wanted", *flags)
    trace.export(tmp_path / "got", form, **options)
    trace.export(file, form, **options)
    assert (tmp_path / "got").read_bytes() == file.getvalue() == (tmp_path / "wanted").read_bytes() != b""


def test_html_is_left_to_the_program(tmp_path):
    with pytest.raises(tickscope.ArgumentError, match="Run `tickscope export PATH --format html"):
        tickscope.open(put_capture(tmp_path / "capture")).export(tmp_path / "page.html", "html")


def test_a_cancelled_export_keeps_the_old_file(tmp_path):
    def cancel(done, total):
        raise KeyboardInterrupt

    capture, output = put_capture(tmp_path / "capture"), tmp_path / "out"
    output.mkdir()
    tickscope.open(capture).export(output / "folder", "rcv")
    assert tickscope.open(output / "folder").stats("function")[0]["latency"] == 84
    tickscope.open(capture).export(output / "old.db", "sqlite")
    before = (output / "old.db").read_bytes()
    with pytest.raises(KeyboardInterrupt):
        tickscope.open(capture, on_progress=cancel).export(output / "old.db", "perfetto")
    assert before.startswith(b"SQLite") and (output / "old.db").read_bytes() == before
    assert sorted(os.listdir(output)) == ["folder", "old.db"]


def test_reads_may_overlap(demos):
    trace = tickscope.open(demos / "gpu")
    wanted = trace.stats("function")
    assert [trace.stats("function") for _ in trace.batches(rows=100_000)] == [wanted] * 3
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(trace.stats, ["function"] * 3)) == [wanted] * 3


def test_a_half_used_iterator_lets_the_program_end(demos):
    script = "import sys, tickscope; kept = tickscope.open(sys.argv[1]).batches(rows=7); print(len(next(kept)['se']))"
    assert python("-c", script, demos / "gpu") == "7\n"


@pytest.mark.release_only
def test_only_columns_need_numpy(tmp_path):
    script = """import sys; sys.modules["numpy"] = None; import tickscope.pykdebugparser
trace = tickscope.open(sys.argv[1]); print(trace.stats()[0]["hits"])
try: trace.columns()
except ImportError as error: print(error)"""
    assert python("-c", script, put_capture(tmp_path)) == "1\nTickscope's columns need NumPy: pip install numpy\n"


@pytest.mark.release_only
def test_the_example(tmp_path):
    assert python(REPOSITORY / "examples/stalls_by_category.py", put_capture(tmp_path)) == "IMMED    64\nVALU     16\n"


@pytest.mark.release_only
def test_the_manual_s_programs_run(demos, tmp_path):
    for name in ("capture", "before", "after"):
        (tmp_path / name).symlink_to(demos / "gpu")
    (tmp_path / "trace.ktrace").symlink_to(demos / "kdebug")
    programs = manual_s_programs(with_dataframes=False)
    of_gpu, of_diff, of_reader, of_parser = (python("-c", program, cwd=tmp_path) for program in programs)
    assert "gemm.hip" in of_gpu and "s_waitcnt" in of_gpu and (tmp_path / "gemm.pftrace").stat().st_size > 0
    assert "same: +0.0%" in of_diff and "stall_memory" in of_diff
    assert re.search(r"^2025-07-24 .* Photos-synthetic fsync\(", of_reader, re.MULTILINE) and " fsync(" in of_parser
