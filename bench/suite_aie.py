"""NPU tracing: writing, compiling and reporting on a large synthetic program."""

import argparse
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

from measure import PROGRAM, best_of, print_table
from npu.writer import Instance, Kind, Sample, build_elf, fill, layers, result_name, to_json
from scaling import Case, peak_megabytes, print_scaling

UCS, LOCATIONS_PER_UC, WORK, RUNS = 6, 1000, 41, 100
CT_SECONDS, CT_MEGABYTES = 0.15, 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def write_inputs(folder: Path, locations: int = LOCATIONS_PER_UC, runs: int = RUNS, work: int = WORK) -> None:
    folder.mkdir(exist_ok=True)
    names = [f"layer_{index}" for index in range(locations)]
    ucs = {4 * index: layers(f"aie_runtime_control{index}.asm", names, work=work) for index in range(UCS)}
    (folder / "control.elf").write_bytes(build_elf([Instance(ucs)], Kind.MERGED, columns=4 * UCS))
    subprocess.run([PROGRAM, "aie", "ct", "control.elf", "-o", "."], cwd=folder, check=True, capture_output=True)
    script = next(folder.glob("*.ct")).read_text()
    result = to_json(fill(script, lambda uc, index: Sample(50_000 + index, lambda counter: 9000 + uc)))
    for index in range(runs):
        (folder / f"{result_name(0, 0, datetime(2026, 1, 1) + timedelta(seconds=index))}.json").write_text(result)


def measure_scaling(scratch: Path) -> None:
    def case(locations: int, runs: int) -> Case:
        folder = scratch / f"{locations}-{runs}"
        if not folder.exists():
            write_inputs(folder, locations, runs, work=10)
        return Case(folder, locations * runs)

    script = "{}/aie_dtrace_ctx_0_run_0.ct"
    reports = {"aie report {}": False, "info {}": False, "dump {} deltas": False}
    scripts = ["aie locations {}/control.elf", "aie ct {}/control.elf -o {}/out"]
    scripts.append(f"aie compile {script} --elf={{}}/control.elf -o {{}}/out/buffer")
    by_layers = {f"{locations:,}": case(locations, 10) for locations in (10, 100, 1000)}
    print_scaling(
        f"NPU, by layers on each of {UCS} uCs, with 10 runs", by_layers, reports | dict.fromkeys(scripts, False)
    )
    by_runs = {f"{runs:,}": case(10, runs) for runs in (10, 100, 1000)}
    print_scaling("NPU, by runs of 10 layers, a file each", by_runs, reports | {"dump {} deltas": True})


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    write_inputs(scratch)
    elf, script = scratch / "control.elf", next(scratch.glob("*.ct"))
    content = subprocess.check_output(["readelf", "-SW", elf], text=True, stderr=subprocess.DEVNULL)
    dump_bytes = int(content.split(".dump.0")[1].split()[3], 16)
    results = list(scratch.glob("*.json"))
    result_bytes = sum(path.stat().st_size for path in results)
    commands: dict[str, tuple[list[str | Path], list[Path]]] = {
        "`aie ct`": (["ct", elf, "-o", scratch / "out"], [elf]),
        "`aie compile`": (["compile", script, "--elf", elf, "-o", scratch / "out/buffer"], [elf, script]),
        f"`aie report`, {RUNS} runs, {result_bytes / 1e6:.0f} MB of JSON": (["report", scratch], results),
    }
    rows = []
    for name, (words, files) in commands.items():
        seconds, peak = best_of(5, [PROGRAM, "aie", *words]).seconds, peak_megabytes([PROGRAM, "aie", *words], scratch)
        misses = words[0] == "ct" and (seconds > CT_SECONDS or peak > CT_MEGABYTES)
        reading = best_of(3, ["cat", *files]).seconds
        rows.append([name, f"{seconds:.3f}" + " MISSED" * misses, f"{reading:.3f}", f"{peak:.0f}"])
    print_table(
        f"Synthetic NPU program: a .dump of {dump_bytes / 1e6:.1f} MB, {UCS * LOCATIONS_PER_UC:,} locations",
        ["Command", "Seconds", "`cat`, seconds", "Peak MB"],
        rows,
    )
    measure_scaling(scratch)
