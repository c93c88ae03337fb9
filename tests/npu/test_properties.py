"""Seeded random NPU programs: each form of a result gives what was put in, and a cut loses only its run."""

import json
import random
import struct
from datetime import datetime

import pytest

from gpu.capture import put
from npu.writer import Instance, Kind, Sample, build_elf, fill, layers, result_name, to_json, to_python
from npu.writer.results import UNFILLED
from support import tickscope

SETS = ["ddr_bandwidth", "peak_read_bandwidth", "detailed_ddr_write_bandwidth:1"]


class Program:
    def __init__(self, chance, folder):
        self.chance, self.folder = chance, folder
        ucs = {
            uc: layers(f"f{uc}.asm", [None] * chance.randint(2, 9), work=uc) for uc in (0, *chance.sample([1, 2, 3], 2))
        }
        self.steps = dict(sorted(ucs.items()))
        kind, dump = chance.choice([Kind.FULL, Kind.MERGED]), chance.choice(["plain", "zlib"])
        self.elf = put(folder / "a.elf", build_elf([Instance(self.steps)], kind, 4, dump, chance.randint(1, 9)))
        metrics = ";".join(f"{column}:{chance.choice(SETS)}" for column in range(4))
        ini = put(folder / "xrt.ini", f"[AIE_dtrace_settings]\ntile_based_interface_tile_metrics={metrics}\n")
        self.script = folder / tickscope("aie", "ct", self.elf, "--ini", ini, "-o", folder).out.strip()

    def run(self):
        """Its values, and (uC, sample, ticks, increase) for each counter."""
        expected = []

        def layer(uc, index):
            ticks = self.chance.randrange(1, 2**27)

            def increase(_counter):
                expected.append((uc, index + 1, ticks, self.chance.randrange(ticks)))
                return expected[-1][3]

            return Sample(ticks, increase)

        return fill(self.script.read_text(), layer, self.chance.randrange(2**32 - 2**28, 2**32)), expected

    def buffer(self, values):
        """The begin and end probes are on uC 0, before and after its others."""
        tickscope("aie", "compile", self.script, "--elf", self.elf, "-o", self.folder / "blank")
        data = (self.folder / "blank").read_bytes()
        values = sorted(values, key=lambda probe: ":uc" in probe[0] and ":uc0:" not in probe[0])
        numbers = iter(number for _, variables in values for _, number in variables)
        return b"".join(
            struct.pack("<I", next(numbers) if word == UNFILLED else word) for (word,) in struct.iter_unpack("<I", data)
        )


def increases(rows):
    columns = ("uc", "sample", "ticks_since_previous", "counter_increase")
    return sorted(tuple(int(row[column]) for column in columns) for row in rows)


@pytest.mark.parametrize("seed", range(4))
def test_what_is_written_is_read_back(seed, tmp_path):
    program = Program(random.Random(seed), tmp_path)
    places = tickscope("aie", "locations", program.elf, "--format", "json").json["locations"]
    written = [(uc, step.line, step.id) for uc, steps in program.steps.items() for step in steps if step.id is not None]
    assert [(place["uc"], place["line"], place["id"]) for place in places] == written
    values, expected = program.run()
    coalesced = json.dumps({"dtrace_dump_ctx_0_run_0": json.loads(to_json(values))})
    for content in (to_json(values), to_python(values, program.script.read_text()), coalesced, program.buffer(values)):
        result = tickscope("dump", put(tmp_path / "result", content), "deltas", "--threads", 1 + seed)
        assert increases(result.rows) == sorted(expected) and result.err == ""


def test_a_cut_coalesced_file_keeps_the_runs_before_the_cut(tmp_path):
    program = Program(chance := random.Random(9), tmp_path)
    text, ends, runs = "{", [], []
    for second in range(4):
        values, expected = program.run()
        text += f'"{result_name(0, 0, datetime(2026, 1, 1, 0, 0, second))}": {to_json(values)}'
        ends.append(len(text))
        runs.append(expected)
        text += ",\n"
    for cut in [*chance.sample(range(20, ends[-1]), 10), ends[1] - 1, ends[1], ends[1] + 3]:
        result = tickscope("dump", put(tmp_path / "dtrace_dump.json", text[:cut]), "deltas", status=1)
        kept = [row for run, end in zip(runs, ends, strict=True) if end <= cut for row in run]
        assert increases(result.rows) == sorted(kept) and f"cut short at offset {cut}" in result.err


def test_a_cut_result_never_gives_a_wrong_value(tmp_path):
    program = Program(chance := random.Random(10), tmp_path)
    values, _ = program.run()
    for content in (to_json(values), to_python(values, program.script.read_text()).rstrip(), program.buffer(values)):
        for cut in (*chance.sample(range(len(content)), 4), len(content) - 1):
            result = tickscope("dump", put(tmp_path / "dtrace_dump.bin", content[:cut]), "deltas", status=1)
            assert result.out == "" and "dtrace_dump.bin" in result.err
