"""Small event traces for tests, and what the program says about them."""

import pytest

from support import CORPUS, tickscope

from .writer.event_designs import lowered_mlir
from .writer.events import Activity, Port, Unit, interleave, to_text

BEGIN, END, VECTOR, LOCK, MEMORY = "INSTR_EVENT_0", "INSTR_EVENT_1", "INSTR_VECTOR", "LOCK_STALL", "MEMORY_STALL"
INPUT, OUTPUT = "PORT_RUNNING_0", "PORT_RUNNING_1"
CORE = Unit(events=[BEGIN, END, VECTOR, LOCK, MEMORY, INPUT, OUTPUT], ports=[Port(0, True), Port(0, False)])


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def save(folder, sent, design=True, shift=0, zeros=8):
    """Writes the frames of each unit as trace.txt, with its design. Returns the trace's path."""
    if design:
        put(folder / "aie.mlir", lowered_mlir([unit for unit, _ in sent]))
    return put(folder / "trace.txt", to_text(interleave(sent, shift) + [0] * zeros))


def record(folder, activity, *units, **options):
    """Saves what the units, or else CORE, see of one activity."""
    return save(folder, [(unit, activity.frames(unit)) for unit in units or [CORE]], **options)


def call(activity, cycles, *events):
    """A call of that length. The events hold in all of it but its first cycle."""
    return activity.hold(1, BEGIN).hold(cycles - 1, *events).hold(1, END)


def calls(*lengths):
    """Calls that are busy with vectors and follow each other closely."""
    activity = Activity().hold(10)
    for length in lengths:
        call(activity, length, VECTOR)
    return activity


def report(command, *arguments, **options):
    return tickscope(command, *arguments, "--format", "json", **options).json


def problems(trace, *flags):
    """The text of each problem by its code. Each must also be a warning that has the remedy."""
    result = tickscope("info", trace, "--format", "json", *flags)
    for problem in result.json["problems"]:
        assert problem["remedy"] and f"{problem['text']} {problem['remedy']} [{problem['code']}]" in result.err
    return {problem["code"]: problem["text"] for problem in result.json["problems"]}


def table(trace, name, *flags):
    """The lines of a dump, without its heading."""
    return tickscope("dump", trace, name, *flags).out.splitlines()[1:]


def events(trace, *flags):
    """The events that each unit watches, by its place."""
    return {
        (unit["tile_type"], unit["column"], unit["row"]): [s["event"] for s in unit["slots"] if s["event"] != "NONE"]
        for unit in report("info", trace, *flags)["units"]
    }


def prose(result):
    """A report for people on one line."""
    return " ".join(result.out.split())


def with_design(case, name="*.mlir"):
    """The folder of a real capture. Most designs come only with the corpus's complete.py."""
    folder = CORPUS / "aie-events" / case
    if not any(folder.glob(name)):
        pytest.skip(f"NO DESIGN in the corpus: the slots of {case} have no names (run the corpus's complete.py)")
    return folder
