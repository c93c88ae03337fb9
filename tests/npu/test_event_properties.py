"""Seeded random event traces give what a model gives that takes one cycle at a time."""

import itertools
import random
import statistics
from dataclasses import replace

import pytest

from export_support import sqlite
from support import tickscope

from .event_model import random_masks, random_recordings
from .event_support import CORE, problems, put, report, save, table
from .writer.event_designs import NUMBERS, lowered_mlir
from .writer.events import (
    EVENT_PC,
    SYNC_CYCLES,
    Frames,
    Unit,
    holds_of_masks,
    interleave,
    to_binary,
    to_text,
    to_xdp_text,
)

STALLS = {"lock": "LOCK_STALL", "stream": "STREAM_STALL", "cascade": "CASCADE_STALL", "memory": "MEMORY_STALL"}


def random_units(chance):
    others = [*STALLS.values(), "INSTR_VECTOR", "INSTR_LOAD", "PORT_RUNNING_0", "PORT_RUNNING_1"]
    units = [
        Unit("core", column, 2, chance.sample(["INSTR_EVENT_0", "INSTR_EVENT_1", *chance.sample(others, 6)], 8))
        for column in range(chance.randint(1, 2))
    ]
    for module, row in chance.sample([("mem", 2), ("mem", 3), ("memtile", 1), ("shim", 0)], 2):
        units.append(Unit(module, 0, row, chance.sample(sorted(NUMBERS[module]), 8)))
    return units


@pytest.fixture(scope="module", params=range(20))
def case(request, tmp_path_factory):
    chance, folder = random.Random(request.param), tmp_path_factory.mktemp("random")
    units = random_units(chance)
    recordings, runs = random_recordings(chance, units)
    words = interleave([(recording.unit, recording.frames) for recording in recordings], chance=chance)
    put(folder / "aie.mlir", lowered_mlir(units))
    form = [to_text, to_xdp_text, to_binary][request.param % 3]
    return put(folder / "capture", form(words + [0] * chance.choice([0, 3, 800]))), recordings, runs


def line(*cells):
    return ",".join(map(str, cells))


def test_spans_units_and_runs(case):
    trace, recordings, runs = case
    assert table(trace, "spans") == [
        line(*recording.place, slot, event, span[0].own, span[-1].own + 1)
        for recording in recordings
        for slot, event in enumerate(recording.unit.events)
        for span in recording.spans(slot)
    ]
    assert table(trace, "units") == [
        line(*each.place, 0, each.timer, each.last_cycle, int(each.stopped), each.overruns) for each in recordings
    ]
    assert [(run["begin"], run["end"]) for run in report("info", trace)["runs"]] == runs


def cycles_of(pairs):
    return {cycle for begin, end in pairs for cycle in range(begin, end)}


def cycles_in_calls(recording, recordings):
    """Of the core on its tile, or else of any core."""
    cores = [other for other in recordings if other.unit.module == "core"]
    on_its_tile = [core for core in cores if core.place[1:] == recording.place[1:]]
    return cycles_of(pair for core in on_its_tile or cores for pairs in core.calls() for pair in pairs)


def test_each_slots_cycles_spans_and_overlap_with_calls(case):
    trace, recordings, _ = case
    explained, rows = report("explain", trace), report("stats", trace)["rows"]
    uses = {
        (use["tile_type"], use["column"], use["row"], use["slot"]): use
        for use in explained["ports"] + explained["events"]
    }
    assert len(rows) == len(uses) == 8 * len(recordings)
    for number, recording in enumerate(recordings):
        in_calls, total = cycles_in_calls(recording, recordings), len(recording.cycles)
        for slot in range(8):
            spans, row = recording.spans(slot), rows[8 * number + slot]
            held = [cycle.shared for span in spans for cycle in span]
            overlap = len(in_calls.intersection(held)) if in_calls else None
            assert (row["cycles"], row["spans"], row["cycles_in_calls"]) == (len(held), len(spans), overlap)
            assert row["share"] == pytest.approx(len(held) / total, abs=1e-5)
            use = uses[(*recording.place, slot)]
            assert (use["cycles"], use["cycles_in_calls"]) == (len(held), overlap)
            assert (use in explained["ports"]) == use["event"].startswith("PORT_RUNNING")


def budget(recording, cycles):
    """A cycle with two stalls counts for the first."""
    causes = [
        next((cause for cause, event in STALLS.items() if recording.holds(cycle, event)), None) for cycle in cycles
    ]
    watched = recording.unit.events
    vectors = sum(recording.holds(cycle, "INSTR_VECTOR") for cycle in cycles)
    return {
        "cycles": len(cycles),
        "vector_cycles": vectors if "INSTR_VECTOR" in watched else None,
        "stalls": {cause: causes.count(cause) if event in watched else None for cause, event in STALLS.items()},
    }


def part(recording, pairs):
    lengths, inside = [end - begin for begin, end in pairs], cycles_of(pairs)
    spread = {"count": len(pairs), "min": None, "median": None, "max": None}
    if pairs:
        spread |= {"min": min(lengths), "median": int(statistics.median(lengths)), "max": max(lengths)}
    return spread | budget(recording, [cycle for cycle in recording.cycles if cycle.shared in inside])


def without_share(reported):
    return {key: value for key, value in reported.items() if key != "vector_use"}


def test_calls_and_the_stalls_inside_and_between_them(case):
    trace, recordings, _ = case
    cores, dumped = [recording for recording in recordings if recording.unit.module == "core"], []
    for core, reported in zip(cores, report("explain", trace)["cores"], strict=True):
        calls = [pair for pairs in core.calls() for pair in pairs]
        gaps = [(first[1], second[0]) for pairs in core.calls() for first, second in itertools.pairwise(pairs)]
        assert without_share(reported["calls"]) == part(core, calls)
        assert without_share(reported["between_calls"]) == part(core, gaps)
        assert without_share(reported["whole_trace"]) == budget(core, core.cycles)
        marks = sum(core.holds(cycle, f"INSTR_EVENT_{number}") for cycle in core.cycles for number in (0, 1))
        assert reported["unpaired_marks"] == marks - 2 * len(calls)
        run_at = {cycle.shared: cycle.run for cycle in core.cycles}
        groups = [range(group["min"], group["max"] + 1) for group in reported["groups"]]
        for lengths, group in zip(groups, reported["groups"], strict=True):
            assert without_share(group) == part(core, [(begin, end) for begin, end in calls if end - begin in lengths])
        for begin, end in calls:
            (group,) = (number for number, lengths in enumerate(groups, 1) if end - begin in lengths)
            dumped.append(line(*core.place, run_at[begin] + 1, group, begin, end))
    assert table(trace, "calls") == dumped


def test_an_export_has_the_spans_that_touch_its_range(case):
    trace, recordings, runs = case
    first, last = sorted(random.Random(runs[-1][1]).sample(recordings[0].cycles, 2), key=lambda cycle: cycle.shared)
    ask = sqlite(trace, "--from", first.shared, "--to", last.shared)
    joined = "spans JOIN slots ON spans.slot = slots.id JOIN units ON slots.unit = units.id"
    assert ask(f"SELECT tile_type, col, row, slots.slot, time, duration FROM {joined} ORDER BY 1, 2, 3, 4, 5") == [
        (*recording.place, slot, span[0].shared, len(span))
        for recording in recordings
        for slot in range(8)
        for span in recording.spans(slot)
        if span[-1].shared >= first.shared and span[0].shared < last.shared
    ]


@pytest.mark.parametrize("seed", range(6))
def test_long_gaps_take_the_wide_frames_and_sync(seed, tmp_path):
    chance = random.Random(seed)
    gaps = [1023, 1024, SYNC_CYCLES - 1, SYNC_CYCLES, SYNC_CYCLES + 1, 3 * SYNC_CYCLES + 77]
    frames, cycle, spans = Frames(chance).start(), 0, []
    for gap in chance.choices(gaps, k=40):
        mask, count = chance.choice([1, 128, 3, 255]), 1 if gap >= SYNC_CYCLES else chance.randint(1, 20)
        frames.event(mask, gap).repeat(count - 1)
        for _ in range(count):
            cycle += gap + 1
            spans += [(slot, cycle) for slot in range(8) if mask >> slot & 1]
    trace = save(tmp_path, [(CORE, frames.stop(last_gap := chance.choice(gaps)))], design=False)
    assert table(trace, "spans") == [line("core,0,2", slot, f"SLOT_{slot}", at, at + 1) for slot, at in sorted(spans)]
    assert table(trace, "units") == [f"core,0,2,0,0,{cycle + last_gap + 1},1,0"]


@pytest.mark.parametrize("seed", range(6))
def test_addresses_in_order_and_summed(seed, tmp_path):
    chance = random.Random(seed)
    pcs = chance.sample(range(1 << 14), 9)
    steps = [(chance.randint(1, 255), chance.choice(pcs), chance.choice([1, 1, 2, 16, 3000])) for _ in range(100)]
    frames = Frames(chance).start(5, EVENT_PC) if seed % 2 else Frames(chance)
    for index, step in enumerate(steps):
        (frames.start(9, EVENT_PC, overrun=True) if index == 70 else frames).address(*step)
    trace = save(tmp_path, [(replace(CORE, mode=EVENT_PC), frames.stop())], design=False)
    assert table(trace, "pcs") == [f"core,0,2,{i},0x{m:02x},0x{pc:04x},{n}" for i, (m, pc, n) in enumerate(steps)]
    sums = {(pc, slot): sum(n for m, at, n in steps if at == pc and m >> slot & 1) for pc in pcs for slot in range(8)}
    rows = report("stats", trace, "--by", "instruction")["rows"]
    assert {(row["address"], row["slot"]): row["cycles"] for row in rows} == {key: n for key, n in sums.items() if n}
    assert set(problems(trace)) == {"NO_DESIGN", "OVERRUN"} | (set() if seed % 2 else {"NO_START"})


@pytest.mark.parametrize("seed", range(6))
def test_a_cut_anywhere_keeps_every_cycle_before_it(seed, tmp_path):
    chance = random.Random(seed)
    masks = random_masks(chance, CORE) + random_masks(chance, CORE)
    words = interleave([(CORE, Frames(chance).start().play(holds_of_masks(masks)))])
    for form, bytes_per_word in ((to_text, 9), (to_binary, 4)):
        content = form(words)[: chance.randrange(5 * bytes_per_word, (len(words) - 8) * bytes_per_word)]
        trace = put(tmp_path / "capture", content)
        result = tickscope("dump", trace, "spans")
        kept = [0] * report("info", trace)["units"][0]["last_cycle"]
        for row in result.rows:
            for cycle in range(int(row["begin"]), int(row["end"])):
                kept[cycle - 1] |= 1 << int(row["slot"])
        assert kept and kept == masks[: len(kept)] and result.codes == {"NO_DESIGN", "TAIL_LOST"}
