"""The demo kernel: compiles examples/gemm and says what each of its instructions costs.

The costs are plausible guesses, not measurements.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .errors import WriterError
from .layouts import GFX9, GFX9_OPS, RDNA_OPS, VERSION_OF_CHIP
from .toolchain import CodeObject, Instruction, compile_hip, disassemble

SOURCE = Path(__file__).resolve().parents[3] / "examples" / "gemm" / "gemm.hip"
CHIPS = ("gfx950", "gfx1100", "gfx1201")

# Pipes. The first three are per SIMD; SIMDs share the last two.
SCALAR, VECTOR, MATRIX, LDS, MEMORY = range(5)
# Counters of outstanding work. Chips with fewer counters use the first ones for more.
LOADS, SHARED, STORES, CONSTANTS = range(4)
NO_COUNTER = -1
# RDNA's plain vector instruction has a token of its own and no op.
PLAIN_VALU = -1

_COUNTER_OF_NAME = {"vm": LOADS, "load": LOADS, "lgkm": SHARED, "ds": SHARED, "store": STORES, "km": CONSTANTS}


class Kind(Enum):
    START = auto()
    ISSUE = auto()
    IMMEDIATE = auto()
    BARRIER = auto()
    END = auto()


class Step(NamedTuple):
    """One instruction that gives a record, or the start of a wave."""

    kind: Kind
    op: int = 0
    pipe: int = SCALAR
    pipe_cycles: int = 0  # until the pipe takes another instruction
    wave_cycles: int = 0  # until the wave tries its next one
    counter: int = NO_COUNTER
    latency: int = 0
    latency_spread: int = 0  # the mean of a random addition
    waits: tuple[tuple[int, int], ...] = ()  # (counter, how many may stay outstanding)
    marker: int | None = None


@dataclass(frozen=True)
class Gemm:
    code: CodeObject
    entry: int
    prologue: list[Step]
    iteration: list[Step]
    ending: list[Step]  # the last iteration and the epilogue

    def path(self, iterations: int) -> list[Step]:
        return self.prologue + self.iteration * (iterations - 1) + self.ending

    def can_silence_barriers(self) -> bool:
        """Whether a decoder can tell for sure that RDNA4's barrier waits sent no token."""
        path = self.path(2)
        return all(path[at + 1].kind is Kind.ISSUE for at, step in enumerate(path) if step.kind is Kind.BARRIER)


@cache
def build_gemm(chip: str) -> Gemm:
    if chip not in CHIPS:
        raise WriterError(f"the demo kernel is for {', '.join(CHIPS)}, not {chip}")
    version = VERSION_OF_CHIP[chip]
    code = compile_hip(chip, SOURCE)
    name = next(symbol for symbol in code.symbols if symbol.endswith(".kd")).removesuffix(".kd")
    listing = disassemble(code, name)
    listing = listing[: [each.mnemonic for each in listing].index("s_endpgm") + 1]
    top, bottom = _find_loop(listing)
    ops = GFX9_OPS if version == GFX9 else RDNA_OPS
    tick = 4 if version == GFX9 else 1
    taken = Step(Kind.ISSUE, ops["jump"], SCALAR, tick, 20)
    not_taken = Step(Kind.ISSUE, ops["next"], SCALAR, tick, 2 * tick)
    body = _steps(listing[top:bottom], version)
    prologue = [Step(Kind.START), *_steps(listing[:top], version)]
    ending = [*body, not_taken, *_steps(listing[bottom + 1 :], version)]
    return Gemm(code, code.symbols[name], prologue, [*body, taken], ending)


def _find_loop(listing: list[Instruction]) -> tuple[int, int]:
    """Positions of the loop's first instruction and of its branch."""
    branches = [at for at, each in enumerate(listing) if "branch" in each.mnemonic]
    if len(branches) != 1 or int(listing[branches[0]].operands) < 0x8000:
        raise WriterError("the compiled demo kernel must have one branch, which closes its loop; try Clang 22")
    branch = listing[branches[0]]
    target = branch.address + 4 + 4 * (int(branch.operands) - 0x10000)
    return [each.address for each in listing].index(target), branches[0]


def _steps(listing: list[Instruction], version: int) -> list[Step]:
    steps, m0 = [], 0
    for _, mnemonic, operands in listing:
        if constant := re.fullmatch(r"s_mov_b32 m0, (\d+)", f"{mnemonic} {operands}"):
            m0 = int(constant[1])
        if mnemonic.startswith(("s_delay", "s_wait_alu")):
            continue
        if mnemonic == "s_endpgm":
            steps.append(Step(Kind.END))
        elif mnemonic in ("s_barrier", "s_barrier_wait"):
            steps.append(Step(Kind.BARRIER))
        elif mnemonic == "s_ttracedata":
            steps.append(Step(Kind.IMMEDIATE, marker=m0))
        elif mnemonic.startswith(("s_wait", "s_nop", "s_clause", "s_set_inst", "s_setprio")):
            steps.append(Step(Kind.IMMEDIATE, waits=_waits(mnemonic, operands)))
        else:
            steps.append(_gfx9_issue(mnemonic) if version == GFX9 else _rdna_issue(mnemonic, version))
    return steps


def _waits(mnemonic: str, operands: str) -> tuple[tuple[int, int], ...]:
    counts = [(name, int(count)) for name, count in re.findall(r"(vm|lgkm)cnt\((\d+)\)", operands)]
    if names := re.findall(r"_(load|store|ds|km)cnt", mnemonic):
        # Of two counters in one instruction, the last is in the low byte.
        counts += [(name, int(operands, 0) >> 8 * at & 0xFF) for at, name in enumerate(reversed(names))]
    return tuple((_COUNTER_OF_NAME[name], count) for name, count in counts)


def _gfx9_issue(mnemonic: str) -> Step:
    costs = {
        "v_mfma": Step(Kind.ISSUE, GFX9_OPS["matrix"], MATRIX, 16, 4),
        "v_mul_lo": Step(Kind.ISSUE, GFX9_OPS["valu"], VECTOR, 8, 8),
        "v_": Step(Kind.ISSUE, GFX9_OPS["valu"], VECTOR, 4, 4),
        "ds_read": Step(Kind.ISSUE, GFX9_OPS["lds"], LDS, 4, 4, SHARED, 64, 12),
        "ds_write": Step(Kind.ISSUE, GFX9_OPS["lds"], LDS, 8, 20, SHARED, 56, 12),
        "global_load": Step(Kind.ISSUE, GFX9_OPS["flat"], MEMORY, 16, 4, LOADS, 760, 280),
        "global_store": Step(Kind.ISSUE, GFX9_OPS["flat_write"], MEMORY, 12, 8, LOADS, 400, 80),
        "s_load": Step(Kind.ISSUE, GFX9_OPS["smem"], SCALAR, 4, 4, SHARED, 240, 160),
        "s_": Step(Kind.ISSUE, GFX9_OPS["salu"], SCALAR, 4, 4),
    }
    return _look_up(costs, mnemonic)


def _rdna_issue(mnemonic: str, version: int) -> Step:
    wmma_op, wmma_cycles, constants = (15, 32, SHARED) if version == 3 else (141, 16, CONSTANTS)
    costs = {
        "v_wmma": Step(Kind.ISSUE, wmma_op, MATRIX, wmma_cycles, 16),
        "v_mul_lo": Step(Kind.ISSUE, 14, VECTOR, 4, 4),
        "v_": Step(Kind.ISSUE, PLAIN_VALU, VECTOR, 1, 2),
        "ds_load": Step(Kind.ISSUE, RDNA_OPS["lds"], LDS, 4, 1, SHARED, 40, 8),
        "ds_store": Step(Kind.ISSUE, 46, LDS, 5, 5, SHARED, 36, 8),
        "global_load": Step(Kind.ISSUE, 34, MEMORY, 8, 2, LOADS, 680, 260),
        "global_store": Step(Kind.ISSUE, 37, MEMORY, 6, 3, STORES, 320, 80),
        "s_load": Step(Kind.ISSUE, RDNA_OPS["smem"], SCALAR, 1, 1, constants, 200, 120),
        "s_sendmsg": Step(Kind.ISSUE, RDNA_OPS["message"], SCALAR, 1, 1),
        "s_barrier_signal": Step(Kind.ISSUE, RDNA_OPS["barrier_signal"], SCALAR, 1, 1),
        "s_": Step(Kind.ISSUE, RDNA_OPS["salu"], SCALAR, 1, 2),
    }
    return _look_up(costs, mnemonic)


def _look_up(costs: dict[str, Step], mnemonic: str) -> Step:
    for prefix, step in costs.items():
        if mnemonic.startswith(prefix):
            return step
    raise WriterError(f"the simulator has no cost for {mnemonic}")
