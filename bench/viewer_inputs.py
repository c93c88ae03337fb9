"""Large synthetic inputs for the viewer's benchmark. Each function fills a new folder and returns it."""

import json
from pathlib import Path

from writer import join_copies, parse_script, trace_path, write_long, write_script

_LONG_BYTES_PER_INSTRUCTION = 7.55


def long_waves(target: Path, instructions: float) -> Path:
    write_long(target, megabytes=instructions * _LONG_BYTES_PER_INSTRUCTION / 1e6)
    return target


def joined_case(target: Path, case: Path, megabytes: float, engines: int) -> Path:
    """The case's largest file, joined. Several engines have it, so that lanes fill the screen."""
    target.mkdir()
    for file in case.glob("*.out"):
        (target / file.name).symlink_to(file)
    largest = max(case.glob("*.att"), key=lambda file: file.stat().st_size)
    start, _, dispatch = largest.name.rsplit("_", 2)
    for engine in range(engines):
        join_copies(largest, target / f"{start}_{engine}_{dispatch}", megabytes / engines)
    return target


def repeated_json(target: Path, source: Path, copies: int) -> Path:
    target.mkdir()
    (target / "code.json").symlink_to(source / "code.json")
    for file in source.glob("se*_wv0.json"):
        document = json.loads(file.read_text())
        wave = document["wave"]
        for copy in range(copies):
            name = file.name.replace("wv0", f"wv{copy}")
            (target / name).write_text(json.dumps(document, separators=(",", ":")))
            step = 400_000  # longer than the capture
            wave["begin"], wave["end"] = wave["begin"] + step, wave["end"] + step
            for row in wave["instructions"]:
                row[0] += step
    return target


def straight_code(target: Path, length: int, waves: int, engines: int = 1, dispatches: int = 1) -> Path:
    """In each engine of each dispatch, `waves` waves run one after another through `length` instructions."""
    write_script(
        parse_script(
            "chip gfx950\n[kernel]\n" + "v_add_f32 v0, v0, v1\n" * (length - 1) + "s_endpgm\n[trace]\n"
            f"signature; load 1 size={8 * length}; dispatch kernel; @100 wave_start\n"
            f"repeat {length - 1}\n+4 issue; inst valu\nend\n+4 issue; inst message; +20 wave_end\n"
        ),
        target,
    )
    one = trace_path(target).rename(target / "one")
    for dispatch in range(dispatches):
        for engine in range(engines):
            join_copies(one, trace_path(target, engine, dispatch + 1), (waves - 0.5) * (one.stat().st_size - 8) / 1e6)
    one.unlink()
    return target
