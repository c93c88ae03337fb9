import json
from collections.abc import Iterator

from npu.writer import Instance, layers
from npu.writer.elf import assemble

from .. import join

MAP = json.dumps({"debug": assemble(Instance({0: layers("x/a.asm", ["conv", None], 1)}), 400).entries})
BODIES = [
    "t = timestamp32()\nv = read_reg(0x10); w = timestamp()\nwrite_reg(0x16, 10)\nh = read_handshake(4)",
    "b[2] = [\n7, 0x8\n]\nwrite_mem(0x20, 2, b)\nr = read_mem(0x30, 1)\nz[1] = {0}\nmask_write_reg(1, 2, LOW(&z))",
    '@blockopen\ndef f():\n    launch()\n@blockclose\nprint("a")\nsleep(010)\nbreak()\nn = count()',
    "a = opcode()\nprinta(a)\nt[4] = timestamps32(4)\nwrite_handshake(4, 1)\nu = host_timestamp()",
]
HEADERS = ["jprobe:a.asm:uc0:line1-3,4", "jprobe:a.asm:uc0:annotation0", "tracepoint:uc0:id1,3", "profile:uc0:10hz"]


def seeds() -> Iterator[bytes]:
    for header, body in zip(HEADERS, BODIES, strict=True):
        yield join(MAP, f"begin\n{{\ns = timestamp32()\n}}\n# why\n{header}\n{{\n{body}\n}}\nend\n{{\nbreak()\n}}\n")
        yield join(MAP, f"{header}\n{{\n{body}\n}}\n".encode("utf-16"))
