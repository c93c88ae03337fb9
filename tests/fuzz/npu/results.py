import json
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from npu.writer import Instance, Sample, build_elf, fill, layers, to_json, to_python
from npu.writer.scripts import build_script, counter, peak

from .. import PROGRAM, join

CODE = Instance({0: layers("a.asm", ["conv", "pool", None])})
EVENTS: list[tuple[str, dict[str, object]]] = [
    ("create", {"ct": "aie_dtrace_ctx_1_run_0.ct", "kernel": "k"}),
    ("start", {}),
    ("wait", {"ert_state": 4}),
]
LOG = "".join(
    json.dumps({"event": event, "time": f"2026-01-01_12-00-00-00000{order}", "slot": 1, "uid": 0} | more) + "\n"
    for order, (event, more) in enumerate(EVENTS)
)


def script_and_buffer(metrics: str, core: str) -> tuple[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "a.elf").write_bytes(build_elf([CODE], columns=1))
        (folder / "xrt.ini").write_text(
            f"[AIE_dtrace_settings]\ntile_based_interface_tile_metrics={metrics}\ntile_based_aie_metrics={core}\n"
        )
        name = subprocess.check_output([PROGRAM, "aie", "ct", "a.elf", "--ini", "xrt.ini", "-o", "."], cwd=folder)
        script = folder / name.decode().strip()
        subprocess.check_call([PROGRAM, "aie", "compile", script, "--elf", "a.elf", "-o", "b.bin"], cwd=folder)
        return script.read_text(), (folder / "b.bin").read_bytes()


def seeds() -> Iterator[bytes]:
    others = [
        counter("memtile", 1, 0, "r", "i"),
        counter("noc", 0, 0, "new"),
        counter("mem", 4, 0, "lock_starvation_ch0"),
    ]
    first = build_script(peak("i"), {0x3FF00: 0x25252323, 0x31000: 0x87878686, 0x3100C: 0x8B8B8A8A})
    second = build_script([*peak("o"), *others])
    results = [fill(text, lambda _uc, _index: Sample(1000, lambda _counter: 400)) for text in (first, second)]
    yield join("", to_json(results[0]), to_python(results[1][::-1], second), "", "", first, second, first)
    for sets in (("all:peak_read_bandwidth", "off"), ("all:detailed_ddr_write_bandwidth:0", "all:compute_io_bound")):
        script, buffer = script_and_buffer(*sets)
        values = fill(script, lambda _uc, _index: Sample(1000, lambda _counter: 300))
        yield join(script, to_json(values))
        yield join(script, to_json(values), to_python(values, script), LOG)
        yield join("", json.dumps({"dtrace_dump_ctx_1_run_0": json.loads(to_json(values))}), to_python(values, script))
        for time in range(buffer.count(unfilled := struct.pack("<I", 0xFBADCAFE))):
            buffer = buffer.replace(unfilled, struct.pack("<I", 100 * time), 1)
        yield join(script, "", "", "", buffer)
