"""A plain model of what the instructions of the corpus's compiled kernels read and write, apart from the program's.

It knows whole registers only, and takes every write to replace its registers in all lanes.
"""

import functools
import re
from dataclasses import dataclass

from gpu.register_support import registers_in

NO_RESULT = re.compile(r"\w*(store|ds_write)|s_(cmp|bitcmp|cbranch|waitcnt|set_gpr)|.* lds\b")
TWO_RESULTS = re.compile(r"v_\w*(_co_|mad_u64|_swap_)")
UPDATES = re.compile(r"v_(dual_)?fmac|s_addk|v_\w*_swap_")
SETS_SCC = re.compile(r"s_(abs|add(?!_nc)|and|ashr|bfe|bitcmp|cmp|lsh|or|sub|xor)")
TAKES_SCC = re.compile(r"s_(addc|subb|cselect|cbranch_scc)")
TAKES_EXEC = re.compile(r"v_(?!mfma)|ds_|(global|buffer|flat|scratch)_(load|store)|s_cbranch_exec|\w*saveexec")


@dataclass(frozen=True)
class Operand:
    reads: frozenset
    writes: frozenset


def picked_by_packed(text, source, registers):
    def choice(modifier, usual):
        given = re.search(rf" {modifier}:\[(.*?)\]", text)
        return int(given[1].split(",")[source]) if given else usual

    return [registers[choice("op_sel", 0)], registers[choice("op_sel_hi", 1)]]


def named_operands(text):
    results = 0 if NO_RESULT.match(text) else 2 if TWO_RESULTS.match(text) else 1
    for place, word in enumerate(text.partition(" ")[2].split(", ")):
        for registers in registers_in(word):
            is_result = place < results
            is_packed = not is_result and re.match(r"v_pk_\w+_f32", text)
            read = picked_by_packed(text, place - 1, registers) if is_packed else registers
            yield Operand(frozenset(read * (not is_result or bool(UPDATES.match(text)))), frozenset(registers * is_result))


@functools.cache
def operands_of(text, lanes):
    """In the program's order: the named ones, then SCC, VCC, M0 and EXEC."""
    halves = ["_lo", "_hi"][: lanes // 32]
    implicit = [
        (["scc"], TAKES_SCC.match(text), SETS_SCC.match(text)),
        ([f"vcc{half}" for half in halves], text.startswith("s_cbranch_vcc"), False),
        (["m0"], " lds" in text or text.startswith("s_set_gpr_idx_on"), text.startswith("s_set_gpr_idx_on")),
        ([f"exec{half}" for half in halves], TAKES_EXEC.match(text), "saveexec" in text),
    ]
    named = [operand for half in text.split(" :: ") for operand in named_operands(half)]
    return named + [Operand(frozenset(names * bool(r)), frozenset(names * bool(w))) for names, r, w in implicit if r or w]


@functools.cache
def effect_of(text, lanes):
    operands = operands_of(text, lanes)
    return Operand(frozenset().union(*(x.reads for x in operands)), frozenset().union(*(x.writes for x in operands)))


def walk(effects, indexes, registers, backwards):
    """Gives the index at which each register is written, and the indexes that read one before that is met."""
    left, writers, readers = set(registers), {}, []
    for index in indexes:
        if not left:
            break
        effect = effects[index]
        written = left & effect.writes
        if (left - written if backwards else left) & effect.reads:
            readers.append(index)
        writers |= dict.fromkeys(written, index)
        left -= written
    return writers, readers
