"""Event traces as files and folders: what is one, and what is not."""

import random
import struct
from dataclasses import replace

import pytest

from support import CORPUS, PROGRAM, needs_corpus, tickscope
from viewer_client import viewer

from .event_support import CORE, calls, problems, put, record, report, table
from .writer.demo import write_demo
from .writer.event_designs import instructions, lowered_mlir
from .writer.events import interleave, to_binary, to_text, to_xdp_text

SECOND = replace(CORE, column=1)
WORDS, OTHER_WORDS = (interleave([(unit, calls(*range(100, 130)).frames(unit))]) for unit in (CORE, SECOND))
TEXT = to_text(WORDS)
SAVED = {
    "binary": to_binary(WORDS + [0] * 100),
    "XDP": to_xdp_text(WORDS),
    "CRLF and a mark": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": TEXT.replace("\n", "\r"),
    "UTF-16": TEXT.encode("utf-16"),
    "capitals and spaces": to_xdp_text(WORDS).upper().replace("\n", " \t\n\n  "),
    "no last line end": TEXT.rstrip(),
    "commas": TEXT.replace("\n", ", "),
    "quoted cells": "".join(f'"{word:x}";\n' for word in WORDS),
    "comments": f"# a title\n{TEXT}// the end",
    "an idle first channel": to_binary([0] * 4096 + WORDS),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_trace_is_told_by_its_content_as_a_file_or_in_a_folder(form, tmp_path):
    spans = table(put(tmp_path / "clean/trace.txt", TEXT), "spans")
    trace = put(tmp_path / "a folder/saved.dat", SAVED[form])
    put(trace.parent / "notes.txt", "12\n34\n")
    assert table(trace, "spans") == table(trace.parent, "spans") == spans and len(spans) == 90
    assert set(problems(trace)) == {"NO_DESIGN"}


def columns(path):
    return [unit["column"] for unit in report("info", path)["units"]]


def test_two_dma_channels_have_zeros_between_them(tmp_path):
    trace = put(tmp_path / "trace.txt", to_text(WORDS + [0] * 333 + OTHER_WORDS + [0] * 5))
    assert columns(trace) == [0, 1] and report("info", trace)["unused_bytes"] == 20


def test_the_streams_of_one_xdp_device_are_one_capture(tmp_path):
    for stream, words in enumerate([WORDS, [0] * 64, [], OTHER_WORDS]):
        put(tmp_path / f"aie_trace_gmio_0_{stream}.txt", to_xdp_text(words))
    assert columns(tmp_path) == [0, 1] and columns(tmp_path / "aie_trace_gmio_0_3.txt") == [1]
    put(tmp_path / "aie_trace_gmio_1_0.txt", to_xdp_text(WORDS))
    assert "3 event traces" in tickscope("info", tmp_path, status=1).err


def test_of_several_traces_only_trace_txt_is_taken_unasked(tmp_path):
    put(tmp_path / "trace_a.txt", TEXT)
    put(tmp_path / "trace_b.bin", to_binary(WORDS))
    assert "Name one of them" in tickscope("info", tmp_path, status=1).err
    put(tmp_path / "trace.txt", to_text(OTHER_WORDS))
    assert columns(tmp_path) == [1] and "OTHER_TRACES" in tickscope("info", tmp_path).codes


def test_a_trace_further_down_is_found_with_its_design(tmp_path):
    trace = record(tmp_path / "runs/first", calls(100))
    assert report("info", tmp_path)["path"] == str(trace) and problems(tmp_path) == {}


@pytest.mark.parametrize(
    ("content", "cause"), [("", "is empty"), (to_text([0] * 2048), "holds only zeros")], ids=["empty", "zeros"]
)
def test_a_buffer_without_packets_gets_advice(content, cause, tmp_path):
    for path in (put(tmp_path / "trace.txt", content), tmp_path):
        error = tickscope("explain", path, status=1).err
        assert cause in error and "built with tracing" in error


CHANCE = random.Random(1)
ORDINARY = {
    "counting": "".join(f"{number}\n" for number in range(1, 3000)),
    "three numbers": "1\n2\n4\n",
    "one round number": "100000\n" * 64,
    "round numbers": "".join(f"{CHANCE.choice([1, 2, 4, 8]) * 10000}\n" for _ in range(500)),
    "a table": "size,a,b,c\n" + "".join(f"100000,{row},{row * 37},{row % 5}\n" for row in range(99)),
    "dates": "".join(f"202401{day:02},{day}\n" for day in range(1, 32)),
    "decimals": "".join(f"{CHANCE.random():.6f}\n" for _ in range(500)),
    "a log": "open(/etc/passwd) = 3\nread(3, 00220001, 4096) = 12\n" * 50,
    "hashes": to_text(CHANCE.getrandbits(32) for _ in range(40_000)),
    "instructions": to_text(instructions([CORE, SECOND])),
    "a design": lowered_mlir([CORE]),
    "integers": struct.pack("<512I", *[65536] * 512),
    "fixed point": struct.pack("<512I", *[index % 4 + 1 << 16 for index in range(512)]),
    "floats": struct.pack("<512f", *[index / 8 for index in range(512)]),
    "sparse": struct.pack("<512I", *CHANCE.choices([0, 0x10, 0x100000, 0x100000, 0xFE852FF0], k=512)),
    "noise": CHANCE.randbytes(20_000),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_file_is_no_trace_whatever_its_name(kind, tmp_path):
    for path in (put(tmp_path / "data.txt", ORDINARY[kind]), tmp_path):
        assert "an event trace such as trace.txt" in tickscope("info", path, status=1).err
    assert "is not an event trace" in tickscope("info", put(tmp_path / "trace.txt", ORDINARY[kind]), status=1).err


@needs_corpus
def test_no_other_file_of_the_corpus_is_taken_for_an_event_trace(tmp_path):
    """Under these names the program looks into each file of a folder, and would name one that it takes."""
    others = [path for path in sorted(CORPUS.rglob("*")) if path.is_file() and not path.name.startswith("trace.")]
    for first in range(0, len(others), 900):
        folder = tmp_path / str(first)
        put(folder / "trace.txt", TEXT)
        for number, path in enumerate(others[first : first + 900]):
            with path.open("rb") as file:
                put(folder / f"trace_{number}.bin", file.read(16384))
        design = put(tmp_path / "aie.mlir", lowered_mlir([CORE]))
        assert tickscope("dump", folder, "units", "--design", design).err == ""


def test_an_editor_with_a_design_in_its_settings_still_opens_results(tmp_path):
    write_demo(tmp_path / "results", PROGRAM)
    design = record(tmp_path / "events", calls(100)).with_name("aie.mlir")
    with viewer(tmp_path / "results") as plain, viewer(tmp_path / "results", "--design", design) as with_design:
        assert with_design.ask("status") == plain.ask("status")


def test_results_of_ct_scripts_and_event_traces_keep_to_their_own_flags(tmp_path):
    write_demo(tmp_path / "results", PROGRAM)
    trace = record(tmp_path / "events", calls(100))
    design = trace.with_name("aie.mlir")
    assert (
        "--design is for event traces" in tickscope("info", tmp_path / "results", "--design", design, status=(1, 2)).err
    )
    assert "--ct is for the results" in tickscope("info", trace, "--ct", design, status=(1, 2)).err
    assert "`tickscope explain` reads it" in tickscope("aie", "report", trace, status=1).err
    before = tickscope("dump", tmp_path / "results", "deltas").out
    put(tmp_path / "results/trace.txt", TEXT)
    assert tickscope("dump", tmp_path / "results", "deltas").out == before
    assert report("info", tmp_path / "results", "--design", design)["kind"] == "event_trace"
