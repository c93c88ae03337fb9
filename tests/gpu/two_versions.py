"""Two synthetic versions of one kernel, with an edit of each kind. As a program, it writes both."""

import argparse
import contextlib
from pathlib import Path

from gpu.timed import ADD, DS_READ, LOAD, MFMA, Wave, put_timed, times
from viewer_client import viewer

LONG = (
    "v_mfma_scale_f32_16x16x128_f8f6f4 v[12:15], v[0:3], v[4:7], v[12:15], v0, v1 op_sel:[1,1,0] op_sel_hi:[1,1,0] "
    "cbsz:4 blgp:4"
)
# Enough instructions whose cycles differ that Diff cuts their list short.
TAIL_LENGTH = 40


def _loop(name: str, body: str, trips: int) -> str:
    return f"{name}:\n{body}\ns_cbranch_scc1 {name} ! taken=(n + 1) % {trips} > 0"


def _tail(stall: int) -> str:
    return "\n".join(f"v_mul_f32 v1, {number}, v1 ! stall={stall}" for number in range(TAIL_LENGTH))


BEFORE = "\n".join(
    [
        times(60, ADD),
        "s_sleep 1 ! stall=400",
        _loop("clear", "ds_write_b32 v0, v1\ns_add_u32 s2, s2, 1", 3),
        "s_mov_b32 s3, 0",
        _loop(
            "main",
            f"{DS_READ}\nv_sub_f32 v4, v5, v6\n{times(4, MFMA)}\n{LONG}\n{LOAD}\ns_waitcnt vmcnt(0) ! stall=300",
            10,
        ),
        "s_mov_b32 s3, 1",
        _loop("store", "v_max_f32 v1, v1, v2 ! stall=8\ns_sub_u32 s2, s2, 1", 4),
        _tail(4),
        "s_endpgm",
    ]
)
AFTER = "\n".join(
    [
        times(60, ADD),
        "s_mov_b32 s3, 0",
        _loop(
            "main",
            f"{LOAD}\n{DS_READ}\nv_sub_f32 v4, v7, v6\n{times(4, MFMA)}\n{LONG}\ns_nop 0\n"
            "s_waitcnt vmcnt(0) lgkmcnt(0) ! stall=100",
            10,
        ),
        "s_mov_b32 s3, 1",
        _loop("store", "v_max_f32 v1, v1, v2 ! stall=20\ns_sub_u32 s2, s2, 1", 4),
        _tail(8),
        "s_endpgm",
    ]
)


def put_versions(folder: Path) -> list[Path]:
    """Two waves share a SIMD."""
    return [
        put_timed(folder / name, source, [Wave(), Wave(slot=1, begin=180)])
        for name, source in (("before", BEFORE), ("after", AFTER))
    ]


@contextlib.contextmanager
def comparing(before: Path, after: Path):
    """A client of the viewer that has `before` as its baseline."""
    with viewer(after) as client:
        client.ask("baseline", path=str(before))
        client.wait()
        yield client


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    put_versions(parser.parse_args().output)
