"""Runs the fuzzers, one after another: ./dev fuzz"""

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import FOLDER, NAMES, prepare

BUILD = FOLDER.parent.parent / "build/fuzz"
LIMITS = ["-timeout=20", "-rss_limit_mb=2048", "-malloc_limit_mb=1024"]


def processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def fuzz(name: str, folder: Path, minutes: float, flags: list[str]) -> bool:
    corpus, findings, log = BUILD / "corpus" / name, BUILD / "findings" / name, BUILD / f"{name}.log"
    for kept in (corpus, findings):
        kept.mkdir(parents=True, exist_ok=True)
    for seed in prepare(name, folder):
        shutil.copy(seed, corpus)
    command = [str(BUILD / "tests/fuzz" / name), *LIMITS, "-print_final_stats=1", f"-artifact_prefix={findings}/"]
    started, status = processor_seconds(), 0
    with log.open("w") as output:
        # libFuzzer counts wall time, of which a busy machine gives it only a part.
        while status == 0 and (left := minutes * 60 - (processor_seconds() - started)) > 0:
            words = [*command, f"-max_total_time={math.ceil(left)}", *flags, str(corpus)]
            status = subprocess.run(words, cwd=folder, stdout=output, stderr=output).returncode
    text = log.read_text(errors="replace")
    runs = sum(map(int, re.findall(r"number_of_executed_units: (\d+)", text)))
    edges = ["0", *re.findall(r" cov: (\d+)", text)][-1]
    verdict = f"FAILED, see {log}" if status else "no findings"
    print(f"{name}: {processor_seconds() - started:.0f} s of processor time, {runs} runs, {edges} edges: {verdict}")
    return status == 0


def replay(name: str, folder: Path, inputs: list[Path]) -> bool:
    prepare(name, folder)
    command = [str(BUILD / "tests/fuzz" / name), *LIMITS, *(str(path.resolve()) for path in inputs)]
    return subprocess.run(command, cwd=folder).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", epilog="Flags such as -max_len=4096 go to libFuzzer.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(NAMES)}")
    parser.add_argument("--minutes", type=float, default=1, help="of processor time for each target (default: 1)")
    parser.add_argument("--replay", type=Path, nargs="+", metavar="FILE", help="run only these inputs")
    flags = [word for word in sys.argv[1:] if re.match(r"-\w+=", word)]
    arguments = parser.parse_args([word for word in sys.argv[1:] if word not in flags])
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no target {', '.join(sorted(unknown))}")
    passed = True
    for name in arguments.names or NAMES:
        # Targets write their input to files, which is quickest in memory.
        with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as scratch:
            folder = Path(scratch) / name
            folder.mkdir()
            if arguments.replay:
                passed &= replay(name, folder, arguments.replay)
            else:
                passed &= fuzz(name, folder, arguments.minutes, flags)
        sys.stdout.flush()
    return 0 if passed else 1


sys.exit(main())
