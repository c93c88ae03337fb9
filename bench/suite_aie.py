"""NPU tracing: writing, compiling and reporting on a large synthetic program."""

import argparse
import multiprocessing
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

from aie_writer import Instance, Kind, Sample, build_elf, fill, layers, result_name, to_json
from measure import PROGRAM, best_of, print_table

UCS, LOCATIONS_PER_UC, WORK, RUNS = 6, 1000, 41, 100
CT_SECONDS, CT_MEGABYTES = 0.15, 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def write_inputs(folder: Path) -> None:
    names = [f"layer_{index}" for index in range(LOCATIONS_PER_UC)]
    ucs = {4 * index: layers(f"aie_runtime_control{index}.asm", names, work=WORK) for index in range(UCS)}
    (folder / "control.elf").write_bytes(build_elf([Instance(ucs)], Kind.MERGED, columns=4 * UCS))
    subprocess.run([PROGRAM, "aie", "ct", "control.elf", "-o", "."], cwd=folder, check=True, capture_output=True)
    script = next(folder.glob("*.ct")).read_text()
    result = to_json(fill(script, lambda uc, index: Sample(50_000 + index, lambda counter: 9000 + uc)))
    for index in range(RUNS):
        (folder / f"{result_name(0, 0, datetime(2026, 1, 1) + timedelta(seconds=index))}.json").write_text(result)


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    # In a process of its own, since a child's peak memory starts at its parent's.
    writer = multiprocessing.Process(target=write_inputs, args=[scratch])
    writer.start()
    writer.join()
    elf, script = scratch / "control.elf", next(scratch.glob("*.ct"))
    content = subprocess.check_output(["readelf", "-SW", elf], text=True, stderr=subprocess.DEVNULL)
    dump_bytes = int(content.split(".dump.0")[1].split()[3], 16)
    result_bytes = sum(path.stat().st_size for path in scratch.glob("*.json"))
    costs = {
        "aie ct": best_of(5, [PROGRAM, "aie", "ct", elf, "-o", scratch / "out"]),
        "aie compile": best_of(5, [PROGRAM, "aie", "compile", script, "--elf", elf, "-o", scratch / "out/buffer"]),
        f"aie report, {RUNS} runs, {result_bytes / 1e6:.0f} MB of JSON": best_of(
            3, [PROGRAM, "aie", "report", scratch]
        ),
    }
    print_table(
        f"Synthetic NPU program: a .dump of {dump_bytes / 1e6:.1f} MB, {UCS * LOCATIONS_PER_UC:,} locations",
        ["Command", "Seconds", "MB"],
        [[name, f"{cost.seconds:.3f}", f"{cost.megabytes:.0f}"] for name, cost in costs.items()],
    )
    met = costs["aie ct"].seconds < CT_SECONDS and costs["aie ct"].megabytes < CT_MEGABYTES
    print(f"\nThe target for aie ct, under {CT_SECONDS} s and {CT_MEGABYTES} MB, is {'met' if met else 'MISSED'}.")
