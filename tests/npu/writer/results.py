"""What XRT would write after a run of a script from `tickscope aie ct`."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

UNFILLED = 0xFBADCAFE
Counter = dict[str, object]  # its entry in the metadata
Values = list[tuple[str, list[tuple[str, int]]]]  # each probe's name, with its variables


@dataclass(frozen=True)
class Sample:
    """What passes on one uC from one boundary to the next."""

    ticks: int
    increase: Callable[[Counter], int]


def metadata_lines(script: str) -> list[str]:
    return script[script.index("# COUNTER_METADATA_BEGIN") : script.index("@blockclose")].splitlines()


def probes(script: str) -> Iterator[tuple[str, int, list[str]]]:
    for header, uc, lines, body in re.findall(r"^(jprobe:.*:uc(\d+):line)(.*)\n\{\n([^}]*)\}", script, re.MULTILINE):
        for line in lines.split(","):
            yield header + line, int(uc), re.findall(r"(\w+) = ", body)


def fill(script: str, layer: Callable[[int, int], Sample], start: int = 1000, fired: int | None = None) -> Values:
    """`layer(uc, index)` describes each interval. Every count begins at `start`. Each uC stops after `fired` probes."""
    metadata = json.loads("".join(line[1:] for line in metadata_lines(script)[1:-1]))
    values: Values = [("begin", [("ts_start", start)])]
    counts: dict[int, list[int]] = {}
    seen: dict[int, int] = {}
    for name, uc, variables in probes(script):
        index = seen[uc] = seen.get(uc, -1) + 1
        if index == 0:
            counts[uc] = [start + 100, *[start] * (len(variables) - 1)]
        else:
            sample = layer(uc, index - 1)
            steps = [sample.ticks, *map(sample.increase, metadata[variables[0].removeprefix("ts_")])]
            counts[uc] = [count + step for count, step in zip(counts[uc], steps, strict=True)]
        stopped = fired is not None and index >= fired
        readings = [UNFILLED if stopped else count % 2**32 for count in counts[uc]]
        values.append((name, list(zip(variables, readings, strict=True))))
    end = max(count[0] for count in counts.values()) + 100
    return [*values, ("end", [("ts_end", end % 2**32 if fired is None else UNFILLED)])]


def to_json(values: Values) -> str:
    return json.dumps({name: dict(variables) for name, variables in values}, indent=4)


def to_python(values: Values, script: str) -> str:
    body = []
    for probe, variables in values:
        body += [f"{variable} = {value}" for variable, value in variables]
        body += metadata_lines(script) if probe == "begin" else []
    body.append("sys.exit(0)")
    return "#! /usr/bin/env python3\nimport sys\n\nif __name__ == '__main__':\n" + "".join(f"  {x}\n" for x in body)


def time_text(time: datetime) -> str:
    return time.strftime("%Y-%m-%d_%H-%M-%S-%f")


def result_name(slot: int, uid: int, time: datetime) -> str:
    return f"dtrace_dump_ctx_{slot}_run_{uid}_{time_text(time)}"
