"""Records, and the runs of them that the kernel writes for one event."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

START, END, BOTH = 1, 2, 3
BSD_CALLS, MACH_CALLS = 0x040C0000, 0x010C0000
LOOKUP, GLOBAL_STRING, THREAD_NAME = 0x03010090, 0x07010000, 0x07010010
SWITCH, WAKE, FAULT = 0x01400000, 0x01400018, 0x01300008
DISK = 0x03020000
WORD = 2**64 - 1


class Record(NamedTuple):
    timestamp: int
    cpu: int
    tid: int
    debugid: int
    arguments: tuple[int, ...]

    def pack(self, word: int = 8) -> bytes:
        if word == 8:
            return struct.pack("<6QIIQ", self.timestamp, *self.arguments, self.tid, self.debugid, self.cpu, 0)
        narrow = [argument & 0xFFFFFFFF for argument in self.arguments]
        return struct.pack("<Q6I", self.timestamp | self.cpu << 56, *narrow, self.tid, self.debugid)


@dataclass
class Recorder:
    """Each record comes `step` ticks after the one before, on thread `tid` and CPU `cpu`."""

    time: int = 1000
    step: int = 3
    tid: int = 700
    cpu: int = 0
    word: int = 8
    records: list[Record] = field(default_factory=list)

    def on(self, tid: int, cpu: int | None = None) -> Self:
        self.tid, self.cpu = tid, self.cpu if cpu is None else cpu
        return self

    def wait(self, ticks: int) -> Self:
        self.time += ticks
        return self

    def emit(self, debugid: int, *arguments: int) -> Self:
        padded = tuple(argument & WORD for argument in (*arguments, 0, 0, 0, 0)[:4])
        self.records.append(Record(self.time, self.cpu, self.tid, debugid, padded))
        return self.wait(self.step)

    def words(self, data: bytes) -> list[int]:
        return [int.from_bytes(data[at : at + self.word], "little") for at in range(0, len(data), self.word)]

    def string(self, event: int, text: str | bytes, *before: int) -> Self:
        words = [*before, *self.words(text.encode() if isinstance(text, str) else text)] or [0]
        for at in range(0, len(words), 4):
            self.emit(event | (at == 0) * START | (at + 4 >= len(words)) * END, *words[at : at + 4])
        return self

    def lookup(self, path: str | bytes, vnode: int = 9) -> Self:
        return self.string(LOOKUP, path, vnode)

    def global_string(self, string_id: int, text: str) -> Self:
        return self.string(GLOBAL_STRING, text, 0x1F080000, string_id)

    def name_thread(self, name: str) -> Self:
        return self.string(THREAD_NAME, name)

    def enter(self, number: int, *arguments: int) -> Self:
        return self.emit(BSD_CALLS + 4 * number | START, *arguments)

    def leave(self, number: int, result: int = 0, errno: int = 0) -> Self:
        """The result goes out as two C ints."""
        return self.emit(BSD_CALLS + 4 * number | END, errno, *struct.unpack("<ii", struct.pack("<Q", result & WORD)))

    def call(
        self, number: int, *arguments: int, paths: Sequence[str | bytes] = (), result: int = 0, errno: int = 0
    ) -> Self:
        self.enter(number, *arguments)
        for path in paths:
            self.lookup(path)
        return self.leave(number, result, errno)

    def trap(self, number: int, *arguments: int, result: int = 0) -> Self:
        return self.emit(MACH_CALLS + 4 * number | START, *arguments).emit(MACH_CALLS + 4 * number | END, result)

    def disk_request(
        self, buffer: int, size: int, flags: int = 0, block: int = 0x27F, device: int = 0x03000002
    ) -> Self:
        """`flags` are the DKIO_ bits of xnu, such as 2 for a read."""
        return self.emit(DISK + 4 * flags, buffer, device, block, size)

    def disk_done(self, buffer: int, flags: int = 0, vnode: int = 9, left: int = 0, errno: int = 0) -> Self:
        return self.emit(DISK + 4 * (flags | 1), buffer, vnode, left, errno)

    def switch(self, tid: int) -> Self:
        return self.emit(SWITCH, 0, tid, 31, 31).on(tid)

    def wake(self, tid: int) -> Self:
        return self.emit(WAKE, tid, 31, 0, 1)

    def fault(self, address: int, pid: int, kind: int = 1, ticks: int = 0) -> Self:
        self.emit(FAULT | START, address >> 32, address).emit(0x01320008, address, 0x300 | kind, 0, pid).wait(ticks)
        return self.emit(FAULT | END, address >> 32, address, 0, kind)

    def map_image(self, uuid: bytes, address: int, path: str = "") -> Self:
        if path:
            self.global_string(address, path)
        return self.emit(0x1F050000, *self.words(uuid), address).emit(0x1F050004, 1, address if path else 0)

    def sample(self, pid: int, user: Sequence[int], kernel: Sequence[int] = (), tid: int | None = None) -> Self:
        """Frames are innermost first."""
        self.emit(0x25000000 | START, 1 | 4 * bool(kernel) | 8 * bool(user), 1)
        self.emit(0x25010004, pid, tid or self.tid, 0, 1)
        for frames, header, data in ((kernel, 0x25020014, 0x2502000C), (user, 0x25020018, 0x25020010)):
            if frames:
                self.emit(header, 5, len(frames))
            for at in range(0, len(frames), 4):
                self.emit(data, *frames[at : at + 4])
        return self.emit(0x25000000 | END)
