"""A small program for arm64 and its dSYM, which LLVM builds."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from .images import LINKED_AT

SOURCE = """\
static inline __attribute__((always_inline)) void touch(volatile int *at) {
    *at = 1;
}
namespace demo { __attribute__((noinline)) void work(volatile int *at) {
    touch(at);
} }
int main(int count, char **) {
    demo::work(&count);
    return 0;
}
"""


class Linked(NamedTuple):
    uuid: UUID
    store: int  # the offset of the instruction of line 2
    call: int  # and of the call in line 8


def link(folder: Path, dwarf_version: int) -> Linked:
    """Leaves demo.cpp, demo and demo.dSYM in the folder."""

    def run(command: str) -> str:
        return subprocess.run(command.split(), cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout

    (folder / "demo.cpp").write_text(SOURCE)
    run(f"clang-22 --target=arm64-apple-macos13 -O1 -gdwarf-{dwarf_version} -c demo.cpp")
    run("ld64.lld-22 -arch arm64 -platform_version macos 13 13 demo.o -o demo")
    run("dsymutil-22 demo")
    code = run("llvm-objdump-22 -d --no-show-raw-insn demo")
    store, call = (int(re.findall(rf"(\w+):\s+{name}\s", code)[0], 16) - LINKED_AT for name in ("str", "bl"))
    return Linked(UUID(run("llvm-dwarfdump-22 --uuid demo").split()[1]), store, call)
