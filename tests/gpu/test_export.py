"""Each format of a thread trace, against values worked out by hand and against `dump` and `stats`."""

import json
import shutil
from collections import Counter

import pytest

from export_support import check_manual, contents, export, exported, folded, perfetto, sqlite
from gpu.capture import (
    ADD,
    WAIT,
    code_json,
    entry,
    hits,
    listing_rows,
    put,
    put_capture,
    put_decoded,
    put_stream,
    stats_csv,
    totals,
)
from gpu.writer import write_demo
from support import CORPUS, copy_case, dispatches, needs_code_objects, needs_corpus, stats, tickscope

LOAD = "global_load_dword v1, v[2:3], off"
TABLES = ["records", "waves", "perf", "realtime", "other_simd", "shaderdata", "waits"]
CATEGORIES = ["SMEM", "SALU", "VMEM", "FLAT", "LDS", "VALU", "JUMP", "NEXT", "IMMED", "MESSAGE"]


@pytest.fixture
def small(tmp_path):
    """The wave of gpu.capture, with a load for its wait, and one event of each kind."""
    files = {
        "code.json": code_json(listing_rows(LOAD)),
        "se0_perfcounter.json": {"data": [[150, 1, 2, 3, 4, 1, 0]]},
        "shaderdata_0_0.json": {"records": [[160, 77, 1, 0, 0, 0]]},
        "other_simd_se0_0.json": {"instructions": [[150, 8, 3], [152, 9, 5]], "wgp": 2},
        "realtime.json": {"SE0": [[90, 5000]], "metadata": {"frequency": 100}},
    }
    return put_decoded(tmp_path, files)


@pytest.fixture(scope="module", params=["gfx950", "gfx1201"])
def demo(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / request.param
    write_demo(folder, request.param, iterations=2)
    return folder


def dump(path, table):
    return tickscope("dump", path, table).rows


def numbers(rows, *columns):
    return sorted(tuple(int(row[column]) for column in columns) for row in rows)


def test_perfetto_by_hand(small):
    trace = perfetto(small)
    load, wait = trace.of("VALU", "IMMED")
    assert (load.name, load.time, load.duration, load.source) == (LOAD, 120, 20, ("/src/inner.h", 3))
    assert (wait.name, wait.time, wait.duration, wait.arguments) == (WAIT, 140, 64, {"stall": 64, "vaddr": entry() + 4})
    assert load.track.path == ("Dispatch 1: scale", "Engine 0 (1 ns = 1 cycle)", "SIMD 0 slot 0")
    assert trace.flows == [(load, wait)]
    assert [(wave.time, wave.duration) for wave in trace.of("wave")] == [(100, 120)]
    assert trace.counter("occupancy") == trace.counter("CU 1") == [(100, 1), (220, 0)]
    assert trace.counter("CU 1 counter 2") == [(150, 3)]
    assert [(mark.time, mark.arguments["value"]) for mark in trace.of("shader data")] == [(160, 77)]
    first, second = trace.of("other SIMD")
    assert (first.name, second.name) == ("VMEM", "LDS") and first.track is not second.track


def test_perfetto_shows_dispatches_and_engines_by_number_and_not_by_name(tmp_path):
    put_stream(put_capture(tmp_path / "in", dispatch=10), engine=2, dispatch=10)
    put_stream(put_capture(tmp_path / "in", dispatch=9), engine=10, dispatch=10)
    trace = perfetto(tmp_path / "in")
    first, second = trace.shown()
    assert (first.split()[1], second.split()[1]) == ("9", "10") and trace.shown(second) == ["Tracks"]
    assert [name.split()[1] for name in trace.shown(second, "Tracks")] == ["0", "2", "10"]


def test_perfetto_keeps_overlapping_instructions_apart(tmp_path):
    places = [(100, 50), (110, 60), (110, 0), (120, 10), (150, 0), (150, 30), (170, 5), (90, 200)]
    wave = {"begin": 90, "cu": 1, "end": 300, "instructions": [[time, 6, 0, length, 1] for time, length in places]}
    slices = perfetto(put_decoded(tmp_path, {"se0_sm0_sl0_wv0.json": {"wave": wave}})).of("VALU")
    assert sorted((x.time, x.duration) for x in slices) == sorted(places)
    assert (len({id(x.track) for x in slices}), len({x.track.path for x in slices})) == (4, 1)


def test_perfetto_has_every_record_and_wait(demo):
    trace, records = perfetto(demo), dump(demo, "records")
    slices = trace.of(*CATEGORIES)
    assert sorted((x.time, x.duration, x.arguments.get("stall", 0), x.arguments["vaddr"]) for x in slices) == numbers(
        records, "time", "duration", "stall", "vaddr"
    )
    certain = [row for row in dump(demo, "waits") if row["certain"] == "1"]
    flows = sorted((start.arguments["vaddr"], end.arguments["vaddr"]) for start, end in trace.flows)
    assert flows and flows == numbers(certain, "vaddr", "wait_vaddr")
    assert trace.tops[0].startswith("Dispatch 1 (synthetic): ")


def test_sqlite_by_hand_and_as_the_manual_says(small):
    ask = sqlite(small)
    assert ask("SELECT position, time, duration, stall, idle, category, text FROM executed") == [
        (0, 120, 20, 16, 20, "VALU", LOAD),
        (1, 140, 64, 64, 0, "IMMED", WAIT),
    ]
    assert ask("SELECT * FROM waves") == [(1, 1, 0, 1, 0, 0, 100, 220, 1, 2, 20, 20, 64, 16)]
    assert ask("SELECT * FROM shaderdata") == [(1, 0, 160, 1, 0, 0, 77, 0)]
    assert ask("SELECT number, agent, kernel, realtime_hz, synthetic FROM dispatches") == [(1, 7, "scale", 100, 0)]
    assert ask("PRAGMA user_version") == ask("SELECT value FROM metadata WHERE key = 'schema_version'") == [(1,)]
    assert check_manual(ask, "Thread traces") == [
        [("/src/k.hip", 11, 64), ("/src/inner.h", 3, 16), ("/src/k.hip", 12, 0)],
        [(1, 140, 64, WAIT), (1, 120, 20, LOAD)],
        [(LOAD, 68.0)],
    ]
    for column in ("wave", "instruction"):
        assert "USING INDEX" in ask(f"EXPLAIN QUERY PLAN SELECT * FROM records WHERE {column} = 1")[0][3]


def test_sqlite_agrees_with_dump_and_stats(demo):
    ask = sqlite(demo)
    tables = {
        "records": ("executed", "se, simd, slot, time, duration, stall, vaddr"),
        "waves": ("waves", "se, cu, simd, slot, records, idle, exec, wait, stall"),
        "occupancy": ("occupancy", "se, time, cu, simd, slot, start, code_object, vaddr"),
        "perf": ("perf", "se, time, cu, bank, c0, c1, c2, c3"),
        "realtime": ("realtime", "se, time, realtime"),
        "waits": ("waits", "count, certain"),
    }
    for name, (table, columns) in tables.items():
        assert sorted(ask(f"SELECT {columns} FROM {table}")) == numbers(dump(demo, name), *columns.split(", "))
    ran = [row for row in stats(demo).rows if row["Hitcount"] != "0"]
    assert (
        sorted(ask("SELECT vaddr, hits, latency, stall, idle FROM instructions WHERE hits"))
        == sorted(ask("SELECT vaddr, count(*), sum(duration), sum(stall), sum(idle) FROM executed GROUP BY vaddr"))
        == numbers(ran, "Vaddr", "Hitcount", "Latency", "Stall", "Idle")
    )
    assert ask("SELECT value FROM metadata WHERE key = 'synthetic'") == [(1,)]


def test_folded(small, demo):
    assert folded(small) == {
        ("scale", "k.hip:10", "inner.h:3", f"{LOAD} @{entry():#x}"): 20,
        ("scale", "k.hip:11", f"{WAIT} @{entry() + 4:#x}"): 64,
    }
    stacks = folded(demo)
    assert sum(stacks.values()) == stats(demo).total("Latency") and {stack[0] for stack in stacks} == {"synthetic"}


def check_reads_back(trace, copy):
    assert stats(copy, "--strict").out == stats(trace).out
    for table in TABLES:
        assert tickscope("dump", copy, table).out == tickscope("dump", trace, table).out, table
    columns = ["se", "time", "cu", "simd", "slot", "start", "code_object", "vaddr"]
    assert numbers(dump(copy, "occupancy"), *columns) == numbers(dump(trace, "occupancy"), *columns)
    facts = ["dispatch", "agent", "kernel", "synthetic", "waves", "records"]
    assert [[x[fact] for fact in facts] for x in dispatches(copy)] == [
        [x[fact] for fact in facts] for x in dispatches(trace)
    ]


def test_rcv_reads_back(small, demo):
    for trace in (small, demo):
        check_reads_back(trace, exported(trace, "rcv"))
    wave = json.loads((exported(small, "rcv") / "se0_sm0_sl0_wv0.json").read_text())["wave"]
    assert wave["instructions"] == [[120, 6, 16, 20, 1], [140, 9, 64, 64, 2]] and wave["waitcnt"] == [[2, [[1, 0]]]]


def test_rcv_holds_waves_longer_than_its_buffers(tmp_path):
    rows = [[100 + 8 * i, 6, 0, 4, 1 + i % 2] for i in range(30_000)]
    wave = {"begin": 100, "cu": 1, "end": 240_100, "instructions": rows, "timeline": [[2, 4], [1, 4]] * 30_000}
    files = {f"se0_sm0_sl0_wv{number}.json": {"wave": wave} for number in range(2)}
    copy = exported(put_decoded(tmp_path, files | {"code.json": code_json(listing_rows(LOAD))}), "rcv")
    for name in files:
        written = json.loads((copy / name).read_text())["wave"]
        assert {key: written[key] for key in wave} == wave and written["waitcnt"] == [[2, [[1, 0]]]] * 15_000


def test_rcv_of_several_dispatches_and_processes(tmp_path):
    trace = put_capture(put_capture(tmp_path / "in"), dispatch=2)
    put_capture(trace / "other", dispatch=2)
    copy = exported(trace, "rcv")
    assert sorted(path.name for path in copy.glob("ui_output*")) == [
        f"ui_output_agent_7_dispatch_{end}" for end in ("1", "2", "2_2")
    ]
    assert hits(stats(copy)) == totals(3) and hits(stats(copy, "--dispatch", 2)) == totals(2)
    assert sqlite(trace, "--dispatch", 2)("SELECT id, number FROM dispatches") == [(1, 2), (2, 2)]
    assert len(perfetto(trace).tops) == 3


def test_rcv_beside_its_input_counts_once_and_can_be_written_again(tmp_path):
    trace = put_capture(tmp_path / "in")
    for _ in range(2):
        export(trace, "rcv", trace / "out")
        assert hits(stats(trace)) == hits(stats(trace / "out")) == totals()


def test_an_rcv_export_of_version_1_opens(tmp_path):
    marker = (
        '{"export_version":1,"tickscope_version":"0.1.0","from":null,"to":null,'
        '"dispatch":6,"agent":26,"input_bytes":99,"synthetic":true}'
    )
    folder = put_decoded(tmp_path, {"tickscope_export.json": marker}).rename(tmp_path / "any name")
    assert [(x["dispatch"], x["agent"], x["synthetic"]) for x in dispatches(folder)] == [(6, 26, True)]
    put(folder / "tickscope_export.json", marker[:40])
    assert stats(folder).codes == {"DAMAGED"} and hits(stats(folder)) == totals()


def test_rcv_copies_saved_sources_but_follows_no_link(small, tmp_path):
    put(small / "snapshots.json", '{"/": {"src": {"k.hip": "source_0_k.hip"}}}')
    put(small / "source_0_k.hip", "int k;")
    (small / "source_1_key").symlink_to(put(tmp_path / "key", "secret"))
    copy = exported(small, "rcv")
    assert {path.name: path.read_text() for path in copy.glob("source_*")} == {"source_0_k.hip": "int k;"}
    assert contents(copy / "snapshots.json") == contents(small / "snapshots.json")


def test_a_range_by_hand(small):
    flags = ["--from", 130, "--to", 155]
    ask = sqlite(small, *flags)
    assert ask("SELECT position, time, idle FROM records") == [(1, 140, 0)] and ask("SELECT * FROM waits") == []
    assert ask("SELECT begin_time, end_time, records, wait FROM waves") == [(140, 204, 1, 15)]
    assert ask("SELECT time, start FROM occupancy") == [(130, 1)] and ask("SELECT * FROM shaderdata") == []
    trace = perfetto(small, *flags)
    assert [x.name for x in trace.of(*CATEGORIES)] == [WAIT] and trace.flows == []
    assert hits(stats(exported(small, "rcv", *flags), "--strict")) == [(WAIT, 1, 64, 64, 0)]
    assert sqlite(small, "--from", 170, "--to", 180)("SELECT begin_time, end_time, records, wait FROM waves") == [
        (170, 180, 0, 10)
    ]
    assert export(small, "sqlite", small.with_name("a"), "--from", 900).codes == {"EMPTY_RANGE"}
    assert "none lies in this range" in export(small, "folded", "-", "--to", 5, status=1).err


def test_ranges_add_up_to_the_whole(demo):
    middle = sorted(int(row["time"]) for row in dump(demo, "records"))[1000]
    parts = [("--to", middle), ("--from", middle)]
    assert sum((Counter(folded(demo, *part)) for part in parts), Counter()) == folded(demo)
    for part in parts:
        copy = exported(demo, "rcv", *part)
        written = [(row[0], *row[6:]) for row in json.loads((copy / "code.json").read_text())["code"] if row[6]]
        assert hits(stats(copy, "--strict")) == written
        assert len(perfetto(demo, *part).of(*CATEGORIES)) == sum(row[1] for row in written)


@pytest.mark.parametrize("form", ["perfetto", "sqlite", "rcv", "folded"])
def test_threads_change_no_byte(form, demo):
    assert contents(exported(demo, form, "--threads", 1)) == contents(exported(demo, form, "--threads", 4))


def test_records_without_code(tmp_path):
    trace = put_stream(tmp_path / "in").parent
    assert folded(trace)["synthetic", "unknown code", "VALU"] == 20
    assert ("VALU", None) in sqlite(trace)("SELECT category, instruction FROM records")
    assert [x.name for x in perfetto(trace).of("VALU")] == ["VALU"]
    assert numbers(dump(exported(trace, "rcv"), "records"), "time") == numbers(dump(trace, "records"), "time")


def test_totals_alone(tmp_path):
    listing = put(tmp_path / "stats.csv", stats_csv())
    assert sqlite(listing)("SELECT text, hits, latency, stall, idle FROM instructions WHERE hits") == totals()
    assert sum(folded(listing).values()) == 84
    for words in (["perfetto"], ["rcv"], ["sqlite", "--to", 5]):
        assert "only totals" in export(listing, words[0], tmp_path / "out", *words[1:], status=1).err
    assert not (tmp_path / "out").exists()


def test_hostile_text_stays_text(tmp_path):
    name = "k'); DROP TABLE records; --\"\\ é"
    trace = put_decoded(tmp_path, {"code.json": code_json(listing_rows(f"{ADD} ;\n", name, "/a;b.hip"))})
    assert sqlite(trace)("SELECT name, count(*) FROM functions, records") == [(name, 2)]
    assert {stack[:2] for stack in folded(trace)} == {(name.replace(";", ","), f"a,b.hip:{n}") for n in (10, 11)}
    assert stats(exported(trace, "rcv")).out == stats(trace).out


@needs_code_objects
def test_rcv_equals_what_rocprofv3_wrote(tmp_path):
    ours = exported(copy_case("gfx950-torch", tmp_path / "in"), "rcv", "--dispatch", 6)
    theirs = CORPUS / "att/gfx950-torch/expected/ui_output_agent_26423_dispatch_6"
    names = [path.name for path in theirs.iterdir() if not path.name.startswith(("wstates", "occupancy"))]
    assert len(names) == 6 and [name for name in names if contents(ours / name) != contents(theirs / name)] == []
    assert dump(ours, "occupancy") == dump(theirs, "occupancy")


@needs_code_objects
@pytest.mark.release_only
@pytest.mark.parametrize("case", ["gfx950-wave-gemm", "gfx1100-barrier", "gfx1201-wmma"])
def test_real_captures(case, tmp_path):
    trace = copy_case(case, tmp_path / "in")
    check_reads_back(trace, exported(trace, "rcv"))
    assert sum(x.duration for x in perfetto(trace).of(*CATEGORIES)) == stats(trace).total("Latency")


@needs_corpus
def test_rcv_of_a_real_folder_has_its_waves(tmp_path):
    theirs = shutil.copytree(next(CORPUS.glob("rocprofv3/mi350-attention-4-waves/ui_output*")), tmp_path / "ui_output")
    ours, waves = exported(theirs, "rcv"), sorted(theirs.glob("se*_wv*.json"))
    assert len(waves) == 4 and [path.name for path in waves if contents(ours / path.name) != contents(path)] == []
