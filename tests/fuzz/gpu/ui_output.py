import json
from collections.abc import Iterator

from .. import join
from .listing import CODE

USES = 17
WAVE = {
    "begin": 100,
    "cu": 1,
    "end": 2400,
    "instructions": [[120, 3, 16, 20, 1], [140, 9, 64, 64, 2], [204, 7, 0, 4, 3], [2100, 11, 0, 4, 5]],
    "timeline": [[1, 20], [4, 16], [2, 4], [3, 64], [2, 2196]],
    "waitcnt": [[2, [[1, 0]]]],
}
FILES = [
    {"wave": WAVE},
    CODE,
    {"gfxip": 9, "counter_names": ["SQ_A"], "wave_filenames": {"0": {"0": {"0": {"0": ["se0_sm0_sl0_wv0.json"]}}}}},
    {"0": [[100, 1, 0, 0, 1, 1], [2400, 1, 0, 0, 0, 1]], "1": [[9, 2, 3, 2, 1, 2]], "dispatches": {"1": "scale"}},
    {"wave": dict(reversed(WAVE.items()))},
    {"SE0": [[0, 5], [2200, 105]], "SE1": [[0, 7]], "metadata": {"frequency": 100_000_000}},
    {"data": [[150, 1, 2, 3, 4, 1, 0], [250, 5, 6, 7, 8, 1, 1]]},
    {"instructions": [[150, 8, 3], [152, 4, 5]], "wgp": 2},
    {"records": [[160, 77, 1, 0, 0, 0]]},
    {"dispatch": 3, "agent": 7, "input_bytes": 9, "synthetic": True},
]


def seeds() -> Iterator[bytes]:
    for separators in [(",", ":"), (", ", ": ")]:
        whole = join(*(json.dumps(file, separators=separators) for file in FILES))
        yield from (b" " * padding + whole for padding in range(USES))
    yield join(*(json.dumps(file).encode("utf-16") for file in FILES[:3]))
    packed_occupancy = {"0": [101449729, 2517106689], "dispatches": {"1": "scale"}}
    yield join(*map(json.dumps, [*FILES[:3], packed_occupancy]))
    yield join(*map(json.dumps, [FILES[0], {"code": [], "top_n": []}, {"se_filenames": []}]))
    yield join(json.dumps(FILES[0], indent=1), json.dumps(CODE))
