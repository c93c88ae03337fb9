"""What the slots watch: each form of a design, where it is found, and the ELFs of the cores."""

import struct
from dataclasses import replace

import pytest

from support import tickscope

from .event_support import CORE, LOCK, VECTOR, calls, events, problems, put, record, report, save, table
from .writer.event_designs import (
    config_mlir,
    core_elf,
    instructions,
    lowered_mlir,
    source_mlir,
    xdp_json,
    xdp_timestamps,
)
from .writer.events import EVENT_PC, Frames, Port, Unit, to_binary, to_text

PORTS = [Port(0, True), Port(1, False), Port(1, True), Port(0, True), Port(0, False)]
UNITS = [
    Unit("core", 1, 3, [*CORE.events, "PORT_RUNNING_4"], PORTS),
    Unit("mem", 1, 3, ["DMA_S2MM_1_START_TASK", "CONFLICT_DM_BANK_7", "DMA_MM2S_0_STREAM_BACKPRESSURE"]),
    Unit(
        "memtile",
        0,
        1,
        ["PORT_RUNNING_0", "DMA_MM2S_SEL1_FINISHED_BD", "PORT_STALLED_1"],
        [Port(5, True), Port(3, False)],
    ),
    Unit("shim", 0, 0, ["DMA_S2MM_0_FINISHED_TASK", "PORT_RUNNING_7"]),
]
FORMS = {
    **{f"{form}.mlir": lowered_mlir(UNITS, form=form) for form in ("attributes", "operands", "absolute")},
    "source.mlir": source_mlir(UNITS),
    "logical.mlir": source_mlir(UNITS).replace("aie.tile(", "aie.logical_tile<CoreTile>("),
    "config.mlir": config_mlir(UNITS),
    **{f"{layout}_insts.txt": to_text(instructions(UNITS, layout)) for layout in ("early", "compact", "wide")},
    **{f"{layout}_insts.bin": to_binary(instructions(UNITS, layout)) for layout in ("early", "compact", "wide")},
    "aie_event_runtime_config.json": xdp_json(UNITS),
    "aie_event_runtime_config_invalid.json": xdp_json(UNITS, empty_strings=False),
}


def trace_of(folder, units, shift=0):
    return save(folder, [(unit, Frames().start().event(1).stop()) for unit in units], design=False, shift=shift)


def named(units, shift=0):
    return {(unit.module, unit.column + shift, unit.row): list(unit.events) for unit in units}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_names_the_events_and_ports(name, tmp_path):
    trace = trace_of(tmp_path, UNITS, shift=1)
    design = put(tmp_path / name, FORMS[name])
    info = report("info", trace)
    assert events(trace) == named(UNITS, shift=1) and info["design"] == str(design)
    assert [slot["port"] for unit in info["units"] for slot in unit["slots"] if slot["port"]] == [
        *("DMA input 0", "DMA output 1", "DMA output 0"),
        *("DMA input 5", "DMA output 3"),
    ]
    assert [problem["code"] for problem in info["problems"]] == ["GENERATION_GUESSED"] * name.endswith(".json")
    assert events(trace, "--design", design.rename(tmp_path / "any name")) == named(UNITS, shift=1)


@pytest.mark.parametrize("name", ["operands.mlir", "source.mlir", "wide_insts.txt", "aie_event_runtime_config.json"])
def test_a_design_as_people_save_it(name, tmp_path):
    trace, text = trace_of(tmp_path, UNITS), FORMS[name]
    for saved in (text.replace("\n", " \r\n\r\n").encode("utf-8-sig"), text.rstrip().encode("utf-16")):
        put(tmp_path / name.upper(), saved)
        assert events(trace) == named(UNITS)


def test_comments_in_a_mlir_set_nothing(tmp_path):
    other = "".join(f"// CHECK: {line}\n" for line in lowered_mlir([replace(CORE, events=[LOCK])]).splitlines())
    put(tmp_path / "aie.mlir", lowered_mlir([CORE]) + other)
    assert events(trace_of(tmp_path, [CORE])) == named([CORE])


@pytest.mark.parametrize(
    ("device", "number", "generation", "names"),
    [
        ("xcvc1902", 1, "AIE1", ["SRS_SATURATE", "EVENT_70", "DMA_S2MM_0_START_BD", "PORT_RUNNING_1", "EVENT_134"]),
        (
            "npu1_1col",
            2,
            "AIE2",
            ["SRS_OVERFLOW", "DECOMPRESSION_UNDERFLOW", "DMA_MM2S_0_START_TASK", "PORT_STALLED_0", "EVENT_134"],
        ),
        (
            "npu2",
            8,
            "AIE2P",
            ["SRS_OVERFLOW", "SPARSITY_OVERFLOW", "DMA_MM2S_0_START_TASK", "PORT_STALLED_0", "EVENT_134"],
        ),
        (
            "xcve3858",
            5,
            "AIE2PS",
            [
                "SRS_OVERFLOW",
                "SPARSITY_OVERFLOW",
                "DMA_MM2S_0_START_TASK",
                "NOC0_LOCK_3_EQUAL_TO_VALUE",
                "STREAM_SWITCH_PORT_RUNNING_0",
            ],
        ),
    ],
)
def test_each_generation_has_its_names(device, number, generation, names, tmp_path):
    units = [Unit("core", events=[48, 70]), Unit("mem", events=[21]), Unit("shim", row=0, events=[79, 134])]
    put(tmp_path / "mlir/aie.mlir", lowered_mlir(units, device, "absolute"))
    put(tmp_path / "xdp/aie_event_runtime_config.json", xdp_json(units))
    put(tmp_path / "xdp/aie_event_timestamps.bin", xdp_timestamps(number, 1250))
    for folder, clock in (("mlir", None), ("xdp", 1250)):
        info = report("info", trace := trace_of(tmp_path / folder, units))
        assert (info["generation"], info["clock_mhz"], info["problems"]) == (generation, clock, [])
        assert [event for unit in events(trace).values() for event in unit] == names
    assert report("info", trace, "--clock-mhz", 900)["clock_mhz"] == 900


@pytest.mark.parametrize(
    ("unit", "is_guess"),
    [(CORE, False), (Unit(events=[70]), True), (Unit("mem", events=[21]), True), (Unit("mem", events=[LOCK]), False)],
)
def test_an_unknown_generation_matters_only_where_names_differ(unit, is_guess, tmp_path):
    put(tmp_path / "aie_event_runtime_config.json", xdp_json([unit]))
    assert set(problems(trace_of(tmp_path, [unit]))) == ({"GENERATION_GUESSED"} if is_guess else set())


def test_xdp_times_a_cores_functions_through_its_memory_module(tmp_path):
    core = Unit(events=["INSTR_CALL", "INSTR_RETURN"], mode=EVENT_PC)
    memory = Unit("mem", events=["INSTR_CALL", "INSTR_RETURN", LOCK])
    interface = Unit("shim", row=0, events=["PORT_RUNNING_0"], ports=[Port(1, False)], packet_type=4)
    nested = [(1, 1), (0, 9), (1, 1), (0, 19), (2, 1), (0, 69), (2, 1), (0, 4)]
    sent = [
        (core, Frames().start(0, EVENT_PC).address(1, 0x40).stop()),
        (memory, Frames().start().play(nested * 2)),
        (interface, Frames().start().play([(0, 95), (1, 20)])),
    ]
    put(tmp_path / "aie_event_runtime_config.json", xdp_json([core, memory, interface], empty_strings=False))
    trace = save(tmp_path, sent, design=False)
    assert table(trace, "calls") == ["core,0,2,1,1,1,101", "core,0,2,1,1,106,206"]
    (port,) = report("explain", trace)["ports"]
    assert (port["tile_type"], port["port"], port["cycles"], port["cycles_in_calls"]) == ("shim", "DMA input 1", 20, 15)


def test_the_design_says_which_module_a_packet_type_stands_for(tmp_path):
    units = [replace(UNITS[0], packet_type=1), replace(UNITS[1], packet_type=0)]
    put(tmp_path / "aie.mlir", lowered_mlir(units))
    assert events(trace_of(tmp_path, units)) == named(units)


@pytest.mark.parametrize(("device", "shift"), [("npu1", 0), ("npu1", 1), ("npu2", 0), ("npu2", 4), ("npu2", -1)])
def test_the_one_shift_that_fits_all_columns_is_found(device, shift, tmp_path):
    units = [Unit(column=1, events=[LOCK]), Unit(column=2, events=[VECTOR])]
    put(tmp_path / "aie.mlir", lowered_mlir(units, device))
    assert events(trace_of(tmp_path, units, shift)) == named(units, shift)


@pytest.mark.parametrize(("device", "event"), [("npu1", LOCK), ("npu2", VECTOR)])
def test_of_two_shifts_the_devices_usual_one_wins(device, event, tmp_path):
    put(tmp_path / "aie.mlir", lowered_mlir([Unit(column=0, events=[LOCK]), Unit(column=1, events=[VECTOR])], device))
    assert events(trace_of(tmp_path, [Unit(column=1)])) == {("core", 1, 2): [event]}


@pytest.mark.parametrize("name", ["build/aie.mlir", "build/aie.mlir.prj/input_with_addresses.mlir", "build/insts.bin"])
def test_the_build_folder_is_searched(name, tmp_path):
    put(tmp_path / "untraced.mlir", lowered_mlir([]))
    put(tmp_path / name, to_binary(instructions([CORE])) if name.endswith(".bin") else lowered_mlir([CORE]))
    trace = trace_of(tmp_path, [CORE])
    assert events(trace) == events(tmp_path) == named([CORE]) and problems(trace) == {}
    assert events(trace_of(tmp_path / "far", [CORE]), "--design", tmp_path / "build") == named([CORE])


def test_of_several_designs_the_one_that_fits_best_is_taken(tmp_path):
    other = [replace(unit, events=[1]) for unit in UNITS]
    put(tmp_path / "a_fewer.mlir", lowered_mlir(other[:3]))
    put(tmp_path / "b_more.mlir", lowered_mlir([*other, Unit(row=5, events=[1])]))
    put(tmp_path / "c_right.mlir", lowered_mlir(UNITS))
    put(tmp_path / "d_the_same.mlir", source_mlir(UNITS))
    trace = trace_of(tmp_path, UNITS)
    assert events(trace) == named(UNITS) and problems(trace) == {}
    put(tmp_path / "e_rival.mlir", lowered_mlir(other))
    assert "e_rival.mlir fits too" in problems(trace)["DESIGN_GUESSED"]
    assert problems(trace, "--design", tmp_path / "e_rival.mlir") == {}


def test_without_a_design_the_slots_are_numbered_and_a_message_says_what_to_give(tmp_path):
    trace = record(tmp_path, calls(100), design=False)
    assert events(trace) == {("core", 0, 2): [f"SLOT_{slot}" for slot in range(8)]}
    result = tickscope("explain", trace)
    assert result.codes == {"NO_DESIGN"} and "Give --design FILE" in result.err and "no verdict" in result.out
    assert report("info", trace)["complete"]


def test_a_design_that_lacks_a_unit_or_has_a_silent_one(tmp_path):
    put(tmp_path / "aie.mlir", lowered_mlir(UNITS[:3]))
    found = problems(trace := trace_of(tmp_path, UNITS[1:]))
    assert set(found) == {"DESIGN_MISMATCH", "SILENT_UNIT"} and not report("info", trace)["complete"]
    assert "interface tile (0, 0)" in found["DESIGN_MISMATCH"] and "core (1, 3)" in found["SILENT_UNIT"]
    assert events(trace)["shim", 0, 0][0] == "SLOT_0"


UNUSABLE = {
    "sets up no trace unit": lowered_mlir([]),
    "sets up none of the units": lowered_mlir([replace(CORE, row=4)]),
    "does not say where its traced tiles lie": source_mlir([CORE]).replace(
        "tile(0, 2)", "logical_tile<CoreTile>(?, ?)"
    ),
    "is cut short at offset": xdp_json([CORE])[:-40],
    "is neither a .mlir": struct.pack("<2I", 7, 7),
    "operation that is not known": to_text([0x06040100, 0, 1, 24, 0x33, 0]),
    "cut short: it has 25 of": to_binary(instructions([CORE])[:25]),
    "cut short: it has 39 of 41": to_text(instructions([CORE], "early")[:39]),
}


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_design_is_an_error_if_given_and_a_warning_if_found(cause, tmp_path):
    trace, design = trace_of(tmp_path, [CORE]), put(tmp_path / "insts.txt", UNUSABLE[cause])
    assert cause in tickscope("info", trace, "--design", design, status=1).err
    assert cause in problems(trace)["NO_DESIGN"]


@pytest.mark.parametrize(("flag", "message"), [("--design", "holds no design"), ("--elf", "holds no ELF")])
def test_a_given_path_must_hold_something(flag, message, tmp_path):
    trace = trace_of(tmp_path, [CORE])
    assert message in tickscope("info", trace, flag, tmp_path, status=1).err
    assert "No such file" in tickscope("info", trace, flag, tmp_path / "gone", status=1).err


def addressed(folder, columns=(0,), shift=0, design=True):
    frames = Frames().start(0, EVENT_PC)
    for mask, pc, count in [(4, 0x100, 5), (4, 0x13F, 2), (8, 0x140, 1), (12, 0x200, 30)]:
        frames.address(mask, pc, count)
    frames.stop()
    return save(folder, [(replace(CORE, column=column, mode=EVENT_PC), frames) for column in columns], design, shift)


def functions(trace, *flags):
    """Of the first address of each core, by its column."""
    rows = tickscope("dump", trace, "pcs", *flags).rows
    return {int(row["column"]): row.get("function", "") for row in rows if row["index"] == "0"}


def test_addresses_become_functions(tmp_path):
    trace = addressed(tmp_path)
    elf = put(tmp_path / "kernel.elf", core_elf({"main": (0x100, 0x40), "_Z6matmulPsi": (0x200, 0x80)}))
    assert table(trace, "pcs", "--elf", elf) == [
        'core,0,2,0,0x04,0x0100,5,"main"',
        'core,0,2,1,0x04,0x013f,2,"main"',
        "core,0,2,2,0x08,0x0140,1,",
        'core,0,2,3,0x0c,0x0200,30,"matmul(short*, int)"',
    ]
    rows = report("stats", trace, "--by", "function", "--elf", elf)["rows"]
    assert [(row["function"], row["event"], row["cycles"]) for row in rows] == [
        ("matmul(short*, int)", VECTOR, 30),
        ("matmul(short*, int)", LOCK, 30),
        ("main", VECTOR, 7),
        (None, LOCK, 1),
    ]
    assert "1 trace unit on AIE2P, no times." in tickscope("info", trace).out
    assert "--elf FILE" in tickscope("explain", trace).out and "matmul" in tickscope("explain", trace, "--elf", elf).out


def put_elfs(folder, *columns):
    for column in columns:
        put(folder / f"build/aie.mlir.prj/main_core_{column}_2.elf", core_elf({f"of_{column}": (0x100, 0x200)}))
    return folder / "build/aie.mlir.prj"


def test_each_core_gets_the_elf_of_its_own_column_in_the_design(tmp_path):
    trace, elfs = addressed(tmp_path, (0, 1), shift=1), put_elfs(tmp_path, 0, 1, 2)
    assert functions(trace) == functions(trace, "--elf", elfs) == {1: "of_0", 2: "of_1"}
    assert functions(trace, "--elf", elfs / "main_core_1_2.elf") == {1: "", 2: "of_1"}
    assert functions(trace, "--elf", elfs / "main_core_2_2.elf") == {1: "of_2", 2: "of_2"}


def test_without_a_design_an_elf_is_used_only_if_no_other_can_be_the_cores(tmp_path):
    trace = addressed(tmp_path, shift=1, design=False)
    put_elfs(tmp_path, 0)
    assert functions(trace) == {1: "of_0"} and set(problems(trace)) == {"NO_DESIGN"}
    put_elfs(tmp_path, 1)
    assert functions(trace) == {1: ""} and "which core each ELF" in problems(trace)["ELF_UNUSABLE"]


@pytest.mark.parametrize(("content", "cause"), [(core_elf({}), "no symbols"), (b"text" * 20, "ELF")])
def test_an_unusable_elf_is_an_error_if_given_and_a_warning_if_found(content, cause, tmp_path):
    trace, elf = addressed(tmp_path), put(tmp_path / "core_0_2.elf", content)
    assert cause in problems(trace)["ELF_UNUSABLE"] and len(table(trace, "pcs")) == 4
    assert cause in tickscope("info", trace, "--elf", elf, status=1).err
