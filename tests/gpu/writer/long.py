"""A large trace of a few very long waves, for benchmarks."""

from pathlib import Path

from .capture import save_code_object, trace_path
from .demo import announce
from .gemm import Step, build_gemm
from .probes import Recorder
from .simulator import ComputeUnit

# Several different iterations repeat together, so that the bytes are less kind to a branch predictor.
_ITERATIONS_PER_BLOCK = 16


def write_long(folder: Path, megabytes: float, chip: str = "gfx950") -> int:
    """Writes at least `megabytes` x 10^6 bytes. Returns the number of records, under the rules of 0.1.6."""
    gemm = build_gemm(chip)
    recorder = Recorder(gemm)
    announce(recorder, gemm)
    unit = ComputeUnit(recorder, seed=0)

    def encode(path: list[Step]) -> tuple[bytes, int]:
        finish = unit.run(path, recorder.stream.now)
        recorder.flush()
        recorder.stream.advance(max(finish, recorder.stream.now))
        return recorder.stream.take(), unit.count_records(path)

    head, head_records = encode(gemm.prologue)
    block, block_records = encode(gemm.iteration * _ITERATIONS_PER_BLOCK)
    tail, tail_records = encode(gemm.ending)
    copies = max(-((len(head) + len(tail) - int(megabytes * 1e6)) // len(block)), 1)

    save_code_object(folder, gemm.code)
    with trace_path(folder).open("wb") as file:
        file.write(head)
        for _ in range(copies):
            file.write(block)
        file.write(tail + bytes(32))
    return head_records + copies * block_records + tail_records
