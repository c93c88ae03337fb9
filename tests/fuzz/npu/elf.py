import json
from collections.abc import Iterator

from npu.writer import Instance, Kind, build_elf, layers

from .. import join

ONE = Instance({0: layers("a.asm", ["conv", None]), 2: layers("b.asm", [None])})
TWO = Instance({0: layers("c.asm", ["pool"])}, "second")
INI = """[Debug]
aie_dtrace=true ; why
[AIE_dtrace_settings]
tile_based_interface_tile_metrics=0:detailed_ddr_read_bandwidth:1;1:2:ddr_bandwidth
tile_based_aie_metrics="all:compute_io_bound"
"""
CONFIG = '[Debug]\nprofiling_runtime_config={"control_instrumentation":{"interface_tile":"peak_read_bandwidth"}}\n'
TILES = """[AIE_dtrace_settings]
tile_based_interface_tile_metrics=all:plio_read_bandwidth;1:plio_read_bandwidth:3
tile_based_memory_tile_metrics=all:input_ports;all:memory_conflicts
memory_tile_input_ports={1,1:2},{1,1:1}
memory_tile_conflict_points={all:0},{2,2:all}
profile_runs=unknown
"""
RUNS = {
    "profile_runs": [{"aie_tile": "func_stalls", "interface_tile": "ddr_bandwidth"}, {}, {"mem_tile": "input_ports"}],
    "start_inference": 2,
    "memory_tile_input_ports": "{0,1:1}",
}
CSV = 'filepath,filename,line_numbers\nx/aie_runtime_control0.asm,aie_runtime_control0.asm,"4,8"\n'
COUNTERS = {
    "counters": [{"column": 0, "row": 0, "counter": 1, "module": "interface_tile", "payload": "0x101"}],
    "tile_metric_sets": [{"column": 0, "row": 0, "metric_set": "ddr_bandwidth"}],
    "row_shift": 20,
}


def seeds() -> Iterator[bytes]:
    for kind in Kind:
        yield build_elf([ONE], kind)
    for dump in ("zlib", "zstd", "none", "dwarf", "bare"):
        yield build_elf([TWO], dump=dump)
    yield build_elf([ONE, TWO])
    for ini in (INI.encode(), CONFIG.encode(), INI.encode("utf-16")):
        yield join("", ini, CSV)
    yield join("", TILES, CSV, "", json.dumps({"plios": [{"column": "0", "channel": "1"}, {"column": 2}]}))
    for members in (RUNS, {"profile_runs": "compute_io_bound"}):
        yield join("", f"[Debug]\nprofiling_runtime_config={json.dumps({'control_instrumentation': members})}\n", CSV)
    yield join("", "", CSV.replace(",", ";"), json.dumps(COUNTERS))
