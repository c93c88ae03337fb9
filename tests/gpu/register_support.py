"""Asks the viewer about registers and instructions, and lists the corpus's real kernels."""

import contextlib
import re
import struct

from gpu.capture import put, stats_csv
from support import CORPUS
from viewer_client import viewer

# With a limit the viewer starts no analysis.
WITHOUT_ANALYSIS = ("--max-events", 10**9)
PAIRS = {"vcc": ["vcc_lo", "vcc_hi"], "exec": ["exec_lo", "exec_hi"]}
REGISTER = re.compile(r"\b(?:(v|s|a|ttmp)(?:(\d+)|\[(\d+):(\d+)\])|(vcc_lo|vcc_hi|exec_lo|exec_hi|vcc|exec|scc|m0))(?!\w)")


def registers_in(text):
    """A list of single registers for each name."""
    return [
        PAIRS.get(special, [special]) if special else [f"{file}{n}" for n in range(int(one or low), int(one or high) + 1)]
        for file, one, low, high, special in REGISTER.findall(text)
    ]


def register_set(text):
    return {register for name in registers_in(text) for register in name}


def resolve_labels(source):
    """The instructions, each of 4 bytes, with the distances of branches in place of their labels."""
    lines, labels = [], {}
    for line in filter(None, map(str.strip, source.splitlines())):
        if line.endswith(":"):
            labels[line[:-1]] = len(lines)
        else:
            lines.append(line)
    for at, line in enumerate(lines):
        mnemonic, _, target = line.partition(" ")
        if target in labels:
            lines[at] = f"{mnemonic} {(labels[target] - at - 1) % 65536}"
    return lines


class Function:
    """Rows count from the function's first."""

    def __init__(self, client, function):
        self.client, self.first, self.name = client, function["firstLabel"], function["name"]
        self.addresses = [int(row[0], 16) for row in function["rows"]]
        self.texts = [row[1] for row in function["rows"]]

    def row(self, start):
        (found,) = [at for at, text in enumerate(self.texts) if text.startswith(start)]
        return found

    def counts(self):
        """(vector, accumulator, scalar, certainty) of each row."""
        self.client.ask("liveCounts")
        return list(struct.iter_unpack("<4H", self.client.binary))[self.first :][: len(self.texts)]

    def live(self, row):
        return self.client.ask("liveSet", label=self.first + row).get("live")

    def live_set(self, row):
        live = self.live(row)
        return register_set(" ".join(live[file] for file in ("vector", "accumulator", "scalar", "special")))

    def explain(self, row):
        return self.client.ask("instruction", label=self.first + row)

    def uses(self, row, operand, **members):
        return self.client.ask("registerUses", label=self.first + row, operand=operand, **members)


def functions_of(client):
    return [Function(client, function) for function in client.ask("code")["functions"]]


@contextlib.contextmanager
def listed(folder, *sources):
    """Functions that come from a synthetic stats file, and so have no records."""
    rows = []
    for number, source in enumerate(sources):
        address = 4 * len(rows)
        rows.append([1, address, f"; kernel{number}", 0, 0, 0, 0, ""])
        rows += [[1, address + 4 * at, text, 1, 4, 0, 0, ""] for at, text in enumerate(resolve_labels(source))]
    with viewer(put(folder / "synthetic_stats.csv", stats_csv(rows)), *WITHOUT_ANALYSIS) as client:
        yield functions_of(client)


def real_captures():
    folders = [f for group in ("att", "containers", "series", "rocprofv3") for f in CORPUS.glob(f"{group}/*")] if CORPUS else []
    return sorted(folder for folder in folders if folder.is_dir() and folder.name != "no-att-files")


def real_functions(capture):
    """Yields the view's number and each function that ran, for each dispatch."""
    with viewer(capture, *WITHOUT_ANALYSIS) as client:
        for view in range(len(client.ask("status")["views"])):
            if client.ask("status")["view"] != view:
                client.ask("selectView", view=view)
                client.wait()
            yield from ((view, function) for function in functions_of(client))
