"""Real event traces give their expected tables."""

import gzip
import re

import pytest

from support import CORPUS, needs_corpus, tickscope

from .event_support import problems, prose, put, report, table, with_design
from .writer.events import to_binary

pytestmark = needs_corpus
FOLDER = CORPUS / "aie-events" if CORPUS else None
CASES = sorted(path.parent.name for path in FOLDER.glob("*/expected")) if FOLDER else []


def expected(case, name):
    for path in (FOLDER / case / "expected").glob(f"{name}.csv*"):
        return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    return "tile_type,column,row,index,mask,pc,count\n"


def test_the_corpus_has_event_traces():
    assert len(CASES) >= 7


@pytest.mark.parametrize("case", CASES)
def test_spans_units_and_addresses_byte_for_byte(case):
    spans = expected(case, "spans")
    if not any((FOLDER / case).glob("*.mlir")):
        spans = re.sub(r"^(\w+,\d+,\d+,(\d)),\w+", r"\1,SLOT_\2", spans, flags=re.MULTILINE)
    assert tickscope("dump", FOLDER / case, "spans").out == spans
    for name in ("units", "pcs"):
        assert tickscope("dump", FOLDER / case, name).out == expected(case, name)


@pytest.mark.parametrize(
    ("case", "codes"),
    [
        ("vsmul-parse-test1", set()),
        ("matmul-phoenix-midstream", {"BUFFER_FULL", "NO_START"}),
        ("matmul-strix-full", {"BUFFER_FULL"}),
        ("vsmul-strix-cut", {"TAIL_LOST"}),
        ("addone-core-memtile", set()),
        ("addone-event-pc-overrun", {"OVERRUN"}),
        ("addone-execution", {"EXECUTION_MODE"}),
    ],
)
def test_whether_it_can_be_trusted(case, codes):
    assert set(problems(FOLDER / case)) - {"NO_DESIGN"} == codes
    assert report("info", FOLDER / case)["complete"] == (not codes)


@pytest.mark.parametrize(
    ("case", "count", "use"), [("matmul-strix-full", 108, 33), ("matmul-phoenix-midstream", 68, 73)]
)
def test_calls_and_vector_use(case, count, use):
    assert f"It makes {count} calls, with {use}% vector use" in prose(tickscope("explain", with_design(case)))


def test_two_kernels_that_share_their_marks_are_two_groups():
    (core,) = report("explain", FOLDER / "matmul-strix-full")["cores"]
    assert [(group["count"], group["median"]) for group in core["groups"]] == [(6, 134), (102, 775)]


def test_the_instruction_file_names_the_same_events_and_ports_as_the_mlir():
    case = with_design("matmul-phoenix-midstream", "insts.txt")
    by_mlir, by_instructions = (report("info", case, "--design", case / name) for name in ("aie.mlir", "insts.txt"))
    assert by_instructions["units"] == by_mlir["units"] and by_instructions["generation"] == "AIE2"


def test_units_that_one_broadcast_stops_end_together():
    assert [line.split(",")[5] for line in table(FOLDER / "addone-core-memtile", "units")] == ["16737"] * 2


@pytest.mark.parametrize("case", CASES)
def test_a_capture_is_recognised_from_any_packet_on(case, tmp_path):
    """The error about a folder of several traces says how many of its files are one."""
    trace = next((FOLDER / case).glob("trace.*"))
    content = trace.read_bytes()
    if trace.suffix == ".txt":
        content = to_binary([int(word, 16) for word in content.split()])
    used = len(content.rstrip(b"\0"))
    starts = range(0, used - 3 * 32, 32)
    starts = starts[:: len(starts) // 200 + 1]
    for start in starts:
        put(tmp_path / f"{start}.dat", content[start : start + 1024])
    assert f"holds {len(starts)} event traces" in tickscope("info", tmp_path, status=1).err
