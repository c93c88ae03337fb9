"""Synthetic captures of small kernels whose every cycle is planned, for testing the analyses.

A kernel is assembly in which `!` adds Python keywords to a line. `stall` and `gap` are cycles, and a conditional branch
is taken while `taken` holds. Each may use `wave`, the wave's number, and `n`, how often the wave has run the line.
`call="NAME"` names the target of an s_swappc, and `value` what an s_ttracedata writes. Without a stall, an instruction
takes one tick: 4 cycles on gfx9, else 1.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

import pytest

from gpu.writer import parse_script, write_script
from support import tickscope

MFMA = "v_mfma_f32_16x16x32_f16 v[8:11], v[0:3], v[4:7], v[8:11]"  # 16 cycles on gfx950
WMMA = "v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]"  # 16 cycles on gfx1201
ADD = "v_add_f32 v0, v0, v1"
LOAD = "global_load_dword v2, v[0:1], off"
DS_READ = "ds_read_b32 v3, v0"

_OPS = [("v_", "valu"), ("ds_", "lds"), ("global_|buffer_|scratch_", "vmem"), ("s_load", "smem"), ("s_", "salu")]


def times(count, line):
    return "\n".join([line] * count)


def looped(body, trips=10, before=ADD, after=ADD):
    return f"{before}\nloop:\n{body}\ns_cbranch_scc1 loop ! taken=(n + 1) % ({trips}) > 0\n{after}\ns_endpgm"


@dataclass
class Wave:
    simd: int = 0
    slot: int = 0
    begin: int = 100
    launch: int = 0
    exit: int = 4
    cu: int | None = None  # another CU than the traced one
    workgroup: int = 0  # on gfx9, its start says so
    runs: Counter = field(default_factory=Counter)


class _Kernel:
    def __init__(self, chip, source):
        self.chip, self.is_gfx9, self.is_gfx11 = chip, chip.startswith("gfx9"), chip.startswith("gfx11")
        self.tick = 4 if self.is_gfx9 else 1
        self.lines, self.labels, self.assembly, self.events = [], {}, ['.file 1 "planned.hip"'], []
        for number, line in enumerate(source.splitlines(), 1):
            text, _, notes = (part.strip() for part in line.partition("!"))
            if text.endswith(":") or text.startswith("function "):
                self.labels[text.removeprefix("function ").rstrip(":")] = len(self.lines)
                self.assembly.append(text)
            elif text:
                self.assembly += [f"line{len(self.lines)}:", f".loc 1 {number}", text]
                self.lines.append((text, compile(f"dict({notes})", "<kernel>", "eval")))

    def say(self, wave, time, statement):
        where = f"simd={wave.simd} slot={wave.slot}" if self.is_gfx9 or "wave_" in statement else f"slot={wave.slot}"
        other = "" if wave.cu is None else f" cu={wave.cu}"
        self.events.append((time, f"{statement} {where}{other}"))

    def issue(self, wave, time, stall, op):
        if stall:
            self.say(wave, time + self.is_gfx11, "stall" if self.is_gfx9 else "ready")
        if self.is_gfx9:
            self.say(wave, time + stall, "issue")
        rdna = {"valu": "inst transcendental" if self.chip == "gfx1250" else "valu", "vmem": "inst buffer"}.get(
            op, f"inst {op}"
        )
        self.say(wave, time + stall, f"inst {op}" if self.is_gfx9 else rdna)
        return time + stall + self.tick

    def run(self, number, wave):
        """Yields the time at each barrier, and is sent that of its release."""
        time, at, returns = wave.begin + wave.launch, 0, []
        self.say(wave, wave.begin, f"wave_start workgroup={wave.workgroup}" if self.is_gfx9 else "wave_start")
        while wave.cu is None:
            text, notes = self.lines[at]
            notes = eval(notes, {"wave": number, "n": wave.runs[at]})
            wave.runs[at] += 1
            time, stall, at = time + notes.get("gap", 0), notes.get("stall", 0), at + 1
            if text == "s_endpgm":
                if self.is_gfx9:
                    self.issue(wave, time, 0, "message")
                break
            if text.startswith("s_barrier_signal"):
                time = self.issue(wave, time, 0, "barrier_signal")
            elif text.startswith("s_barrier"):
                if self.is_gfx9 or self.is_gfx11:
                    self.issue(wave, time, 0, "message" if self.is_gfx9 else "barrier")
                time = yield time
                if not self.is_gfx11:
                    self.say(wave, time - self.tick, "immed")
            elif re.match("s_wait|s_nop|s_sleep|s_ttracedata", text):
                if "value" in notes:
                    self.say(wave, time, f"shaderdata data={notes['value']}")
                time += max(stall - self.tick, 0) if self.is_gfx9 else stall
                self.say(wave, time, "immed")
                time += self.tick
            elif "branch" in text:
                taken = notes.get("taken", True)
                time = self.issue(wave, time, stall, "jump" if taken else "next")
                at = self.labels[text.split()[1]] if taken else at
            elif re.match("s_swappc|s_setpc", text):
                time = self.issue(wave, time, stall, "setpc")
                returns += [at, self.labels[notes["call"]]] if "call" in notes else []
                at = returns.pop()
                self.events.append((time - self.tick, f"inst_pc line{at}"))
            else:
                time = self.issue(wave, time, stall, next(op for start, op in _OPS if re.match(start, text)))
        self.say(wave, time + wave.exit, "wave_end")


def _descriptor(chip, vgprs, lds, scratch):
    accumulators = ".amdhsa_accum_offset 4\n" if chip.startswith("gfx9") else ""
    return (
        f".rodata\n.p2align 6\n.amdhsa_kernel kernel\n.amdhsa_next_free_vgpr {vgprs}\n.amdhsa_next_free_sgpr 16\n"
        f".amdhsa_group_segment_fixed_size {lds}\n.amdhsa_private_segment_fixed_size {scratch}\n{accumulators}"
        ".end_amdhsa_kernel\n"
        # The least DWARF that leads to the line table: one unit that covers the code.
        ".section .debug_abbrev\n.byte 1, 0x11, 0, 0x10, 0x17, 0x11, 0x01, 0x12, 0x06, 0, 0, 0\n"
        ".section .debug_info\n.long 24\n.short 4\n.long 0\n.byte 8, 1\n.long 0\n.quad line0\n.long 0x100000\n.text"
    )


def put_timed(folder, source, waves=None, chip="gfx950", vgprs=16, lds=0, scratch=0, name="kernel", first=""):
    """The waves of a workgroup leave a barrier two ticks after the last has arrived.

    `first` has statements of the trace writer that come before the waves.
    """
    kernel = _Kernel(chip, source)
    workgroups = {kernel.run(number, wave): wave.workgroup for number, wave in enumerate(waves or [Wave()])}
    runs = dict.fromkeys(workgroups)
    while runs:
        arrivals = {}
        for run, release in runs.items():
            try:
                arrivals[run] = run.send(release)
            except StopIteration:
                continue
        last = {workgroups[run]: time for run, time in sorted(arrivals.items(), key=lambda arrival: arrival[1])}
        runs = {run: last[workgroups[run]] + 2 * kernel.tick for run in arrivals}
    trace = "\n".join(f"@{time} {statement}" for time, statement in sorted(kernel.events, key=lambda event: event[0]))
    code = "\n".join(["function kernel", _descriptor(chip, vgprs, lds, scratch), *kernel.assembly])
    code = re.sub(r"\b(function|amdhsa_kernel) kernel\b", rf"\1 {name}", code)
    script = f"chip {chip}\n[kernel]\n{code}\n[trace]\nsignature; load 1; dispatch {name}\n{first}\n{trace}"
    folder.mkdir(parents=True, exist_ok=True)
    write_script(parse_script(script), folder)
    return folder


def explained(folder, *flags):
    (dispatch,) = tickscope("explain", folder, "--format", "json", "--strict", *flags).json["dispatches"]
    check_sums(dispatch)
    return dispatch


def findings(folder):
    return {finding["finding"]: finding for finding in explained(folder)["findings"]}


def pick(entry, *keys):
    return tuple(entry[key] for key in keys)


def simds(count=4):
    """A wave on each."""
    return [Wave(simd=i) for i in range(count)]


def budget(dispatch):
    return {entry["cause"]: entry["cycles"] for entry in dispatch["budget"] if entry["cycles"]}


def check_sums(dispatch):
    """Each of these shares out the same cycles."""
    total, causes, pipe = dispatch["wave_cycles"], budget(dispatch), dispatch["matrix_pipe"]
    assert sum(causes.values()) == sum(phase["cycles"] for phase in dispatch["phases"]) == total
    assert +sum((Counter(phase["causes"]) for phase in dispatch["phases"]), Counter()) == causes
    assert all(0 <= entry["exposed"] <= entry["cycles"] for entry in dispatch["budget"] + dispatch["instructions"])
    in_instructions = sum(row["cycles"] for row in dispatch["instructions"])
    assert total - causes.get("launch", 0) - causes.get("exit", 0) <= in_instructions <= total - causes.get("launch", 0)
    assert pipe["busy"] + pipe["bubbles"] + pipe["edges"] == pipe["cycles"]
    assert sum(pipe["causes"].values()) == pipe["bubbles"]
    for loop in dispatch["loops"]:
        assert all(0 <= (least or 0) <= loop["cycles_per_iteration"] + 1e-6 for least in loop["least_cycles"].values())
    gains = [x["gain_at_most_percent"] for x in dispatch["findings"] if x["gain_at_most_percent"] is not None]
    assert all(0 <= gain <= 100 for gain in gains) and gains == pytest.approx(sorted(gains, reverse=True), abs=1e-5)
    for cause in ("wait_memory", "wait_lds", "wait_scalar"):
        assert sum(wait["cycles"] for wait in dispatch["waits"] if wait["cause"] == cause) == causes.get(cause, 0)
