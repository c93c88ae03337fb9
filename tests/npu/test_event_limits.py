"""Small event traces that stand for much, and those that are too large."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from support import capped

from .event_support import CORE, put, save
from .writer.event_designs import lowered_mlir
from .writer.events import SYNC_CYCLES, Frames, Unit, interleave, to_binary

pytestmark = pytest.mark.release_only
LONGEST_REPEAT = b"\xdb\xff"


def binary(folder, frames):
    put(folder / "aie.mlir", lowered_mlir([CORE]))
    return put(folder / "trace.bin", to_binary(interleave([(CORE, frames)])))


def test_repeats_that_stand_for_billions_of_spans(tmp_path):
    frames = Frames().start().event(1).event(4 | 8 | 32, 1).put(LONGEST_REPEAT * 2_000_000).event(2).stop()
    trace, spans = binary(tmp_path, frames), 1 + 1023 * 2_000_000
    assert capped("info", trace, "--format", "json", status=0).json["units"][0]["last_cycle"] == 2 * spans + 3
    rows = capped("stats", trace, "--format", "csv", status=0).rows
    assert [int(row["spans"]) for row in rows] == [1, 1, spans, spans, 0, spans, 0]
    assert capped("explain", trace, "--format", "json", status=0).json["cores"][0]["calls"]["vector_cycles"] == spans
    assert "No change" in capped("diff", trace, trace, status=0).out
    assert f"lock stall {spans}" in capped("export", trace, "--format", "folded", "-o", "-", status=0).out
    capped("export", trace, "--format", "sqlite", "--from", spans, "--to", spans + 10, "-o", tmp_path / "a", status=0)
    with closing(sqlite3.connect(tmp_path / "a")) as database:
        assert database.execute("SELECT count(*) FROM spans").fetchall() == [(15,)]


def test_billions_of_marks_make_no_calls(tmp_path):
    frames = Frames().start().event(1, 1).put(LONGEST_REPEAT * 1_000_000).event(2, 1).put(LONGEST_REPEAT * 1_000_000)
    (core,) = capped("explain", binary(tmp_path, frames.stop()), "--format", "json", status=0).json["cores"]
    assert (core["calls"]["count"], core["unpaired_marks"]) == (1, 2 * 1023 * 1_000_000)


def test_a_unit_that_counts_too_far_keeps_its_earlier_runs(tmp_path):
    frames = Frames().start().event(4).stop().start().event(4, SYNC_CYCLES - 1).put(LONGEST_REPEAT * 1_100_000)
    result = capped("dump", binary(tmp_path, frames.stop()), "spans", status=0)
    assert len(result.rows) == 1 and "FRAMES_SKIPPED" in result.codes


def test_too_many_unknown_frames(tmp_path):
    frames = Frames().start().put(b"\x21\x31\x21\xf8" * 1_100_000).stop()
    result = capped("explain", binary(tmp_path, frames), status=0)
    assert {"UNKNOWN_FRAME", "FRAMES_SKIPPED"} <= result.codes and "1,048,576" in result.err


def test_every_place_that_a_header_can_name(tmp_path):
    frames = Frames().start().event(1).event(2, 9).stop()
    units = [replace(CORE, column=column, row=row) for column in range(128) for row in range(2, 32)]
    units += [Unit("mem", unit.column, unit.row, ["CONFLICT_DM_BANK_0"]) for unit in units]
    trace = save(tmp_path, [(unit, frames) for unit in units])
    assert "3840 cores" in capped("explain", trace, status=0).out


def test_a_buffer_or_design_past_the_limit_is_refused_at_once(tmp_path):
    trace = binary(tmp_path, Frames().start().event(4).stop())
    with (tmp_path / "aie.mlir").open("r+b") as file:
        file.truncate(257 << 20)
    assert "aie.mlir" in capped("info", trace, "--design", tmp_path / "aie.mlir").err
    with trace.open("r+b") as file:
        file.truncate((4 << 30) + 4)
    assert "limit of 4 GiB" in capped("info", trace).err
