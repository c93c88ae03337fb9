"""The smallest xclbin that lets XRT run a single-program ELF as the kernel DPU."""

import struct

HEADER_BYTES, SECTION_HEADER_BYTES = 456, 40
EMBEDDED_METADATA, MEM_TOPOLOGY, CONNECTIVITY, IP_LAYOUT, AIE_PARTITION = 2, 6, 7, 8, 32
KERNEL = b"""<project><platform><device><core><kernel name="DPU" language="c" type="dpu">
<extended-data subtype="1" functional="0" dpu_kernel_id="0x901"/>
<arg name="opcode" addressQualifier="0" id="0" size="0x8" offset="0x0" hostOffset="0x0" hostSize="0x8" type="uint64_t"/>
<instance name="main"/></kernel></core></device></platform></project>"""


def build_xclbin(columns: int) -> bytes:
    sections = {
        EMBEDDED_METADATA: KERNEL,
        MEM_TOPOLOGY: struct.pack("<i4x2B6x2Q16s", 1, 2, 1, 0x10000, 0x4000000, b"HOST"),
        CONNECTIVITY: bytes(16),
        IP_LAYOUT: struct.pack("<i4x2IQ64s", 1, 7, 0x901 << 16 | 1, 2**64 - 1, b"DPU:main"),
        AIE_PARTITION: struct.pack("<32xH150x", columns),
    }
    table, body = b"", b""
    first = HEADER_BYTES + SECTION_HEADER_BYTES * len(sections)
    for kind, content in sections.items():
        table += struct.pack("<I20x2Q", kind, first + len(body), len(content))
        body += content + bytes(-len(content) % 8)
    header = struct.pack(
        "<8si292xQ18x2B84x16s16xI4x", b"xclbin2", -1, first + len(body), 2, 25, b"\1" * 16, len(sections)
    )
    return header + table + body
