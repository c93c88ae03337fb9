"""CPU Trace. These traces follow the same reverse engineering as the reader: they show agreement with it, not Apple."""

import gzip
import json

import pytest

from apple.support import kdebug, piped, save, trace_of
from apple.writer import CALL, JUMP, MANIFEST, RETURN, Range, Recorder, atrc, chunk, pack_marks, pack_ranges
from support import tickscope

MAIN, PARSE, COPY = 0x1_0000_0000, 0x1_0000_2000, 0x1_8000_0040
# main calls parse, which calls copy; then main calls copy. The first record starts with zero bytes.
RANGES = [
    Range(MAIN, 4, 10, CALL),
    Range(PARSE, 2, 20, 5, high_bits=33),
    Range(COPY, 8, 100, RETURN),
    Range(PARSE + 8, 1, 30, RETURN),
    Range(MAIN + 16, 3, 40, CALL),
    Range(COPY, 8, 200, RETURN),
    Range(MAIN + 28, 1, 100, JUMP),
]
MARKS = [(0, 1000), (4, 1016), (7, 1050)]


def start():
    recorder = Recorder().map_image(b"\x11" * 16, MAIN, "/secret/app").map_image(b"\x22" * 16, COPY - 0x40)
    return trace_of(recorder.on(701).map_image(b"\x33" * 16, MAIN - 0x100000, "/bin/other").wait(100).call(36))


def recording(ranges=RANGES, marks=MARKS, manifest=MANIFEST, more=(), padding="file-aligned"):
    packed = ranges if isinstance(ranges, bytes) else pack_ranges(ranges)
    files = [("secret/0-Ranges.bin", packed), ("secret/0-UnitMarks.bin", pack_marks(marks)), *more]
    return atrc(start(), files + [("manifest.json", manifest)] * bool(manifest), padding)


def report(folder, data, *flags):
    return kdebug(folder, data, "cpu-trace", "--format", "json", *flags)


def tree(result):
    return [
        (node["depth"], int(node["address"], 0), node["calls"], node["cycles"]) for node in result.json["call_tree"]
    ]


@pytest.mark.parametrize("padding", ["file-aligned", "payload-aligned", "fixed-gap", 0, 100])
def test_each_padding(padding, tmp_path):
    data = recording(padding=padding)
    result = report(tmp_path, data)
    assert result.json["padding"] == (padding if isinstance(padding, str) else "unknown")
    assert result.codes == (set() if isinstance(padding, str) else {"UNKNOWN_PADDING"})
    assert tickscope("dump", save(tmp_path, data), "ranges").out.split()[1:] == [
        f"{index},{step.address:#x},{','.join(map(str, step[1:]))}" for index, step in enumerate(RANGES)
    ]
    assert tickscope("dump", save(tmp_path, data), "unitmarks").out.split()[1:] == ["0,0,1000", "1,4,1016", "2,7,1050"]
    assert piped(gzip.compress(data), "cpu-trace", "--format", "json").json == result.json


def test_profile(tmp_path):
    result = report(tmp_path, recording(), "--top", "2", "--strict")
    assert [check["result"] for check in result.json["sets"][0]["checks"]] == ["passed"] * 4
    assert (result.json["level"], result.json["time_unit"], result.json["guessed_pid"]) == (3, "ticks", 70)
    assert "reverse engineering" in result.json["caveat"] and result.json["manifest"] == json.loads(MANIFEST)
    [totals] = result.json["sets"]
    assert (totals["instructions"], totals["cycles"], totals["high_bits"]) == (27, 500, {"0": 6, "33": 1})
    assert [(spot["image"], spot["offset"], spot["cycles"], spot["ranges"]) for spot in result.json["hottest"]] == [
        (None, "0x40", 300, 2),
        ("/secret/app", "0x1c", 100, 1),
    ]
    assert tree(result) == [(0, MAIN, 1, 500), (1, COPY, 1, 200), (1, PARSE, 1, 150), (2, COPY, 1, 100)]
    text = kdebug(tmp_path, recording(), "cpu-trace").out
    for part in ["not been run on a real capture", "3 of 3 returns", "  app+0x2000\n", "222222222222+0x40", "0:6 33:1"]:
        assert part in text


def calls(folder, data):
    return [tuple(int(cell, 0) for cell in row.values()) for row in tickscope("dump", save(folder, data), "calls").rows]


def test_calls_share_the_time_between_marks_by_cycles(tmp_path):
    assert calls(tmp_path, recording()) == [
        (0, 2, COPY, 1003, 1013, 100),
        (0, 1, PARSE, 1001, 1016, 150),
        (0, 1, COPY, 1020, 1040, 200),
        (0, 0, MAIN, 1000, 1050, 500),
    ]
    assert calls(tmp_path, recording(marks=[]))[0] == (0, 2, COPY, 30, 130, 100)
    assert calls(tmp_path, recording(marks=[(2, 1000), (2, 1004), (3, 1009)]))[:2] == [
        (0, 2, COPY, 1004, 1009, 100),
        (0, 1, PARSE, 1000, 1009, 150),
    ]


def test_times_outside_the_records_have_no_unit(tmp_path):
    data = recording(marks=[(0, 5), (7, 10**12)])
    assert report(tmp_path, data).json["time_unit"] is None
    assert "of unknown unit" in kdebug(tmp_path, data, "cpu-trace").out


def test_a_trace_that_starts_inside_a_call_or_has_a_gap(tmp_path):
    ranges = [Range(COPY, 1, 5, RETURN), Range(MAIN, 1, 7, CALL), Range(0, 0, 0), Range(PARSE, 1, 3)]
    assert tree(report(tmp_path, recording(ranges, []))) == [(0, MAIN, 1, 7), (0, COPY, 1, 5), (0, PARSE, 1, 3)]


def test_recursion_past_the_limit_stays_balanced(tmp_path):
    ranges = [Range(MAIN, 1, 1, CALL), *[Range(PARSE, 1, 1, CALL)] * 5000, Range(PARSE, 1, 1, RETURN)]
    ranges += [*[Range(PARSE + 4, 1, 1, RETURN)] * 5000, Range(MAIN + 4, 1, 1)]
    nodes = report(tmp_path, recording(ranges, [])).json["call_tree"]
    assert (len(nodes), nodes[0]["own_cycles"], nodes[0]["cycles"]) == (512, 2, len(ranges))


FAILURES = {
    "newer format": ("version", recording(manifest=b'{"a": [{"format_maj_ver": 8}]}')),
    "odd size": ("sizes", recording(pack_ranges(RANGES) + b"\1")),
    "companion": ("sizes", recording(more=[("secret/0-Compression-Ranges.bin", b"{}")])),
    "compression key": (
        "sizes",
        recording(manifest=b'{"Ranges": {"DataKey": "secret/0-Ranges.bin", "CompressionKey": "c"}}'),
    ),
    "index falls": ("marks", recording(marks=[(4, 1000), (3, 1001)])),
    "time falls": ("marks", recording(marks=[(0, 1001), (3, 1000)])),
    "index too high": ("marks", recording(marks=[(0, 1000), (8, 1001)])),
    "wrong counts": ("returns", recording([step._replace(instructions=9) for step in RANGES])),
}


@pytest.mark.parametrize("case", FAILURES)
def test_a_failed_check_is_named_and_falls_back(case, tmp_path):
    name, data = FAILURES[case]
    result = report(tmp_path, data)
    assert [check["name"] for check in result.json["sets"][0]["checks"] if check["result"] == "failed"] == [name]
    assert (result.json["level"], result.json["hottest"], result.json["call_tree"]) == (1, [], [])
    assert result.json["files"][0]["key"] == "secret/0-Ranges.bin"
    assert result.codes == {"CPU_TRACE_CHECK"} and f"the {name} check failed" in result.err
    assert "Hottest" not in kdebug(tmp_path, data, "cpu-trace", "--strict", status=1).out


def test_sets_are_checked_apart_and_added_up(tmp_path):
    more = [(f"secret/{number}-Ranges.bin", pack_ranges(RANGES)) for number in (1, 2)]
    more += [("secret/2-UnitMarks.bin", pack_marks([(99, 0)])), ("secret/0-TemplateRanges.bin", b"other")]
    result = report(tmp_path, recording(more=more))
    assert [found["decoded"] for found in result.json["sets"]] == [True, True, False]
    assert tree(result)[0] == (0, MAIN, 2, 1000)


def test_a_cut_recording_keeps_its_whole_ranges(tmp_path):
    data = recording()
    result = report(tmp_path, data[: data.index(pack_ranges(RANGES)) + 12 * 4 + 5])
    assert result.codes == {"TRUNCATED"}
    assert (result.json["files"][0]["cut"], result.json["sets"][0]["ranges"]) == (True, 4)


def test_recordings_with_little_in_them(tmp_path):
    assert "no CPU Trace" in kdebug(tmp_path, start(), "cpu-trace", status=1).err
    assert "no CPU Trace" in kdebug(tmp_path, start(), "extract", "-o", tmp_path / "out", status=1).err
    assert not (tmp_path / "out").exists()
    result = kdebug(tmp_path, atrc(start() + chunk(0x1000A, b"{}"), [("cluster}0", b"raw")]), "cpu-trace")
    assert "cluster}0" in result.out and "saved without decoding" in result.out and result.codes == {"BAD_CHUNK"}


def test_the_bug_report_reveals_nothing(tmp_path):
    data = recording(manifest=b'{"format_maj_ver": 8, "lib_ver": "secret", "api_ver": "secret"}')
    text = kdebug(tmp_path, data, "cpu-trace", "--report").out
    assert "failed: format 8.0" in text and "3 of 3 returns" in text and len(text.splitlines()) < 25
    for private in ["secret", "demo", "0x", str(MAIN), "1016", "1050", "1111", tmp_path.name]:
        assert private not in text


def files_below(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_extract(tmp_path):
    files = {"a/b/zeros.bin": bytes(40000) + b"\1\0", "empty": b"", "é.json": b"{}", "manifest.json": MANIFEST}
    kdebug(tmp_path, atrc(start(), files.items()), "extract", "-o", tmp_path / "new/out", "--strict")
    assert files_below(tmp_path / "new/out") == files
    assert "-o DIR is missing" in kdebug(tmp_path, start(), "extract", status=2).err


def test_extract_stays_inside_its_folder_and_loses_nothing(tmp_path):
    keys = ["../up", str(tmp_path / "work/absolute"), "a/../../up", "..", "", "a//b", "x" * 300, "e\x1b", "..\\up"]
    keys += ["same", "same", "SAME", "same/below", "folder/file", "folder", "file-0-up"]
    contents = [b"%d" % number for number in range(len(keys))]
    data = atrc(start(), zip(keys, contents, strict=True))
    assert kdebug(tmp_path, data, "extract", "-o", tmp_path / "work/out").codes == {"RENAMED"}
    assert sorted(files_below(tmp_path / "work/out").values()) == sorted(contents)
    assert len(files_below(tmp_path)) == len(keys) + 1


def test_extract_follows_no_link(tmp_path):
    kept = save(tmp_path, b"kept", "outside/file")
    (out := tmp_path / "out").mkdir()
    (out / "file").symlink_to(kept)
    (out / "folder").symlink_to(kept.parent)
    result = kdebug(tmp_path, atrc(start(), [("file", b"1"), ("folder/file", b"2")]), "extract", "-o", out, status=1)
    assert "a link or a file is in its way" in result.err
    assert files_below(kept.parent) == {"file": b"kept"} and (out / "file").read_bytes() == b"1"
