"""Synthetic results that capture one channel. One run is slow, one leaves no result, and one stops half way."""

import argparse
import json
import subprocess
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from .elf import Instance, build_elf, layers
from .results import Sample, fill, result_name, time_text, to_json

RUNS, SLOW_RUN, LOST_RUN, STOPPED_RUN = 7, 2, 5, 6
TICKS = {"conv": 12_500, "dense": 25_000}
SHARES = {"r": 0.5, "memory_starvation": 0.4, "stream_backpressure": 0.02}


def behaviour(uid: int) -> Callable[[int, int], Sample]:
    def sample(_uc: int, index: int) -> Sample:
        name, ticks = list(TICKS.items())[index]
        if uid == SLOW_RUN and name == "dense":
            ticks *= 3
        return Sample(ticks, lambda counter: round(ticks * SHARES.get(str(counter["event"]), 0)))

    return sample


def write_incomplete(folder: Path, program: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    code = Instance({0: layers("aie_runtime_control.asm", [*TICKS, None])}, kernel="synthetic_net")
    (folder / "control.elf").write_bytes(build_elf([code], columns=1))
    metrics = "tile_based_interface_tile_metrics=all:detailed_ddr_read_bandwidth:1"
    (folder / "xrt.ini").write_text(f"[Debug]\naie_dtrace=true\n[AIE_dtrace_settings]\n{metrics}\n")
    command = [str(program), "aie", "ct", "control.elf", "--ini", "xrt.ini", "--slot", "1", "-o", "."]
    script = folder / subprocess.check_output(command, cwd=folder, text=True).strip()
    script.write_text("# SYNTHETIC: the results beside this script are made up.\n" + script.read_text())
    log = []
    for uid in range(RUNS):
        start = datetime(2026, 1, 1, 12, 0, uid)
        events: list[tuple[str, int, dict[str, object]]] = [
            ("create", -500, {"ct": script.name, "kernel": "synthetic_net:main"}),
            ("start", 10, {}),
        ]
        if uid != LOST_RUN:
            values = fill(script.read_text(), behaviour(uid), fired=2 if uid == STOPPED_RUN else None)
            (folder / f"{result_name(1, uid, start)}.json").write_text(to_json(values))
            events.append(("wait", 950, {"ert_state": 8 if uid == STOPPED_RUN else 4}))
        for event, delay, more in events:
            time = time_text(start + timedelta(microseconds=delay))
            log.append(json.dumps({"event": event, "time": time, "slot": 1, "uid": uid} | more) + "\n")
    (folder / "aie_dtrace_runs_synthetic.jsonl").write_text("".join(log))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m npu.writer.incomplete", description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/tickscope"), help="writes the script")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    write_incomplete(arguments.output, arguments.program.resolve())
