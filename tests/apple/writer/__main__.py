"""Writes a demo. From tests/: python3 -m apple.writer -o PATH

The end of PATH says what: .trace an Instruments bundle, .zip that bundle zipped, and any other a raw trace."""

import argparse
from pathlib import Path

from .bundle import bundle, save_folder, zipped
from .bundle_demo import demo_run
from .demo import demo

parser = argparse.ArgumentParser(prog="apple.writer", description="Writes a synthetic Apple trace.")
parser.add_argument(
    "-o",
    "--output",
    type=Path,
    required=True,
    help="NAME.trace is an Instruments bundle, NAME.zip a zipped one, and any other a raw trace",
)
parser.add_argument("--frames", type=int, default=12, help="how many photos the made-up app of a raw trace opens")
arguments = parser.parse_args()
output: Path = arguments.output
output.parent.mkdir(parents=True, exist_ok=True)
if output.suffix == ".trace":
    save_folder(output, bundle(demo_run()))
elif output.suffix == ".zip":
    output.write_bytes(zipped(bundle(demo_run())))
else:
    output.write_bytes(demo(arguments.frames))
