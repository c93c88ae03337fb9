from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from gpu.writer import assemble, rgp
from gpu.writer.toolchain import compile_hip

INLINED = """
namespace detail { __attribute__((device, always_inline)) inline float twice(float x) { return x * x + x; } }
__attribute__((device, noinline)) float far(float x) { return detail::twice(x) * 3; }
__attribute__((global)) void scale(float *values) { { values[0] = far(detail::twice(values[1])); } }
"""


def seeds() -> Iterator[bytes]:
    for chip in ("gfx942", "gfx1030", "gfx1250"):
        yield assemble(chip, "function first\ns_branch 1\n.long 0xffffffff\ns_endpgm\nfunction _Z1fv\ns_endpgm").image
    yield rgp.pipeline_object(1, rgp.Stage(assemble("gfx1100", "s_endpgm")))
    with TemporaryDirectory() as scratch:
        (source := Path(scratch, "k.hip")).write_text(INLINED)
        yield from (compile_hip(chip, source).image for chip in ("gfx950", "gfx1201"))
