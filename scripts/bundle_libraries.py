"""Makes an installed tree stand alone: bundle_libraries.py TREE [PORTABLE_FOLDER]

Copies the libraries that its binaries need into lib/tickscope/, with their licences, and prints the newest glibc that
anything in it asks for. With the folder of scripts/portable-libraries, they come from there, and it must be 2.28.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

OLDEST_GLIBC = (2, 28)
SYMBOL_PREFIX = "tickscope_"
GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|pthread|rt)\.so.*")


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def binaries(tree: Path) -> list[Path]:
    files = [path for path in sorted(tree.rglob("*")) if path.is_file() and not path.is_symlink()]
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def needs(binary: Path) -> list[str]:
    return [name for name in re.findall(r"NEEDED +(\S+)", output("objdump", "-p", binary)) if not GLIBC.fullmatch(name)]


def newest_glibc(binary: Path) -> tuple[int, ...]:
    versions = re.findall(r" GLIBC_(\d+)\.(\d+)", output("objdump", "-p", binary))
    return max(((int(major), int(minor)) for major, minor in versions), default=(2, 0))


def find_library(name: str, portable: Path | None) -> Path:
    path = portable / "lib" / name if portable else Path(output("cc", f"-print-file-name={name}").strip())
    if not path.is_file():
        sys.exit(f"error: {name} is missing" + (": add it to scripts/portable-libraries" if portable else ""))
    return path


def copy_conda_license(library: Path, portable: Path, licenses: Path) -> str | None:
    for record in portable.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if f"lib/{library.name}" in package["files"]:
            unpacked = Path(package["extracted_package_dir"])
            if not unpacked.is_dir():
                sys.exit(f"error: micromamba's cache has lost the licence of {library.name}. Remove {portable}")
            if package["license"] != "blessing":  # SQLite is in the public domain, and has no such file
                shutil.copytree(unpacked / "info/licenses", licenses / package["name"], dirs_exist_ok=True)
            return f"{package['name']} {package['version']} ({package['license']}), as conda-forge builds it"
    return None


def copy_debian_license(library: Path, licenses: Path) -> str:
    if not shutil.which("dpkg-query"):
        print(f"warning: add the licence of {library.name} before you pass this package on", file=sys.stderr)
        return "from the system that built this"
    package = output("dpkg-query", "--search", f"*/{library.name}").split(": ")[0].split(",")[0]
    name, version = output("dpkg-query", "--show", "-f", "${Package} ${Version}", package).split()
    text = Path("/usr/share/doc", name, "copyright")
    (licenses / name).mkdir(exist_ok=True)
    for file in {str(text), *re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text.read_text())}:
        shutil.copy(file, licenses / name)
    return f"{name} {version}, from Debian's source"


def private_name(name: str, library: Path) -> str:
    """The loader tells libraries apart by name alone, and Python or LLVM may bring other builds of ours."""
    # The prefix counts too: an earlier release has the same builds with the symbols unchanged.
    digest = hashlib.sha256(SYMBOL_PREFIX.encode() + library.read_bytes()).hexdigest()[:8]
    return name.replace(".so", f"-{digest}.so", 1)


def exported_symbols(library: Path) -> set[str]:
    rows = [line.split() for line in output("nm", "--dynamic", "--defined-only", library).splitlines()]
    # Absolute symbols are the names of versions, and the linker's own, such as _end, are in every library.
    names = {name.split("@")[0] for _, kind, name in rows if kind != "A"}
    return names - {"_init", "_fini", "_end", "_edata", "__bss_start"}


def rename_symbols(libraries: list[Path], users: list[Path]) -> None:
    """A private file name is not enough: the loader binds a call of inflate() to the first inflate() in the process,
    whichever file has it. Our calls would reach a host's own zlib or zstd, and a host's calls ours."""
    if "--rename-dynamic-symbols" not in subprocess.run(["patchelf", "--help"], capture_output=True, text=True).stderr:
        print("warning: with a patchelf before 0.18, the libraries keep symbols that can clash", file=sys.stderr)
        return
    symbols = sorted({name for library in libraries for name in exported_symbols(library)})
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{name} {SYMBOL_PREFIX}{name}\n" for name in symbols)
        table.flush()
        for binary in users:
            output("patchelf", "--rename-dynamic-symbols", table.name, binary)


def bundle(tree: Path, portable: Path | None) -> None:
    folder, licenses = tree / "lib/tickscope", tree / "share/doc/tickscope/licenses"
    wanted = [name for binary in binaries(tree) for name in needs(binary)]
    folder.mkdir(parents=True, exist_ok=True)
    renamed: dict[str, str] = {}
    origins = []
    while wanted:
        if (name := wanted.pop()) not in renamed:
            library = find_library(name, portable)
            renamed[name] = private_name(name, library)
            output("strip", "-o", folder / renamed[name], library)
            output("patchelf", "--set-soname", renamed[name], folder / renamed[name])
            origin = portable and copy_conda_license(library, portable, licenses)
            origins.append(f"{renamed[name]}: {origin or copy_debian_license(library, licenses)}\n")
            wanted += needs(library)
    (licenses / "bundled-libraries.txt").write_text("".join(sorted(origins)))
    libraries = [folder / name for name in renamed.values()]
    # The disassembler needs only glibc, and stays as it was linked.
    users = [binary for binary in binaries(tree) if needs(binary) or binary in libraries]
    rename_symbols(libraries, users)
    for binary in users:
        if replacements := [word for name in needs(binary) for word in ("--replace-needed", name, renamed[name])]:
            output("patchelf", *replacements, binary)
        output("patchelf", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, binary.parent)}", binary)


def main(tree: Path, portable: Path | None = None) -> None:
    bundle(tree, portable)
    version, binary = max((newest_glibc(binary), binary) for binary in binaries(tree))
    if portable and version > OLDEST_GLIBC:
        sys.exit(f"error: {binary} needs glibc {version[0]}.{version[1]}")
    print(*max(version, OLDEST_GLIBC), sep=".")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
