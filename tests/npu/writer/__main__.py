import argparse
from pathlib import Path

from .demo import write_demo

parser = argparse.ArgumentParser(prog="python -m npu.writer", description="Writes synthetic NPU results.")
parser.add_argument("--program", type=Path, default=Path("build/tickscope"), help="writes the scripts")
parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
arguments = parser.parse_args()
write_demo(arguments.output, arguments.program.resolve())
