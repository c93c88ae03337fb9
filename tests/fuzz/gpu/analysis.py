import random
from collections.abc import Iterator


def seeds() -> Iterator[bytes]:
    chance = random.Random(1)
    loop = bytes(value for row in range(2, 14) for value in (row, 0, 8 * row, 4))
    for family in range(4):
        yield (
            bytes([family])
            + b"\x01\x00\x00\x04"
            + 3 * loop
            + b"\xff\x01\x00\x00"
            + 4 * loop
            + b"\xff\x20\x00\x00"
            + loop
        )
        yield bytes([family]) + chance.randbytes(400)
