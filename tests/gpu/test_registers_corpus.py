"""Live registers, the paths of values and the descriptions of instructions, on every real kernel of the corpus."""

import random
import re
import struct
from collections import Counter

import pytest

from gpu.plain_replay import effect_of, operands_of, walk
from gpu.register_support import real_captures, real_functions, register_set
from support import HAS_CODE_OBJECTS, needs_corpus, read_csv, tickscope

pytestmark = needs_corpus

# Probes of the hardware, written in assembly: they compute on registers that they never set.
PROBES = {"discover_ops", "custom_handwritten", "custom_lds_sync", "custom_wave_sync"}
# The graph has paths that no wave takes, since two branches test one condition. On those, these are read unwritten.
UNSET = {"gfx950-torch": {"v12"}, "mi350-mqa-fp4-4-waves": {"v39"}, "mi350-mqa-fp4-32-waves": {"v39"}}
# LLVM filled these allocations to the last register.
FULL = {"gfx950-mxfp4-gemm": 193, "gfx950-mxfp4-pingpong": 193, "gfx950-wave-gemm": 31, "gfx1200-gemm": 54}
MOST_INITIAL_SCALARS = 21
SAMPLED_EXECUTIONS = 25
WITHOUT_CODE = {
    "gfx1200-ops",
    "gfx942-elementwise",
    "gfx942-mla",
    "gfx950-empty",
    "header-then-zeros",
    "no-detail-gfx1100",
    "no-detail-gfx942",
}


def launch_registers(capture, address):
    """What the kernel's descriptor asks a launch to set, read apart from the program. None without one."""
    for file in capture.glob("*.out"):
        image = file.read_bytes()
        (table,), (count,) = struct.unpack_from("<Q", image, 0x28), struct.unpack_from("<H", image, 0x3C)
        sections = [struct.unpack_from("<IIQQQQI", image, table + 64 * number) for number in range(count)]
        for _, kind, _, _, offset, size, names in sections:
            for name, _, _, section, value, length in struct.iter_unpack(
                "<IBBHQQ", image[offset : offset + size * (kind == 2)]
            ):
                start = sections[names][4] + name
                if length != 64 or not image[start : image.index(0, start)].endswith(b".kd"):
                    continue
                at = sections[section][4] + value - sections[section][3]
                (entry,), (flags,) = struct.unpack_from("<q", image, at + 16), struct.unpack_from("<I", image, at + 52)
                if value + entry == address:
                    scalars = (flags >> 1 & 31) + (flags >> 7 & 15).bit_count() + (flags & 1)
                    return {f"s{n}" for n in range(scalars)} | {f"v{n}" for n in range((flags >> 11 & 3) + 1)}
    return None


def check_entry(capture, function):
    entry = function.live(0)
    if function.name in PROBES or entry["doubts"]:
        return
    allowed = launch_registers(capture, function.addresses[0])
    if allowed is None:
        allowed = {"v0", "v1", "v2"} | {f"s{n}" for n in range(MOST_INITIAL_SCALARS)}
    # RDNA4 has the workgroup's id in two trap registers.
    assert function.live_set(0) <= allowed | {"exec_lo", "exec_hi", "ttmp7", "ttmp9"}
    assert register_set(entry["unset"]) <= UNSET.get(capture.name, set())


def check_peak(capture, function):
    counts = function.counts()
    allocated = function.client.ask("liveSet", label=function.first)
    peak = max(vector + accumulator for vector, accumulator, *_ in counts)
    named = register_set(" ".join(function.texts))
    assert peak <= (allocated["allocatedVector"] or sum(name[0] in "va" for name in named))
    assert max(row[2] for row in counts) <= (allocated["allocatedScalar"] or sum(name[0] == "s" for name in named))
    if capture.name in FULL:
        assert peak == allocated["allocatedVector"] == FULL[capture.name]


def check_descriptions(function):
    rows = {tuple(half.split()[0] for half in text.split(" :: ")): row for row, text in enumerate(function.texts)}
    for mnemonics, row in rows.items():
        reply = function.explain(row)
        assert tuple(x["mnemonic"] for x in reply["operations"]) == mnemonics
        for operation in reply["operations"]:
            assert operation["isKnown"] != operation["mnemonic"].endswith("_unknown"), operation
            assert operation["purpose"].endswith(".") and "{" not in operation["purpose"]
        assert reply["pipe"] != "not known" and reply["cycles"], mnemonics
        if mnemonics[0].startswith(("s_wait", "s_delay")):
            assert reply["operands"], function.texts[row]


def first_wave(capture, function):
    """The rows that the first wave of the viewer's first lane ran, by `dump`, and that lane."""
    client = function.client
    lane = next(lane for lane in client.tracks("lane") if client.ask("slice", track=lane["id"], index=0).get("slice"))
    facts = dict(client.ask("slice", track=lane["id"], index=0)["slice"]["facts"])
    place = [part.split()[1] for part in facts["where"].split(", ")]
    dispatch = re.search(r"Dispatch (\d+)", client.ask("status")["title"])[1]
    header, *lines = tickscope("dump", capture, "records", "--dispatch", dispatch).out.splitlines()
    assert header.startswith("dispatch,se,cu,simd,slot,wave_begin,")
    start = ",".join([dispatch, *place, ""])
    own = read_csv("\n".join([header, *(line for line in lines if line.startswith(start))]))
    rows = {str(address): row for row, address in enumerate(function.addresses)}
    return [rows[x["vaddr"]] for x in own if x["wave_begin"] == own[0]["wave_begin"]], lane["id"]


def check_side(function, side, ran, writers, readers):
    """The program goes on past a write that spares lanes. Up to there, which it calls certain, the two must agree."""
    certain = [x for x in side["links"] if x["certain"]]
    assert all(x["label"] - function.first == ran[x["place"]["index"]] for x in side["links"])
    found = {}
    for link in (x for x in certain if x["writes"]):
        found = dict.fromkeys(register_set(link["registers"]), link["place"]["index"]) | found
    assert found == writers
    nearest = {ran[index]: index for index in reversed(readers)}
    reads = {x["label"] - function.first: x for x in certain if not x["writes"]}
    if side["omitsReads"]:
        assert all(nearest[row] == x["place"]["index"] for row, x in reads.items())
        return
    assert {row: x["place"]["index"] for row, x in reads.items()} == nearest
    if not any(x["partial"] for x in side["links"]):
        assert {row: x["count"] for row, x in reads.items()} == Counter(ran[index] for index in readers)


def check_values(function, ran, lane, lanes):
    effects = [effect_of(function.texts[row], lanes) for row in ran]
    for index in random.Random(1).sample(range(len(ran)), min(len(ran), SAMPLED_EXECUTIONS)):
        for number, operand in enumerate(operands_of(function.texts[ran[index]], lanes)):
            uses = function.uses(ran[index], number, nearTrack=lane, nearIndex=index)
            assert (uses["origin"]["index"], register_set(uses["registers"])) == (index, operand.reads | operand.writes)
            if operand.reads:
                writers, readers = walk(effects, range(index - 1, -1, -1), operand.reads, True)
                check_side(function, uses["before"], ran, writers, readers)
                assert register_set(uses["before"]["ends"].get("wave", "")) >= operand.reads - set(writers)
            replaced = set() if operand.writes else operand.reads & effects[index].writes
            followed = operand.writes or operand.reads - replaced
            writers, readers = walk(effects, range(index + 1, len(ran)), followed, False)
            check_side(function, uses["after"], ran, writers | dict.fromkeys(replaced, index), readers)


def check_live_along_wave(function, ran, lanes):
    """All that the wave goes on to read, of what it has written, is live."""
    effects = [effect_of(function.texts[row], lanes) for row in ran]
    first_write = {name: index for index, effect in reversed(list(enumerate(effects))) for name in effect.writes}
    live = {row: function.live_set(row) for row in set(ran)}
    needed = set()
    for index in reversed(range(len(ran))):
        needed = needed - effects[index].writes | effects[index].reads
        missing = {name for name in needed - live[ran[index]] if first_write.get(name, len(ran)) < index}
        assert not missing, hex(function.addresses[ran[index]])


def check_wave(capture, function):
    if function.name in PROBES or not function.client.tracks("lane"):
        return
    ran, lane = first_wave(capture, function)
    lanes = 64 if "exec" in function.live(0)["special"].split(", ") else 32
    check_values(function, ran, lane, lanes)
    check_live_along_wave(function, ran, lanes)


@pytest.mark.release_only  # most of its time goes to the replay in Python, and the release build runs it anyway
@pytest.mark.parametrize("capture", real_captures(), ids=lambda capture: capture.name)
def test_real_kernel(capture):
    if capture.name.startswith(("pickle", "rgp")) and not [*capture.glob("*.pkl"), *capture.glob("*.rgp")]:
        pytest.skip("NO CONTAINERS in the corpus: this capture's kernel was not checked (run its complete.py)")
    has_code = False
    for function in real_functions(capture):
        has_code = True
        check_entry(capture, function)
        check_peak(capture, function)
        check_descriptions(function)
        check_wave(capture, function)
    if not has_code and not HAS_CODE_OBJECTS:
        pytest.skip("NO CODE OBJECTS in the corpus: this capture's kernel was not checked (run its complete.py)")
    assert has_code != (capture.name in WITHOUT_CODE)
