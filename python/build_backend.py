"""Builds the wheel for pip (PEP 517), with CMake. It needs nothing from PyPI, which clusters often cannot reach.

$CMAKE_ARGS adds flags, such as -DTICKSCOPE_GPU=OFF. `build_backend.py TREE PLATFORM FOLDER` packs a finished tree.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = re.findall(r"project\(Tickscope VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
NAME = f"tickscope-{VERSION}"
METADATA = f"""Metadata-Version: 2.1
Name: tickscope
Version: {VERSION}
Summary: Reads AMD GPU thread traces, Apple kdebug traces and AMD NPU results
License: MIT
Requires-Python: >=3.9
Provides-Extra: numpy
Requires-Dist: numpy; extra == "numpy"
Provides-Extra: arrow
Requires-Dist: numpy; extra == "arrow"
Requires-Dist: pyarrow>=15; extra == "arrow"
Provides-Extra: dask
Requires-Dist: dask[dataframe,distributed]>=2024.8; extra == "dask"
Requires-Dist: pyarrow>=15; extra == "dask"
"""
SOURCES = ["CMakeLists.txt", "LICENSE", "README.md", "package.json", "package-lock.json", "pyproject.toml"]
SOURCES += ["cmake", "disassembler", "include", "python", "src", "viewer"]


def pack_wheel(tree: Path, platform: str, folder: Path) -> str:
    """`tree` becomes the package's folder."""
    tag, info = f"cp39-abi3-{platform}", f"{NAME}.dist-info"
    members = {
        f"tickscope/{path.relative_to(tree)}": path.read_bytes() for path in sorted(tree.rglob("*")) if path.is_file()
    }
    members[f"{info}/METADATA"] = METADATA.encode()
    members[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    members[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: tickscope\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    members[f"{info}/entry_points.txt"] = b"[console_scripts]\ntickscope = tickscope.__main__:main\n"
    lines = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
        for name, data in members.items()
    ]
    members[f"{info}/RECORD"] = "".join([*lines, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(folder / f"{NAME}-{tag}.whl", "w") as wheel:
        for name, data in members.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.startswith("tickscope/bin/") else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return f"{NAME}-{tag}.whl"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """This wheel uses the libraries of the machine that builds it."""
    if not shutil.which("cmake"):
        sys.exit("error: building Tickscope needs CMake. Its docs/install.md lists all that a build needs")
    flags = ["-DTICKSCOPE_PYTHON=ON", "-DTICKSCOPE_XRT_PLUGIN=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
    flags += ["-DTICKSCOPE_GPU=OFF"] if sys.platform == "darwin" else []  # elfutils is for Linux
    with tempfile.TemporaryDirectory() as build:
        tree = Path(build, "tree")
        for arguments in (
            ["-S", str(ROOT), "-B", build, *flags, *shlex.split(os.environ.get("CMAKE_ARGS", ""))],
            ["--build", build, "--parallel", str(os.cpu_count() or 1), "--target", "tickscope", "tickscope_python"],
            ["--install", build, "--prefix", str(tree), "--strip", "--component", "program"],
            ["--install", build, "--prefix", str(tree), "--component", "python"],
        ):
            if subprocess.run(["cmake", *arguments]).returncode != 0:
                sys.exit("error: the build failed; see above. Tickscope's docs/install.md lists what it needs")
        return pack_wheel(tree, re.sub(r"\W", "_", sysconfig.get_platform()), Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{NAME}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive, tempfile.NamedTemporaryFile("w") as metadata:
        print(METADATA, file=metadata, flush=True)
        archive.add(metadata.name, f"{NAME}/PKG-INFO")
        for source in SOURCES:
            archive.add(ROOT / source, f"{NAME}/{source}", filter=lambda x: None if "__pycache__" in x.name else x)
    return name


if __name__ == "__main__":
    pack_wheel(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
