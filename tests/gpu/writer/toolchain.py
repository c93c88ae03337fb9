"""Makes and reads AMDGPU code objects with LLVM's programs."""

import re
import shutil
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .errors import WriterError

_LLVM_SUFFIX = "-22"
_PT_LOAD, _SHT_SYMTAB, _SHF_EXECINSTR = 1, 2, 4


class Instruction(NamedTuple):
    address: int
    mnemonic: str
    operands: str


@dataclass(frozen=True)
class CodeObject:
    """A linked ELF file. `symbols` holds the virtual address of every function and label."""

    chip: str
    image: bytes
    symbols: dict[str, int]
    load_size: int


def assemble(chip: str, source: str) -> CodeObject:
    """`function NAME` starts a function, and code before the first such line is the function `kernel`."""
    return _assemble_once(chip, _expand_functions(source))


def compile_hip(chip: str, source: Path) -> CodeObject:
    """Compiles device code that needs no ROCm headers or libraries, with debug information."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "kernel.out")
        flags = "-x hip --offload-device-only --no-gpu-bundle-output -nogpulib -nogpuinc -fuse-cuid=none -O2 -g"
        # Compiling in "/" keeps the DWARF file names absolute and the output the same from any folder.
        paths = ["-fdebug-compilation-dir=/", str(source.resolve()), "-o", str(output)]
        _run("clang", *flags.split(), f"--offload-arch={chip}", *paths)
        return _read_elf(chip, output.read_bytes())


def disassemble(code: CodeObject, function: str) -> list[Instruction]:
    listing = _run("llvm-objdump", f"--disassemble-symbols={function}", f"--mcpu={code.chip}", "-", stdin=code.image)
    rows = re.findall(r"^\t(\S+) *(.*?) *// ([0-9A-F]+):", listing.decode(), re.MULTILINE)
    return [Instruction(int(address, 16), mnemonic, operands) for mnemonic, operands, address in rows]


def text_of(code: CodeObject) -> bytes:
    """The bytes of its code section."""
    table_at, size, count = struct.unpack_from("<Q10xHH", code.image, 40)
    sections = (struct.unpack_from("<8xQ8xQQ", code.image, table_at + i * size) for i in range(count))
    return next(code.image[start : start + length] for flags, start, length in sections if flags & _SHF_EXECINSTR)


@cache
def _assemble_once(chip: str, source: str) -> CodeObject:
    with tempfile.TemporaryDirectory() as folder:
        unlinked, linked = Path(folder, "kernel.o"), Path(folder, "kernel.out")
        flags = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-filetype=obj"]
        _run("llvm-mc", *flags, "-o", str(unlinked), stdin=source.encode())
        _run("ld.lld", "-shared", "--threads=1", str(unlinked), "-o", str(linked))
        return _read_elf(chip, linked.read_bytes())


def _expand_functions(source: str) -> str:
    before, *pieces = re.split(r"^[ \t]*function[ \t]+(\S+)[ \t]*$", source, flags=re.MULTILINE)
    functions = list(zip(pieces[::2], pieces[1::2], strict=True))
    if re.sub(r"[#;].*", "", before).strip():
        functions.insert(0, ("kernel", before))
    return ".text\n" + "".join(
        f".protected {name}\n.globl {name}\n.type {name},@function\n.p2align 8\n"
        f"{name}:\n{body}\n.size {name}, .-{name}\n"
        for name, body in functions
    )


def _run(tool: str, *arguments: str, stdin: bytes = b"") -> bytes:
    program = shutil.which(tool + _LLVM_SUFFIX) or shutil.which(tool)
    if program is None:
        raise WriterError(f"neither {tool}{_LLVM_SUFFIX} nor {tool} is on PATH; install LLVM, LLD and Clang 22")
    done = subprocess.run([program, *arguments], input=stdin, capture_output=True, check=False)
    if done.returncode:
        raise WriterError(f"{tool} failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def _read_elf(chip: str, image: bytes) -> CodeObject:
    # Two tables of a file that LLD just wrote: cheaper to read here than to start llvm-readelf for each test.
    segments_at, sections_at, segment_size, segment_count, section_size, section_count = struct.unpack_from(
        "<QQ6xHHHH", image, 32
    )
    segments = [struct.unpack_from("<I12xQ16xQ", image, segments_at + i * segment_size) for i in range(segment_count)]
    sections = [struct.unpack_from("<4xI16xQQI", image, sections_at + i * section_size) for i in range(section_count)]
    _, start, size, strings_section = next(section for section in sections if section[0] == _SHT_SYMTAB)
    strings_at = sections[strings_section][1]
    symbols = {}
    for name_offset, value in struct.iter_unpack("<I4xQ8x", image[start : start + size]):
        name = image[strings_at + name_offset : image.index(0, strings_at + name_offset)].decode()
        if name and name != "_DYNAMIC":
            symbols[name] = value
    end = max(address + length for kind, address, length in segments if kind == _PT_LOAD)
    return CodeObject(chip, image, symbols, end)
