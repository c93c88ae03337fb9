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
CSV = 'filepath,filename,line_numbers\nx/aie_runtime_control0.asm,aie_runtime_control0.asm,"4,8"\n'
COUNTERS = {
    "counters": [{"column": 0, "row": 0, "counter": 1, "module": "interface_tile", "payload": "0x101"}],
    "tile_metric_sets": [{"column": 0, "row": 0, "metric_set": "ddr_bandwidth"}],
    "row_shift": 20,
}


def seeds() -> Iterator[bytes]:
    for kind in Kind:
        yield build_elf([ONE], kind)
    for dump in ("zlib", "zstd", "none", "dwarf"):
        yield build_elf([TWO], dump=dump)
    yield build_elf([ONE, TWO])
    for ini in (INI.encode(), CONFIG.encode(), INI.encode("utf-16")):
        yield join("", ini, CSV)
    yield join("", "", CSV.replace(",", ";"), json.dumps(COUNTERS))
