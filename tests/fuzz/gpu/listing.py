import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from gpu.writer import parse_script, trace_path, write_script
from gpu.writer.capture import default_load_address

USES, ENTRY = 13, 4096
ROWS: list[list[int | str]] = [
    [1, ENTRY, "; _Z5scalev", 0, 0, 0, 0, "scale()"],
    [1, ENTRY, "global_load_dword v1, v[2:3], off", 1, 20, 16, 20, "/src/inner.h:3 -> /src/k.hip:10"],
    [1, ENTRY + 8, "s_waitcnt vmcnt(0) lgkmcnt(1)", 1, 64, 64, 0, "/src/k.hip:11"],
    [1, ENTRY + 12, "s_cbranch_scc1 1", 1, 4, 0, 0, "/src/k.hip:0"],
    [1, ENTRY + 16, "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]", 0, 0, 0, 0, "=k.hip"],
    [1, ENTRY + 20, "s_endpgm", 1, 4, 0, 1896, ""],
]
CODE = {"code": [[row[2], 0, line, row[7], *row[:2], *row[3:7]] for line, row in enumerate(ROWS)]}
HEADER: list[int | str] = ["CodeObj", "Vaddr", "Instruction", "Hitcount", "Latency", "Stall", "Idle", "Source"]


def set_up(folder: Path) -> None:
    trace = (
        f"signature; load 1 size={2 * ENTRY}; dispatch {default_load_address(1) + ENTRY}; "
        "@100 wave_start; @120 issue; inst vmem; @200 immed; @204 issue; inst jump; @220 wave_end"
    )
    with TemporaryDirectory() as scratch:
        write_script(parse_script(f"chip gfx950\n[trace]\n{trace}"), Path(scratch))
        shutil.copyfile(trace_path(Path(scratch)), folder / "trace.att")


def seeds() -> Iterator[bytes]:
    def table(separator: str, end: str) -> str:
        rows = ([f'"{cell}"' if isinstance(cell, str) else str(cell) for cell in row] for row in [HEADER, *ROWS])
        return "".join(separator.join(row) + end for row in rows)

    for text in (table(",", "\n"), json.dumps(CODE)):
        yield from ((text + "\n" * padding).encode() for padding in range(USES))
        yield text.encode("utf-16")
    yield ("\ufeffTitle\r\n" + table(";", "\r\n").replace("1896", "1.896,00")).encode()
