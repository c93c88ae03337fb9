"""CT scripts in the manner of AMD's plugin, with any labels and register writes."""

import json
from collections.abc import Mapping, Sequence

from .results import Counter

FIRST_COUNTERS = {"shim": 0x31020, "core": 0x37520, "mem": 0x11020, "memtile": 0x91020}
Read = tuple[Counter, int]  # a label, and the address that is read


def counter(module: str, row: int, number: int, event: str, way: str | None = None, channel: int = 0) -> Read:
    """In column 0 of a VE2."""
    label: Counter = {"col": 0, "row": row, "ctr": number, "ch": channel, "mod": module, "dir": way, "event": event}
    return label, row << 20 | FIRST_COUNTERS.get(module, 0x50000) + 4 * number


def peak(way: str) -> list[Read]:
    return [counter("shim", 0, number, "rs"[number % 2], way, number // 2) for number in range(4)]


def build_script(reads: Sequence[Read], writes: Mapping[int, int] | None = None, begin: str = "") -> str:
    """It has two layers on uC 0. `begin` is further statements for the begin probe."""
    setup = "".join(f"write_reg({address:#x}, {value:#x})\n" for address, value in (writes or {}).items())
    metadata = json.dumps({"0": [label for label, _ in reads]})
    body = "".join(f"_{index} = read_reg({address:#x})\n" for index, (_, address) in enumerate(reads))
    return (
        f"begin\n{{\nts_start = timestamp32()\n{setup}{begin}@blockopen\n"
        f"# COUNTER_METADATA_BEGIN\n# {metadata}\n# COUNTER_METADATA_END\n@blockclose\n}}\n"
        f"jprobe:a.asm:uc0:line10,12,14\n{{\nts_0 = timestamp32()\n{body}}}\nend\n{{\nts_end = timestamp32()\n}}\n"
    )
