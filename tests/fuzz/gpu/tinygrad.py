from collections.abc import Iterator

from gpu.writer import tinygrad

from .container import BASE, code, stream


def seeds() -> Iterator[bytes]:
    compiled = code("gfx1201")
    by_hand = [
        tinygrad.program("by_hand", tinygrad.bare_kernel(compiled), BASE, tag=0),
        tinygrad.sqtt(0, stream("gfx1201", tinygrad.BARE_TEXT_ADDRESS), exec_tag=1),
        tinygrad.sqtt(0, bytearray(stream("gfx1201", 0)), 1, exec_tag=1, itrace=False),
        tinygrad.device("gfx1201"),
        {"others": [1.5, -(2**70), {1}, frozenset([2]), (1, 2, 3, 4), b""]},
    ]
    yield from (tinygrad.profile(*by_hand, protocol=protocol) for protocol in (2, 3, 4, 5))
    named = tinygrad.sqtt("kernel", stream("gfx1201", compiled.symbols["kernel"]), device="AMD:1")
    yield tinygrad.profile(tinygrad.program("kernel", compiled.image, BASE, "AMD:1"), named)
