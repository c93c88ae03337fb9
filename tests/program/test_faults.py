"""Every command survives a failed allocation, read, write or thread, and a file that shrinks: see docs/testing.md."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest

import apple.writer.demo
import faults
import npu.writer
from apple.bundle_support import MAIN, WORKER, save_bundle, save_xml, small_run
from apple.support import trace_of
from apple.writer import Recorder
from apple.writer.bundle import bundle, zipped
from apple.writer.linked import link
from apple.writer.macho import fat, macho
from apple.writer.tables import kdebug_table, table
from gpu.capture import encode, put, put_capture, put_decoded, put_object, put_stream, stats_csv, stream
from gpu.containers import small_profile, small_rgp
from gpu.portable import copy_of
from gpu.runs import Job, put_run
from gpu.timed import ADD, LOAD, MFMA, Wave, looped, put_timed, times
from gpu.writer import random_run
from html_export import TINY_PAGE
from npu import event_support
from npu.writer import event_designs
from npu.writer.demo import behaviour, write_demo
from npu.writer.events import EVENT_PC, Frames, Unit, interleave, to_binary
from support import PROGRAM
from viewer_client import viewer


def check(inputs, *commands):
    problems = faults.sweep(inputs, commands)
    assert not problems, "\n".join(problems)


@pytest.fixture
def html(tmp_path, monkeypatch):
    """The start of a command that exports a page. Markers are looked for in in/data."""
    put(tmp_path / "in/page.html", "<!--trace-->")
    monkeypatch.setenv("TICKSCOPE_PAGE", "in/page.html")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "faulty/in/data"))
    return "export --format html"


def test_raw_thread_trace(tmp_path):
    put_stream(put_capture(tmp_path / "in"), engine=1)
    check(
        tmp_path / "in",
        "stats in --threads 2",
        "stats in --by line --format csv",
        "stats in --by function --format json",
        "info in",
        *(f"dump in {table}" for table in ("records", "waves", "occupancy", "waits")),
    )


def test_the_portable_copy_of_a_thread_trace(tmp_path, monkeypatch):
    monkeypatch.setenv("TICKSCOPE_PAGE", str(TINY_PAGE))
    trace = put_stream(tmp_path / "in/trace").parent
    put_decoded(trace, {"snapshots.json": {"/": {"src": {"k.hip": "source_0"}}}, "source_0": "text"})
    put_decoded(trace, dispatch=2)
    copy = copy_of(trace, tmp_path / "in/copy", "--with-source").path.relative_to(tmp_path)
    check(tmp_path / "in", f"export {copy} --format html --with-source --threads 1 -o out/a")


def test_a_thread_trace_with_a_copy(tmp_path):
    for folder in ("in", "in/copy"):
        put_decoded(put_capture(tmp_path / folder))
    check(tmp_path / "in", "stats in")


def test_analyses(tmp_path):
    body = f"{LOAD}\ns_waitcnt vmcnt(0) ! stall=100 + 100 * wave\n{times(16, MFMA)}\ns_barrier"
    for name, start in (("a", ADD), ("b", f"s_nop 0\n{LOAD}")):
        put_timed(tmp_path / "in" / name, looped(f"{start}\n{body}", 3), [Wave(), Wave(simd=1)], vgprs=300, scratch=4)
    check(
        tmp_path / "in",
        "explain in/a --show all",
        "explain in/a --format json",
        "stats in/a --by loop --format csv",
        "diff in/a in/b",
        "diff in/a in/b --format json",
        "diff in/a in/b in/a",
    )


def test_run_of_many_dispatches(tmp_path):
    put_run(tmp_path / "in/a", lambda rank, _: Job(trips=2).slowed(1 + rank), ranks=2, dispatches=3)
    put_run(tmp_path / "in/b", lambda *_: Job(trips=2), ranks=1, dispatches=5)
    check(
        tmp_path / "in",
        "explain in/a --process synthetic --engine 0",
        "stats in/a --by kernel --format json",
        "diff in/a in/b",
    )


def test_thread_traces_that_are_large_or_compressed(tmp_path):
    """Large enough for a second thread, with a time reset whose clock lies beyond the window."""
    far_clock = encode("misc reset; cut 0")[8:] + encode("event; cut 0")[8:] * 150_000 + encode("time")[8:]
    put_stream(tmp_path / "in/gfx9", gzip.compress(stream() + far_clock))
    put(code_object := put_object(tmp_path / "in/gfx9"), gzip.compress(code_object.read_bytes()))
    run = random_run("gfx1201", 1, waves=2, length=1500)
    put_stream(tmp_path / "in/rdna", run.content * 10)
    put(tmp_path / "in/listing.csv", run.listing)
    check(tmp_path / "in", "stats in/gfx9 --threads 2", "dump in/rdna waves --threads 2 --listing in/listing.csv")


def test_decoded_thread_trace_and_listing(tmp_path):
    put_decoded(tmp_path / "in/decoded")
    put_stream(tmp_path / "in/raw")
    put(tmp_path / "in/stats.csv", stats_csv())
    check(tmp_path / "in", "stats in/decoded", "info in/decoded", "stats in/raw --listing in/stats.csv")


def test_containers(tmp_path):
    put(tmp_path / "in/a.rgp", small_rgp())
    put(tmp_path / "in/profile.pkl", small_profile())
    put(tmp_path / "in/old/profile.pkl.gz", gzip.compress(small_profile(protocol=2)))
    put(tmp_path / "in/renamed/capture", small_rgp())
    check(tmp_path / "in", "stats in/a.rgp", "stats in/profile.pkl", "stats in/old", "info in/renamed")


def test_renamed_streams(tmp_path):
    for engine in (0, 1):
        put(tmp_path / f"in/shader_engine_{engine}.bin", stream())
    check(tmp_path / "in", "info in", "info in/shader_engine_0.bin")


def test_apple_trace(tmp_path, html):
    trace = apple.writer.demo.demo(frames=1)
    put(tmp_path / "in/a.atrc", trace)
    put(tmp_path / "in/a.gz", gzip.compress(trace))
    put(tmp_path / "in/codes", "0x1400000 SWITCH\n".encode("utf-16"))
    check(
        tmp_path / "in",
        "kdebug kevents in/a.atrc --codes in/codes -cf 1",
        "kdebug traces in/a.gz --all --color",
        "kdebug callstacks in/a.atrc --all --format json",
        *(f"kdebug {command} in/a.atrc" for command in ("logs", "chunks", "stats", "cpu-trace")),
        "kdebug extract in/a.atrc -o out",
        "info in/a.atrc",
        *(f"dump in/a.atrc {table}" for table in ("events", "timeline", "ranges", "calls")),
        f"{html} in/a.atrc --codes in/codes -o -",
    )


def test_instruments_bundle(tmp_path, html):
    run = small_run()
    recorder = Recorder().switch(WORKER.tid).wake(MAIN.tid).switch(MAIN.tid).call(5, paths=["/absent"], errno=2)
    raw_samples = [(1, MAIN, 0, "Running", None, [run.images[0].at("main")])]
    run.tables += [kdebug_table(recorder.records, [MAIN, WORKER]), table("time-sample", raw_samples)]
    save_bundle(tmp_path / "in", run, small_run(number=2))
    put(tmp_path / "in/old.zip", zipped(bundle(run, xcode=10)))
    put(tmp_path / "in/src/main.c", "int main;")
    with viewer(tmp_path / "in/a.trace", env={"XDG_DATA_HOME": str(tmp_path / "in/data")}) as client:
        client.ask("markers", change="name", time=1, name="mark")
    check(
        tmp_path / "in",
        "explain in/a.trace --run 1",
        "explain in/old.zip --format json",
        "info in/a.trace",
        *(f"stats in/a.trace --by {by}" for by in ("line", "thread --format csv")),
        "diff in/a.trace in/old.zip in/a.trace",
        "dump in/a.trace os-log",
        *(f"kdebug {command} in/a.trace --run 1" for command in ("traces", "callstacks")),
        *(f"export in/a.trace --format {form} -o out/a" for form in ("perfetto", "sqlite", "folded")),
        f"{html} in/a.trace --baseline in/old.zip --with-source --source-root in/src -o out/a",
    )


def test_xctrace_xml_and_symbols(tmp_path, html):
    run = small_run()
    app, libc = run.images
    put(tmp_path / "in/symbols/fat", fat([macho(app), macho(libc)]))
    save_xml(tmp_path / "in", run)
    linked = link(tmp_path / "in/symbols", dwarf_version=5)
    recorder = Recorder().map_image(app.uuid.bytes, app.start, app.path).map_image(linked.uuid.bytes, libc.start)
    recorder.sample(70, [libc.start + linked.store, app.at("main").address, 0])
    put(tmp_path / "in/a.ktrace", trace_of(recorder))
    check(
        tmp_path / "in",
        "stats in/a.xml",
        "stats in/a.ktrace --by line --symbols in/symbols",
        f"{html} in/a.xml -o out/a",
        f"{html} in/a.ktrace --symbols in/symbols -o out/a",
    )


def test_npu_scripts(tmp_path):
    write_demo(inputs := tmp_path / "in", PROGRAM)
    script = "in/aie_dtrace_ctx_1_run_0.ct"
    put(
        inputs / "zstd.elf",
        npu.writer.build_elf([npu.writer.Instance({0: npu.writer.layers("a.asm", "ab")})], dump="zstd"),
    )
    put(inputs / "lines.csv", 'filepath,filename,line_numbers\nx/a0.asm,aie_runtime_control0.asm,"4,8"\n')
    counters = [{"column": 0, "row": 0, "counter": 1, "module": "interface_tile", "payload": "0x101"}]
    put(inputs / "counters.json", json.dumps({"counters": counters}))
    check(
        inputs,
        "aie locations in/zstd.elf",
        "aie ct in/control.elf --ini in/xrt.ini -o out",
        "aie ct --csv in/lines.csv --columns 4 --counters in/counters.json --dialect pr35 -o out",
        f"aie check {script} --elf in/control.elf",
        f"aie compile {script} --elf in/control.elf -o out/buffer",
    )


def test_npu_results(tmp_path, html):
    write_demo(inputs := tmp_path / "in", PROGRAM)
    script = (inputs / "aie_dtrace_ctx_1_run_0.ct").read_text()
    values = npu.writer.fill(script, behaviour(0))
    put(inputs / "alone/result.py", npu.writer.to_python(values, script))
    put(inputs / "all.json", f'{{"dtrace_dump_ctx_1_run_0": {npu.writer.to_json(values)}}}'.encode("utf-16"))
    check(
        inputs,
        "aie report in",
        "aie report in/alone/result.py --format json --elf in/control.elf",
        "info in/all.json",
        "dump in deltas",
        f"{html} in/alone/result.py --ct in --elf in/control.elf -o out/a",
    )


def test_npu_event_traces(tmp_path, html):
    core, inputs = event_support.CORE, tmp_path / "in"
    addressed, memory = replace(core, row=3, mode=EVENT_PC), Unit("mem", events=["CONFLICT_DM_BANK_0"])
    activity = event_support.call(event_support.calls(100, 900).hold(700, event_support.LOCK), 900)
    sent = [(unit, activity.frames(unit, stop=False)) for unit in (core, memory)]
    sent.append((addressed, Frames().start(0, EVENT_PC).address(4, 0x104).stop()))
    event_support.save(inputs / "a", sent, design=False)
    put(inputs / "a/build/aie.mlir", event_designs.lowered_mlir([core, memory, addressed], form="operands"))
    put(inputs / "a/build/source.mlir", event_designs.source_mlir([core, memory, addressed]))
    put(inputs / "a/core_0_3.elf", event_designs.core_elf({"_Z6kernelv": (0x100, 16)}))
    put(inputs / "xdp/aie_trace_0.txt", to_binary(interleave(sent)))
    put(inputs / "xdp/aie_event_runtime_config.json", event_designs.xdp_json([core, replace(core, row=5)]))
    put(inputs / "xdp/aie_event_timestamps.bin", event_designs.xdp_timestamps(2, 1000))
    put(inputs / "renamed.dat", to_binary(interleave(sent)))
    put(inputs / "code.dat", to_binary(event_designs.instructions([core])))
    check(
        inputs,
        "explain in/a",
        "explain in/xdp --format json",
        "info in/renamed.dat --design in/code.dat",
        "stats in/a/trace.txt",
        "stats in/a --by function --format csv",
        "diff in/a in/xdp in/a",
        *(f"dump in/a {table}" for table in ("spans", "calls")),
        *(f"export in/a --format {form} -o out/a" for form in ("perfetto", "sqlite", "folded")),
        f"{html} in/a --design in/a/build --clock-mhz 1000 -o out/a",
    )


def test_exports(tmp_path):
    write_demo(tmp_path / "in/npu", PROGRAM)
    put(tmp_path / "in/a.atrc", apple.writer.demo.demo(frames=1))
    long_wave = {"begin": 100, "cu": 1, "end": 90000, "instructions": [[100 + i, 6, 0, 1, 1] for i in range(5000)]}
    more = {"se0_sm1_sl0_wv0.json": {"wave": long_wave}, "se0_perfcounter.json": {"data": [[150, 1, 2, 3, 4, 1, 0]]}}
    put_decoded(tmp_path / "in/gpu", more | {"source_0_k.hip": "int k;"})
    put_decoded(tmp_path / "in/gpu", dispatch=2)
    inputs, formats = ["gpu", "a.atrc", "npu"], ["perfetto", "sqlite", "folded"]
    check(
        tmp_path / "in",
        "export in/gpu --format rcv --from 110 -o out/a",
        *(f"export in/{name} --format {form} -o out/a" for name in inputs for form in formats),
        "export in/a.atrc --format folded --stacks samples -o -",
    )


def test_the_judge_sees_each_kind_of_wrong():
    clean = faults.Run(0, b"result", "", {Path("out/a"): b"whole"}, {})
    refused = faults.Run(1, b"", "error: out of memory", {}, {})
    assert faults.judge(clean, clean, "memory") is faults.judge(clean, refused, "memory") is None
    assert "crashed" in faults.judge(clean, replace(refused, status=-11), "memory")
    assert "did not name the cause" in faults.judge(clean, refused, "write")
    assert "did not name the cause" in faults.judge(clean, replace(clean, out=b"res"), "memory")
    assert "not whole" in faults.judge(clean, replace(refused, written={Path("out/a"): b"wh"}), "memory")
    assert "left b.tmp" in faults.judge(clean, replace(refused, written={Path("out/b.tmp"): b""}), "memory")
