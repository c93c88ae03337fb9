"""Whether a capture can be trusted. Each problem is planted in a trace whose twin is healthy."""

from dataclasses import replace

import pytest

from support import tickscope

from .event_support import CORE, calls, problems, prose, put, record, report, save, table
from .writer.event_designs import lowered_mlir, source_mlir
from .writer.events import EVENT_PC, EXECUTION, Frames, Unit, interleave, to_binary, to_text

MEMORY_TILE = Unit("memtile", row=1, events=["PORT_RUNNING_0"])


def busy(frames, count=300):
    """A byte for each event, of which no two in a row are alike."""
    for index in range(count):
        frames.event(4 << index % 2, 3)
    return frames


def codes(trace):
    """With `complete`, which only a loss of events takes away."""
    return set(problems(trace)), report("info", trace)["complete"]


def test_a_whole_run_has_no_problem(tmp_path):
    trace = save(tmp_path, [(CORE, busy(Frames().start()).stop())])
    result = tickscope("explain", trace, "--strict")
    assert codes(trace) == (set(), True) and result.err == "" and "The capture is complete" in prose(result)


@pytest.mark.parametrize(
    ("words", "zeros", "design", "code"),
    [
        (512, 0, lowered_mlir([CORE]), "BUFFER_FULL"),
        (504, 8, lowered_mlir([CORE]), "TAIL_LOST"),
        (504, 0, lowered_mlir([CORE]), "TAIL_LOST"),
        (504, 0, source_mlir([CORE], buffer_bytes=2016), "BUFFER_FULL"),
        (512, 0, source_mlir([CORE], buffer_bytes=8192), "TAIL_LOST"),
        (504, 0, lowered_mlir([CORE], buffer_bytes=2016), "BUFFER_FULL"),
        (504, 0, lowered_mlir([CORE], buffer_bytes=4096), "TAIL_LOST"),
    ],
    ids=["round", "zeros", "stripped", "stated", "stated larger", "stated in words", "stated in words and larger"],
)
def test_without_a_stop_the_buffer_is_full_or_the_tail_is_lost(words, zeros, design, code, tmp_path):
    put(tmp_path / "aie.mlir", design)
    sent = interleave([(CORE, busy(Frames().start(), 3000))])
    trace = put(tmp_path / "trace.txt", to_text(sent[:words] + [0] * zeros))
    assert codes(trace) == ({code}, False) and len(table(trace, "spans")) == words // 8 * 28 - 8
    remedy = "Raise the trace size" if code == "BUFFER_FULL" else "Raise the stop event"
    assert remedy in tickscope("stats", trace, "--strict", status=1).err


def test_a_stop_in_the_last_packet_of_a_full_buffer_is_a_whole_run(tmp_path):
    trace = save(tmp_path, [(CORE, busy(Frames().start(), 32 * 28 - 12).stop())], zeros=0)
    assert report("info", trace)["bytes"] == 1024 and codes(trace) == (set(), True)


def test_a_missing_start_makes_times_relative_and_overlap_unknown(tmp_path):
    core = (CORE, calls(100).frames(CORE))
    for name, overlap, frames in [
        ("whole", 5, Frames().start().event(1, 20).event(1).repeat(3)),
        ("a timer of its own", None, Frames().start(1 << 40).event(1, 20).event(1).repeat(3)),
        ("lost", None, Frames().repeat(9).event(1, 20).event(1).repeat(3)),
        ("lost, then an overrun", None, Frames().event(1, 20).event(1).repeat(3).start(7, overrun=True)),
    ]:
        trace = save(tmp_path / name, [core, (MEMORY_TILE, frames.stop())])
        assert table(trace, "spans")[-1] == "memtile,0,1,0,PORT_RUNNING_0,21,26"
        assert report("explain", trace)["ports"][-1]["cycles_in_calls"] == overlap
        assert ("memory tile (0, 1)" in problems(trace).get("NO_START", "")) == name.startswith("lost")


def test_events_left_over_from_an_earlier_run_are_a_run_of_their_own(tmp_path):
    frames = Frames().event(4, 9).start(500).event(1).event(2, 9).stop()
    trace = save(tmp_path, [(CORE, frames)])
    assert codes(trace) == ({"NO_START"}, False) and table(trace, "calls") == ["core,0,2,2,1,12,22"]


def test_no_call_reaches_across_an_overrun(tmp_path):
    def frames(overrun):
        begun = Frames().start(321015).event(1, 9)
        return (begun.start(2825, overrun=True) if overrun else begun).event(2, 9).stop()

    assert table(save(tmp_path, [(CORE, frames(False))]), "calls") == ["core,0,2,1,1,10,20"]
    trace = save(tmp_path, [(CORE, frames(True))])
    assert codes(trace) == ({"OVERRUN"}, False) and table(trace, "calls") == []
    assert table(trace, "spans")[-1] == "core,0,2,1,INSTR_EVENT_1,2835,2836"


@pytest.mark.parametrize("has_start", [True, False])
def test_execution_mode_is_named_and_skipped_and_other_units_are_read(has_start, tmp_path):
    executing = Frames().put(b"\xf2\x00\x03\x30" if has_start else b"\x81\x00").put(bytes(range(200, 252))).flush()
    sent = [(replace(CORE, mode=EXECUTION), executing), (MEMORY_TILE, Frames().start().event(1, 4).stop())]
    trace = save(tmp_path, sent)
    assert codes(trace) == ({"EXECUTION_MODE"}, False) and "core (0, 2)" in problems(trace)["EXECUTION_MODE"]
    assert table(trace, "spans") == ["memtile,0,1,0,PORT_RUNNING_0,5,6"]
    assert table(trace, "units")[0] == "core,0,2,2,,,0,0"


@pytest.mark.parametrize("byte", [0xF3, 0xF8, 0xFD])
def test_an_unknown_frame_costs_the_rest_of_its_word(byte, tmp_path):
    frames = Frames().start().event(4, 1).put(bytes([byte, 0x21, 0x21])).event(8, 1).stop()
    trace = save(tmp_path, [(CORE, frames)])
    assert codes(trace) == ({"UNKNOWN_FRAME"}, False) and f"0x{byte:02x}, at byte 9" in problems(trace)["UNKNOWN_FRAME"]
    assert table(trace, "spans") == ["core,0,2,2,INSTR_VECTOR,2,3", "core,0,2,3,LOCK_STALL,4,5"]


def test_a_unit_that_changes_its_mode_keeps_its_first_run(tmp_path):
    frames = Frames().start().event(4).stop().start(0, EVENT_PC).address(1, 64).stop()
    trace = save(tmp_path, [(CORE, frames)])
    assert codes(trace) == ({"FRAMES_SKIPPED"}, False) and table(trace, "spans") == ["core,0,2,2,INSTR_VECTOR,1,2"]


@pytest.fixture
def words(tmp_path):
    """Of 300 spans in twelve packets."""
    put(tmp_path / "aie.mlir", lowered_mlir([CORE]))
    return interleave([(CORE, busy(Frames().start()).stop())]) + [0] * 8


@pytest.mark.parametrize("form", [to_text, to_binary])
@pytest.mark.parametrize("packet", [0, 3])
def test_a_bad_header_costs_its_packet(form, packet, words, tmp_path):
    words[8 * packet] ^= 1 << 31
    trace = put(tmp_path / "capture", form(words))
    assert f"Word {8 * packet + 1} " in problems(trace)["BAD_HEADER"] and not report("info", trace)["complete"]
    assert len(table(trace, "spans")) == (272 if packet else 280)


@pytest.mark.parametrize(("lost", "gained", "spans"), [(1, [], 296), (3, [], 288), (0, [0x23332333], 300)])
def test_packets_get_back_in_step_after_a_lost_or_doubled_line(lost, gained, spans, words, tmp_path):
    words[26 : 26 + lost] = gained
    trace = put(tmp_path / "capture", to_text(words))
    assert codes(trace) == ({"BAD_HEADER"}, False) and len(table(trace, "spans")) == spans


def test_the_zeros_after_half_a_packet_are_no_events(words, tmp_path):
    trace = put(tmp_path / "trace.txt", to_text(words[:19] + [0] * 45))
    assert codes(trace) == ({"TAIL_LOST"}, False) and len(table(trace, "spans")) == 56
    assert report("info", trace)["unused_bytes"] == 180


def test_lines_of_other_text_are_named_and_cost_nothing(words, tmp_path):
    text = f"Running the design\n{to_text(words[:20])}\x1b[33mWarning: slow\n{to_text(words[20:])}PASS!\n"
    trace = put(tmp_path / "run.log", text)
    assert codes(trace) == ({"FOREIGN_TEXT"}, True) and len(table(trace, "spans")) == 300
    assert "Line 1 " in (said := problems(trace)["FOREIGN_TEXT"]) and "`Running the design`. 3 such lines" in said


def test_a_trace_txt_whose_start_is_ruined_gives_the_rest(words, tmp_path):
    trace = put(tmp_path / "trace.txt", to_text([0xDEADBEEF] * 400 + words))
    assert codes(trace) == ({"BAD_HEADER"}, False) and len(table(trace, "spans")) == 300


def test_a_synthetic_trace_says_so(tmp_path):
    trace = record(tmp_path, calls(100))
    assert (
        not report("info", trace)["synthetic"] and "ynthetic" not in tickscope("explain", trace).out.partition("\n")[2]
    )
    put(trace, to_text([], synthetic=True) + trace.read_text())
    for command in ("info", "stats", "explain"):
        assert report(command, trace)["synthetic"] and "Synthetic data" in tickscope(command, trace).out
    assert "this trace is synthetic" in tickscope("stats", trace, "--format", "csv").err
    assert "(synthetic; " in prose(tickscope("diff", trace, trace))
