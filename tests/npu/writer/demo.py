"""A made-up network, run a few times with each of the four detailed metric sets."""

import json
import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from .elf import Instance, build_elf, layers
from .results import Counter, Sample, fill, result_name, time_text, to_json

SETS = [f"detailed_ddr_{way}_bandwidth:{channel}" for way in ("read", "write") for channel in (0, 1)]
RUNS, SLOW_RUN, FAILED_RUN = 9, 5, 8


@dataclass(frozen=True)
class Layer:
    """Shares of the layer's time."""

    name: str
    ticks: int
    read: float
    write: float
    compute: float
    ddr_wait: float
    array_wait: float


NETWORK = [
    Layer("stem_conv", 150_000, 0.22, 0.18, 0.86, 0.03, 0.55),
    Layer("max_pool", 60_000, 0.48, 0.14, 0.21, 0.46, 0.04),
    Layer("block1_conv", 210_000, 0.12, 0.09, 0.91, 0.02, 0.70),
    Layer("block1_add", 70_000, 0.88, 0.44, 0.15, 0.09, 0.02),
    Layer("transpose", 110_000, 0.27, 0.26, 0.18, 0.05, 0.63),
    Layer("block2_conv", 190_000, 0.15, 0.07, 0.88, 0.04, 0.66),
    Layer("depthwise", 95_000, 0.33, 0.30, 0.41, 0.07, 0.52),
    Layer("classifier", 130_000, 0.42, 0.02, 0.24, 0.54, 0.02),
    Layer("softmax", 35_000, 0.05, 0.04, 0.45, 0.06, 0.08),
]


def share(layer: Layer, counter: Counter) -> float:
    running = layer.read if counter["dir"] == "i" else layer.write
    shares = {
        "r": running,
        "lock": max(0, 0.98 - running - layer.ddr_wait - layer.array_wait),
        "memory_starvation": layer.ddr_wait,
        "memory_backpressure": layer.ddr_wait / 3,
        "stream_backpressure": layer.array_wait,
        "stream_starvation": layer.array_wait,
        "total": 0.99,
        "group_stall": 0.99 - layer.compute,
        "lock_stall": 0.96 - layer.compute,
    }
    return shares.get(str(counter["event"]), 0.01)


def behaviour(uid: int) -> Callable[[int, int], Sample]:
    noise = random.Random(uid)

    def sample(_uc: int, index: int) -> Sample:
        layer = NETWORK[index]
        slowdown = 1.8 if uid == SLOW_RUN and layer.name == "classifier" else 1
        ticks = int(layer.ticks * slowdown * noise.uniform(0.98, 1.02))
        return Sample(ticks, lambda counter: int(layer.ticks * share(layer, counter) * noise.uniform(0.93, 0.98)))

    return sample


def write_demo(folder: Path, program: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = [*(layer.name for layer in NETWORK), None]
    ucs = {0: layers("aie_runtime_control.asm", names), 2: layers("aie_runtime_control1.asm", names)}
    (folder / "control.elf").write_bytes(build_elf([Instance(ucs, kernel="synthetic_net")]))
    log = []
    for uid in range(RUNS):
        (folder / "xrt.ini").write_text(
            "[Debug]\naie_dtrace=true\n[AIE_dtrace_settings]\ntile_based_aie_metrics=all:compute_io_bound\n"
            f"tile_based_interface_tile_metrics=all:{SETS[uid % len(SETS)]}\n"
        )
        flags = ["--ini", "xrt.ini", "--slot", "1", "--run", str(uid), "-o", "."]
        written = subprocess.check_output([program, "aie", "ct", "control.elf", *flags], cwd=folder, text=True)
        script = folder / written.strip()
        script.write_text("# SYNTHETIC: the results beside this script are made up.\n" + script.read_text())
        start = datetime(2026, 1, 1, 12, 0, uid)
        values = fill(script.read_text(), behaviour(uid), 2**32 - 400_000, fired=5 if uid == FAILED_RUN else None)
        (folder / f"{result_name(1, uid, start)}.json").write_text(to_json(values))
        events: list[tuple[str, int, dict[str, object]]] = [
            ("create", -500, {"ct": script.name, "kernel": "synthetic_net:main"}),
            ("start", 10, {}),
            ("wait", 950, {"ert_state": 8 if uid == FAILED_RUN else 4}),
        ]
        for event, delay, more in events:
            time = time_text(start + timedelta(microseconds=delay))
            log.append(json.dumps({"event": event, "time": time, "slot": 1, "uid": uid} | more) + "\n")
    (folder / "aie_dtrace_runs_synthetic.jsonl").write_text("".join(log))
