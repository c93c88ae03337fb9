"""`aie locations` and `aie ct` on synthetic control code."""

import json
import re

import pytest

from npu.writer import Instance, Kind, Step, build_elf, layers
from support import tickscope

FIRST, SECOND = "aie_runtime_control.asm", "aie_runtime_control1.asm"
TWO_UCS = Instance(
    {0: layers(f"asm/{FIRST}", ["conv", "pool", None]), 2: layers(SECOND, [None] * 3, first_id=2**32 - 3)}
)
METRICS = "[AIE_dtrace_settings]\ntile_based_interface_tile_metrics="


@pytest.fixture
def ct(tmp_path):
    """Runs `aie ct`, and adds the text of the only script to the result."""

    def run(*flags, instances=(TWO_UCS,), ini=None, status=0, **layout):
        (tmp_path / "a.elf").write_bytes(build_elf(instances, **layout))
        if ini is not None:
            (tmp_path / "xrt.ini").write_bytes(ini.encode())
            flags += ("--ini", tmp_path / "xrt.ini")
        result = tickscope("aie", "ct", tmp_path / "a.elf", *flags, "-o", tmp_path / "out", status=status)
        result.text = "".join((tmp_path / path).read_text() for path in result.out.splitlines())
        assert status == 0 or not list(tmp_path.glob("out/*"))
        return result

    return run


def headers(text):
    return re.findall(r"^jprobe:(.*)", text, re.MULTILINE)


def metadata(text):
    return json.loads(text.split("COUNTER_METADATA_BEGIN")[1].split("COUNTER_METADATA_END")[0].replace("#", ""))


def columns(text):
    return {
        key: sorted({entry["col"] for entry in entries}) for key, entries in metadata(text).items() if key.isdigit()
    }


def ports(text):
    """Each column's port selection, which tells its metric set."""
    return {int(a, 16) >> 25: int(v, 16) for a, v in re.findall(r"write_reg\((0x\w+3ff00), (\w+)\)", text)}


@pytest.mark.parametrize("kind", [Kind.SINGLE, Kind.OLD_SINGLE, Kind.FULL, Kind.MERGED, Kind.AIE4])
@pytest.mark.parametrize("dump", ["plain", "zlib", "zstd", "none", "dwarf"])
def test_locations_of_every_kind_of_elf(tmp_path, kind, dump):
    (tmp_path / "a.elf").write_bytes(build_elf([TWO_UCS], kind, dump=dump, steps_per_page=4))
    result = tickscope("aie", "locations", tmp_path / "a.elf", "--format", "json")
    found = result.json["locations"]
    assert [(x["uc"], x["id"], x["page"], x["offset"]) for x in found] == [
        (uc, first + k, *place)
        for uc, first in [(0, 0), (2, 2**32 - 3)]
        for k, place in enumerate([(0, 24), (0, 44), (1, 24)])
    ]
    walked = dump in ("none", "dwarf")
    assert (found[1]["file"], found[1]["line"], found[1]["name"]) == (
        (None,) * 3 if walked else (f"asm/{FIRST}", 12, "pool")
    )
    assert result.codes == ({"NO_DUMP"} if walked else set())
    assert ("DWARF" in result.err) == (dump == "dwarf")


def test_a_dump_larger_than_the_read_buffer_with_escapes(tmp_path):
    names = [f'é "{k}" \\ 😀' for k in range(900)]
    (tmp_path / "a.elf").write_bytes(build_elf([Instance({0: layers("a.asm", names, work=9)})]))
    found = tickscope("aie", "locations", tmp_path / "a.elf", "--format", "json").json["locations"]
    assert [(x["name"], x["line"]) for x in found] == [(name, 10 + 10 * k) for k, name in enumerate(names)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda elf: b"text", "is not an ELF"),
        (lambda elf: elf[:4] + b"\2" + elf[5:], "64-bit"),
        (lambda elf: elf[:7] + b"\x45" + elf[8:], "AIE2P"),
        (lambda elf: elf[:7] + b"\0" + elf[8:], "OS ABI 0x00"),
        (lambda elf: elf[:-50], "cut short"),
        (lambda elf: elf.replace(b'"column":2', b'"column"?2'), ".dump.0 is damaged at offset"),
        (lambda elf: build_elf([TWO_UCS], dump="none").replace(b"\5\0\0\0\x1c", b"\x77\0\0\0\x1c"), "opcode 0x77"),
        (lambda elf: build_elf([TWO_UCS], dump="zlib").replace(b"x\x9c", b"xx"), "compressed, and damaged"),
    ],
)
def test_a_wrong_elf_is_named(tmp_path, change, message):
    (tmp_path / "a.elf").write_bytes(change(build_elf([TWO_UCS])))
    error = tickscope("aie", "ct", tmp_path / "a.elf", "-o", tmp_path / "out", status=1).err
    assert message in error and "a.elf" in error
    assert not (tmp_path / "out").exists()


def test_the_default_script(ct):
    result = ct("--slot", 3, "--run", 12)
    assert result.out.endswith("out/aie_dtrace_ctx_3_run_12.ct\n") and not result.err
    assert headers(result.text) == [f"{FIRST}:uc0:line10,12,14", f"{SECOND}:uc2:line10,12,14"]
    assert columns(result.text) == {"0": [0, 1], "1": [2, 3]}
    assert ports(result.text) == dict.fromkeys(range(4), 0x905)
    assert "    ts_1 = timestamp32()\n    _0 = read_reg(0x0004031020)\n    _1 = read_reg(0x0004031024)\n" in result.text


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("all:ddr_bandwidth", dict.fromkeys(range(4), 0x25230905)),
        ("2:off; 1:2:peak_write_bandwidth; all:detailed_ddr_read_bandwidth:1", {0: 9, 1: 0x2523, 3: 9}),
        ("0:detailed_ddr_write_bandwidth;3:detailed_ddr_write_bandwidth:1", {0: 0x23, 3: 0x25}),
        ('"0:1:detailed_ddr_read_bandwidth:0:1"', {0: 5, 1: 5}),
    ],
)
def test_each_column_has_its_own_set(ct, value, expected):
    result = ct(ini=METRICS + value)
    assert ports(result.text) == expected and not result.err


def test_the_runtime_config_wins_and_compute_goes_to_the_first_uc(ct):
    config = '{"control_instrumentation":{"mem_tile":"x","interface_tile":"off","aie_tile":"compute_io_bound"}}'
    text = ct(ini=f"[Debug]\nprofiling_runtime_config={config}\n{METRICS}all:ddr_bandwidth").text
    assert [x["event"] for x in metadata(text)["0"]][:3] == ["total", "group_stall", "memory_stall"]
    assert len(headers(text)) == 1 and not ports(text) and "337500" not in text


@pytest.mark.parametrize(
    "item",
    ["all:ddr_bandwith", "ddr_bandwidth", "1:ddr_bandwidth:0:1", "3:1:ddr_bandwidth", "all:ddr_bandwidth:2", "all:off"],
)
def test_a_bad_item_is_named(ct, item):
    assert f'"{item}"' in ct(ini=METRICS + item, status=1).err


@pytest.mark.parametrize(
    ("ini", "message"),
    [
        ("[Debug]\naie_dtrace=True\n" + METRICS + "all:ddr_bandwidth", "xrt.ini:2: XRT does not take"),
        (METRICS + "all:ddr_bandwidth # both ways", "xrt.ini:2: XRT takes the comment"),
        (METRICS + "all:ddr_bandwidth; both ways", "xrt.ini:2: XRT takes the comment"),
        (METRICS + "all:off\ntile_based_interface_tile_metrics=all:ddr_bandwidth", "xrt.ini:3: the key"),
        ("[Debug]\n[Debug]\n" + METRICS + "all:ddr_bandwidth", "xrt.ini:2: the section"),
        (METRICS.lower() + "all:ddr_bandwidth", "letter case"),
        ("\ufeff" + METRICS + "all:ddr_bandwidth\r\n", "byte-order mark"),
        ("oops\n" + METRICS + "all:ddr_bandwidth", "xrt.ini:1:"),
        (METRICS + "all:ddr_bandwidth\naie_dtrace=true", "Debug.aie_dtrace"),
        (METRICS + "all:ddr_bandwidth\nintervals=1", "no setting"),
        (METRICS + "all:ddr_bandwidth;9:off", "past the partition"),
    ],
)
def test_what_xrt_would_misread_is_read_as_meant_with_a_warning(ct, ini, message):
    result = ct(ini=ini)
    assert message in result.err and len(result.err.splitlines()) == 1
    assert ports(result.text) == dict.fromkeys(range(4), 0x25230905)


def test_files_keep_program_order_and_folders_where_needed(ct):
    steps = [Step("x/a.asm", 1, 0), Step("d/b.asm", 1, 1), Step("x/a.asm", 5, 2), Step("y/a.asm", 9)]
    text = ct(instances=[Instance({0: steps})]).text
    assert headers(text) == ["x/a.asm:uc0:line1", "b.asm:uc0:line1", "x/a.asm:uc0:line5"]
    assert text.count("ts_0 =") == 3


def test_ids_are_unique_and_all_columns_are_read(ct):
    ucs = {1: layers("other.asm", [None]), 3: layers(FIRST, [None]), 4: layers(FIRST, [None])}
    assert columns(ct(instances=[Instance(ucs)], columns=7).text) == {"1": [0, 1, 2], "0": [3], "2": [4, 5, 6]}


def test_what_no_probe_can_name_is_left_out_with_a_warning(ct):
    steps = [Step("a-b.asm", 1, 0), Step("a.asm", 3, 1), Step("a.asm", 4, 2), Step("a.asm", 3, 3)]
    result = ct(instances=[Instance({0: steps})])
    assert headers(result.text) == ["a.asm:uc0:line4,3"] and result.err.count("NOT_PROBED") == 2


def test_one_script_for_each_instance(ct):
    instances = [
        TWO_UCS,
        Instance({0: layers(FIRST, [None] * 2, 50)}, "../b"),
        Instance({0: [Step(FIRST, 7, 0)]}, kernel="X"),
    ]
    assert re.findall(r"run_0_(.*)", ct("--kernel", "DPU", instances=instances).out) == ["DPU-main.ct", "DPU-..-b.ct"]
    assert headers(ct("--kernel", "DPU:../b", instances=instances).text) == [f"{FIRST}:uc0:line50,52"]


@pytest.mark.parametrize(
    ("options", "flags", "message"),
    [
        ({"kind": Kind.AIE4}, [], "AIE4"),
        ({"kind": Kind.SINGLE}, [], "--columns"),
        ({"dump": "none"}, [], "no .dump"),
        ({"instances": [Instance({0: [Step(FIRST, 1)]})]}, [], "no SAVE_TIMESTAMPS"),
        ({}, ["--kernel", "GPU"], "it has DPU:main"),
    ],
)
def test_no_script_is_never_silent(ct, options, flags, message):
    assert message in ct(*flags, status=1, **options).err


def test_a_script_that_would_hang_xrt_is_flagged(ct):
    assert "SCRIPT_TOO_LARGE" in ct(instances=[Instance({0: layers(FIRST, [None] * 1236)})]).codes
    longest = ct(instances=[Instance({0: layers(FIRST, [None] * 1234)})])
    assert not longest.codes
    assert [header.count(",") + 1 for header in headers(longest.text)] == [256] * 4 + [210]


@pytest.mark.parametrize(
    "table",
    [
        f'filepath,filename,line_numbers\nx,{SECOND},"7,9"\n\nx,{FIRST},5\n',
        f"\ufeffReport\r\nLine Numbers;FileName\r\n7, 9;{SECOND}\r\n;\r\n5;{FIRST};\r\n",
        f'x,{SECOND},"7,9"\nx,{FIRST},5',
    ],
)
def test_the_csv_fallback(ct, tmp_path, table):
    (tmp_path / "t.csv").write_bytes(table.encode())
    text = ct("--csv", tmp_path / "t.csv", dump="none", columns=6).text
    assert headers(text) == [f"{FIRST}:uc0:line5", f"{SECOND}:uc4:line7,9"]
    assert columns(text) == {"0": [0, 1, 2, 3], "1": [4, 5]}


def test_the_pr35_dialect_reads_listed_counters(ct, tmp_path):
    counters = [
        {"column": 0, "row": 0, "counter": 1, "module": "interface_tile", "payload": 385},
        {"column": 5, "row": 4, "counter": 0, "module": "aie_memory", "payload": 0},
    ]
    sets = [
        {"column": 0, "row": 0, "metric_set": "ddr_bandwidth"},
        {"column": 5, "row": 4, "metric_set": "s2mm_throughputs"},
    ]
    (tmp_path / "c.json").write_text(json.dumps({"counters": counters, "tile_metric_sets": sets}))
    result = ct("--dialect", "pr35", "--counters", tmp_path / "c.json")
    assert "aie_profile_ctx_0_run_0.ct" in result.out and "write_reg" not in result.text
    assert re.findall(r"(\w+) = read_reg\((\w+)", result.text) == [("_", "0x0000031024"), ("_", "0x000a411020")]
    assert [x["port_direction"] for x in metadata(result.text)["counter_metadata"]] == ["output", "input"]
    assert metadata(ct("--counters", tmp_path / "c.json").text)["1"][0]["dir"] == "o"
