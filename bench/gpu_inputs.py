"""Thread traces for the benchmarks. All that is made here is synthetic."""

import shutil
from pathlib import Path

from gpu.writer import Queue, Stream, assemble, join_copies, save_code_object, trace_path
from gpu.writer.capture import default_load_address
from gpu.writer.layouts import GFX9_OPS
from gpu.writer.toolchain import CodeObject

_CHIP = "gfx950"


def copy_files(source: Path, target: Path, *patterns: str) -> Path:
    target.mkdir()
    for file in (file for pattern in patterns for file in source.glob(pattern)):
        shutil.copyfile(file, target / file.name)
    return target


def join_largest(source: Path, target: Path, megabytes: float, files: int = 1) -> Path:
    """Copies of the capture's largest file, end to end, as the engines of one dispatch."""
    copy_files(source, target, "*.out")
    largest = max(source.glob("*.att"), key=lambda file: (file.stat().st_size, file.name))
    start, _, dispatch = largest.name.rsplit("_", 2)
    for engine in range(files):
        join_copies(largest, target / f"{start}_{engine}_{dispatch}", megabytes / files)
    return target


def straight_run(instructions: int, waves: int) -> tuple[CodeObject, bytes]:
    """A kernel of distinct instructions, and a stream in which these waves run it one after another."""
    lines = (f"v_mov_b32 v0, {1000 + number}" for number in range(instructions))
    code, stream = assemble(_CHIP, "\n".join([*lines, "s_endpgm"])), Stream(_CHIP)
    queue = Queue(stream)
    queue.signature()
    queue.load(1, default_load_address(1), code.load_size)
    queue.dispatch(default_load_address(1) + code.symbols["kernel"])

    def token(name: str, **fields: int) -> bytes:
        stream.token(name, **fields)
        return stream.take()

    head = stream.take()
    instruction = token("issue", delta=1, status=2) + token("inst", delta=1, op=GFX9_OPS["valu"])
    wave = token("wave_start", delta=1) + instruction * instructions + token("wave_end", delta=1)
    return code, head + wave * waves


def write_straight_runs(
    folder: Path, instructions: int = 100, waves: int = 10, engines: int = 1, dispatches: int = 1, processes: int = 1
) -> Path:
    """Each process has its own code object, and each dispatch a stats CSV beside it, as rocprofv3 leaves them."""
    code, content = straight_run(instructions, waves)
    save_code_object(folder, code)
    (saved,) = folder.iterdir()
    for process in range(processes):
        shutil.copyfile(saved, folder / f"{process}{saved.name}")
        for dispatch in range(process * dispatches + 1, (process + 1) * dispatches + 1):
            (folder / f"stats_ui_output_agent_1000_dispatch_{dispatch}.csv").write_text("CodeObj,Vaddr,Instruction\n")
            for engine in range(engines):
                (folder / f"{process}{trace_path(folder, engine, dispatch).name}").write_bytes(content)
    saved.unlink()
    return folder
