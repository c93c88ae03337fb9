"""The fuzz targets. gpu/rdna.c is the target gpu_rdna, and gpu/rdna.py gives its seeds; docs/testing.md has more."""

import hashlib
import importlib
import os
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("TICKSCOPE", FOLDER.parent.parent / "build/tickscope")).resolve()
NAMES = sorted(
    f"{source.parent.name}_{source.stem}" for source in FOLDER.glob("*/*.c") if source.parent.name != "support"
)
SEPARATOR = b"\n--8<--\n"


def join(*parts: bytes | str) -> bytes:
    """Several files as one input, for FUZZ_SAVE_PARTS."""
    return SEPARATOR.join(part.encode() if isinstance(part, str) else part for part in parts)


def prepare(name: str, folder: Path) -> list[Path]:
    """Fills the folder that a target runs in. Returns its seeds and its regression inputs."""
    module = importlib.import_module(f"{__name__}.{name.replace('_', '.', 1)}")
    if hasattr(module, "set_up"):
        module.set_up(folder)
    # Hidden, beside the folder, so that a target may read all of its own folder.
    seeds = folder.with_name(f".{folder.name}-seeds")
    seeds.mkdir()
    for seed in module.seeds():
        (seeds / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)
    return [*sorted(seeds.iterdir()), *sorted(FOLDER.glob(f"regressions/{name}/*"))]
