"""What the seeds of containers share."""

from pathlib import Path
from tempfile import TemporaryDirectory

from gpu.writer import CodeObject, assemble, parse_script, trace_path, write_script

BASE = 0x8000_0000_0000


def code(chip: str) -> CodeObject:
    return assemble(chip, "v_add_f32 v0, v0, v1\ns_endpgm")


def stream(chip: str, entry: int) -> bytes:
    vector = "issue; inst valu" if chip.startswith("gfx9") else "valu"
    script = f"chip {chip}\n[trace]\ndispatch {BASE + entry}; @100 wave_start; @120 {vector}; @220 wave_end"
    with TemporaryDirectory() as folder:
        write_script(parse_script(script), Path(folder))
        return trace_path(Path(folder)).read_bytes()
