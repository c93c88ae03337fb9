"""Event traces as Perfetto, SQLite and folded stacks."""

from dataclasses import replace

import pytest

from export_support import export, folded, perfetto, sqlite
from support import tickscope

from .event_support import BEGIN, CORE, END, INPUT, LOCK, MEMORY, VECTOR, problems, put, record, report, save
from .writer.event_designs import core_elf, source_mlir
from .writer.events import EVENT_PC, Activity, Frames, Unit, to_text

MEMORY_TILE = Unit("memtile", row=1, events=[INPUT])
ADDRESSED = replace(CORE, row=3, mode=EVENT_PC)


@pytest.fixture
def trace(tmp_path):
    """The core starts 10 cycles after the memory tile, and has calls at 20 and at 200."""
    activity = Activity().hold(9)
    for _ in range(2):
        activity.hold(1, BEGIN).hold(60, VECTOR).hold(39, MEMORY).hold(1, END).hold(79, LOCK)
    sent = [
        (CORE, activity.frames(CORE, timer=510)),
        (MEMORY_TILE, Activity().hold(4).hold(40, INPUT).frames(MEMORY_TILE, timer=500)),
        (ADDRESSED, Frames().start(510, EVENT_PC).address(4, 0x104, 7).address(8, 0x300).stop()),
    ]
    put(tmp_path / "core_0_3.elf", core_elf({"kernel": (0x100, 16)}))
    return save(tmp_path, sent)


def slices(exported, *categories):
    return sorted((item.time, item.duration, *item.track.path[1:]) for item in exported.of(*categories))


def test_perfetto_has_a_track_for_each_slot_on_the_shared_clock(trace):
    exported = perfetto(trace)
    assert exported.tops == ["NPU event trace (1 ns = 1 cycle)"]
    assert exported.shown(*exported.tops, "Tracks") == ["memory tile (0, 1)", "core (0, 2)"]
    assert slices(exported, "call") == [(20, 100, "core (0, 2)", "Calls"), (200, 100, "core (0, 2)", "Calls")]
    of_call = [(0, 1, BEGIN), (1, 60, VECTOR), (61, 39, MEMORY), (100, 1, END), (101, 79, LOCK)]
    assert slices(exported, "event") == [(5, 40, "memory tile (0, 1)", INPUT)] + [
        (begin + offset, cycles, "core (0, 2)", event) for begin in (20, 200) for offset, cycles, event in of_call
    ]
    assert export(trace, "perfetto", trace.parent / "out").codes == {"NO_TIMES"}


def test_a_clock_makes_nanoseconds_and_a_range_stays_in_cycles(trace):
    exported = perfetto(trace, "--clock-mhz", 500, "--from", 150, "--to", 201)
    assert exported.tops == ["NPU event trace (at 500 MHz)"]
    assert [(time, duration, name) for time, duration, _, name in slices(exported, "call", "event")] == [
        (242, 158, LOCK),
        (400, 2, BEGIN),
        (400, 200, "Calls"),
    ]
    assert [item.arguments for item in exported.of("call")] == [{"cycles": 100}]


def test_runs_lie_back_to_back(tmp_path):
    frames = Frames().start(7).event(4, 8).stop().start(99).event(4, 18).stop()
    exported = perfetto(save(tmp_path, [(CORE, frames)]))
    assert [item[:2] for item in slices(exported, "run")] == [(0, 11), (11, 21)]
    assert [item[:2] for item in slices(exported, "event")] == [(9, 1), (30, 1)]


def test_sqlite(trace):
    ask = sqlite(trace, "--clock-mhz", 1800)
    assert ask("SELECT tile_type, row, mode, start_timer, stopped, bound_by FROM units") == [
        ("core", 2, "event-time", 510, 1, "input or output"),
        ("core", 3, "event-PC", 510, 1, None),
        ("memtile", 1, "event-time", 500, 1, None),
    ]
    assert ask("SELECT unit, run, time, duration FROM calls") == [(1, 1, 20, 100), (1, 1, 200, 100)]
    totals = ask("SELECT event, sum(duration) FROM spans JOIN slots ON spans.slot = slots.id GROUP BY slots.id")
    assert totals == [(BEGIN, 2), (END, 2), (VECTOR, 120), (LOCK, 158), (MEMORY, 78), (INPUT, 40)]
    assert ask("SELECT unit, mask, pc, count, function FROM pcs") == [
        (2, 4, 0x104, 7, "kernel"),
        (2, 8, 0x300, 1, None),
    ]
    metadata = dict(ask("SELECT key, value FROM metadata"))
    assert (metadata["clock_mhz"], metadata["complete"], metadata["generation"]) == (1800, 1, "AIE2P")
    assert sqlite(trace, "--from", 120)("SELECT time FROM calls") == [(200,)]


def test_folded_stacks(trace):
    assert folded(trace) == {
        ("core (0, 2)", "call", "vector instructions"): 120,
        ("core (0, 2)", "call", "memory stall"): 78,
        ("core (0, 2)", "call", "other cycles"): 2,
        ("core (0, 2)", "between calls", "lock stall"): 79,
        ("core (0, 2)", "between calls", "other cycles"): 1,
        ("memory tile (0, 1)", INPUT): 40,
        ("core (0, 3) by address", "kernel", VECTOR): 7,
        ("core (0, 3) by address", "0x0300", LOCK): 1,
    }


def test_an_export_says_that_its_trace_is_synthetic_or_incomplete(tmp_path):
    trace = save(tmp_path, [(CORE, Frames().start().event(4, 5).flush())])
    put(trace, to_text([], synthetic=True) + trace.read_text())
    assert "synthetic; incomplete" in perfetto(trace).tops[0]
    assert all("synthetic" in stack[0].lower() for stack in folded(trace))
    ask = sqlite(trace)
    assert ask("SELECT code FROM problems") == [("TAIL_LOST",)]
    assert ask("SELECT value FROM metadata WHERE key IN ('complete', 'synthetic') ORDER BY key") == [(0,), (1,)]


@pytest.mark.parametrize(
    ("form", "flags", "cause"),
    [
        ("perfetto", ["--from", "1us"], "in cycles"),
        ("folded", ["--to", 100], "take no range"),
        ("perfetto", ["--clock-mhz", 0.5], "clock"),
        ("rcv", [], "rcv"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(form, flags, cause, trace):
    assert cause in export(trace, form, out := trace.parent / "out", *flags, status=(1, 2)).err and not out.exists()


def test_an_empty_range_is_a_warning(trace):
    assert export(trace, "sqlite", trace.parent / "out", "--from", 9000).codes == {"EMPTY_RANGE"}


def test_no_file_of_the_capture_is_replaced(trace):
    for name in ("trace.txt", "aie.mlir", "core_0_3.elf"):
        assert "part of the input" in export(trace.parent, "sqlite", trace.parent / name, status=1).err


def test_hostile_names_stay_text(tmp_path):
    name = '=f("a,b");\'); DROP TABLE pcs;--%s%n\x1b[2J\n<b>'
    folder = tmp_path / "%s\x1b[2J"
    trace = save(folder, [(ADDRESSED, Frames().start(0, EVENT_PC).address(1, 4).stop())], design=False)
    put(folder / "aie.mlir", source_mlir([replace(ADDRESSED, events=["a,b';%n\x7f=1"])]))
    put(folder / "core_0_3.elf", core_elf({name: (0, 8)}))
    put(trace, trace.read_text() + name)
    (row,) = report("stats", trace, "--by", "function")["rows"]
    assert row["event"] == "A_B___N__1" and row["function"].startswith(name.partition("\x1b")[0])
    assert sqlite(trace)("SELECT function FROM pcs") == [(row["function"],)]
    assert [len(stack) for stack in folded(trace)] == [3] and "%s%n" in problems(trace)["FOREIGN_TEXT"]
    for command in (["dump", trace, "pcs"], ["stats", trace, "--by", "function", "--format", "csv"]):
        (cells,) = tickscope(*command).rows
        assert cells["function"].endswith(row["function"]) and None not in cells
    for command in ("info", "stats", "explain"):
        result = tickscope(command, trace)
        assert "\x1b" not in result.out + result.err


def test_stats_as_csv_and_the_tables_that_there_are(tmp_path):
    trace = record(tmp_path, Activity().hold(1, BEGIN).hold(4, INPUT).hold(1, END).hold(3, INPUT))
    assert tickscope("stats", trace, "--format", "csv").out.splitlines()[6:] == [
        "core,0,2,5,PORT_RUNNING_0,DMA input 0,7,0.700000,2,4",
        "core,0,2,6,PORT_RUNNING_1,DMA output 0,0,0.000000,0,0",
    ]
    assert "spans, calls, units and pcs" in tickscope("dump", trace, "deltas", status=(1, 2)).err
    assert "no addresses" in tickscope("stats", trace, "--by", "function", status=1).err
