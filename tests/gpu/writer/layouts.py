"""Bit layouts of the tokens and headers, and names for the instruction ops."""

from collections.abc import Mapping
from dataclasses import dataclass

from .errors import WriterError

# A row is: name, versions, prefix (most significant bit first), length in bits, fields.
# Version 9 is the gfx9 family; 2 to 5 are the RDNA header versions.
_TABLE = """
header          9    0        64 legacy:0-12 model:13-15 simds:16-19 cu:20-24 sh:25 se:26-31 double_buffer:32
misc            9    0000     16 delta:4-11 sh:12 kind:13-15
time            9    0001     64 delta:4 clock:16-63
reg             9    0010     64 delta:4 pipe:5-6 me:7-8 regtype:10-12 write:15 addr:16-31 data:32-63
wave_start      9    0011     32 delta:4 sh:5 cu:6-9 slot:10-13 simd:14-15 pipe:16-17 me:18-19 count:22-28
                                 workgroup:29-31
wave_alloc      9    0100     16 delta:4 sh:5 cu:6-9 slot:10-13 simd:14-15
reg_cs          9    0101     48 delta:4 pipe:5-6 me:7-8 addr:9-15 data:16-47
wave_end        9    0110     16 delta:4 sh:5 cu:6-9 slot:10-13 simd:14-15
event           9    0111     16 delta:4
event_cs        9    1000     16 delta:4
event_gfx1      9    1001     16 delta:4
inst            9    1010     16 delta:4 slot:5-8 simd:9-10 op:11-15
inst_pc         9    1011     64 delta:4 slot:5-8 simd:9-10 error:15 pc:16-63
shaderdata      9    1100     48 delta:4 sh:5 cu:6-9 slot:10-13 simd:14-15 data:16-47
issue           9    1101     32 delta:4 simd:5-6 status:8-27
perf            9    1110     64 delta:4 sh:5 cu:6-9 bank:10-11 c0:12-24 c1:25-37 c2:38-50 c3:51-63
reg_cs_priv     9    1111     48 delta:4 pipe:5-6 me:7-8 addr:9-15 data:16-47

header          2    0010001  64 version:7-12 simd:13-14 wgp:15-17 sa:19 dp_rate:28-31 dp_derate:33-35
header          3    0010001  64 version:7-12 simd:13-14 wgp:15-17 sa:19 dp_rate:28-30 dp_derate:33-35
header          4    0010001  64 version:7-12 simd:13-14 wgp:15-17 sa:19 dp_rate:28-30 dp_derate:33-35
                                 double_buffer:43 exclude_barrier_wait:59
header          5    0010001  64 version:7-12 simd:13-14 wgp:15-18 sa:19 double_buffer:43 trans2:60
nop             234  0000      4
nop             5    0000      8
time            2345 1000      8 delta:4-7
time_short      5    1110      8 delta:4-7
time_medium     5    10100110 16 delta:8-15
valu            234  011      12 delta:3-5 w64:6 slot:7-11
valu            5    011       8 code:4-7
inst            23   010      20 delta:4-6 w64:7 slot:8-12 op:13-19
inst            4    010      20 delta:3-5 w64:6 slot:7-11 op:12-19
inst            5    0010     24 delta:4-5 slot:7-11 op:12-20
immed           234  1101     12 delta:4-6 slot:7-11
immed           5    1101     16 delta:7-9 slot:10-14
immed_mask      2345 00100    24 delta:5-7 mask:8-23
ready           2345 10100    24 delta:5-7 mask:8-23
alu_exec        234  1110      8 delta:4-5 unit:6-7
mem_exec        234  1111      8 delta:4-5 unit:6-7
new_pc          23   0100001  64 delta:8-10 slot:11-15 pc:16-61 error:62
new_pc          45   0100001  72 delta:8-10 slot:11-15 pc:16-70 error:71
wave_start      23   01100    32 delta:5-6 sa:7 simd:8-9 wgp:10-12 slot:13-17 pipe:21-22 me:23 count:25-31
wave_start_long 23   11100    48 delta:5-6 sa:7 simd:8-9 wgp:10-12 slot:13-17 pipe:21-22 me:23 count:25-31
wave_start      45   01100    32 delta:5-6 sa:7 simd:8-9 wgp:10-13 slot:15-19 pipe:20-21 me:22 count:25-31
wave_start_long 45   11100    40 delta:5-6 sa:7 simd:8-9 wgp:10-13 slot:15-19 pipe:20-21 me:22 count:25-31
                                 workgroup:33-37 last:38 dynvgpr:39
extension       45   1         8 data:1-7
wave_alloc      23   00101    20 delta:5-7
wave_alloc      45   00101    24 delta:5-7
wave_end        23   10101    20 delta:5-7 sa:8 simd:9-10 wgp:11-13 slot:15-19
wave_end        4    10101    20 delta:5-7 sa:8 simd:9-10 wgp:11-14 slot:15-19
wave_end        5    1000001  24 delta:7-9 sa:10 simd:11-12 wgp:13-16 slot:17-21
shaderdata      23   00110    52 delta:5-7 sa:8 simd:9-10 wgp:11-13 invalid:14 slot:15-19 data:20-51
shaderdata_imm  23   10110    28 delta:5-7 sa:8 simd:9-10 wgp:11-13 invalid:14 slot:15-19 data:20-27
shaderdata      45   0000110  56 delta:7-9 sa:10 simd:11-12 wgp:13-16 slot:17-21 data:22-53 priv:54-55
shaderdata_imm  45   1000110  32 delta:7-9 sa:10 simd:11-12 wgp:13-16 slot:17-21 data:22-29 priv:30-31
exec_count1     45   1100110  24 delta:7-9
exec_count3     45   010110   48 delta:6-8
lds_config      5    00100110 24 delta:8-9 wgp0:10-13 split0:14-16 wgp1:17-20 split1:21-23
util            2    0110001  64 delta:7-8
util            345  0110001  48 delta:7-8
misc            2    1010001  24 delta:7-15 lost:16 rinse:17 save:19 stalls:20-23
misc            34   1010001  24 delta:7-15 spm:16 rinse:17 save:19 stalls:20-23
misc            5    1010001  24 delta:7-9 spm:10 rinse:11 save:12 stalls:13-16 cluster_first:17 cluster_last:18
                                 cluster:19-22
event           2345 01100001 24 delta:8-10 bop:11 kind:12-13 pipe:14-15 me:16-17 id:18-23
event_sync      2345 11100001 32 delta:8-10
reg             2345 1001     64 delta:4-6 pipe:7-8 me:9-10 cs:15 addr:16-31 data:32-63
reg_init        2345 1110001  64 delta:7-9 vmid:10-13 pipe:14-15 me:16-17 kind:18-19 data:20-51
stamp           2    0000001  64 kind:14-15 value:16-63
stamp           3    0000001  48 lost:8 rt:9 value:12-47
stamp           45   0000001  64 rt:7 lost:8 value:12-63
"""

GFX9 = 9

VERSION_OF_CHIP = {
    "gfx90a": GFX9,
    "gfx942": GFX9,
    "gfx950": GFX9,
    "gfx1030": 2,
    "gfx1100": 3,
    "gfx1151": 3,
    "gfx1200": 4,
    "gfx1201": 4,
    "gfx1250": 5,
}

GFX9_OPS = {
    "smem": 0,
    "salu": 1,
    "vmem": 2,
    "vmem_write": 3,
    "flat_write": 4,
    "valu": 5,
    "lds": 6,
    "setpc": 7,
    "jump": 12,
    "next": 13,
    "flat": 14,
    "message": 15,
    "smem_write": 16,
    "salu64": 17,
    "valu64": 18,
    "matrix": 28,
    "trap": 29,
}

RDNA_OPS = {
    "salu": 0,
    "smem": 1,
    "jump": 3,
    "next": 4,
    "setpc": 5,
    "trap": 6,
    "message": 9,
    "transcendental": 11,
    "barrier": 19,
    "lds": 41,
    "buffer": 47,
    "trap_return": 117,
    "barrier_signal": 122,
}

GFX9_MISC_KINDS = {"reset": 1, "lost": 2, "sync": 3, "stall_begin": 4, "stall_end": 5, "save": 6}


@dataclass(frozen=True)
class Layout:
    """One kind of token. `fields` maps a name to (lowest bit, width)."""

    name: str
    prefix: int
    bits: int
    fields: Mapping[str, tuple[int, int]]

    def pack(self, values: Mapping[str, int]) -> int:
        word = self.prefix
        for name, value in values.items():
            if name not in self.fields:
                raise WriterError(f"{self.name} has no field '{name}'; it has: {' '.join(self.fields)}")
            low, width = self.fields[name]
            if not 0 <= value < 1 << width:
                raise WriterError(f"{self.name}: {name}={value} does not fit in {width} bits")
            word |= value << low
        return word


def _parse_table() -> dict[int, dict[str, Layout]]:
    layouts: dict[int, dict[str, Layout]] = {}
    for row in filter(None, _TABLE.replace("\n ", " ").splitlines()):
        name, versions, prefix, bits, *specs = row.split()
        fields = {}
        for spec in specs:
            field, span = spec.split(":")
            low, _, high = span.partition("-")
            fields[field] = (int(low), int(high or low) - int(low) + 1)
        for version in versions:
            layouts.setdefault(int(version), {})[name] = Layout(name, int(prefix, 2), int(bits), fields)
    return layouts


LAYOUTS = _parse_table()
