"""At each limit of a bundle all is read, and past it the rest is left out or refused with the reason."""

import struct
import zlib

import pytest

from apple.bundle_support import MAIN, MS, profile, program, row_counts, save_bundle, save_xml, small_run, stacks
from apple.writer.bundle import bundle, save_folder
from apple.writer.tables import TYPES, Run, table
from support import capped, tickscope

MAX_COLUMNS, MAX_TABLES, MAX_DEPTH = 128, 4096, 4096


def wide(count):
    layout = " ".join(["time:StartTime", *(f"c{number}:CPUCore" for number in range(1, count))])
    return Run([table("wide", [range(1, count + 1)], layout)])


@pytest.mark.parametrize("save", [save_bundle, save_xml])
@pytest.mark.parametrize("count", [MAX_COLUMNS, MAX_COLUMNS + 2])
def test_columns(tmp_path, save, count):
    result = tickscope("dump", save(tmp_path, wide(count)), "wide")
    assert [list(row.values()) for row in result.rows] == [[str(number + 1) for number in range(MAX_COLUMNS)]]
    assert ("the limit is 128 columns" in result.err) == (count > MAX_COLUMNS)


def test_tables(tmp_path):
    xml = save_xml(tmp_path, Run([table(f"t{number}", [(1,)], "time:StartTime") for number in range(MAX_TABLES + 1)]))
    assert len(row_counts(xml)) == MAX_TABLES
    assert "t4096 is left out: the limit is 4096 tables" in tickscope("info", xml).err


@pytest.mark.parametrize("save", [save_bundle, save_xml])
def test_a_deep_stack_keeps_its_innermost_frames(tmp_path, save):
    app = program()
    stack = [app.at("leaf"), *[app.at("again")] * MAX_DEPTH, app.at("main")]
    trace = save(tmp_path, Run([profile((1, MAIN, stack))], [app]))
    assert stacks(trace) == {"demo(70);" + "again;" * (MAX_DEPTH - 1) + "leaf": MS}


def test_a_message_that_holds_itself_ends(tmp_path):
    run = Run([table("odd", [(1, [("CPUCore", 0x5A5A5A5A)] * 50)], "time:StartTime message:OSLogMetadata")])
    files = bundle(run, compressed=False)
    name = "corespace/run1/core/uniquing/typedArrayUniquer/integeruniquer.data"
    itself = struct.pack("<QQ", list(TYPES).index("OSLogMetadata"), 0)
    files[name] = files[name].replace(struct.pack("<QQ", list(TYPES).index("CPUCore"), 0x5A5A5A5A), itself)
    assert tickscope("dump", save_folder(tmp_path / "a.trace", files), "odd").rows == [{"time": "1", "message": ""}]


@pytest.mark.release_only
@pytest.mark.parametrize("name", ["uniquing/strings", "uniquing/arrayUniquer/integeruniquer.data"])
def test_a_small_file_that_unpacks_to_gigabytes_is_refused(tmp_path, name):
    packer = zlib.compressobj()
    first, later = (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    files = bundle(small_run()) | {f"corespace/run1/core/{name}": first + later * 2000}
    assert "limit" in capped("stats", save_folder(tmp_path / "a.trace", files)).err
