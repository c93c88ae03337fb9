"""Seeds for the targets of raw thread traces."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from gpu.writer import random_run, read_script, trace_path, write_script

from .. import FOLDER, join

# Instructions with stitching rules of their own, in place of some that have none.
_SPECIAL = [
    ("v_add_f32_e32", ["v_mfma_scale_f32", "v_mov_b64", "s_delay_alu", "s_barrier_wait"]),
    ("s_waitcnt", ["s_barrier", "s_barrier_wait"]),
    ("s_mov_b32", ["s_setpc_b64", "s_memtime"]),
]


def stream_seeds(chips: list[str]) -> Iterator[bytes]:
    for chip in set(chips) - {"gfx1250"}:
        for seed, noise in enumerate([0, 0.02, 0.2]):
            run = random_run(chip, seed, waves=3, length=40, noise=noise)
            listing = run.listing
            for plain, specials in _SPECIAL if noise else []:
                for special in specials:
                    listing = listing.replace(plain, special, 1)
            yield join(run.content, listing)
        # Long enough to be handed on in pieces.
        run = random_run(chip, 3, waves=1, length=2200, noise=0.001)
        yield join(run.content, run.listing)
    for script in map(read_script, sorted(FOLDER.parent.glob("gpu/scripts/*/*.tks"))):
        # The others would each need the assembler.
        for chip in [] if script.kernels else set(script.chips) & set(chips):
            with TemporaryDirectory() as folder:
                write_script(script, Path(folder), chip)
                yield trace_path(Path(folder)).read_bytes()
