"""What the command processor and the profiler write to registers: dispatches, code object loads, clocks."""

from dataclasses import dataclass

from .stream import Stream

_PROGRAM_LOW, _PROGRAM_HIGH = 0x0C, 0x0D
_GROUP_X, _RSRC1, _RSRC2 = 0x07, 0x12, 0x13
_USERDATA2, _USERDATA3 = 0xC342, 0xC343
_SIGNATURE, _PROTOCOL_VERSION = 0x434F5200, 0x00080201
_CODE_OBJECT_OPCODE, _AGENT_INFO_OPCODE = 4, 6
_TAIL, _SIZE_LOW, _ADDRESS_LOW, _ADDRESS_HIGH, _SIZE_HIGH, _ID_LOW, _ID_HIGH = range(7)
_REALTIME_MARK = 5
_WORD = 0xFFFFFFFF


@dataclass
class Queue:
    """Register writes of the queue that a wave_start names with the same `me` and `pipe`."""

    stream: Stream
    me: int = 0
    pipe: int = 0

    def compute_register(self, address: int, value: int) -> None:
        if self.stream.is_gfx9:
            self.stream.token("reg_cs", me=self.me ^ 1, pipe=self.pipe, addr=address, data=value)
        else:
            self.stream.token("reg", me=self.me, pipe=self.pipe, cs=1, addr=address, data=value)

    def userdata(self, *words: int, register: int = _USERDATA2) -> None:
        for word in words:
            if self.stream.is_gfx9:
                self.stream.token("reg", me=self.me ^ 1, pipe=self.pipe, write=1, addr=register, data=word)
            else:
                self.stream.token("reg", me=self.me, pipe=self.pipe, addr=register, data=word)

    def dispatch(self, address: int) -> None:
        """Sets the address at which later waves start; a multiple of 256."""
        self.compute_register(_PROGRAM_LOW, address >> 8 & _WORD)
        self.compute_register(_PROGRAM_HIGH, address >> 40)

    def launch(self, sides: tuple[int, int, int], lds_blocks: int, vgpr_blocks: int) -> None:
        """Sets the workgroup's size along x, y and z, and the resources of later waves."""
        for axis, side in enumerate(sides):
            self.compute_register(_GROUP_X + axis, side)
        self.compute_register(_RSRC1, vgpr_blocks - 1)
        self.compute_register(_RSRC2, lds_blocks << 15)

    def signature(self) -> None:
        self.userdata(_SIGNATURE, _PROTOCOL_VERSION)

    def frequency(self, kilohertz: int) -> None:
        self.userdata(_AGENT_INFO_OPCODE | kilohertz << 12)

    def counter_interval(self, cycles: int) -> None:
        self.userdata(_AGENT_INFO_OPCODE | 1 << 8 | cycles << 12)

    def load(self, object_id: int, address: int, size: int, from_start: bool = True, id_words: bool = False) -> None:
        self._packet(_SIZE_LOW, size & _WORD)
        self._packet(_SIZE_HIGH, size >> 32)
        self._packet(_ADDRESS_LOW, address & _WORD)
        self._packet(_ADDRESS_HIGH, address >> 32)
        self._tail(object_id, from_start << 1, id_words)

    def unload(self, object_id: int, id_words: bool = False) -> None:
        self._tail(object_id, 1, id_words)

    def realtime(self, ticks: int) -> None:
        """A sample of the reference clock, in the form that this chip sends."""
        if self.stream.is_gfx9:
            self.userdata(_REALTIME_MARK, ticks & _WORD, ticks >> 32, ticks & _WORD, register=_USERDATA3)
        elif self.stream.version == 2:
            self.stream.token("stamp", kind=2, value=ticks)
        else:
            self.stream.token("stamp", rt=1, value=ticks)

    def _tail(self, object_id: int, flags: int, id_words: bool) -> None:
        if id_words or object_id >> 30:
            self._packet(_ID_LOW, object_id & _WORD)
            self._packet(_ID_HIGH, object_id >> 32)
            object_id = 0
        self._packet(_TAIL, flags | object_id << 2)

    def _packet(self, kind: int, payload: int) -> None:
        self.userdata(_CODE_OBJECT_OPCODE | kind << 8, payload)
