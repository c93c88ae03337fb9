"""Turns a parsed script into the files of a capture."""

from pathlib import Path

from .capture import default_load_address, save_code_object, trace_path
from .errors import WriterError
from .layouts import GFX9_MISC_KINDS, GFX9_OPS, RDNA_OPS
from .registers import Queue
from .script import Line, Script, Trace, blame, number, unroll
from .stream import Stream
from .toolchain import assemble

_ISSUE_STATUS = {"stall": 1, "issue": 2, "immed": 3}
_QUEUE_STATEMENTS = {
    "signature",
    "frequency",
    "interval",
    "userdata",
    "load",
    "unload",
    "dispatch",
    "launch",
    "realtime",
}
# AMD's decoder treats the last bytes of an RDNA file specially; real files end in padding too.
_PADDING = bytes(16)


class Program:
    """A script's code objects for one chip, and their labels."""

    def __init__(self, script: Script, chip: str) -> None:
        self.chip = chip
        self.objects = {kernel.object_id: assemble(chip, kernel.source) for kernel in script.kernels}

    def pc(self, expression: str) -> tuple[int, int]:
        """(code object id, address) of `label`, `label+offset`, a GPU address (id 0), or `-`, the null PC."""
        if expression == "-":
            return 0, 0
        if expression[:1].isdigit():
            return 0, number(expression)
        label, _, offset = expression.partition("+")
        owners = [object_id for object_id, code in self.objects.items() if label in code.symbols]
        if len(owners) != 1:
            raise WriterError(f"the label '{label}' must be in exactly one kernel, but is in {len(owners)}")
        return owners[0], self.objects[owners[0]].symbols[label] + number(offset or "0")


def write_script(script: Script, folder: Path, chip: str | None = None) -> Program:
    """Writes the script's capture for `chip`, by default the first that it names."""
    program = Program(script, chip or script.chips[0])
    files = {trace_path(folder, trace.engine, trace.dispatch): _encode(trace, program) for trace in script.traces}
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
    for kernel in script.kernels:
        if kernel.saved:
            save_code_object(folder, program.objects[kernel.object_id], kernel.object_id)
    return program


def _encode(trace: Trace, program: Program) -> bytes:
    lines = trace.lines
    if lines and lines[0].words == ["header"]:
        with blame(lines[0]):
            stream = Stream(program.chip, **{name: number(value) for name, value in lines[0].options.items()})
        lines = lines[1:]
    else:
        stream = Stream(program.chip)
    encoder = _Encoder(stream, program)
    for line, shift in unroll(lines):
        with blame(line):
            encoder.run(line, shift)
    content = stream.take()
    return content + _PADDING if encoder.cut is None else content[: len(content) - encoder.cut]


class _Encoder:
    """Carries out the statements of one [trace] section."""

    def __init__(self, stream: Stream, program: Program) -> None:
        self.stream = stream
        self.program = program
        self.load_addresses = {object_id: default_load_address(object_id) for object_id in program.objects}
        self.cut: int | None = None

    def run(self, line: Line, shift: int) -> None:
        words, options, at = line.words, dict(line.options), None
        if words and words[0][0] in "@+":
            at = number(words[0][1:]) + (shift if words[0][0] == "@" else self.stream.now)
            words = words[1:]
        if words and words[0] not in _QUEUE_STATEMENTS and words[0] not in ("raw", "cut"):
            self._token(words[0], words[1:], options, at)
            return
        if at is not None:
            self.stream.advance(at)
        if words:
            self._statement(words, options)
        if options:
            raise WriterError(f"unknown option '{next(iter(options))}'")

    def _address(self, expression: str) -> int:
        object_id, address = self.program.pc(expression)
        return address + self.load_addresses.get(object_id, 0)

    def _statement(self, words: list[str], options: dict[str, str]) -> None:
        """Takes the options that it uses out of `options`."""

        def option(name: str, default: int) -> int:
            return number(options.pop(name)) if name in options else default

        queue = Queue(self.stream, option("me", 0), option("pipe", 0))
        match words:
            case ["signature"]:
                queue.signature()
            case ["frequency", kilohertz]:
                queue.frequency(number(kilohertz))
            case ["interval", cycles]:
                queue.counter_interval(number(cycles))
            case ["realtime", ticks]:
                queue.realtime(number(ticks))
            case ["userdata", *values]:
                queue.userdata(*map(number, values), register=option("register", 0xC342))
            case ["dispatch", place]:
                address = self._address(place)
                if address % 256:
                    raise WriterError(f"a wave cannot start at '{place}', which is not a multiple of 256")
                queue.dispatch(address)
            case ["launch"]:
                sides = option("x", 64), option("y", 1), option("z", 1)
                queue.launch(sides, option("lds_blocks", 0), option("vgpr_blocks", 1))
            case ["load", which]:
                object_id = number(which)
                code = self.program.objects.get(object_id)
                address = self.load_addresses[object_id] = option("address", default_load_address(object_id))
                size = option("size", code.load_size if code else 0x4000)
                queue.load(object_id, address, size, bool(option("from_start", 1)), bool(option("id_words", 0)))
            case ["unload", which]:
                queue.unload(number(which), bool(option("id_words", 0)))
            case ["raw", word] if (bits := option("bits", 8)) % 4 == 0 and 0 <= number(word) < 1 << bits:
                self.stream.raw(number(word), bits)
            case ["cut", count]:
                self.cut = number(count)
            case _:
                raise WriterError(f"wrong arguments for '{words[0]}'")

    def _token(self, name: str, arguments: list[str], options: dict[str, str], at: int | None) -> None:
        gfx9 = self.stream.is_gfx9
        fields = {}
        if gfx9 and name in _ISSUE_STATUS and "status" not in options:
            fields["status"] = sum(_ISSUE_STATUS[name] << 2 * slot for slot in _take_slots(options))
            name = "issue"
        elif name in ("ready", "immed_mask") and "mask" not in options:
            fields["mask"] = sum(1 << slot for slot in _take_slots(options))
        match name, arguments:
            case _, []:
                pass
            case "inst", [op]:
                ops = GFX9_OPS if gfx9 else RDNA_OPS
                fields["op"] = ops[op] if op in ops else number(op)
            case "inst_pc" | "new_pc", [place]:
                fields["pc"] = self._address(place) >> 2
            case "misc", [kind] if gfx9 and kind in GFX9_MISC_KINDS:
                fields["kind"] = GFX9_MISC_KINDS[kind]
            case _:
                raise WriterError(f"'{name}' does not take '{' '.join(arguments)}'")
        self.stream.token(name, at, **fields, **{field: number(value) for field, value in options.items()})


def _take_slots(options: dict[str, str]) -> list[int]:
    return [number(slot) for slot in options.pop("slot", "0").split(",")]
