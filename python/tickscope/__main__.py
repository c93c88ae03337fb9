"""Runs the `tickscope` program that the wheel holds."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "tickscope")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
