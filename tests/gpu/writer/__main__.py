"""The command line: PYTHONPATH=tests python3 -m gpu.writer --help."""

import argparse
import math
import sys
from pathlib import Path

from .build import write_script
from .demo import DEFAULT_ITERATIONS, write_demo
from .errors import WriterError
from .gemm import CHIPS
from .join import join_copies
from .long import write_long
from .script import read_script


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def size(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be above 0")
    return float(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="writer", description="Writes synthetic AMD GPU thread traces.")
    commands = parser.add_subparsers(dest="command", required=True)
    script = commands.add_parser("script", help="the capture that a script describes")
    demo = commands.add_parser("demo", help="a simulated GEMM capture")
    long = commands.add_parser("long", help="a large capture of a few very long waves")
    join = commands.add_parser("join", help="copies of an .att file, joined into one")
    for command in (script, join):
        command.add_argument("source", type=Path)
    for command in (script, demo, long, join):
        command.add_argument("-o", dest="output", type=Path, required=True)
    for command in (demo, long):
        command.add_argument("--chip", choices=CHIPS, default=CHIPS[0])
    for command in (long, join):
        command.add_argument("--megabytes", type=size, required=True, help="least size, in 10^6 bytes")
    script.add_argument("--chip", help="default: the first that the script names")
    demo.add_argument("--iterations", type=count, default=DEFAULT_ITERATIONS, help="of the main loop")
    demo.add_argument("--engines", type=count, default=2)
    return parser


def main() -> int:
    arguments = make_parser().parse_args()
    output = arguments.output
    try:
        match arguments.command:
            case "script":
                write_script(read_script(arguments.source), output, arguments.chip)
            case "demo":
                print(write_demo(output, arguments.chip, arguments.iterations, arguments.engines), "synthetic records")
            case "long":
                print(write_long(output, arguments.megabytes, arguments.chip), "synthetic records")
            case "join":
                print(join_copies(arguments.source, output, arguments.megabytes), "copies")
    except (WriterError, OSError, UnicodeDecodeError) as error:
        print(f"writer: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
