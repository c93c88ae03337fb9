"""A made-up photo app on four CPUs: its main thread hands work to two others, and logs to a daemon."""

import hashlib
import random
import struct
from collections.abc import Iterator
from typing import Any

from .container import Thread, chunk, logs_chunks, plist_chunk, records_chunk, thread_map_chunk, v3
from .cpu_trace import CALL, MANIFEST, RETURN, Range, atrc, pack_marks, pack_ranges
from .records import END, START, Record, Recorder

APP, DAEMON = 410, 88
MAIN, DECODER, WRITER, LOGGER = 5001, 5002, 5003, 2001
IDLE = [101, 102, 103, 104]
THREADS = [
    *(Thread(tid, 1, "kernel_task") for tid in IDLE),
    *(Thread(tid, APP, "Photos-synthetic") for tid in (MAIN, DECODER, WRITER)),
    Thread(LOGGER, DAEMON, "logd-synthetic"),
]
PROGRAM, CODEC, SYSTEM = 0x1_0000_0000, 0x1_0480_0000, 0x1_8000_0000
IMAGES = {PROGRAM: "/Applications/Photos", CODEC: "/usr/lib/libcodec.dylib", SYSTEM: "/usr/lib/libSystem.dylib"}
# For each function: the cycles of its own between calls, and what it calls.
CALLS: dict[int, tuple[int, list[int]]] = {
    PROGRAM + 0x1200: (300, [PROGRAM + 0x3400, CODEC + 0x800, CODEC + 0x800, PROGRAM + 0x5600]),
    PROGRAM + 0x3400: (500, [SYSTEM + 0x2100]),
    PROGRAM + 0x5600: (900, [SYSTEM + 0x7A00, SYSTEM + 0x7A00]),
    CODEC + 0x800: (400, [CODEC + 0x2C00, CODEC + 0x4100, CODEC + 0x4100]),
    CODEC + 0x2C00: (2500, [SYSTEM + 0x7A00]),
    CODEC + 0x4100: (6000, []),
    SYSTEM + 0x2100: (700, []),
    SYSTEM + 0x7A00: (1100, []),
}
ENTRY = next(iter(CALLS))
READ, WRITE, OPEN, CLOSE, FSYNC, MMAP, STAT, ULOCK_WAIT, ULOCK_WAKE = 3, 4, 5, 6, 95, 197, 338, 515, 516
FRAME_TICKS, CYCLES_PER_TICK = 100_000, 160


class Scene:
    def __init__(self, frames: int) -> None:
        self.random = random.Random(4)
        self.records: list[Record] = []
        self.logs: list[dict[str, Any]] = []
        self.decoding: list[tuple[int, int]] = []
        self.launch()
        for frame in range(frames):
            self.frame(frame, 10_000 + frame * FRAME_TICKS)
        self.records.sort(key=lambda record: record.timestamp)

    def run(self, tid: int, cpu: int, time: int) -> Recorder:
        recorder = Recorder(time=time, step=12, tid=IDLE[cpu], cpu=cpu, records=self.records)
        return recorder.emit(0x01400024 | END, IDLE[cpu], 5, tid).switch(tid)

    def sleep(self, recorder: Recorder, blocks: bool = True) -> None:
        if blocks:
            recorder.enter(ULOCK_WAIT, 1, 0x6000_0000_0000 + recorder.tid, 0, 0)
        recorder.switch(IDLE[recorder.cpu]).emit(0x01400024 | START, IDLE[recorder.cpu])

    def wake(self, waker: Recorder, tid: int, cpu: int) -> Recorder:
        waker.enter(ULOCK_WAKE, 1, 0x6000_0000_0000 + tid).wake(tid).leave(ULOCK_WAKE)
        return self.run(tid, cpu, waker.time + self.random.randrange(400, 1500)).leave(ULOCK_WAIT)

    def slow_call(self, recorder: Recorder, number: int, *arguments: int, ticks: int, result: int = 0) -> None:
        recorder.enter(number, *arguments).wait(self.random.randrange(ticks, 2 * ticks)).leave(number, result)

    def compute(self, recorder: Recorder, ticks: int) -> None:
        for _ in range(ticks // 2400):
            stack = [ENTRY]
            while CALLS[stack[0]][1] and self.random.random() < 0.9:
                stack.insert(0, self.random.choice(CALLS[stack[0]][1]))
            frames = [address + 0x24 for address in stack]
            # The kernel ends a stack with the link register.
            recorder.wait(2300).sample(APP, [*frames, stack[0] + 0x10])

    def launch(self) -> None:
        names = {MAIN: "main", DECODER: "decoder", WRITER: "writer", LOGGER: "logger"}
        for cpu, (tid, name) in enumerate(names.items()):
            recorder = self.run(tid, cpu, 1000 + 100 * cpu).name_thread(name)
            for address, path in IMAGES.items() if tid == MAIN else ():
                recorder.map_image(hashlib.sha256(path.encode()).digest()[:16], address, path)
            self.sleep(recorder)

    def frame(self, number: int, time: int) -> None:
        photo = f"/Users/demo/Pictures/IMG_{number:04}.heic"
        is_cached = number % 5 != 3
        main = self.run(MAIN, 0, time).leave(ULOCK_WAIT).trap(47, 0x16D001000, 0x200000003)
        main.call(STAT, 0, 0x16D002000, paths=[f"/Users/demo/Library/Caches/{number}.thumb"], errno=2 * (not is_cached))
        main.call(OPEN, 0, 0x1000000, paths=[photo], result=5)
        self.slow_call(main, READ, 5, 0x1_2000_0000, 1 << 20, ticks=3000 if is_cached else 11000, result=1 << 20)
        main.call(CLOSE, 5)
        decoder = self.wake(main, DECODER, 1 + number % 2)
        self.compute(main, 12000)
        if not is_cached:
            self.log(main, f"no thumbnail for {photo}", level=16)
        self.sleep(main)

        self.slow_call(decoder, MMAP, 0, 1 << 24, 3, 0x1002, ticks=300, result=0x1_3000_0000)
        for page in range(6):
            decoder.fault(0x1_3000_0000 + page * 0x4000, APP, ticks=self.random.randrange(150, 500)).wait(200)
        start = decoder.time
        self.compute(decoder, 36000)
        self.decoding.append((start, decoder.time))
        writer = self.wake(decoder, WRITER, 2 - number % 2)
        self.sleep(decoder)

        writer.call(OPEN, 0, 0x601, 0o644, paths=[f"/Users/demo/Library/Caches/{number}.jpg"], result=6)
        self.slow_call(writer, WRITE, 6, 0x1_3000_0000, 65536, ticks=2000, result=65536)
        self.slow_call(writer, FSYNC, 6, ticks=6000)
        self.log(writer.call(CLOSE, 6), f"saved preview {number}", level=1)
        self.sleep(writer)

    def log(self, recorder: Recorder, message: str, level: int) -> None:
        event = {"cm": message, "p": "Photos-synthetic", "sub": "com.example.photos", "lt": level}
        self.logs.append({**event, "mct": recorder.time, "tid": recorder.tid, "pid": APP})
        logger = self.wake(recorder, LOGGER, 3)
        self.slow_call(logger, WRITE, 4, 0x1_0100_0000, len(message), ticks=800, result=len(message))
        self.sleep(logger)

    def execute(self, function: int) -> Iterator[Range]:
        cycles, callees = CALLS[function]
        for place, callee in enumerate([*callees, None]):
            spent = self.random.randrange(20 * cycles, 40 * cycles)
            yield Range(function + 0x40 * place, 16, spent, CALL if callee else RETURN)
            if callee:
                yield from self.execute(callee)

    def cpu_trace_files(self) -> list[tuple[str, bytes]]:
        ranges: list[Range] = []
        marks = []
        for start, end in self.decoding:
            marks.append((len(ranges), start))
            cycles = 0
            while cycles < (end - start) * CYCLES_PER_TICK:
                ranges += (run := list(self.execute(ENTRY)))
                cycles += sum(step.cycles for step in run)
            marks.append((len(ranges), end))
            ranges.append(Range(0, 0, 0))
        return [
            ("synthetic/0-Ranges.bin", pack_ranges(ranges)),
            ("synthetic/0-UnitMarks.bin", pack_marks(marks)),
            ("manifest.json", MANIFEST),
        ]


def demo(frames: int = 12) -> bytes:
    scene = Scene(frames)
    machine = plist_chunk(0x8C00, {"hw_model": "Synthetic (made-up data)", "arch": "arm64", "os_name": "macOS"})
    cpus = b"".join(struct.pack("<II32s", cpu, 0, b"AP") for cpu in range(len(IDLE)))
    start = v3(
        thread_map_chunk(THREADS),
        records_chunk(scene.records),
        logs_chunks(scene.logs),
        header_chunks=machine + chunk(0x1C00, struct.pack("<II", 0x55AA0101, len(IDLE)) + cpus, 1),
    )
    return atrc(start, scene.cpu_trace_files())
