"""Says which tokens the hardware sends for what a simulated wave does."""

from operator import itemgetter

from .gemm import LDS, MEMORY, PLAIN_VALU, Gemm, Step
from .layouts import GFX9, GFX9_OPS, RDNA_OPS, VERSION_OF_CHIP
from .stream import Stream, Token

_TARGET = 1
_STALL, _ISSUE, _IMMEDIATE = 1, 2, 3


class Recorder:
    """Collects one shader engine's tokens, which come out of order, and writes them in order."""

    def __init__(self, gemm: Gemm) -> None:
        chip = gemm.code.chip
        version = VERSION_OF_CHIP[chip]
        self.silent_barriers = version == 4 and gemm.can_silence_barriers()
        if version == GFX9:
            self.stream = Stream(chip, cu=_TARGET)
        elif self.silent_barriers:
            self.stream = Stream(chip, wgp=_TARGET, exclude_barrier_wait=1)
        else:
            # At this rate both sets of rules give RDNA3's op 15 the same 16 cycles.
            self.stream = Stream(chip, wgp=_TARGET, dp_rate=5)
        self.events: list[tuple[int, Token]] = []

    def add(self, time: int, name: str, **fields: int) -> None:
        self.events.append((time, self.stream.pack(name, **fields)))

    def flush(self, until: int | None = None) -> None:
        """Writes the tokens before `until`. The sort is stable, so a wave's tokens keep their order."""
        self.events.sort(key=itemgetter(0))
        count = len(self.events) if until is None else sum(time < until for time, _ in self.events)
        self.stream.write(self.events[:count])
        del self.events[:count]

    def probe(self, simd: int, slot: int) -> "Probe":
        """For a wave of the target CU or WGP."""
        if self.stream.is_gfx9:
            return _Gfx9Probe(self, simd, slot)
        return {0: _RdnaProbe, 2: _OtherSimdProbe}.get(simd, Probe)(self, simd, slot)


class Probe:
    """A wave of which only the start, the end and the markers are traced."""

    gives_records = False

    def __init__(self, recorder: Recorder, simd: int, slot: int) -> None:
        self.recorder = recorder
        self.stream = recorder.stream
        self.emit = recorder.events.append
        self.simd = simd
        self.slot = slot
        self.op_tokens: dict[int, Token] = {}

    def start(self, time: int) -> None:
        self.recorder.add(time, "wave_start", simd=self.simd, slot=self.slot)

    def end(self, arrival: int, time: int) -> None:
        self.recorder.add(time, "wave_end", simd=self.simd, slot=self.slot)

    def marker(self, time: int, value: int) -> None:
        self.recorder.add(time, "shaderdata", simd=self.simd, slot=self.slot, data=value)

    def issue(self, step: Step, tried: int, issued: int) -> None:
        pass

    def immediate(self, time: int) -> None:
        pass

    def barrier(self, arrival: int, release: int) -> None:
        pass


class _Gfx9Probe(Probe):
    gives_records = True

    def __init__(self, recorder: Recorder, simd: int, slot: int) -> None:
        super().__init__(recorder, simd, slot)
        self.status = [self.stream.pack("issue", simd=simd, status=status << 2 * slot) for status in range(4)]
        self.op_tokens = {op: self.stream.pack("inst", simd=simd, slot=slot, op=op) for op in GFX9_OPS.values()}

    def issue(self, step: Step, tried: int, issued: int) -> None:
        if issued > tried:
            self.emit((tried, self.status[_STALL]))
        self.emit((issued, self.status[_ISSUE]))
        self.emit((issued + self._inst_lag(step), self.op_tokens[step.op]))

    def immediate(self, time: int) -> None:
        self.emit((time, self.status[_IMMEDIATE]))

    def barrier(self, arrival: int, release: int) -> None:
        self._message(arrival)
        self.immediate(release)

    def end(self, arrival: int, time: int) -> None:
        self._message(arrival)
        super().end(arrival, time)

    def _message(self, time: int) -> None:
        self.emit((time, self.status[_ISSUE]))
        self.emit((time, self.op_tokens[GFX9_OPS["message"]]))

    def _inst_lag(self, step: Step) -> int:
        """The lag that decodes to the step's cycles. No records overlap, so the phase stays at its first value."""
        if step.wave_cycles == 4 or step.op == GFX9_OPS["jump"]:
            return 0
        bias = 0 if step.pipe == MEMORY else 2 if step.op == GFX9_OPS["valu"] else 1
        return step.wave_cycles - 4 + ((15 + self.simd) % 4 + bias) // 4 * 4


class _RdnaProbe(Probe):
    gives_records = True

    def __init__(self, recorder: Recorder, simd: int, slot: int) -> None:
        super().__init__(recorder, simd, slot)
        self.ready = self.stream.pack("ready", mask=1 << slot)
        self.ready_lag = 1 if self.stream.version == 3 else 0
        self.immed = self.stream.pack("immed", slot=slot)
        self.op_tokens[PLAIN_VALU] = self.stream.pack("valu", slot=slot)

    def issue(self, step: Step, tried: int, issued: int) -> None:
        if issued > tried:
            self.emit((tried + self.ready_lag, self.ready))
        if step.op not in self.op_tokens:
            self.op_tokens[step.op] = self.stream.pack("inst", slot=self.slot, op=step.op)
        self.emit((issued, self.op_tokens[step.op]))

    def immediate(self, time: int) -> None:
        self.emit((time, self.immed))

    def barrier(self, arrival: int, release: int) -> None:
        if self.stream.version == 3:
            self.recorder.add(arrival, "inst", slot=self.slot, op=RDNA_OPS["barrier"])
        elif not self.recorder.silent_barriers:
            self.immediate(release)


class _OtherSimdProbe(Probe):
    """A wave of the SIMD that shares the traced one's memory pipes."""

    def issue(self, step: Step, tried: int, issued: int) -> None:
        if step.pipe in (LDS, MEMORY):
            first_op = 80 if step.pipe == LDS else 90 if self.stream.version == 3 else 188
            self.recorder.add(issued, "inst", op=first_op + step.wave_cycles - 1)
