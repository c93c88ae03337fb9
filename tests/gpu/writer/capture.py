"""File names of a capture, as rocprofv3 forms them. The prefix marks the data as synthetic."""

from pathlib import Path

from .toolchain import CodeObject

PREFIX = "synthetic"
AGENT = 1000


def trace_path(folder: Path, engine: int = 0, dispatch: int = 1) -> Path:
    return folder / f"{PREFIX}_{AGENT}_shader_engine_{engine}_{dispatch}.att"


def save_code_object(folder: Path, code: CodeObject, object_id: int = 1) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{PREFIX}_{code.chip}_code_object_id_{object_id}.out").write_bytes(code.image)


def default_load_address(object_id: int) -> int:
    return 0x7F12_0000_0000 + (object_id % 256) * 0x10_0000
