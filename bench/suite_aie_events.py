"""NPU event traces: explaining and dumping large buffers."""

import argparse
import shutil
from pathlib import Path

from corpus_folder import find_corpus
from measure import PROGRAM, best_of, print_table
from npu.writer.event_demo import write_event_demo
from npu.writer.events import to_binary, to_text
from scaling import peak_megabytes

BUFFER_MIB = 32
EXPLAIN_SECONDS, EXPLAIN_MEGABYTES = 1, 100
REAL_CASE = "aie-events/matmul-strix-full"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def packet_words(trace: Path) -> list[int]:
    words = [int(line, 16) for line in trace.read_text().splitlines() if not line.startswith("#")]
    return [word for index, word in enumerate(words) if words[index - index % 8] != 0]


def write_repeated(path: Path, words: list[int], mebibytes: int) -> None:
    """Each repetition begins with a Start, and so is a run."""
    whole, rest = divmod(mebibytes << 18, len(words))
    once, last = (
        to_text(part).encode() if path.suffix == ".txt" else to_binary(part) for part in (words, words[:rest])
    )
    with path.open("wb") as file:
        for _ in range(whole):
            file.write(once)
        file.write(last)


def measure(trace: Path, command: list[str], has_target: bool, scratch: Path) -> list[str]:
    words: list[str | Path] = [PROGRAM, command[0], trace, *command[1:]]
    seconds, peak = best_of(5, words).seconds, peak_megabytes(words, scratch)
    misses = has_target and (seconds >= EXPLAIN_SECONDS or peak >= EXPLAIN_MEGABYTES)
    return [f"{seconds:.3f}" + " MISSED" * misses, f"{best_of(3, ['cat', trace]).seconds:.3f}", f"{peak:.0f}"]


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    corpus = find_corpus()
    sources = {"synthetic, 25 units": write_event_demo(scratch / "demo")}
    if corpus and (corpus / REAL_CASE).is_dir():
        sources = {"real, one core": corpus / REAL_CASE / "trace.txt"} | sources
    else:
        print("NO CORPUS: only the synthetic event trace is measured")
    rows = []
    folder = scratch / "buffers"
    folder.mkdir()
    for name, source in sources.items():
        shutil.copy(next(source.parent.glob("*.mlir")), folder / "aie.mlir")
        for form, suffix, mebibytes, command in [
            ("hex text", ".txt", BUFFER_MIB, ["explain"]),
            ("binary", ".bin", BUFFER_MIB, ["explain"]),
            ("binary", ".bin", 4 * BUFFER_MIB, ["explain"]),
            ("binary", ".bin", BUFFER_MIB, ["dump", "spans"]),
        ]:
            trace = folder / f"trace{suffix}"
            write_repeated(trace, packet_words(source), mebibytes)
            has_target = command == ["explain"] and mebibytes == BUFFER_MIB
            label = f"`{' '.join(command)}`, {mebibytes} MiB as {form}; {name}"
            rows.append([label, *measure(trace, command, has_target, scratch)])
    print_table("NPU event traces, repeated", ["Command and buffer", "Seconds", "`cat`, seconds", "Peak MB"], rows)
