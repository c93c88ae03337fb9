"""Writes the demo: python3 -m apple.writer -o FILE"""

import argparse
from pathlib import Path

from .demo import demo

parser = argparse.ArgumentParser(prog="apple.writer", description="Writes a synthetic Apple trace.")
parser.add_argument("-o", "--output", type=Path, required=True)
parser.add_argument("--frames", type=int, default=12, help="how many photos the made-up app opens")
arguments = parser.parse_args()
arguments.output.parent.mkdir(parents=True, exist_ok=True)
arguments.output.write_bytes(demo(arguments.frames))
