"""`aie ct` with the settings for inferences, memory tiles and PLIO."""

import json
import re

import pytest

from npu.writer import Instance, build_elf, layers
from npu.writer.results import metadata_lines
from support import tickscope

OURS = "[AIE_dtrace_settings]\n"
NO_DDR = OURS + "tile_based_interface_tile_metrics=off\n"


def config(**members):
    return f"[Debug]\nprofiling_runtime_config={json.dumps({'control_instrumentation': members})}\n"


@pytest.fixture
def ct(tmp_path):
    def write(ini, status=0, dump="plain"):
        code = Instance({0: layers("a.asm", ["conv", None])})
        (tmp_path / "a.elf").write_bytes(build_elf([code], columns=2, dump=dump))
        (tmp_path / "xrt.ini").write_text(ini)
        result = tickscope("aie", "ct", "a.elf", "--ini", "xrt.ini", "-o", "out", cwd=tmp_path, status=status)
        result.scripts = {path.removeprefix("out/"): (tmp_path / path).read_text() for path in result.out.split()}
        for name in result.scripts:
            assert "LABELS_DIFFER" not in tickscope("aie", "check", f"out/{name}", "--elf", "a.elf", cwd=tmp_path).out
        result.text = next(iter(result.scripts.values()), None)
        return result

    return write


def writes(script):
    return {int(address, 16): int(value, 16) for address, value in re.findall(r"write_reg\((\w+), (\w+)\)", script)}


def labels(script):
    found = json.loads("".join(line[1:] for line in metadata_lines(script)[1:-1]))["0"]
    return [(x["mod"], x["col"], x["row"], x["ch"], x["event"]) for x in found]


def test_a_dump_that_is_a_bare_list(ct):
    assert ct(OURS, dump="bare").text == ct(OURS).text


@pytest.mark.parametrize(
    ("ini", "first"),
    [
        (config(profile_runs="compute_io_bound"), 1),
        (config(profile_runs="compute_io_bound", start_inference=9), 9),
        (config(start_inference="2", profile_runs="Compute_IO_Bound"), 2),
        (OURS + "profile_runs=compute_io_bound\nstart_inference=3\n", 3),
    ],
)
def test_profile_runs_goes_through_the_four_detailed_sets(ct, ini, first):
    result = ct(ini)
    assert (
        list(result.scripts) == [f"aie_dtrace_ctx_0_DPU_inference_{first + i}.ct" for i in range(4)] and not result.err
    )
    sets = [f"detailed_ddr_{way}_bandwidth:{channel}" for way in ("read", "write") for channel in (0, 1)]
    cores = ["compute_io_bound", "off", "off", "off"]
    alone = [ct(config(interface_tile=name, aie_tile=core)).text for name, core in zip(sets, cores, strict=True)]
    assert list(result.scripts.values()) == alone


def test_an_entry_of_profile_runs_has_only_what_it_names(ct):
    runs = [{"aie_tile": "compute_io_bound"}, {}, {"interface_tile": "ddr_bandwidth", "mem_tile": "input_ports"}]
    result = ct(config(profile_runs=runs, memory_tile_input_ports="{1,1:2}"))
    modules = {name[-4]: {label[0] for label in labels(text)} for name, text in result.scripts.items()}
    assert modules == {"1": {"core", "mem"}, "3": {"shim", "memtile"}} and not result.err


@pytest.mark.parametrize(
    "ini",
    [
        NO_DDR + "tile_based_memory_tile_metrics=all:input_ports\nmemory_tile_input_ports={1,1:2}, { 1, 1 : 1 }\n",
        NO_DDR + config(mem_tile="input_ports", memory_tile_input_ports="{1,1:2},{1,1:1},{1,1:2}"),
    ],
)
def test_input_ports_of_memory_tiles(ct, ini):
    result, tile = ct(ini), 1 << 25 | 1 << 20
    assert (
        labels(result.text) == [("memtile", 1, 1, port, event) for port in (2, 1) for event in "rs"] and not result.err
    )
    cleared = {tile | 0x91020 + 4 * number: 0 for number in range(4)}
    assert writes(result.text) == cleared | {tile | 0x91000: 0x59595858, tile | 0x91004: 0x55555454}


@pytest.mark.parametrize(
    ("points", "banks"),
    [
        ("{1,2:3}", {(1, 2): 0x08}),
        ("{0,1:all},{1,1:}", {(0, 1): 0xFF, (1, 1): 0xFF}),
        ("{all:0},{1,2:7}", {(0, 1): 1, (0, 2): 1, (1, 1): 1, (1, 2): 0x81}),
    ],
)
def test_conflict_points(ct, points, banks):
    result = ct(f"{NO_DDR}memory_tile_conflict_points={points}\n")
    assert labels(result.text) == [("memtile", *tile, 0, "memory_conflict") for tile in banks] and not result.err
    assert writes(result.text) == {
        column << 25 | row << 20 | offset: value
        for (column, row), bits in banks.items()
        for offset, value in ((0x94514, bits), (0x91030, 0), (0x9100C, 0x6F6F))
    }


def test_plio_ports_come_from_the_item_or_the_designs_list(ct, tmp_path):
    def selections(result):
        return {address >> 25: value for address, value in writes(result.text).items() if address & 0xFFFFF == 0x3FF00}

    named = ct(OURS + "tile_based_interface_tile_metrics=all:peak_read_bandwidth;1:plio_read_bandwidth:3\n")
    assert selections(named) == {0: 0x905, 1: 5} and labels(named.text)[4:] == [("plio", 1, 0, 3, x) for x in "rs"]
    guessed = ct(config(interface_tile="plio_read_bandwidth"))
    assert selections(guessed) == {0: 2, 1: 2} and guessed.codes == {"PORTS_GUESSED"}
    ports = [{"column": "1", "channel": "4"}, {"column": 1, "name": "in"}]
    for plios in ports, dict(zip("ab", ports, strict=True)):
        (tmp_path / "plip_info.json").write_text(json.dumps({"plios": plios}))
        listed = ct(config(interface_tile="plio_read_bandwidth"))
        assert selections(listed) == {1: 0x0206} and not listed.err
    (tmp_path / "plip_info.json").write_text('{"plios": [{"column": 1, "channel": 8}]}')
    assert "plip_info.json is damaged" in ct(config(interface_tile="plio_read_bandwidth"), status=1).err


@pytest.mark.parametrize(
    ("ini", "words"),
    [
        (config(aie_tile="func_stalls"), '"func_stalls"'),
        (config(aie_tile="heat_map"), '"heat_map"'),
        (OURS + "tile_based_aie_metrics=all:func_stalls\n", '"func_stalls"'),
        (config(mem_tile="output_ports"), '"output_ports"'),
        (config(mem_tile="input_ports"), "without memory_tile_input_ports"),
        (config(mem_tile="memory_conflicts"), "without memory_tile_conflict_points"),
        (config(memory_tile_input_ports="{1,1:2}"), "unless the memory tiles have the metric set"),
        (config(memory_tile_conflict_points="{2,1:0}"), "past the partition"),
        (config(uc_tile={"a": [1]}), '"uc_tile"'),
        (config(profile_runs="everything"), '"everything"'),
        (config(start_inference=0), "count from 1"),
        ('[Debug]\nprofiling_runtime_config={"event_trace":{},"control":{}}\n', '"control"'),
    ],
)
def test_a_setting_without_effect_is_warned_of_and_costs_nothing(ct, ini, words):
    result = ct(ini)
    assert words in result.err and len(result.err.splitlines()) == 1 and result.text == ct(OURS).text


@pytest.mark.parametrize(
    ("ini", "words"),
    [
        (config(profile_runs=[{"interface_tile": "ddr_bandwidth", "extra": 1}]), '"extra" in an entry'),
        (config(profile_runs="compute_io_bound", interface_tile="ddr_bandwidth"), "since profile_runs names"),
        (config(mem_tile="input_ports", memory_tile_input_ports="{0,1:1},{0,1:2},{0,1:3}"), '"{0,1:3}" is left out'),
        (config(mem_tile="input_ports", memory_tile_input_ports="{0,2:1}"), "watched in row 1"),
    ],
)
def test_a_part_that_is_left_out_is_warned_of(ct, ini, words):
    assert words in ct(ini).err


@pytest.mark.parametrize(
    ("ini", "words"),
    [
        (config(start_inference=-1), '"-1" is no start_inference'),
        (config(profile_runs=[{}, {"interface_tile": "off"}]), "no entry of profile_runs"),
        (config(profile_runs=[{"interface_tile": "ddr"}]), '"all:ddr"'),
        (config(profile_runs=["ddr_bandwidth"]), "damaged"),
        (config(profile_runs=[{}] * 257), "limit of 256"),
        (config(mem_tile="input_ports", memory_tile_input_ports="{1,1:2},{1:2}"), '"{1:2}"'),
        (config(memory_tile_conflict_points="{1,1:8}"), '"{1,1:8}"'),
        (config(memory_tile_conflict_points="{1,3:0}"), '"{1,3:0}"'),
        (config(memory_tile_conflict_points="1,1:0"), '"1,1:0"'),
    ],
)
def test_a_bad_value_is_named_and_leaves_no_script(ct, tmp_path, ini, words):
    assert words in ct(ini, status=1).err and not (tmp_path / "out").exists()
