import json
from collections.abc import Iterator
from pathlib import Path

from gpu.writer.capture import default_load_address

from . import listing, ui_output

USES = 10
LOAD, ENTRY = default_load_address(1), listing.ENTRY
WAVE_START_ON_GFX9 = 1
CODE: list[list[int | str]] = [
    ["frame", "/src/k.hip", 11, "scale", 0],
    ["frame", "/src/inner.h", 4, "inner", 1],
    *(["instruction", row[1], 4, row[2], number % 3] for number, row in enumerate(listing.ROWS[1:])),
    ["function", 1, "_Z5scalev"],
    ["origin", 0, "gfx950", 1, 64, 20, 1024, 4, 1, 0, 0, 64, 256, 1],
]
ROWS: list[list[int | str]] = [
    ["trace", 0, 0],
    ["rank", "host", "12", "host/12", 7, "process host/12 agent 7"],
    ["warning", "COPY", "\x01/a.att is a copy of \x01/b.att, and is left out"],
    ["given_listing", "/tmp/code.json"],
    ["dispatch", 1, 7, "12", "\x01/host", 0, 90, 1, 0, 0, 1],
    ["container", "set a larger buffer", "record instructions"],
    ["stream", "\x01/host/a.att", 90, 0, 0, 0],
    ["code", "gfx950", 2, 0, 0],
    ["code_file", "\x01/host/k.out"],
    ["warning", "CODE_MISMATCH", "\x01/host/k.out is a guess"],
    *CODE,
    ["place", WAVE_START_ON_GFX9, 1, ENTRY, 0],
    ["kernel_name", WAVE_START_ON_GFX9, 1, ENTRY, "scale()"],
    ["load", 1, 0, LOAD + ENTRY, 1, LOAD, 2 * ENTRY, 1, 0],
    ["dispatch", 2, 7, "", "\x01/ui_output", 1, 500, 1, 0, 0, 1],
    ["part", "\x01/ui_output/occupancy.json", 100],
    ["part", "\x01/ui_output/se0_sm0_sl0_wv0.json", 400],
    ["engine", 0],
    ["own_listing", 0, "\x01/ui_output/code.json"],
    ["dispatch", 3, 7, "", "\x01/stats.csv", 2, 500, 1, 0, 0, 0],
    ["own_listing", 1, "\x01/stats.csv"],
]


def set_up(folder: Path) -> None:
    for number in range(3):
        (folder / f"dispatch_{number}").mkdir()
    listing.set_up(folder)
    (folder / "trace.att").rename(folder / "dispatch_0/file_0")
    files = {"dispatch_1/file_0": ui_output.FILES[3], "dispatch_1/file_1": ui_output.FILES[0]}
    files |= dict.fromkeys(["listing", "dispatch_1/listing_0", "dispatch_2/listing_1"], listing.CODE)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))


def seeds() -> Iterator[bytes]:
    index = json.dumps(ROWS, separators=(",", ":")).encode()
    yield from (index + b" " * padding for padding in range(USES))
