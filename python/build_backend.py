"""Builds the wheel for pip (PEP 517), with CMake. It needs nothing from PyPI, which clusters often cannot reach.

$CMAKE_ARGS adds flags, such as -DTICKSCOPE_GPU=OFF. `build_backend.py TREE PLATFORM FOLDER` packs a finished tree,
and `build_backend.py FOLDER` makes the source archive.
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
SOURCES = ["CMakeLists.txt", "LICENSE", "README.md", "dev", "package.json", "package-lock.json", "pyproject.toml"]
SOURCES += ["bench", "cmake", "disassembler", "docs", "examples", "include", "plugins", "python", "scripts", "src"]
SOURCES += ["tests", "viewer", "vscode", "wasm"]
NOT_SOURCES = {"__pycache__", "node_modules"}
# The page of `export --format html`: as scripts/wasm-build makes it, and as a source archive holds it.
PAGES = [ROOT / "build/wasm/tickscope.html", ROOT / "prebuilt/tickscope.html"]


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
    with tempfile.TemporaryDirectory() as work:
        build, tree = str(Path(work, "build")), Path(work, "tree")
        for arguments in (
            ["-S", str(ROOT), "-B", build, *flags, *shlex.split(os.environ.get("CMAKE_ARGS", ""))],
            ["--build", build, "--parallel", str(os.cpu_count() or 1), "--target", "tickscope", "tickscope_python"],
            ["--install", build, "--prefix", str(tree), "--strip", "--component", "program"],
            ["--install", build, "--prefix", str(tree), "--component", "python"],
        ):
            if subprocess.run(["cmake", *arguments]).returncode != 0:
                sys.exit("error: the build failed; see above. Tickscope's docs/install.md lists what it needs")
        return pack_wheel(tree, re.sub(r"\W", "_", sysconfig.get_platform()), Path(wheel_directory))


def archived(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if Path(entry.name).name in NOT_SOURCES:
        return None
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The sources, and in prebuilt/ what takes Node to make. CMake and pip both build from it."""
    name = f"{NAME}.tar.gz"
    with tempfile.TemporaryDirectory() as work:
        viewer, metadata = Path(work, "viewer"), Path(work, "PKG-INFO")
        bundle = ["cmake", "-DNPM=npm", f"-DFOLDER={viewer}", "-P", "cmake/bundle_viewer.cmake"]
        if subprocess.run(bundle, cwd=ROOT).returncode != 0:
            sys.exit("error: the viewer could not be bundled; see above")
        metadata.write_text(METADATA)
        members = {source: ROOT / source for source in SOURCES if (ROOT / source).exists()}
        members |= {"PKG-INFO": metadata, "prebuilt/viewer": viewer}
        if page := next(filter(Path.exists, PAGES), None):
            members["prebuilt/tickscope.html"] = page
        with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
            for member, path in members.items():
                archive.add(path, f"{NAME}/{member}", filter=archived)
    return name


if __name__ == "__main__":
    if len(sys.argv) == 2:
        build_sdist(sys.argv[1])
    else:
        pack_wheel(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
