"""Scripts for inferences, other counters, `explain` and `diff` survive a failed allocation or read."""

import json
from datetime import datetime

import faults
from npu.writer import Instance, Sample, build_elf, fill, layers, result_name, to_json
from support import tickscope

CONFIG = {
    "profile_runs": [
        {"interface_tile": "plio_read_bandwidth"},
        {"interface_tile": "ddr_bandwidth", "mem_tile": "input_ports"},
    ],
    "memory_tile_input_ports": "{0,1:1}",
    "memory_tile_conflict_points": "{0,2:all}",
}


def test_each_step_may_fail(tmp_path):
    inputs = tmp_path / "in"
    inputs.mkdir()
    (inputs / "a.elf").write_bytes(build_elf([Instance({0: layers("a.asm", ["conv", "pool", None])})], columns=1))
    (inputs / "xrt.ini").write_text(
        f"[Debug]\nprofiling_runtime_config={json.dumps({'control_instrumentation': CONFIG})}\n"
    )
    (inputs / "plip_info.json").write_text('{"plios": [{"column": 0, "channel": 1}]}')
    scripts = tickscope("aie", "ct", "a.elf", "--ini", "xrt.ini", "-o", ".", cwd=inputs).out.split()
    for second, name in enumerate(scripts):
        text = (inputs / name).read_text().replace('"dir": "o"', '"dir": "i"').replace('"s"}', '"new"}', 1)
        (inputs / name).write_text(text)
        result = f"{result_name(0, 0, datetime(2026, 1, 1, 0, 0, second))}.json"
        (inputs / result).write_text(to_json(fill(text, lambda _uc, _index: Sample(1000, lambda _counter: 900))))
    commands = [
        "aie ct in/a.elf --ini in/xrt.ini -o out",
        "aie report in --format csv",
        f"aie report in/{result}",
        f"info in --ct in/{scripts[1]}",
        "explain in",
        "explain in --format json",
        "diff in in in",
        "diff in in --format json",
        "export in --format perfetto -o out/a",
    ]
    problems = faults.sweep(inputs, commands)
    assert not problems, "\n".join(problems)
