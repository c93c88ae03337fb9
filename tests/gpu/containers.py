"""Small synthetic .rgp captures and tinygrad profiles. A wave runs a vector instruction, a wait and s_endpgm."""

from gpu.capture import ADD, code, encode
from gpu.writer import rgp, tinygrad
from support import stats

CHIP = "gfx1100"
BASE, OTHER_BASE = 0x8000_0000_0000, 0x8000_0001_0000
NO_INSTRUCTIONS = "@100 wave_start; @220 wave_end"
WAVE = "@100 wave_start; @120 valu; @200 immed; @220 wave_end"


def kernel(first=ADD, name="scale", chip=CHIP):
    return code(first, name, chip)


def run_at(address, wave=WAVE, chip=CHIP):
    """A stream without load packets."""
    return encode(f"dispatch {address}; {wave}", chip)


def run_of(compiled, base=BASE, wave=WAVE):
    return run_at(base + min(compiled.symbols.values()), wave, compiled.chip)


def pipeline(pipeline_hash=1, first=ADD, **resources):
    return rgp.pipeline_object(pipeline_hash, rgp.Stage(kernel(first), **resources))


def small_rgp(first=ADD, engines=2, **resources):
    streams = [chunk for number in range(engines) for chunk in rgp.engine(number, run_at(BASE))]
    return rgp.capture(rgp.code_objects(pipeline(1, first, **resources)), rgp.load_events((1, BASE)), *streams)


def small_profile(first=ADD, protocol=4):
    """Dispatch 1 is compiled, and dispatch 2 hand-assembled."""
    return tinygrad.profile(
        tinygrad.program("scale", kernel(first).image, BASE, tag=0),
        *(tinygrad.sqtt(0, run_of(kernel(first)), se, exec_tag=1) for se in (0, 1)),
        tinygrad.program("by_hand", tinygrad.bare_kernel(kernel(first)), OTHER_BASE, tag=1),
        tinygrad.sqtt(1, run_at(OTHER_BASE + tinygrad.BARE_TEXT_ADDRESS), exec_tag=2),
        tinygrad.device(CHIP),
        protocol=protocol,
    )


def vector_hits(path, *flags):
    """(code object, instruction, hits) of each vector instruction that ran."""
    rows = stats(path, *flags).rows
    ran = [row for row in rows if row["Hitcount"] != "0" and row["Instruction"].startswith("v_")]
    return [(int(row["CodeObj"]), row["Instruction"], int(row["Hitcount"])) for row in ran]
